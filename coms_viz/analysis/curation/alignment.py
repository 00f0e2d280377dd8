"""Laying one picture over another, and how well their detail then agrees.

A warp is a 3 × 3 matrix from the first picture to the second, each taken as the unit square.
"""

import contextlib
from typing import NamedTuple

import cv2
import numpy as np

from coms_viz.arrays import Array, Mask, Matrix
from coms_viz.data import images

_COARSE, _FINE = 48**2, 96**2  # areas in pixels
_PROMISING, _ALIGNED = 0.3, 0.97
_LEAST_OVERLAP, _MOST_ZOOM = 0.3, 3.5
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-3)


class Match(NamedTuple):
    warp: Matrix
    likeness: float = 0.0  # the correlation of fine detail: overall or in the middle, the lower
    worst: float = 0.0  # the same in the spot that agrees least


def match(first: Array, second: Array, guess: Matrix) -> Match:
    """Align two grey thumbnails from a guess at their warp, and compare them."""
    if not _plausible(guess):
        return Match(guess)
    if abs(np.linalg.det(guess)) > 1:  # the first is to be the one that shows less
        found = match(second, first, np.linalg.inv(guess) * [[1 - 1e-9], [1], [1]])
        return found._replace(warp=np.linalg.inv(found.warp))
    warp, rough = refine(images.to_area(first, _COARSE, least=16), second, guess)
    if rough < _PROMISING or not _plausible(warp):
        return Match(guess)
    fixed = images.to_area(first, _FINE, least=16)
    moved, overlap = overlay(fixed, second, warp)
    if overlap.mean() < _LEAST_OVERLAP:
        return Match(guess)
    a, b = detail(fixed) * overlap, detail(moved) * overlap
    rows, columns = np.nonzero(overlap)
    middle = tuple(
        slice(*(v.mean() + v.std() * np.array([-1, 1])).astype(int)) for v in (rows, columns)
    )
    likeness = min(correlation(a, b), correlation(a[middle], b[middle]))
    # Turning a picture leaves black corners, which are no sign of another subject.
    filled = cv2.erode(np.minimum(fixed, moved), np.ones((9, 9), np.uint8)) < 4
    oblique = np.abs(warp[:2, :2]).min() > 0.02
    apart, both = (
        cv2.blur(v, (13, 13)) for v in ((a - b) ** 2 * ~(filled & oblique), a * a + b * b)
    )
    return Match(warp, likeness, float(1 - (apart / (both + 0.5)).max()))


def overlay(fixed: Array, other: Array, warp: Matrix) -> tuple[Array, Mask]:
    """`other` in the frame of `fixed`, and where it reaches, short of its blurred rim."""
    size = fixed.shape[1::-1]
    wanted = 1 / np.linalg.norm(warp[:2, :2] / size, axis=1)
    other = images.resize(other, *np.minimum(wanted, other.shape[1::-1]).round().astype(int))
    in_pixels = (_to_pixels(other) @ warp @ np.linalg.inv(_to_pixels(fixed)))[:2]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    moved = cv2.warpAffine(other, in_pixels, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    reach = cv2.warpAffine(np.ones(other.shape[:2], np.uint8), in_pixels, size, flags=flags)
    return moved, cv2.erode(reach, np.ones((7, 7), np.uint8), borderValue=0) > 0


def refine(fixed: Array, other: Array, warp: Matrix) -> tuple[Matrix, float]:
    """A better warp, by Evangelidis and Psarakis's ECC, and the correlation that it gives."""
    moved, overlap = overlay(fixed, other, warp)
    a, b = detail(fixed), detail(moved)
    agreement = correlation(a * overlap, b * overlap)
    if 0.1 < agreement < _ALIGNED or (agreement > 0.1 and fixed.size > _FINE):
        start, frame = np.eye(2, 3, dtype=np.float32), _to_pixels(fixed)
        with contextlib.suppress(cv2.error):  # it did not converge
            better, step = cv2.findTransformECC(
                a, b, start, cv2.MOTION_AFFINE, _STOP, overlap.astype(np.uint8), 1
            )
            if better > agreement:
                return warp @ np.linalg.inv(frame) @ np.vstack([step, [0, 0, 1]]) @ frame, better
    return warp, agreement


def detail(grey: Array) -> Array:
    """Detail at even contrast, so that one strong edge, such as a horizon, cannot decide."""
    grey = grey.astype(np.float32)
    band = cv2.GaussianBlur(grey, (5, 5), 0.8) - cv2.GaussianBlur(grey, (11, 11), 2)
    energy = cv2.blur(band * band, (9, 9))
    return band / np.sqrt(energy + 0.1 * energy.mean() + 0.25)


def correlation(a: Array, b: Array) -> float:
    return float(np.vdot(a, b) / max(np.sqrt(np.vdot(a, a) * np.vdot(b, b)), 1e-6))


def _plausible(warp: Matrix) -> bool:
    zooms = np.linalg.svd(warp[:2, :2], compute_uv=False)
    return bool(zooms[0] < _MOST_ZOOM and zooms[1] > 1 / _MOST_ZOOM)


def _to_pixels(picture: Array) -> Matrix:
    height, width = picture.shape[:2]
    return np.array([[width, 0, -0.5], [0, height, -0.5], [0, 0, 1]])
