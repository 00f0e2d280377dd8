"""Descriptors at detected keypoints, as in the COMS paper."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from coms_viz.arrays import Matrix, Pixels
from coms_viz.data import images
from coms_viz.errors import lookup
from coms_viz.features.descriptors import Extractor, Measurements, Spots
from coms_viz.features.detectors import DETECTORS, ScaleSpace
from coms_viz.features.invariants import invariants_at_scale
from coms_viz.features.patches import PATCH_RADIUS, patch_gradients, sift

_SMALLEST_AREA, _LARGEST_AREA = 160**2, 512**2

# Each descriptor's function and its usual number of dimensions.
DESCRIPTORS: dict[str, tuple[Callable[[ScaleSpace, Matrix], Matrix], int]] = {
    "pca-sift": (patch_gradients, 36),
    "sift": (sift, 36),
    "invariants": (invariants_at_scale, 9),
}


@dataclass(frozen=True)
class Keypoints(Extractor):
    detector: str = "hessian"
    descriptor: str = "pca-sift"
    count: int = 500

    @classmethod
    def of(cls, detector: str, descriptor: str, count: int = 500) -> Keypoints:
        lookup(DETECTORS, detector, "detector")
        return cls(lookup(DESCRIPTORS, descriptor, "descriptor")[1], detector, descriptor, count)

    @property
    def basis_name(self) -> str:
        return f"{self.detector}-{self.descriptor}"

    def measure(self, pixels: Pixels) -> Measurements:
        area = np.clip(pixels.shape[0] * pixels.shape[1], _SMALLEST_AREA, _LARGEST_AREA)
        space = ScaleSpace(images.to_area(images.grey(pixels), area))
        points = DETECTORS[self.detector](space, self.count)
        values = DESCRIPTORS[self.descriptor][0](space, points) if len(points) else points
        height, width = space.image.shape
        x, y, sigma = points.T
        spots = Spots((x + 0.5) / width, (y + 0.5) / height, PATCH_RADIUS * sigma / width)
        return Measurements(values, spots)
