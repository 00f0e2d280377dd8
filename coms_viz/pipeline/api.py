"""Images in, descriptors or signatures out: the first steps of a Python program."""

import os
from pathlib import Path

import numpy as np
import PIL.Image

from coms_viz.arrays import Pixels
from coms_viz.data import images
from coms_viz.data.dataset import Item
from coms_viz.errors import InputError
from coms_viz.features.descriptors import Descriptors
from coms_viz.pipeline.loading import open_picture
from coms_viz.pipeline.presets import Preset, find_preset

type Image = str | os.PathLike[str] | Item | PIL.Image.Image | Pixels


def load_image(image: Image) -> Pixels:
    """Read an image as upright 8-bit RGB pixels, reduced to the working size.

    Parameters
    ----------
    image : str, Path, Item, PIL.Image.Image, or (M, N[, 3]) ndarray of uint8
        The path of an image or a video (for its first frame), an item of a dataset, a Pillow
        image, or grey or RGB pixels. A Pillow image is read as its file would be, with its
        palette, transparency, depth, colour profile and EXIF rotation.

    Returns
    -------
    pixels : (P, Q, 3) ndarray of uint8
        In the image's proportions, with P × Q at most about 720².

    Raises
    ------
    InputError
        If it cannot be read. The message names the cause.
    """
    if isinstance(image, Item):
        return image.picture().pixels
    if isinstance(image, str | os.PathLike):
        if "\0" in str(image):
            raise InputError("A path cannot hold a null character.")
        return open_picture(Path(image)).pixels
    if isinstance(image, PIL.Image.Image):
        return images.from_image(image).pixels
    try:
        pixels = np.asarray(image)
    except TypeError, ValueError:  # such as rows of unequal lengths
        pixels = np.empty(0)
    if (
        pixels.dtype != np.uint8
        or not pixels.size
        or pixels.ndim < 2
        or pixels.shape[2:] not in ((), (3,))
    ):
        raise InputError(
            "Give a path, a dataset's item, a Pillow image or an array."
            " An array must be uint8, and (height, width) or RGB (height, width, 3)."
        )
    pixels = np.ascontiguousarray(pixels if pixels.ndim == 3 else np.dstack([pixels] * 3))
    return images.to_area(pixels, min(pixels.size // 3, images.WORKING_AREA))


def describe(image: Image, preset: str | Preset = "paper") -> Descriptors:
    """Compute an image's local descriptors.

    Parameters
    ----------
    image : str, Path, Item, PIL.Image.Image, or (M, N[, 3]) ndarray of uint8
        Anything that `load_image` takes.
    preset : str or Preset, optional
        Which spots are described, and how: for example "paper" or "dense".

    Returns
    -------
    descriptors : Descriptors
        Its ``values`` is an (m, k) ndarray, with a row for each of m spots. Its ``spots`` has
        ``x``, ``y`` and ``radius``, each an (m,) ndarray of shares of the picture.

    Raises
    ------
    InputError
        If the image cannot be read, is too small or blank, or the preset is unknown.
    """
    return find_preset(preset).extractor.describe(load_image(image))
