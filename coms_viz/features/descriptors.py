"""An image as a set of local descriptors, and the interface of whatever makes one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from coms_viz.arrays import Indices, Mask, Matrix, Pixels, Vector
from coms_viz.errors import InputError
from coms_viz.features.basis import Basis, Space, shipped_basis
from coms_viz.progress import Progress, silent

MIN_SIDE = 16
MIN_DESCRIPTORS = 5


@dataclass(frozen=True, eq=False)
class Spots:
    """Where descriptors lie, as shares of the picture's width and height."""

    x: Vector
    y: Vector
    radius: Vector  # of the patch described, as a share of the width

    def __getitem__(self, chosen: Indices | Mask) -> Spots:
        return Spots(self.x[chosen], self.y[chosen], self.radius[chosen])


@dataclass(frozen=True, eq=False)
class Measurements:
    """Descriptors before projection."""

    values: Matrix  # (m, d)
    spots: Spots
    added: Matrix | None = None  # (m, a): named dimensions that pass unprojected
    overall: Vector | None = None  # (d,): a descriptor of the whole picture, such as a class token


@dataclass(frozen=True, eq=False)
class Descriptors:
    values: Matrix  # (m, k)
    spots: Spots
    space: Space
    mean: Vector  # of the descriptors before projection
    overall: Vector | None = None  # see Measurements

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, chosen: Indices | Mask) -> Descriptors:
        return replace(self, values=self.values[chosen], spots=self.spots[chosen])

    def mirrored(self) -> Matrix:
        """The values that the picture would have, were it flipped left to right."""
        return np.where(self.space.odd, -self.values, self.values)


@dataclass(frozen=True)
class Extractor(ABC):
    """Settings that turn pixels into descriptors. Their repr is the cache's key."""

    dimensions: int = 36
    basis: Basis | None = field(default=None, kw_only=True)  # None means the shipped one

    added_names: ClassVar[tuple[str, ...]] = ()
    point_name: ClassVar[str] = "keypoint"
    dear: ClassVar[bool] = False  # whether its descriptors are slow enough to be worth caching

    @property
    @abstractmethod
    def basis_name(self) -> str: ...

    @abstractmethod
    def measure(self, pixels: Pixels) -> Measurements: ...

    def mirror_order(self) -> Indices | None:
        """How a left-right flip reorders a measurement's values, if that is all that it does."""
        return None

    def notice(self) -> str | None:
        """What the user should know before `prepare`. Raises InputError if it cannot work here."""
        return None

    def prepare(self, progress: Progress = silent) -> None:  # noqa: B027
        """Do any slow setting up."""

    @property
    def projection(self) -> Basis:
        return self.basis or shipped_basis(self.basis_name)

    @property
    def space(self) -> Space:
        return self.projection.space(self.dimensions, self.added_names)

    def describe(self, pixels: Pixels) -> Descriptors:
        """The local descriptors of an RGB picture."""
        check_picture(pixels)
        return self.project(self.measure(pixels))

    def project(self, measured: Measurements) -> Descriptors:
        if len(measured.values) < MIN_DESCRIPTORS:
            raise InputError("The image is too plain: it has almost no keypoints to describe.")
        values = self.projection.project(measured.values, measured.added, self.dimensions)
        mean = np.full(len(values), 1 / len(values), np.float32) @ measured.values
        return Descriptors(values, measured.spots, self.space, mean, measured.overall)


def check_picture(pixels: Pixels) -> None:
    height, width = pixels.shape[:2]
    if min(height, width) < MIN_SIDE:
        raise InputError(f"The image is too small or thin: each side needs {MIN_SIDE} pixels.")
    if np.array_equal(pixels[1:], pixels[:-1]) and np.array_equal(pixels[0, 1:], pixels[0, :-1]):
        raise InputError("The image is blank: there is nothing in it to describe.")
