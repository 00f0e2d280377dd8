"""Descriptors of the upright patch around each keypoint: PCA-SIFT's gradients, and SIFT."""

import cv2
import numpy as np

from coms_viz.arrays import Array, Matrix
from coms_viz.features.detectors import BASE_SIGMA, LEVELS, ScaleSpace

PATCH_RADIUS = 6  # in units of the keypoint's sigma
_SIDE = 41


def patches(space: ScaleSpace, points: Matrix) -> Array:
    """(m, 41, 41) patches, each from the level of the scale space that suits its size."""
    result = np.empty((len(points), _SIDE, _SIDE), np.float32)
    wanted = np.rint(LEVELS * np.log2(points[:, 2] / BASE_SIGMA)).astype(int)
    steps = np.clip(wanted, 0, LEVELS * len(space.octaves) - 1)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    octave, level = np.divmod(steps, LEVELS)
    x, y, sigma = (points / 2.0 ** octave[:, None]).T
    radius, zero = PATCH_RADIUS * sigma, np.zeros(len(points))
    stride = radius / (_SIDE // 2)
    warps = np.c_[stride, zero, x - radius, zero, stride, y - radius].reshape(-1, 2, 3)
    for patch, warp, o, i in zip(result, warps, octave.tolist(), level.tolist(), strict=True):
        cv2.warpAffine(
            space.octaves[o][i], warp, (_SIDE, _SIDE), patch, flags, cv2.BORDER_REPLICATE
        )
    return result


def patch_gradients(space: ScaleSpace, points: Matrix) -> Matrix:
    """PCA-SIFT before its projection: 2 x 39 x 39 gradients of unit length (Ke and Sukthankar)."""
    patch = patches(space, points)
    gradients = np.empty((len(points), 2, _SIDE - 2, _SIDE - 2), np.float32)
    np.subtract(patch[:, 1:-1, 2:], patch[:, 1:-1, :-2], out=gradients[:, 0])
    np.subtract(patch[:, 2:, 1:-1], patch[:, :-2, 1:-1], out=gradients[:, 1])
    return unit_rows(gradients.reshape(len(points), -1))


def sift(space: ScaleSpace, points: Matrix) -> Matrix:
    keypoints = []
    for x, y, sigma in points.tolist():
        # OpenCV reads the level to describe from these packed bits.
        step = int(np.clip(round(LEVELS * np.log2(sigma / BASE_SIGMA)), 0, None))
        octave = min(step // LEVELS, len(space.octaves) - 1)
        keypoints.append(cv2.KeyPoint(x, y, 2 * sigma, 0, 0, octave | step % LEVELS << 8))
    image = cv2.convertScaleAbs(space.image, alpha=255)
    return unit_rows(cv2.SIFT.create().compute(image, keypoints)[1])


def unit_rows(rows: Matrix) -> Matrix:
    """Scale each row to length 1, in place."""
    rows *= (1 / np.sqrt(np.maximum(np.vecdot(rows, rows), 1e-12)))[:, None]
    return rows
