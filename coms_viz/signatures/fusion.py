"""Posterior fusion: a weighted sum of the scores of one machine on MEDA and one on CoMEDA."""

from collections.abc import Sequence

import numpy as np

from coms_viz.arrays import Array, Mask, Matrix
from coms_viz.signatures.tuning import ranking_loss

WEIGHTS = np.linspace(0, 1, 21)


def fuse(scores: Array | Sequence[Matrix], weight: float | Array) -> Matrix:
    """`scores` stacks the marginals' and the copula's; `weight` is the marginals' share."""
    if len(scores) == 1:
        return scores[0]
    return weight * scores[0] + (1 - weight) * scores[-1]


def choose_weight(held_out_scores: Array, members: Mask) -> float:
    losses = [ranking_loss(fuse(held_out_scores, weight), members).mean() for weight in WEIGHTS]
    return round(float(WEIGHTS[np.argmin(losses)]), 2)
