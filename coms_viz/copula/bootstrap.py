"""The parametric-bootstrap test of a family's fit (Genest, Rémillard & Beaudoin, 2009)."""

import numpy as np

from coms_viz.arrays import Matrix, Vector
from coms_viz.copula.estimation import refitted
from coms_viz.copula.families import PairCopula
from coms_viz.copula.grids import mesh
from coms_viz.copula.marginals import normal_scores
from coms_viz.copula.ranks import Ranks

DRAWS = 199
_SHARES = np.r_[0.01, 0.02, np.arange(1, 25) / 25, 0.98, 0.99]
_JITTER = 2**40  # a seed that no simulated sample shares
_ALIKE = 0.2  # an autocorrelation below this hardly moves the test


def p_value(copula: PairCopula, ranks: Ranks, seed: int = 0) -> float:
    """How often draws from `copula`, fitted anew, lie as far from their fit as `ranks` from it.

    `copula` must be the likeliest member of its family for `ranks`.
    """
    knots = [np.unique(np.quantile(own, _SHARES, method="inverted_cdf")) for own in ranks.high.T]
    knots = [at[at < own.max()] for at, own in zip(knots, ranks.high.T, strict=True)]
    observed, m = _distance(copula, ranks, knots), len(ranks)
    further, steps = 0, len(copula.parameters) if m >= 1000 else 2
    for own in np.random.default_rng(seed).integers(2**62, size=DRAWS).tolist():
        drawn = ranks.like(copula.sample(m, seed=own))
        further += _distance(refitted(copula, drawn, steps), drawn, knots) >= observed
    return (further + 1) / (DRAWS + 1)


def _distance(copula: PairCopula, ranks: Ranks, knots: list[Vector]) -> float:
    """Each point of a grid cuts the rows in four. This sums those tables' G statistics.

    Unlike Cramér and von Mises's distance, it sees the corners in which a copula expects few rows.
    """
    shape = [len(at) + 1 for at in knots]
    cells = [np.searchsorted(at, own) for at, own in zip(knots, ranks.high.T, strict=True)]
    counts = np.bincount(np.ravel_multi_index(cells, shape), minlength=shape[0] * shape[1])
    shares = counts.reshape(shape).T / len(ranks)
    below = shares.cumsum(axis=0).cumsum(axis=1)
    grid = mesh(below[-1, :-1], below[:-1, -1])
    u, v = np.moveaxis(grid, -1, 0)
    seen, expected = (
        np.maximum([both, u - both, v - both, 1 - u - v + both], 1e-12)
        for both in (below[:-1, :-1], copula.cdf(grid))
    )
    return float(np.sum(seen * np.log(seen / expected)))


def rosenblatt(copula: PairCopula, ranks: Ranks) -> Matrix:
    """The first uniform, and the second's CDF given it. If `copula` is right they are independent.

    A tied value takes a random place within its interval.
    """
    low, high, width = ranks.low, ranks.high, ranks.high - ranks.low
    noise = np.where(ranks.tied, np.random.default_rng(_JITTER).random(low.shape), 0.5)
    floor = low * [1, 0]
    start, end = (copula.between(floor, np.c_[high[:, 0], own[:, 1]]) for own in (low, high))
    second = (start + noise[:, 1] * (end - start)) / width[:, 0]
    return np.c_[low[:, 0] + noise[:, 0] * width[:, 0], second].clip(0, 1)


def serial_dependence(values: Matrix) -> float:
    """The correlation of neighbouring rows, or 0 where it may be chance or is slight.

    It is of the normal scores or of their sizes. Sorting by one of the columns does not count.
    """
    scores = normal_scores(values, margins="rank")
    steps = np.diff(values, axis=0)
    ordered = (steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)
    if ordered.any():
        trend = np.polynomial.polynomial.polyvander(scores[:, ordered.argmax()], 3)
        scores = scores - trend @ np.linalg.lstsq(trend, scores)[0]
    else:
        scores = np.c_[scores, np.abs(scores)]
    centred = scores - scores.mean(axis=0)
    lagged = np.sum(centred[1:] * centred[:-1], axis=0) / (np.sum(centred**2, axis=0) + 1e-9)
    most = float(lagged[np.abs(lagged).argmax()])
    return most if abs(most) > max(_ALIKE, 3.3 / np.sqrt(len(values))) else 0.0
