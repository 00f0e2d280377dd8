"""The photos that show a sentence most, and where in them it shows."""

from dataclasses import dataclass

import numpy as np

from coms_viz.analysis.comparison.comparison import Comparison
from coms_viz.analysis.comparison.difference import Sentence
from coms_viz.arrays import Matrix, Pixels
from coms_viz.data.dataset import Item
from coms_viz.features.traits import TRAITS, trait_map

_PATCH = 5  # cells on a side


@dataclass(frozen=True, eq=False)
class Exhibit:
    item: Item
    pixels: Pixels
    evidence: Matrix  # over the picture, from 0 to 1: where it leans its own group's way
    patch: Pixels  # where it does so most


def extremes(comparison: Comparison, sentence: Sentence, count: int) -> list[list[Item]]:
    """For each group, the pictures that lean furthest its way; by the classifier, with no trait."""
    assert comparison.difference
    sample, items = comparison.difference.sample, comparison.items
    leaning = (
        comparison.difference.pictures.scores
        if sentence.trait is None
        else sample.traits[:, sentence.trait] * np.sign(sentence.auc - 0.5)
    )
    order = np.argsort(leaning, kind="stable")
    ends = order[~sample.second[order]], order[sample.second[order]][::-1]
    return [[items[row] for row in rows[:count]] for rows in ends]


def exhibits(comparison: Comparison, sentence: Sentence, count: int) -> list[list[Exhibit]]:
    """Empty where the sentence is not about any place in a picture."""
    if not comparison.difference or sentence.trait is None or not TRAITS[sentence.trait].field:
        return []
    trait, towards = TRAITS[sentence.trait], np.sign(sentence.auc - 0.5)
    sample = comparison.difference.sample
    values = sample.traits[:, sentence.trait]
    usual = float(np.median(values[sample.second]) + np.median(values[~sample.second])) / 2

    def exhibit(item: Item, sign: float) -> Exhibit:
        pixels = item.picture().pixels
        shown = np.maximum(sign * trait_map(pixels, trait, usual), 0).astype(np.float32)
        evidence = np.minimum(shown / max(float(np.quantile(shown, 0.97)), 1e-9), 1)
        return Exhibit(item, pixels, evidence, _best_patch(pixels, shown))

    groups = zip(extremes(comparison, sentence, count), (-towards, towards), strict=True)
    return [[exhibit(item, sign) for item in items] for items, sign in groups]


def _best_patch(pixels: Pixels, evidence: Matrix) -> Pixels:
    side = min(_PATCH, *evidence.shape)
    sums = np.lib.stride_tricks.sliding_window_view(evidence, (side, side)).sum(axis=(2, 3))
    corner = np.array(np.unravel_index(sums.argmax(), sums.shape))
    cell = np.divide(pixels.shape[:2], evidence.shape)
    (top, left), (bottom, right) = np.floor(corner * cell), np.ceil((corner + side) * cell)
    return pixels[int(top) : int(bottom), int(left) : int(right)]
