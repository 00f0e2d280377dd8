"""The nine differential invariants of the local jet, which rotation leaves unchanged."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.polynomial.hermite_e import hermeval

from coms_viz.arrays import Array, Matrix, Vector
from coms_viz.features.detectors import LEVELS, ScaleSpace, blur

_DEGREES = np.array([1, 2, 3, 1, 2, 4, 4, 4, 4])
_ORDERS = ((0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2), (3, 0), (2, 1), (1, 2), (0, 3))
_FAINTEST_CONTRAST = 0.02


def invariants(image: Array, places: Matrix, sigma: float) -> Matrix:
    """(m, 9) invariants at (m, 2) places, from Gaussian derivatives scaled by powers of sigma."""
    jet = (
        sample(cv2.sepFilter2D(image, -1, _kernel(sigma, across), _kernel(sigma, down)), places)
        for across, down in _ORDERS
    )
    value, x, y, xx, xy, yy, xxx, xxy, xyy, yyy = jet
    return np.c_[
        value,
        x**2 + y**2,
        xx * x**2 + 2 * xy * x * y + yy * y**2,
        xx + yy,
        xx**2 + 2 * xy**2 + yy**2,
        xxx * y**3 - 3 * xxy * x * y**2 + 3 * xyy * x**2 * y - yyy * x**3,
        xxx * x * y**2 + xxy * (y**3 - 2 * x**2 * y) + xyy * (x**3 - 2 * x * y**2) + yyy * x**2 * y,
        xxx * x**2 * y + xxy * (2 * x * y**2 - x**3) + xyy * (y**3 - 2 * x**2 * y) - yyy * x * y**2,
        xxx * x**3 + 3 * xxy * x**2 * y + 3 * xyy * x * y**2 + yyy * y**3,
    ]


def rooted_invariants(image: Array, places: Matrix, sigma: float, *, relight: bool) -> Matrix:
    """The signed root of each invariant by its degree, so that all nine grow as contrast does.

    With `relight`, they don't change with local brightness or contrast either.
    """
    raw = invariants(image, places, sigma)
    rooted = np.sign(raw) * np.abs(raw) ** (1 / _DEGREES)
    if relight:
        mean = sample(blur(image, 3 * sigma), places)
        variance = sample(blur(image * image, 3 * sigma), places) - mean**2
        rooted[:, 0] -= mean
        rooted /= np.sqrt(np.maximum(variance, 0) + _FAINTEST_CONTRAST**2)[:, None]
    return rooted.astype(np.float32)


def invariants_at_scale(space: ScaleSpace, points: Matrix) -> Matrix:
    """The invariants as a descriptor for keypoints of any scale."""
    result = np.empty((len(points), len(_DEGREES)), np.float32)
    steps = np.rint(LEVELS * np.log2(points[:, 2])).astype(int)
    for step in np.unique(steps):
        halvings = max(step // LEVELS - 1, 0)
        image = space.image
        for _ in range(halvings):
            image = cv2.pyrDown(image)
        here, sigma = steps == step, 2 ** (step / LEVELS - halvings)
        result[here] = rooted_invariants(image, points[here, :2] / 2**halvings, sigma, relight=True)
    return result


def sample(image: Array, places: Matrix) -> Array:
    """Bilinear samples at (m, 2) places."""
    at = np.ascontiguousarray(places[None, :, :2], np.float32)
    return cv2.remap(image, at, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]


@lru_cache(maxsize=64)
def _kernel(sigma: float, order: int) -> Vector:
    reach = int(np.ceil(5 * sigma))
    t = np.arange(-reach, reach + 1) / sigma
    bell = np.exp(-0.5 * t**2)
    kernel = hermeval(t, [0] * order + [1]) * bell / bell.sum()
    return kernel - kernel.sum() * bell / bell.sum() if order else kernel
