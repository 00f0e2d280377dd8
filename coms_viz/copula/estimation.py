"""Maximum pseudo-likelihood for a pair's family, with ties as intervals (Li et al., 2020).

Parameters are searched for on a working scale, on which the likelihood is nearly quadratic:
artanh ρ, 1 / ν and arsinh θ.
"""

from dataclasses import replace

import numpy as np

from coms_viz.arrays import Matrix, Vector
from coms_viz.copula.families import FAMILIES, PairCopula
from coms_viz.copula.ranks import Ranks

_STEP = 1e-4  # of finite differences


def log_densities(copula: PairCopula, ranks: Ranks) -> Vector:
    """For each row. Along a tie, the density is averaged over the tie's interval."""
    low, high, tied = ranks.low, ranks.high, ranks.tied
    if not tied.any():
        return np.log(np.fmax(copula.pdf(ranks.middle), 1e-300))
    density, width = np.empty(len(ranks)), high - low
    if (rows := ~tied.any(axis=1)).any():
        density[rows] = copula.pdf(ranks.middle[rows])
    for axis in (0, 1):
        if (rows := tied[:, axis] & ~tied[:, 1 - axis]).any():
            ends = [np.where(tied[rows], end[rows], ranks.middle[rows]) for end in (low, high)]
            below, above = copula.conditional(np.array(ends), given=1 - axis)
            density[rows] = (above - below) / width[rows, axis]
    boxes, kind = ranks.boxes
    if len(boxes):
        means = copula.between(low[boxes], high[boxes]) / width[boxes].prod(axis=1)
        density[tied.all(axis=1)] = means[kind]
    return np.log(np.fmax(density, 1e-12))  # differences of CDFs have no more digits


def candidates(family: str, ranks: Ranks) -> list[PairCopula]:
    """The family's likeliest member, for each rotation that leans as the pair does."""
    rising = np.prod(ranks.middle - ranks.middle.mean(axis=0), axis=1).sum() >= 0
    rotations = ((0, 180) if rising else (90, 270)) if FAMILIES[family].rotates else (0,)
    return [likeliest(family, rotation, ranks) for rotation in rotations]


def likeliest(family: str, rotation: int, ranks: Ranks) -> PairCopula:
    from scipy.optimize import minimize, minimize_scalar

    if family == "indep":
        return PairCopula(family)
    start = PairCopula.with_tau(family, -0.5 if rotation % 180 else 0.5, rotation=rotation)

    def cost(place: Vector | float) -> float:
        return -float(log_densities(_moved(start, np.atleast_1d(place)), ranks).mean())

    limits = _limits(start)
    if family == "student":
        guess = [_working(likeliest("gaussian", 0, ranks))[0], 0.15]
        options = {"ftol": 1e-11, "gtol": 1e-6, "eps": 1e-7}
        found = minimize(cost, guess, bounds=limits.T, method="L-BFGS-B", options=options)
    else:
        found = minimize_scalar(cost, bounds=limits[:, 0], options={"xatol": 1e-6})
    return _moved(start, np.atleast_1d(found.x))


def refitted(copula: PairCopula, ranks: Ranks, steps: int) -> PairCopula:
    """Steps of Fisher scoring. On draws from `copula`, one or two are as good as a search."""
    for _ in range(steps if copula.parameters else 0):
        scores = _scores(copula, ranks)
        step = np.linalg.lstsq(scores.T @ scores, scores.sum(axis=0))[0]
        copula = _moved(copula, _working(copula) + step.clip(-0.5, 0.5))
    return copula


def intervals(copula: PairCopula, ranks: Ranks) -> list[tuple[float, float]]:
    """95% for each parameter, allowing for estimated marginals (Genest, Ghoudi & Rivest, 1995)."""
    if not copula.parameters:
        return []
    place, scores = _working(copula), _scores(copula, ranks)
    slopes = [
        (_scores(_moved(copula, place + step), ranks) - scores).mean(axis=0) / step.sum()
        for step in 20 * _inward(copula)
    ]
    influence = scores.copy()
    for axis in (0, 1):  # a row also moves the ranks of all the rows above it
        _, level = np.unique(ranks.low[:, axis], return_inverse=True)
        for end in ("low", "high"):
            shift = np.eye(2)[axis] * 1e-2 / len(ranks)
            nudged = replace(ranks, **{end: getattr(ranks, end) + shift})
            change = (_scores(copula, nudged) - scores) / shift[axis] / len(ranks)
            sums = np.column_stack([np.bincount(level, own) for own in change.T])
            influence += (sums[::-1].cumsum(axis=0)[::-1] - sums * (end == "low"))[level]
    errors = (influence @ np.linalg.pinv(slopes)).std(axis=0) / np.sqrt(len(ranks))
    ends = [_moved(copula, place + sign * 1.96 * errors).parameters for sign in (-1, 1)]
    return [(min(own), max(own)) for own in zip(*ends, strict=True)]


def _scores(copula: PairCopula, ranks: Ranks) -> Matrix:
    """(m, parameters): the slope of each row's log density."""
    place, base = _working(copula), log_densities(copula, ranks)
    return np.column_stack(
        [
            (log_densities(_moved(copula, place + step), ranks) - base) / step.sum()
            for step in _inward(copula)
        ]
    )


def _inward(copula: PairCopula) -> Matrix:
    """A small step in each parameter, away from its nearer limit."""
    return np.diag(np.where(_working(copula) > _limits(copula).mean(axis=0), -_STEP, _STEP))


def _working(copula: PairCopula) -> Vector:
    first, *rest = copula.parameters
    elliptical = FAMILIES[copula.family].symbol == "ρ"
    return np.array([np.arctanh(first) if elliptical else np.arcsinh(first), *np.reciprocal(rest)])


def _limits(copula: PairCopula) -> Matrix:
    """(2, parameters), on the working scale."""
    if FAMILIES[copula.family].symbol == "ρ":
        return np.array([[-5, 1 / 50], [5, 1 / 2]])[:, : len(copula.parameters)]
    return np.arcsinh(copula.bounds) + np.array([[1e-6], [-1e-6]])


def _moved(copula: PairCopula, place: Vector) -> PairCopula:
    first, *rest = place.clip(*_limits(copula)).tolist()
    elliptical = FAMILIES[copula.family].symbol == "ρ"
    value = float(np.tanh(first) if elliptical else np.sinh(first)) or 1e-9  # Frank has no 0
    return replace(copula, parameters=(value, *(1 / own for own in rest)))
