"""Comparing a decoded file with what it should show."""

import cv2
import numpy as np

from coms_viz.data import images
from tests.pictures import photo

GREY = cv2.cvtColor(photo(), cv2.COLOR_RGB2GRAY)


def gap(data, expected):
    expected = np.asarray(expected)
    expected = expected[..., None] if expected.ndim == 2 else expected
    return np.abs(images.decode(data).pixels.astype(int) - expected).mean()
