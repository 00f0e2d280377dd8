"""Images in, descriptors or signatures out: the first steps of a Python program."""

from pathlib import Path
from typing import TypeAlias

import numpy as np

from coms_viz.arrays import Pixels
from coms_viz.data import images
from coms_viz.data.dataset import Item
from coms_viz.errors import InputError
from coms_viz.features.descriptors import Descriptors
from coms_viz.pipeline.loading import open_picture
from coms_viz.pipeline.presets import Preset, find_preset

Image: TypeAlias = str | Path | Item | Pixels


def load_image(image: Image) -> Pixels:
    """Upright RGB pixels, reduced to the working size, from a path, an item or an 8-bit array."""
    if isinstance(image, Item):
        return image.picture().pixels
    if isinstance(image, str | Path):
        return open_picture(Path(image)).pixels
    pixels = np.asarray(image)
    if (
        pixels.dtype != np.uint8
        or not pixels.size
        or pixels.ndim < 2
        or pixels.shape[2:] not in ((), (3,))
    ):
        raise InputError("An array must be uint8, and (height, width) or RGB (height, width, 3).")
    pixels = np.ascontiguousarray(pixels if pixels.ndim == 3 else np.dstack([pixels] * 3))
    return images.to_area(pixels, min(pixels.size // 3, images.WORKING_AREA))


def describe(image: Image, preset: str | Preset = "paper") -> Descriptors:
    """An image's local descriptors."""
    return find_preset(preset).extractor.describe(load_image(image))
