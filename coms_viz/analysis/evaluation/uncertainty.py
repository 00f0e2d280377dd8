"""How far an accuracy, or a probability, can be trusted."""

import numpy as np

from coms_viz.arrays import Indices, Mask, Vector

_Z = 1.96
_BINS = 10


def accuracy_interval(right: Mask, truth: Indices, groups: Indices) -> tuple[float, float]:
    """A 95% interval for the mean of the classes' recalls (Price and Bonett's adjusted Wald).

    Trials of one group, be they copies or one image tested again, are one piece of evidence.
    """
    _, label = np.unique(truth, return_inverse=True)
    units, trials = np.unique(np.c_[label, groups], axis=0, return_counts=True)
    tested = np.bincount(label)
    sizes = tested**2 / np.bincount(units[:, 0], trials**2)  # Kish's effective sizes
    recalls, added = np.bincount(label, right) / tested, 2 / len(tested)
    adjusted = (recalls * sizes + added) / (sizes + 2 * added)
    reach = _Z * np.sqrt(np.sum(adjusted * (1 - adjusted) / (sizes + 2 * added))) / len(tested)
    low, high = np.clip(adjusted.mean() + np.array([-reach, reach]), 0, 1)
    return float(min(low, recalls.mean())), float(max(high, recalls.mean()))


def calibration_error(confidence: Vector, right: Mask, weights: Vector) -> float:
    """The mean gap between the probability claimed and the share right, over ten bins."""
    bins = np.minimum(confidence * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, weights * (confidence - right))).sum() / weights.sum())
