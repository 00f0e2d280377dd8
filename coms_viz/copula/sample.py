"""Named numeric columns, from a photo or a table. Every view of a copula takes one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import ndtr

from coms_viz.arrays import Indices, Matrix, Vector
from coms_viz.copula import grids
from coms_viz.copula.gaussian import GaussianCopula, correlation
from coms_viz.copula.marginals import Margins, normal_scores

type Pair = tuple[int, int]
_MOST_SHOWN = 800
CORNERS = {"both low": (-1, -1), "both high": (1, 1), "low, high": (-1, 1), "high, low": (1, -1)}


@dataclass(frozen=True, eq=False)
class Marginal:
    name: str
    curve: grids.Curve
    histogram_edges: Vector
    histogram: Vector  # a density
    bin_edges: Vector = field(default_factory=lambda: np.empty(0))  # a signature's, if any


@dataclass(frozen=True, eq=False)
class Cloud:
    """The chosen pair in one of its three forms, with the fitted copula's contours."""

    form: Literal["raw", "uniform", "normal"]
    points: Matrix
    contours: list[Matrix]


class Sample:
    """`columns` is (m, k), with no value missing. `noun` says what it is a sample of."""

    def __init__(
        self, names: Sequence[str], columns: Matrix, margins: Margins = "rank", noun: str = "table"
    ) -> None:
        self.names, self.columns, self.noun = names, columns, noun
        self.scores = normal_scores(columns, margins=margins)
        self.correlation = correlation(self.scores)

    @cached_property
    def shown(self) -> Indices:
        """The rows that charts draw. All of them count in the statistics."""
        return np.sort(np.random.default_rng(0).permutation(len(self.columns))[:_MOST_SHOWN])

    @cached_property
    def most_dependent(self) -> Pair:
        strengths = np.abs(np.triu(self.correlation, 1)) + np.triu(
            np.ones_like(self.correlation), 1
        )
        first, second = np.unravel_index(strengths.argmax(), strengths.shape)
        return int(first), int(second)

    @cached_property
    def lumpy_pair(self) -> Pair:
        """The dimension that looks least like a bell curve, and the one most tied to it."""
        values = self.columns
        likeness = np.vecdot((values - values.mean(axis=0)).T, self.scores.T) / (
            values.std(axis=0) + 1e-9
        )
        varied = [len(np.unique(column)) > len(column) / 2 for column in values.T]
        first = int(np.where(varied, likeness, np.inf).argmin())
        ties = np.where(
            np.arange(len(self.names)) == first, -1, np.abs(self.correlation[first]) * varied
        )
        return first, int(ties.argmax())

    def named(self, pair: Pair) -> list[str]:
        return [self.names[dimension] for dimension in pair]

    def values(self, pair: Pair) -> Matrix:
        return self.columns[:, pair]

    def copula(self, pair: Pair) -> GaussianCopula:
        return GaussianCopula.bivariate(self.correlation[pair])

    def curve(self, dimension: int, count: int = 41) -> grids.Curve:
        values = self.columns[:, dimension]
        return grids.Curve.of(values, grids.span(values, count, trim=0.002))

    def marginal(self, dimension: int) -> Marginal:
        curve, values = self.curve(dimension, 121), self.columns[:, dimension]
        counts, edges = np.histogram(values, 30, (curve.at[0], curve.at[-1]))
        return Marginal(self.names[dimension], curve, edges, counts / len(values) / np.diff(edges))

    def joint(self, pair: Pair, copula: grids.Bivariate | None = None) -> grids.Grid:
        """The pair's marginals on a copula: the fitted Gaussian, unless another is given."""
        return grids.joint_grid(copula or self.copula(pair), *map(self.curve, pair))

    def clouds(self, pair: Pair) -> list[Cloud]:
        """The same points and contours as raw values, as uniforms and as normal scores."""
        scores = self.scores[:, pair]
        matrix = self.copula(pair).correlation
        rings = [grids.ellipse(np.zeros(2), matrix, share) for share in grids.ELLIPSE_SHARES]
        maps = [
            (np.sort(z), np.sort(x)) for z, x in zip(scores.T, self.values(pair).T, strict=True)
        ]
        raw = [
            np.c_[np.interp(ring[:, 0], *maps[0]), np.interp(ring[:, 1], *maps[1])]
            for ring in rings
        ]
        return [
            Cloud("raw", self.values(pair)[self.shown], raw),
            Cloud("uniform", ndtr(scores[self.shown]), [ndtr(ring) for ring in rings]),
            Cloud("normal", scores[self.shown], rings),
        ]

    def select(self, pair: Pair, where: str) -> Indices:
        """The shown points in one of the copula's CORNERS."""
        return np.flatnonzero(
            (self.scores[self.shown][:, pair] * CORNERS[where]).min(axis=1) > 0.67
        )

    def ends(self, dimension: int, count: int) -> tuple[Indices, Indices]:
        """The rows lowest and highest in a dimension."""
        order = np.argsort(self.columns[:, dimension], kind="stable")
        count = min(count, len(order) // 2)
        return order[:count], order[::-1][:count]


def leaning(values: Vector, scores: Matrix, rho: float) -> Vector:
    """`values` in a new order, whose normal scores correlate with another's by about `rho`.

    `scores` is (m, 2): the other column's normal scores, then their own.
    """
    first, second = scores.T
    rest = second - first * (first @ second) / max(first @ first, 1e-9)
    mixed = rho * first + np.sqrt(1 - rho**2) * rest / max(rest.std(), 1e-9)
    dealt = np.empty_like(values)
    dealt[mixed.argsort()] = np.sort(values)
    return dealt
