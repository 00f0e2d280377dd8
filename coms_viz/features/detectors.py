"""Keypoint detectors. Each takes a grey image from 0 to 1 and gives its strongest points first."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from coms_viz.arrays import Array, Matrix

BASE_SIGMA = 1.6
LEVELS = 3  # scales to an octave
_FAINTEST_BLOB = 2e-6  # above what rounding to eight bits leaves in a smooth sky
_NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class ScaleSpace:
    """An image at growing blur and, each octave, half the size."""

    image: Array

    @cached_property
    def octaves(self) -> list[list[Array]]:
        """Level i of an octave is blurred by BASE_SIGMA * 2 ** ((i - 1) / LEVELS) of its pixels."""
        sigmas = BASE_SIGMA * 2 ** (np.arange(-1, LEVELS + 1) / LEVELS)
        first = blur(self.image, np.sqrt(sigmas[0] ** 2 - 0.25))
        octaves: list[list[Array]] = []
        while min(first.shape) >= 12 or not octaves:
            levels = [first]
            for step in np.sqrt(np.diff(sigmas**2)):
                levels.append(blur(levels[-1], step))
            octaves.append(levels)
            first = np.ascontiguousarray(levels[LEVELS][::2, ::2])
        return octaves


def blur(image: Array, sigma: float) -> Array:
    side = 2 * int(np.ceil(3 * sigma)) + 1
    return cv2.GaussianBlur(image, (side, side), sigma)


def hessian(space: ScaleSpace, count: int) -> Matrix:
    """Maxima of the Hessian's determinant over position and scale, as rows of x, y and sigma."""
    found = [np.empty((0, 4))]
    for octave, levels in enumerate(space.octaves):
        sigmas = BASE_SIGMA * 2 ** (np.arange(-1, LEVELS + 1) / LEVELS)
        responses = [_determinant(*pair) for pair in zip(levels, sigmas, strict=True)]
        peaks = [cv2.dilate(response, _NEIGHBOURS) for response in responses]
        for level in range(1, LEVELS + 1):
            response = responses[level]
            around = np.maximum(np.maximum(peaks[level - 1], peaks[level + 1]), peaks[level])
            at = np.flatnonzero((response >= around) & (response > _FAINTEST_BLOB))
            y, x = np.divmod(at, response.shape[1])
            inside = (x > 0) & (y > 0) & (x < response.shape[1] - 1) & (y < response.shape[0] - 1)
            x, y = x[inside], y[inside]
            peak = response[y, x]
            fine_x = x + _vertex(response[y, x - 1], peak, response[y, x + 1])
            fine_y = y + _vertex(response[y - 1, x], peak, response[y + 1, x])
            shift = _vertex(responses[level - 1][y, x], peak, responses[level + 1][y, x])
            sigma = sigmas[level] * 2 ** (shift / LEVELS)
            found.append(np.c_[np.c_[fine_x, fine_y, sigma] * 2**octave, peak])
    return _strongest(np.vstack(found), count)


def difference_of_gaussians(space: ScaleSpace, count: int) -> Matrix:
    """SIFT's detector. Descriptors here are upright, so a point found at two angles counts once."""
    sift = cv2.SIFT.create(contrastThreshold=0.02, enable_precise_upscale=True)
    points = sift.detect(cv2.convertScaleAbs(space.image, alpha=255))
    rows = {(*point.pt, point.size / 2, point.response) for point in points}
    return _strongest(np.array(sorted(rows)).reshape(-1, 4), count)


def harris(space: ScaleSpace, count: int) -> Matrix:
    """Harris corners, all at one scale."""
    corners = cv2.goodFeaturesToTrack(
        blur(space.image, 1), count, 1e-5, 3, blockSize=3, useHarrisDetector=True
    )
    places = np.empty((0, 2)) if corners is None else corners.reshape(-1, 2)
    return np.c_[places, np.full(len(places), 2.0)]


DETECTORS: dict[str, Callable[[ScaleSpace, int], Matrix]] = {
    "hessian": hessian,
    "dog": difference_of_gaussians,
    "harris": harris,
}


def _determinant(level: Array, sigma: float) -> Array:
    scale = float(sigma) ** 2
    xx = cv2.Sobel(level, -1, 2, 0, ksize=1, scale=scale)
    yy = cv2.Sobel(level, -1, 0, 2, ksize=1, scale=scale)
    xy = cv2.Sobel(level, -1, 1, 1, ksize=3, scale=scale / 4)
    xx *= yy
    xy *= xy
    xx -= xy
    return xx


def _vertex(before: Array, peak: Array, after: Array) -> Array:
    """Where a parabola through three equally spaced values peaks."""
    return 0.5 * (after - before) / np.maximum(2 * peak - before - after, 1e-12)


def _strongest(rows: Matrix, count: int) -> Matrix:
    return rows[np.argsort(-rows[:, 3], kind="stable")[:count], :3]
