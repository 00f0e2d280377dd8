"""From an SVM's scores to probabilities, fitted to items that it had not seen."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from coms_viz.arrays import Indices, Matrix, Vector
from coms_viz.signatures.svm import balanced_sample

_SHRINKAGE = 4  # the precision of the priors that keep classes alike and the link straight
_KNOTS = np.array([-np.inf, 0.1, 0.25, 0.5, np.inf], np.float32)
_PIECES = len(_KNOTS) - 1
_MOST_CELLS = 4_000_000  # scores fitted to
_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class Calibration:
    """softmax(link(scores) * slopes + offsets), with all classes equally likely beforehand.

    The link rises in straight pieces. Without it, classes that are near twins would be told apart
    with too much confidence, and all others with too little.
    """

    link: Vector  # the slope of each piece
    slopes: Vector
    offsets: Vector

    def __call__(self, scores: Matrix) -> Matrix:
        linked = np.empty_like(scores)
        for start in range(0, len(scores), _BLOCK):
            some = slice(start, start + _BLOCK)
            linked[some] = sum(map(np.multiply, self.link, _pieces(scores[some]), strict=True))
        linked *= self.slopes
        return np.add(linked, self.offsets, out=linked)

    @classmethod
    def plain(cls, slopes: Vector, offsets: Vector) -> Calibration:
        return cls(
            np.ones(_PIECES, np.float32), slopes.astype(np.float32), offsets.astype(np.float32)
        )

    @classmethod
    def fit(cls, held_out: Matrix, labels: Indices, groups: Indices) -> Calibration:
        """Maximum likelihood with classes weighted equally, and a group's items counted once.

        An SVM gives a rare class low scores, however well it ranks them. So a class's slope and
        offset follow the logarithm of its size, which also serves a class too small to be fitted.
        """
        from scipy.optimize import minimize

        count = held_out.shape[1]
        _, unit, sharing = np.unique(
            groups * count + labels, return_inverse=True, return_counts=True
        )
        sizes = np.bincount(labels, 1 / sharing[unit], count)
        size = np.log(sizes) - np.log(sizes).mean()
        known = sizes > 1.5  # once left out, a class's only picture cannot be recognised
        if known.sum() < 2:  # about what fits sets of a few pictures a class
            return cls.plain(12 * np.exp(-0.3 * size), -0.5 * size)
        rows = np.flatnonzero(known[labels] & ~np.isnan(held_out[:, 0]))
        rows = rows[balanced_sample(labels[rows], _MOST_CELLS // count)]
        labels, shares = labels[rows], 1 / sharing[unit[rows]]
        weights = shares / np.bincount(labels, shares)[labels] / known.sum()
        evidence = 1 / np.sum(weights**2 / shares)  # Kish's effective number of items
        doubt = 1 / (evidence + 2)  # Platt's softened targets, so that no slope is infinite
        targets = np.full((len(rows), count), doubt / (count - 1), np.float32)
        targets[np.arange(len(rows)), labels] = 1 - doubt
        pieces = np.stack(list(_pieces(held_out[rows])))
        prior = (
            np.r_[0, _SHRINKAGE, 0.1, [4 * _SHRINKAGE] * _PIECES, [_SHRINKAGE] * count] / evidence
        )

        def unpacked(p: Vector) -> Calibration:
            (slope, slope_by_size, offset_by_size), link, own = np.split(p, [3, 3 + _PIECES])
            parts = np.exp(link), np.exp(slope - slope_by_size * size), offset_by_size * size + own
            return cls(*(part.astype(np.float32) for part in parts))

        def loss(p: Vector) -> tuple[float, Vector]:
            trial = unpacked(p)
            linked = np.tensordot(trial.link, pieces, 1)
            logs = log_probabilities(linked * trial.slopes + trial.offsets)
            misses = (np.exp(np.maximum(logs, -30)) - targets) * weights[:, None].astype(np.float32)
            by_offset = misses.sum(axis=0)
            misses *= trial.slopes
            by_slope = np.sum(misses * linked, axis=0)
            by_link = trial.link * np.tensordot(pieces, misses)
            gradient = np.r_[by_slope.sum(), -by_slope @ size, by_offset @ size, by_link, by_offset]
            return prior @ p**2 / 2 - weights @ np.vecdot(targets, logs), gradient + prior * p

        bounds = [(-3, 6), (-1, 1), (-30, 30), *[(-3, 3)] * _PIECES, *[(-30, 30)] * count]
        start = np.r_[2, np.zeros(len(bounds) - 1)]
        return unpacked(minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-6}).x)


def _pieces(scores: Matrix) -> Iterator[Matrix]:
    """They add up to the scores."""
    return (
        np.clip(scores, low, high) - np.clip(np.float32(0), low, high)
        for low, high in pairwise(_KNOTS)
    )


def log_probabilities(logits: Matrix) -> Matrix:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    shares = shifted.clip(-30, 0)
    shifted -= np.log(np.exp(shares, out=shares).sum(axis=-1, keepdims=True))
    return shifted
