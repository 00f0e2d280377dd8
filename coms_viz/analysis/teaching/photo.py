"""One picture on its way from descriptors to a copula."""

from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np

from coms_viz.arrays import Indices, Matrix, Pixels
from coms_viz.copula.sample import Marginal, Pair, Sample
from coms_viz.features.looks import cut_patches
from coms_viz.pipeline.dimensions import PLAIN, dimensions_of, lacking, plain_values
from coms_viz.pipeline.presets import Preset
from coms_viz.signatures.meda import bin_edges, bin_shares

_PATCH_SIDE = 64
_VISIBLE, _FAINT = 0.5, 0.15  # correlations
_VARIED = 20  # distinct values, with fewer of which a scatter is only stripes
AREAS = ("top third", "bottom third", "left third", "right third")


class Photo(Sample):
    """A sample whose rows are descriptors, each with its place in the picture."""

    def __init__(self, pixels: Pixels, preset: Preset) -> None:
        self.pixels, self.preset = pixels, preset
        self.descriptors = found = preset.extractor.describe(pixels)
        self.dimensions, columns = dimensions_of(preset.extractor), found.values
        if lacking(preset.extractor):
            plain = plain_values(preset.extractor, cut_patches(pixels, found.spots, 4), found.spots)
            columns = np.hstack([columns, plain.astype(columns.dtype)])
        super().__init__(
            [own.name for own in self.dimensions], columns, preset.coms.margins, "photo"
        )

    @cached_property
    def named_pairs(self) -> list[Pair]:
        """The pairs of dimensions that have names and many values, the most dependent first."""
        named = [
            at
            for at, own in enumerate(self.dimensions)
            if own.words
            and len(np.unique(self.columns[:, at])) >= min(_VARIED, len(self.columns) // 2)
        ]
        return sorted(combinations(named, 2), key=lambda pair: -abs(self.correlation[pair]))

    @cached_property
    def telling_pair(self) -> Pair:
        """One with visible dependence, in the plainest words that have any."""
        plain = [p for p in self.named_pairs if all(self.dimensions[at].words in PLAIN for at in p)]
        lit = [p for p in plain if any(self.dimensions[at].words == "lightness" for at in p)]
        visible = (
            p for p in (*lit, *plain, *self.named_pairs) if abs(self.correlation[p]) >= _VISIBLE
        )
        return next(visible, self.named_pairs[0] if self.named_pairs else self.most_dependent)

    def sentence(self, pair: Pair) -> str:
        rho, (first, second) = float(self.correlation[pair]), (self.dimensions[at] for at in pair)
        number = f"(ρ\u00a0=\u00a0{rho:.2f})".replace("-", "−")
        # Patches overlap, so they are allowed twice the chance correlation of independent ones.
        if abs(rho) < max(_FAINT, 4 / len(self.columns) ** 0.5):
            return (
                f"In this photo, patches that are {first.more} are not clearly"
                f" {second.more} or {second.less} {number}."
            )
        degree = "are" if abs(rho) >= _VISIBLE else "tend to be"
        return (
            f"In this photo, patches that are {first.more} {degree}"
            f" {second.more if rho > 0 else second.less} {number}."
        )

    def ladder(self, dimension: int, count: int) -> Indices:
        """Rows at even steps from a dimension's lowest to its highest."""
        order = np.argsort(self.columns[:, dimension], kind="stable")
        return order[np.linspace(0, len(order) - 1, count).round().astype(int)]

    @cached_property
    def edges(self) -> Matrix:
        return bin_edges(self.descriptors.space, self.preset.coms.bins, self.preset.coms.binning)

    @cached_property
    def meda(self) -> Matrix:
        everything = np.ones(len(self.descriptors), bool)
        return bin_shares(self.descriptors.values, self.edges, [everything])[0]

    def marginal(self, dimension: int) -> Marginal:
        found = super().marginal(dimension)
        return (
            replace(found, bin_edges=self.edges[dimension])
            if dimension < len(self.edges)
            else found
        )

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
        table = np.c_[spots.x, spots.y, spots.radius, self.columns].astype(float).round(5)
        return [
            dict(zip(("x", "y", "radius", *self.names), row, strict=True)) for row in table.tolist()
        ]

    def patches(self, rows: Indices) -> list[Pixels]:
        return list(cut_patches(self.pixels, self.descriptors.spots[rows], _PATCH_SIDE))


def crop(pixels: Pixels, box: tuple[float, ...]) -> Pixels:
    """The part within (left, top, right, bottom), given as shares of the picture."""
    height, width = pixels.shape[:2]
    left, top, right, bottom = np.rint(np.multiply(box, (width, height) * 2)).astype(int)
    left, top = min(left, width - 1), min(top, height - 1)
    return np.ascontiguousarray(pixels[top : max(bottom, top + 1), left : max(right, left + 1)])
