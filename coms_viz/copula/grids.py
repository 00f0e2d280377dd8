"""A bivariate copula evaluated on grids, ready to draw."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from coms_viz.arrays import Array, Matrix, Vector
from coms_viz.copula.marginals import kernel_estimate

# Densities diverge at the corners, so they are drawn on an interior grid.
INTERIOR = np.linspace(0.02, 0.98, 29)
ELLIPSE_SHARES = (0.5, 0.9)


class Bivariate(Protocol):
    def pdf(self, u: Array) -> Array: ...
    def cdf(self, u: Array) -> Array: ...


@dataclass(frozen=True, eq=False)
class Grid:
    x: Vector
    y: Vector
    z: Matrix  # rows follow y


@dataclass(frozen=True, eq=False)
class Curve:
    """One marginal distribution, at rising values."""

    at: Vector
    density: Vector
    cdf: Vector

    @classmethod
    def of(cls, values: Vector, at: Vector) -> Curve:
        return cls(at, *kernel_estimate(values, at))


def span(values: Vector, count: int, *, trim: float = 0.0) -> Vector:
    """Evenly spaced places that cover a sample, with a margin."""
    low, high = np.quantile(values, [trim, 1 - trim]) if trim else (values.min(), values.max())
    margin = 0.08 * float(high - low) or 0.05
    return np.linspace(float(low) - margin, float(high) + margin, count)


def mesh(x: Vector, y: Vector | None = None) -> Array:
    return np.stack(np.meshgrid(x, x if y is None else y), axis=-1)


def pdf_grid(copula: Bivariate) -> Grid:
    return Grid(INTERIOR, INTERIOR, copula.pdf(mesh(INTERIOR)))


def cdf_grid(copula: Bivariate) -> Grid:
    return Grid(INTERIOR, INTERIOR, copula.cdf(mesh(INTERIOR)))


def joint_grid(copula: Bivariate, first: Curve, second: Curve) -> Grid:
    """Sklar's theorem: the copula's density times the marginals'."""
    u = np.clip(mesh(first.cdf, second.cdf), 1e-3, 1 - 1e-3)
    return Grid(first.at, second.at, copula.pdf(u) * np.outer(second.density, first.density))


def ellipse(mean: Vector, covariance: Matrix, share: float) -> Matrix:
    """The closed contour that holds `share` of a bivariate normal distribution."""
    angles = np.linspace(0, 2 * np.pi, 91)
    values, vectors = np.linalg.eigh(covariance)
    radii = np.sqrt(-2 * np.log1p(-share) * np.maximum(values, 0))
    return mean + np.c_[np.cos(angles), np.sin(angles)] * radii @ vectors.T
