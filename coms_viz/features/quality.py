"""A few numbers on a picture's exposure and focus."""

import cv2
import numpy as np

from coms_viz.arrays import Array, Pixels, Vector
from coms_viz.data import images

MEASURES = (
    "sharpness",  # about one over the width of the strongest edges
    "least_sharpness",  # the same, in the direction where it is lowest
    "shadows",  # the 1st percentile of what is not white, so that a backdrop does not count
    "highlights",  # the 99th percentile of what is not black
    "span",  # from the darkest spot to the brightest
    "white",  # its share of what is not black
    "white_rim",  # the share of the outermost pixels
    "clipped",  # the share of what is not white that has a channel at its limit
)
_AREA = 384**2
_BLACK, _WHITE = 12, 248
_ANGLES = np.arange(12) * np.pi / 12
_COS, _SIN = np.cos(_ANGLES, dtype=np.float32), np.sin(_ANGLES, dtype=np.float32)


def measure_quality(pixels: Pixels) -> Vector:
    """The values named in MEASURES."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    grey = images.to_area(grey, min(grey.size, _AREA))
    counts = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel()
    shadows = _percentile(counts, 0.01, slice(_WHITE))
    highlights = _percentile(counts, 0.99, slice(_BLACK, None))
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (3, 3), 0)  # or noise would pass for detail
    rim = np.r_[grey[0], grey[-1], grey[:, 0], grey[:, -1]]
    white = counts[_WHITE:].sum() / max(counts[_BLACK:].sum(), 1), np.mean(rim >= _WHITE)
    tones = shadows, highlights, np.ptp(smooth) / 255
    return np.array([*_focus(smooth), *tones, *white, _clipped(pixels)], np.float32)


def _clipped(pixels: Pixels) -> float:
    some = cv2.resize(pixels, (128, 128), interpolation=cv2.INTER_NEAREST)
    subject = cv2.dilate(cv2.cvtColor(some, cv2.COLOR_RGB2GRAY), None) < _WHITE
    brightest = np.maximum.reduce(cv2.split(some))
    return (subject & (brightest > _WHITE)).sum() / max(subject.sum(), 1)


def _percentile(counts: Vector, share: float, tones: slice) -> float:
    """Among `tones`, or among all if the picture has hardly any of those."""
    tones = tones if counts[tones].sum() > 0.001 * counts.sum() else slice(None)
    below = np.cumsum(counts[tones])
    return np.arange(256)[tones][np.searchsorted(below, share * below[-1])] / 255


def _focus(smooth: Array) -> tuple[float, float]:
    """Curvature over slope is about one over an edge's width, whatever its contrast."""
    x, y, xx, xy, yy = (
        cv2.Sobel(smooth, cv2.CV_32F, *order, ksize=1)[::2, ::2].ravel()
        for order in ((1, 0), (0, 1), (2, 0), (1, 1), (0, 2))
    )
    slopes = np.c_[_COS, _SIN] @ np.stack([x, y])
    curvatures = np.c_[_COS**2, _COS * _SIN / 2, _SIN**2] @ np.stack([xx, xy, yy])
    # Fourth powers let the strongest edges decide, so a blurred background does not count.
    slope, curvature = (np.vecdot(np.square(v, out=v), v) for v in (slopes, curvatures))
    ratios = (curvature / (slope + 1e-6)) ** 0.25
    return (curvature.sum() / (slope.sum() + 1e-6)) ** 0.25, ratios.min()
