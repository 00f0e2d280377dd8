"""Things about a patch that can be said in words, and measured from its pixels alone."""

from dataclasses import dataclass

import cv2
import numpy as np

from coms_viz.arrays import Array, Matrix, Pixels
from coms_viz.data import images
from coms_viz.features.descriptors import Spots

SIDE = 24


@dataclass(frozen=True)
class Look:
    """`low` and `high` name its ends. `less` and `more` complete "these patches are…"."""

    low: str
    high: str
    less: str
    more: str

    def __neg__(self) -> Look:
        return Look(self.high, self.low, self.more, self.less)

    @property
    def name(self) -> str:
        return f"{self.low} to {self.high}"


SHAPES = 6  # the first looks, which one picture can show
# In the order of `measure_looks`.
LOOKS = (
    Look("dark spot", "bright spot", "darker in the middle", "brighter in the middle"),
    Look("dark above", "dark below", "darker at the top", "darker at the bottom"),
    Look("dark left", "dark right", "darker on the left", "darker on the right"),
    Look(
        "dark level band", "bright level band", "crossed by a dark band", "crossed by a bright band"
    ),
    Look("dark post", "bright post", "crossed by a dark post", "crossed by a bright post"),
    Look(
        "dark rising diagonal",
        "dark falling diagonal",
        "darker along the rising diagonal",
        "darker along the falling diagonal",
    ),
    Look("upright edges", "level edges", "richer in upright edges", "richer in level edges"),
    Look("falling edges", "rising edges", "richer in falling edges", "richer in rising edges"),
    Look("slanted edges", "square edges", "richer in slanted edges", "richer in square edges"),
    Look("detail below", "detail above", "busier at the bottom", "busier at the top"),
    Look("detail right", "detail left", "busier on the right", "busier on the left"),
    Look(
        "detail at top and bottom",
        "detail between",
        "busier at top and bottom",
        "busier halfway up",
    ),
    Look(
        "detail at the sides", "detail between them", "busier at the sides", "busier halfway across"
    ),
    Look("plain", "detailed", "plainer", "more detailed"),
    Look("dark", "light", "darker", "brighter"),
    Look("green", "red", "greener", "redder"),
    Look("blue", "yellow", "bluer", "yellower"),
    Look("bottom of the photo", "top of the photo", "lower in the photo", "higher in the photo"),
    Look("left of the photo", "right of the photo", "further left", "further right"),
)


def cut_patches(pixels: Pixels, spots: Spots, side: int = SIDE) -> Array:
    """(m, side, side, 3): the square that each descriptor describes."""
    height, width = pixels.shape[:2]
    sizes = np.maximum(2 * spots.radius * width, 4).astype(int).tolist()
    centres = np.c_[spots.x * width - 0.5, spots.y * height - 0.5].tolist()
    cuts = (cv2.getRectSubPix(pixels, (s, s), at) for s, at in zip(sizes, centres, strict=True))
    return np.array([images.resize(cut, side, side) for cut in cuts], np.uint8).reshape(
        -1, side, side, 3
    )


def lab(patches: Array) -> Array:
    return cv2.cvtColor(patches.reshape(-1, *patches.shape[2:]), cv2.COLOR_RGB2Lab).reshape(
        patches.shape
    )


def shapes(patches: Array) -> Array:
    """Each patch in grey, freed of its brightness and contrast."""
    grey = lab(patches)[..., 0].astype(np.float32)
    grey -= grey.mean(axis=(1, 2), keepdims=True)
    return grey / (grey.std(axis=(1, 2), keepdims=True) + 1)


def measure_looks(patches: Array, spots: Spots) -> Matrix:
    """(m, looks)."""
    colours, shape = lab(patches).astype(np.float32), shapes(patches)
    y, x = np.meshgrid(*[np.linspace(-1, 1, patches.shape[1], dtype=np.float32)] * 2, indexing="ij")
    level, upright = np.exp(-8 * y**2), np.exp(-8 * x**2)
    down, across = np.gradient(shape, axis=(1, 2))
    strength = np.hypot(down, across) + 1e-6
    total = strength.mean(axis=(1, 2))
    turn = (across + 1j * down) / strength

    def along(values: Array, pattern: Array) -> Array:
        return np.tensordot(values, pattern - pattern.mean(), 2)

    def leaning(wave: Array) -> Array:
        return (strength * wave).mean(axis=(1, 2)) / total

    return np.column_stack(
        [
            *(along(shape, p) for p in (level * upright, -y, -x, level, upright, -x * y)),
            *(leaning(wave) for wave in (-(turn**2).real, (turn**2).imag, (turn**4).real)),
            *(along(strength, pattern) / total for pattern in (-y, -x, -(y**2), -(x**2))),
            np.log(total * (colours[..., 0].std(axis=(1, 2)) + 1)),
            colours.mean(axis=(1, 2)),
            -spots.y,
            spots.x,
        ]
    )
