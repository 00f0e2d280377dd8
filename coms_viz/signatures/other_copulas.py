"""What the COMS paper proposes next: Student t and Clayton in the Gaussian's place."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.special import gammaln, ndtr, stdtrit

from coms_viz.arrays import Mask, Matrix, Vector
from coms_viz.copula.gaussian import standardise
from coms_viz.copula.marginals import normal_scores
from coms_viz.features.basis import Space
from coms_viz.features.descriptors import Descriptors
from coms_viz.signatures.coms import ComsEncoder
from coms_viz.signatures.encoder import Part

_FREEDOMS = (4, 8, 16, 32, 128)
_SCORE_GRID = np.linspace(-6, 6, 4097)
_RIDGE = 1e-3


@dataclass(frozen=True)
class StudentEncoder(ComsEncoder):
    """R by maximum pseudo-likelihood under a t copula, which gives less say to extreme patches."""

    def dependence(self, descriptors: Descriptors, regions: list[Mask]) -> list[Matrix]:
        scores = normal_scores(descriptors.values, margins=self.margins)
        freedom = likeliest_freedom(scores)
        quantiles = _t_quantiles(scores, freedom)
        return [student_correlation(quantiles[region], freedom)[0] for region in regions]


@dataclass(frozen=True)
class ClaytonEncoder(ComsEncoder):
    """Each pair's Clayton parameter, from Kendall's tau; negative for the rotated copula."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "log", False)  # a matrix of such parameters has no logarithm

    def dependence(self, descriptors: Descriptors, regions: list[Mask]) -> list[Matrix]:
        taus = (
            np.clip(kendall_matrix(descriptors.values[region]), -0.8, 0.8) for region in regions
        )
        return [2 * tau / (1 - np.abs(tau)) for tau in taus]

    def parts(self, space: Space) -> tuple[Part, ...]:
        marginals, copula, *others = super().parts(space)
        return marginals, replace(copula, kind="plain"), *others


def student_correlation(quantiles: Matrix, freedom: float, steps: int = 3) -> tuple[Matrix, float]:
    """A t copula's R by fixed-point steps, and its mean log density."""
    m, k = quantiles.shape
    weights = np.ones(m, quantiles.dtype)
    for _ in range(steps):
        matrix = standardise((quantiles.T * weights) @ quantiles / m)[0]
        held = matrix + _RIDGE * np.eye(k, dtype=matrix.dtype)
        distances = np.vecdot(quantiles @ np.linalg.inv(held), quantiles)
        weights = (freedom + k) / (freedom + distances)
    constant = gammaln((freedom + k) / 2) + (k - 1) * gammaln(freedom / 2)
    constant -= k * gammaln((freedom + 1) / 2) + np.linalg.slogdet(held)[1] / 2
    joint = (freedom + k) / 2 * np.log1p(distances / freedom).mean()
    marginal = (freedom + 1) / 2 * np.log1p(quantiles**2 / freedom).sum() / m
    return matrix, float(constant - joint + marginal)


def likeliest_freedom(scores: Matrix) -> int:
    some = scores[:: max(1, len(scores) // 600)]
    return max(_FREEDOMS, key=lambda nu: student_correlation(_t_quantiles(some, nu), nu, 2)[1])


def kendall_matrix(values: Matrix, pairs: int = 20_000) -> Matrix:
    """Kendall's tau-b of all pairs of columns, from at most about `pairs` pairs of rows."""
    m, k = values.shape
    count = min(m - 1, max(1, pairs // m))
    agreement = np.zeros((k, k))
    for shift in np.rint(np.arange(1, count + 1) * m / (count + 1)).astype(int):
        signs = np.sign(values - np.roll(values, shift, axis=0))
        agreement += signs.T @ signs
    return standardise(agreement)[0]


def _t_quantiles(scores: Matrix, freedom: int) -> Matrix:
    step = _SCORE_GRID[1] - _SCORE_GRID[0]
    nearest = np.rint((scores - _SCORE_GRID[0]) / step).astype(np.intp)
    return _quantile_table(freedom).take(nearest, mode="clip")


@lru_cache
def _quantile_table(freedom: int) -> Vector:
    return stdtrit(freedom, ndtr(_SCORE_GRID)).astype(np.float32)
