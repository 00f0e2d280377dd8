"""Choosing the kernel's width, the parts' weights and C, inside the training set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from coms_viz.arrays import Indices, Mask, Matrix, Vector
from coms_viz.signatures.encoder import Part
from coms_viz.signatures.kernels import widen
from coms_viz.signatures.least_squares import solve_kernel
from coms_viz.signatures.rows import Signatures
from coms_viz.signatures.similarity import Similarity
from coms_viz.signatures.svm import balanced_sample, first_classes, ridge_of

_SAMPLE, _MOST_CLASSES, _LEAST_CLASS = 1000, 50, 8


@dataclass(frozen=True)
class Tuning:
    weights: tuple[float, ...] | None = None  # of the parts in the distance; None for their own
    gamma: float = 1.0  # over the mean distance between training items
    c: float = 30.0


def tune(
    vectors: Signatures,
    members: Mask,
    groups: Indices,
    parts: Sequence[Part],
    kernel: str,
    fixed: Tuning | None = None,
) -> tuple[Similarity, Tuning]:
    """Each setting changes only if left-out items gain more than a standard error by it."""
    rows = _judges(members)
    if not len(rows):
        rows, fixed = balanced_sample(first_classes(members), _SAMPLE), fixed or Tuning()
    sample, members, groups = vectors[rows], members[rows], groups[rows]
    members = members[:, members.any(axis=0)]
    plain = Similarity(kernel, tuple(parts), np.ones(len(parts)), widen(sample).mean(axis=0))
    distances = plain.distances(sample, sample)
    units = np.array([max(float(part.mean()), 1e-12) for part in distances])
    best = fixed or Tuning()
    best = replace(best, weights=_shares(best.weights or [part.weight for part in parts]))

    def similarity(tuning: Tuning) -> Similarity:
        return replace(plain, rates=tuning.gamma * np.array(tuning.weights) / units)

    def losses(tuning: Tuning) -> Vector:
        gram = similarity(tuning).of_distances(distances, sample, sample)
        held_out = solve_kernel(gram, members.astype(np.float32), ridge_of(tuning.c), groups)[1]
        return ranking_loss(held_out, members)

    if fixed is None:
        least = losses(best)
        for alternatives in (_widths, _mixes, _penalties)[plain.linear :]:
            for candidate in alternatives(best):
                gain = least - (tried := losses(candidate))
                if gain.mean() > gain.std() / np.sqrt(len(gain)):
                    best, least = candidate, tried
    return similarity(best), best


def ranking_loss(scores: Matrix, members: Mask) -> Vector:
    """A smooth count of each item's errors: its worst own class against the best other.

    Classes count alike, whatever their size.
    """
    own = np.where(members, scores, np.inf).min(axis=1)
    other = np.where(members, -np.inf, scores).max(axis=1)
    margin = np.where(np.isinf(own), 0.5, own) - np.where(np.isinf(other), 0.5, other)
    kinds = first_classes(members)
    errors = 1 - np.tanh(margin / (0.5 * max(float(margin.std()), 1e-6)))
    return errors / np.bincount(kinds)[kinds]


def _judges(members: Mask) -> Indices:
    """The items that settings are tried on: of classes about as large as each other, and not tiny.

    Among uneven classes, a setting would gain merely by evening out their scores.
    """
    kinds = first_classes(members)
    sizes = np.bincount(kinds)
    large = np.flatnonzero(sizes >= _LEAST_CLASS)
    if len(large) < 2:
        return large[:0]
    large = large[:: -(-len(large) // _MOST_CLASSES)]
    rows = np.flatnonzero(np.isin(kinds, large))
    each = 2 * np.sort(sizes[large])[(len(large) - 1) // 2]
    wanted = int(np.minimum(sizes[large], each).sum())
    return rows[balanced_sample(kinds[rows], min(_SAMPLE, wanted))]


def _shares(weights: Sequence[float]) -> tuple[float, ...]:
    return tuple(weight / sum(weights) for weight in weights)


def _widths(tuning: Tuning) -> Iterator[Tuning]:
    return (replace(tuning, gamma=gamma) for gamma in (0.5, 0.25, 2, 4))


def _mixes(tuning: Tuning) -> Iterator[Tuning]:
    weights = tuning.weights or ()
    for raised in range(len(weights) if len(weights) > 1 else 0):
        changed = [2.5 * w if part == raised else w for part, w in enumerate(weights)]
        yield replace(tuning, weights=_shares(changed))


def _penalties(tuning: Tuning) -> Iterator[Tuning]:
    return (replace(tuning, c=c) for c in (1, 5))
