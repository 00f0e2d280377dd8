"""A few numbers on a picture's exposure and focus."""

import cv2
import numpy as np

from coms_viz.arrays import Pixels, Vector
from coms_viz.data import images

MEASURES = ("sharpness", "shadows", "highlights", "clipped", "median")
_AREA = 384**2


def measure_quality(pixels: Pixels) -> Vector:
    """The values named in MEASURES. Shadows and highlights are the 1st and 99th percentile."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    grey = images.to_area(grey, min(grey.size, _AREA))
    below = np.cumsum(cv2.calcHist([grey], [0], None, [256], [0, 256])) / grey.size
    shadows, median, highlights = np.searchsorted(below, [0.01, 0.5, 0.99]) / 255
    # Curvature over slope is about one over an edge's width, whatever its contrast.
    # Fourth powers let the strongest edges decide, so a blurred background does not count.
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (3, 3), 0)  # or noise would pass for detail
    curvature = cv2.Laplacian(smooth, cv2.CV_32F)
    across, down = (cv2.Sobel(smooth, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
    slope = cv2.norm(across * across + down * down)
    sharpness = np.sqrt(cv2.norm(curvature * curvature) / slope) if slope else 0
    return np.array([sharpness, shadows, highlights, 1 - below[249], median], np.float32)
