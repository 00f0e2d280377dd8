"""One picture on its way from descriptors to a copula."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import cv2
import numpy as np
from scipy.special import ndtr

from coms_viz.arrays import Indices, Matrix, Pixels, Vector
from coms_viz.copula import grids
from coms_viz.copula.gaussian import GaussianCopula, correlation
from coms_viz.copula.marginals import normal_scores
from coms_viz.data import images
from coms_viz.pipeline.presets import Preset
from coms_viz.signatures.meda import bin_edges, bin_shares

Pair = tuple[int, int]
_MOST_SHOWN = 800
_PATCH_SIDE = 64
CORNERS = {"both low": (-1, -1), "both high": (1, 1), "low, high": (-1, 1), "high, low": (1, -1)}
AREAS = ("top third", "bottom third", "left third", "right third")


@dataclass(frozen=True, eq=False)
class Marginal:
    name: str
    curve: grids.Curve
    histogram_edges: Vector
    histogram: Vector  # a density
    bin_edges: Vector  # MEDA's
    bin_shares: Vector


@dataclass(frozen=True, eq=False)
class Cloud:
    """The chosen pair in one of its three forms, with the fitted copula's contours."""

    form: Literal["raw", "uniform", "normal"]
    points: Matrix
    contours: list[Matrix]


class Photo:
    def __init__(self, pixels: Pixels, preset: Preset) -> None:
        self.pixels, self.preset = pixels, preset
        self.descriptors = preset.extractor.describe(pixels)
        self.names = self.descriptors.space.names
        self.scores = normal_scores(self.descriptors.values, margins=preset.coms.margins)
        self.correlation = correlation(self.scores)

    @cached_property
    def shown(self) -> Indices:
        """The descriptors that charts draw. All of them count in the statistics."""
        return np.sort(np.random.default_rng(0).permutation(len(self.descriptors))[:_MOST_SHOWN])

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
        values = self.descriptors.values
        likeness = np.vecdot((values - values.mean(axis=0)).T, self.scores.T) / (
            values.std(axis=0) + 1e-9
        )
        varied = [len(np.unique(column)) > len(column) / 2 for column in values.T]
        first = int(np.where(varied, likeness, np.inf).argmin())
        ties = np.where(
            np.arange(len(self.names)) == first, -1, np.abs(self.correlation[first]) * varied
        )
        return first, int(ties.argmax())

    @cached_property
    def edges(self) -> Matrix:
        return bin_edges(self.descriptors.space, self.preset.coms.bins, self.preset.coms.binning)

    @cached_property
    def meda(self) -> Matrix:
        everything = np.ones(len(self.descriptors), bool)
        return bin_shares(self.descriptors.values, self.edges, [everything])[0]

    def values(self, pair: Pair) -> Matrix:
        return self.descriptors.values[:, pair]

    def copula(self, pair: Pair) -> GaussianCopula:
        return GaussianCopula.bivariate(self.correlation[pair])

    def curve(self, dimension: int, count: int = 41) -> grids.Curve:
        values = self.descriptors.values[:, dimension]
        return grids.Curve.of(values, grids.span(values, count, trim=0.002))

    def marginal(self, dimension: int) -> Marginal:
        curve, values = self.curve(dimension, 121), self.descriptors.values[:, dimension]
        counts, edges = np.histogram(values, 30, (curve.at[0], curve.at[-1]))
        density = counts / len(values) / np.diff(edges)
        return Marginal(
            self.names[dimension],
            curve,
            edges,
            density,
            self.edges[dimension],
            self.meda[dimension],
        )

    def joint(self, pair: Pair) -> grids.Grid:
        return grids.joint_grid(self.copula(pair), self.curve(pair[0]), self.curve(pair[1]))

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
        """The shown points in one of the copula's CORNERS, or one of the photo's AREAS."""
        if where in CORNERS:
            return np.flatnonzero(
                (self.scores[self.shown][:, pair] * CORNERS[where]).min(axis=1) > 0.67
            )
        spots = self.descriptors.spots[self.shown]
        return np.flatnonzero(
            [spots.y, 1 - spots.y, spots.x, 1 - spots.x][AREAS.index(where)] < 1 / 3
        )

    def ends(self, dimension: int, count: int) -> tuple[Indices, Indices]:
        """The descriptors lowest and highest in a dimension."""
        order = np.argsort(self.descriptors.values[:, dimension], kind="stable")
        count = min(count, len(order) // 2)
        return order[:count], order[::-1][:count]

    def rows(self) -> list[dict[str, float]]:
        """Each descriptor with its place, as shares of the width and height."""
        spots = self.descriptors.spots
        table = (
            np.c_[spots.x, spots.y, spots.radius, self.descriptors.values].astype(float).round(5)
        )
        return [
            dict(zip(("x", "y", "radius", *self.names), row, strict=True)) for row in table.tolist()
        ]

    def patches(self, rows: Indices) -> list[Pixels]:
        height, width = self.pixels.shape[:2]
        spots = self.descriptors.spots[rows]
        sides = np.maximum(2 * spots.radius * width, 4).astype(int).tolist()
        centres = zip(
            (spots.x * width - 0.5).tolist(), (spots.y * height - 0.5).tolist(), strict=True
        )
        cuts = (
            cv2.getRectSubPix(self.pixels, (s, s), centre)
            for s, centre in zip(sides, centres, strict=True)
        )
        return [images.resize(cut, _PATCH_SIDE, _PATCH_SIDE) for cut in cuts]


def crop(pixels: Pixels, box: tuple[float, ...]) -> Pixels:
    """The part within (left, top, right, bottom), given as shares of the picture."""
    height, width = pixels.shape[:2]
    left, top, right, bottom = np.rint(np.multiply(box, (width, height) * 2)).astype(int)
    left, top = min(left, width - 1), min(top, height - 1)
    return np.ascontiguousarray(pixels[top : max(bottom, top + 1), left : max(right, left + 1)])
