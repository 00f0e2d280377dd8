"""Densities for one component's k-tuples. Components have about unit variance."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from coms_viz.appearance.mixture import BLUR, Mixture
from coms_viz.appearance.settings import Appearance
from coms_viz.arrays import Array, Indices, Matrix, Vector
from coms_viz.copula.gaussian import GaussianCopula
from coms_viz.copula.grids import Curve

BINS, _REACH = 32, 4.0
_GRID = np.linspace(-8, 8, 321)


class Density(Protocol):
    def log_density(self, points: Matrix) -> Vector: ...


@dataclass(frozen=True, eq=False)
class Histogram:
    """32 bins along each axis, as in the paper."""

    log_heights: Array

    @classmethod
    def fit(cls, points: Matrix) -> Histogram:
        cells = BINS ** points.shape[1]
        # One tuple's worth, spread over all cells, keeps an empty cell from ruling a model out.
        counts = np.bincount(_cells(points), minlength=cells) + 1 / cells
        volume = (2 * _REACH / BINS) ** points.shape[1]
        return cls(np.log(counts / counts.sum() / volume).astype(np.float32))

    def log_density(self, points: Matrix) -> Vector:
        return self.log_heights[_cells(points)]


@dataclass(frozen=True, eq=False)
class CopulaDensity:
    """A Gaussian copula over kernel-estimate marginals, as in the COMS paper."""

    copula: GaussianCopula
    marginals: tuple[Curve, ...]

    @classmethod
    def fit(cls, points: Matrix) -> CopulaDensity:
        # Jitter gives the same floor on width as the mixtures have.
        spread = points + np.random.default_rng(0).normal(0, BLUR**0.5, points.shape)
        return cls(
            GaussianCopula.fit(spread, margins="rank"), tuple(Curve.of(c, _GRID) for c in spread.T)
        )

    def log_density(self, points: Matrix) -> Vector:
        pairs = list(zip(points.T, self.marginals, strict=True))
        u = np.array([np.interp(column, curve.at, curve.cdf) for column, curve in pairs]).T
        heights = np.prod([np.interp(c, curve.at, curve.density) for c, curve in pairs], axis=0)
        return np.log(self.copula.pdf(np.clip(u, 1e-3, 1 - 1e-3)) * heights + 1e-30)


def fit_density(points: Matrix, settings: Appearance, independent: int) -> Density:
    """`independent` is how many distinct points the tuples were made of."""
    if settings.density == "histogram":
        return Histogram.fit(points)
    if settings.density == "copula":
        return CopulaDensity.fit(points)
    if settings.density == "mixture":
        return Mixture.fit(points, settings.gaussians)
    return Mixture.shortest(points, independent)


def _cells(points: Matrix) -> Indices:
    bins = np.clip((points + _REACH) * (BINS / (2 * _REACH)), 0, BINS - 1).astype(np.intp)
    return bins @ BINS ** np.arange(points.shape[1])
