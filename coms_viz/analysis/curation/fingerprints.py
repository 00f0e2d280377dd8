"""What is kept of each thumbnail to find its copies, however they were cropped or turned."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from coms_viz.arrays import Array, Indices, Mask, Matrix, Vector
from coms_viz.data import images

_AREA, _KEYPOINTS, _SKETCH, _DIMENSIONS = 96**2, 64, 16, 32
# SIFT is 4 × 4 cells of 8 directions. A mirror reverses the cells' rows and the directions.
_MIRRORED = np.arange(128).reshape(4, 4, 8)[::-1, :, -np.arange(8)].ravel()
_HANDEDNESS = np.repeat([1, 1, -1, -1], 32)


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """Of several pictures. Places are complex numbers, in units of the root of the area."""

    sketches: Array  # (pictures, 16, 16): the whole picture, squeezed
    aspects: Vector  # width over height
    owners: Indices  # each keypoint's picture
    places: Vector
    frames: Vector  # a keypoint's size and direction
    mirrored: Mask  # whether its descriptor was mirrored, to give all the same handedness
    descriptors: Matrix

    @classmethod
    def join(cls, parts: Sequence["Fingerprints"]) -> "Fingerprints":
        return cls(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))


def grey_of(thumbnail: bytes | None) -> Array:
    """A picture that can no longer be read is blank, and so matches nothing."""
    if not thumbnail:
        return np.zeros((_SKETCH, _SKETCH), np.uint8)
    return cv2.imdecode(np.frombuffer(thumbnail, np.uint8), cv2.IMREAD_GRAYSCALE)


def fingerprint(number: int, thumbnail: bytes | None) -> Fingerprints:
    grey = grey_of(thumbnail)
    small = cv2.normalize(images.to_area(grey, _AREA, least=8), None, 0, 255, cv2.NORM_MINMAX)
    sift = cv2.SIFT_create(_KEYPOINTS, contrastThreshold=0.015, enable_precise_upscale=True)
    points, found = sift.detectAndCompute(small, None)
    found = found if points else np.zeros((0, 128), np.float32)
    roots = np.sqrt(found / np.maximum(found.sum(axis=1, keepdims=True), 1))
    mirrored = roots @ _HANDEDNESS < 0
    x, y, size, angle = np.reshape([(*p.pt, p.size, p.angle) for p in points], (-1, 4)).T
    return Fingerprints(
        images.resize(grey, _SKETCH, _SKETCH)[None],
        np.array([small.shape[1] / small.shape[0]]),
        np.full(len(points), number, np.int32),
        ((x + 0.5 + 1j * (y + 0.5)) / np.sqrt(small.size)).astype(np.complex64),
        (size * np.exp(1j * np.radians(angle))).astype(np.complex64),
        mirrored,
        np.where(mirrored[:, None], roots[:, _MIRRORED], roots).astype(np.float16),
    )


def principal_axes(descriptors: Matrix) -> Matrix:
    sample = descriptors[:: len(descriptors) // 20_000 + 1].astype(np.float32)
    sample -= sample.sum(axis=0) / max(len(sample), 1)
    return np.linalg.eigh(sample.T @ sample)[1][:, -_DIMENSIONS:]
