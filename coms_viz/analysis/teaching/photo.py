"""One picture on its way from descriptors to a copula."""

from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from coms_viz.arrays import Indices, Matrix, Pixels
from coms_viz.copula.sample import Marginal, Pair, Sample
from coms_viz.data import images
from coms_viz.pipeline.presets import Preset
from coms_viz.signatures.meda import bin_edges, bin_shares

_PATCH_SIDE = 64
AREAS = ("top third", "bottom third", "left third", "right third")


class Photo(Sample):
    """A sample whose rows are descriptors, each with its place in the picture."""

    def __init__(self, pixels: Pixels, preset: Preset) -> None:
        self.pixels, self.preset = pixels, preset
        self.descriptors = found = preset.extractor.describe(pixels)
        super().__init__(found.space.names, found.values, preset.coms.margins, "photo")

    @cached_property
    def edges(self) -> Matrix:
        return bin_edges(self.descriptors.space, self.preset.coms.bins, self.preset.coms.binning)

    @cached_property
    def meda(self) -> Matrix:
        everything = np.ones(len(self.descriptors), bool)
        return bin_shares(self.descriptors.values, self.edges, [everything])[0]

    def marginal(self, dimension: int) -> Marginal:
        return replace(super().marginal(dimension), bin_edges=self.edges[dimension])

    def select(self, pair: Pair, where: str) -> Indices:
        """The shown points in one of the copula's CORNERS, or one of the photo's AREAS."""
        if where not in AREAS:
            return super().select(pair, where)
        spots = self.descriptors.spots[self.shown]
        return np.flatnonzero(
            [spots.y, 1 - spots.y, spots.x, 1 - spots.x][AREAS.index(where)] < 1 / 3
        )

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
