"""The interface of whatever sums up a set of descriptors as one vector."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np

from coms_viz.arrays import Mask, Matrix, Vector
from coms_viz.features.basis import Space
from coms_viz.features.descriptors import Descriptors, Spots

MARGINALS, COPULA, SUMMARY = "marginals", "copula", "summary"


@dataclass(frozen=True)
class Part:
    """A run of a signature's columns that a kernel treats as one."""

    name: str
    size: int
    kind: Literal["histograms", "correlations", "plain"] = "plain"
    weight: float = 1.0  # its share of the distance, before any tuning
    blocks: tuple[int, ...] = ()  # the bins of each histogram, or the side of each matrix
    scales: tuple[float, ...] = ()  # what each block was multiplied by
    warped: bool = False  # histograms are square roots; matrices are logarithms


def columns(parts: Sequence[Part]) -> list[slice]:
    ends = np.cumsum([part.size for part in parts]).tolist()
    return [slice(end - part.size, end) for part, end in zip(parts, ends, strict=True)]


@dataclass(frozen=True)
class Encoder(ABC):
    """Settings that turn descriptors into a signature. Their repr is the cache's key."""

    bands: int = 1  # above 1, this many horizontal bands are described besides the whole image
    mirror: bool = False  # whether a picture and its mirror image get the same signature
    centre: bool = False  # whether the central quarter is described too
    by_size: bool = False  # whether the whole image is two regions: its finest patches, the others

    learns: ClassVar[bool] = False  # whether it needs `fit`, and so training images

    @abstractmethod
    def encode(self, descriptors: Descriptors) -> Vector: ...

    @abstractmethod
    def parts(self, space: Space) -> tuple[Part, ...]: ...

    def fit(self, sample: Matrix, seed: int) -> Self:
        """Learn from descriptors pooled over training images."""
        return self

    @property
    def region_scales(self) -> tuple[float, ...]:
        """The whole image counts as much as its bands together, and its centre half as much."""
        whole = [0.5, 0.5] if self.by_size else [1.0]
        bands = [1 / self.bands] * self.bands if self.bands > 1 else []
        return tuple(weight**0.5 for weight in (*whole, *bands, *[0.5] * self.centre))

    def regions(self, spots: Spots) -> list[Mask]:
        """Which descriptors lie in each region. A nearly empty one borrows them all."""
        everything = np.ones(len(spots.y), bool)
        fine = spots.radius < 1.5 * spots.radius.min()
        regions = [fine, ~fine] if self.by_size else [everything]
        if self.bands > 1:
            band = np.minimum((spots.y * self.bands).astype(int), self.bands - 1)
            regions += [band == number for number in range(self.bands)]
        if self.centre:
            regions.append(np.maximum(np.abs(spots.x - 0.5), np.abs(spots.y - 0.5)) < 0.25)
        return [inside if inside.sum() > 2 else everything for inside in regions]

    def pooled(self, descriptors: Descriptors) -> tuple[Matrix, list[Mask]]:
        """The values to sum up, with their mirror images if asked for, and their regions."""
        values, regions = descriptors.values, self.regions(descriptors.spots)
        if self.mirror and descriptors.space.odd.any():
            return np.vstack([values, descriptors.mirrored()]), [np.tile(r, 2) for r in regions]
        return values, regions
