"""RootSIFT on a staggered grid at several scales, from filters run once over the whole image."""

from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import cv2
import numpy as np

from coms_viz.arrays import Array, Indices, Matrix, Pixels, Vector
from coms_viz.data import images
from coms_viz.features.descriptors import Extractor, Measurements, Spots

_AREA = 256**2
_CELLS, _DIRECTIONS = 4, 8
_SPAN = 2 * _CELLS - 1  # a descriptor's width on the grid of half cells
_FAINT = 3e-3  # gradient energy below which a patch is not scaled up to unit length
_TRIANGLE = np.array([0.25, 0.5, 0.25], np.float32)


@dataclass(frozen=True)
class Dense(Extractor):
    dimensions: int = 60
    scales: int = 4  # cells of 4, 8, 16 and 32 pixels

    point_name: ClassVar[str] = "patch"
    added_names: ClassVar[tuple[str, ...]] = (
        "lightness",
        "green to red",
        "blue to yellow",
        "redder above",
        "yellower above",
        "spread of green to red",
        "spread of blue to yellow",
        "contrast",
        "height in the photo",
        "distance from the centre line",
        "patch size",
    )

    @property
    def basis_name(self) -> str:
        return "dense"

    def mirror_order(self) -> Indices:
        layout = np.arange(_DIRECTIONS * _CELLS**2).reshape(_DIRECTIONS, _CELLS, _CELLS)
        return layout[(_DIRECTIONS // 2 - np.arange(_DIRECTIONS)) % _DIRECTIONS, :, ::-1].ravel()

    def measure(self, pixels: Pixels) -> Measurements:
        pixels = images.to_area(pixels, _AREA, multiple=16, least=32)
        image = images.grey(pixels)
        lab = cv2.cvtColor(_halve(_halve(pixels)), cv2.COLOR_RGB2Lab)
        values, added, places = [], [], []
        for scale in range(self.scales):
            if min(image.shape) < 2 * _SPAN:
                break
            cells = _cells(image)
            rows, columns = _grid(cells.shape[1:], stride=max(4 >> scale, 1))
            histograms, energy = _histograms(cells, rows, columns)
            y = (rows.astype(np.float32) + _SPAN / 2) / cells.shape[1]
            x = (columns.astype(np.float32) + _SPAN / 2) / cells.shape[2]
            size = np.full_like(x, scale)
            # All are brought to about the range of a principal component, -0.5 to 0.5.
            contrast = np.log(energy + 1e-5) / 12 + 0.5
            position = [0.5 - y, np.abs(x - 0.5), size / 4 - 0.4]
            added.append([*_colours(lab, x, y, reach=2**scale), contrast, *position])
            places.append([x, y, 2 * _CELLS * 2**size / pixels.shape[1]])
            values.append(histograms)
            image = _halve(image)
        return Measurements(np.hstack(values).T, Spots(*np.hstack(places)), np.hstack(added).T)


def _halve(image: Array) -> Array:
    height, width = (side // 2 for side in image.shape[:2])
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)


def _positive(image: Array) -> Array:
    """In place. It is several times as fast as NumPy's maximum with a scalar."""
    return cv2.threshold(image, 0, 0, cv2.THRESH_TOZERO, image)[1]


def _cells(image: Array) -> Array:
    """(8, h / 2, w / 2): gradient strength in each direction, pooled over cells of four pixels."""
    gx, gy = cv2.Sobel(image, -1, 1, 0, ksize=1), cv2.Sobel(image, -1, 0, 1, ksize=1)
    across, down = np.abs(gx), np.abs(gy)
    # A gradient is the sum of its parts along the nearest axis and the nearest diagonal,
    # which shares it between two directions with no angle computed.
    parts = (
        gx - down,
        np.minimum(gx, gy),
        gy - across,
        np.minimum(-gx, gy),
        -gx - down,
        -np.maximum(gx, gy),
        -gy - across,
        np.minimum(gx, -gy),
    )
    cells = np.stack(
        [cv2.sepFilter2D(_halve(_positive(part)), -1, _TRIANGLE, _TRIANGLE) for part in parts]
    )
    cells[1::2] *= np.float32(np.sqrt(2))
    return cells


@lru_cache(maxsize=64)
def _grid(shape: tuple[int, ...], stride: int) -> tuple[Indices, Indices]:
    """Patches' corners, on the black squares of a chessboard. The white ones would add nothing."""
    down, across = (np.arange((side - _SPAN) // stride + 1) for side in shape)
    rows, columns = np.nonzero((down[:, None] + across) % 2 == 0)
    return rows * stride, columns * stride


def _histograms(cells: Array, rows: Indices, columns: Indices) -> tuple[Matrix, Vector]:
    """(128, m) RootSIFT descriptors, and each one's mean gradient strength."""
    steps = np.arange(0, _SPAN, 2)
    within = (steps[:, None] * cells.shape[2] + steps).reshape(-1, 1)
    sums = cells.reshape(_DIRECTIONS, -1).take(within + rows * cells.shape[2] + columns, axis=1)
    sums = sums.reshape(_DIRECTIONS * _CELLS**2, -1)
    energy = sums.sum(axis=0) / _CELLS**2
    return np.sqrt(sums / ((energy + _FAINT) * _CELLS**2)), energy


def _colours(lab: Pixels, x: Vector, y: Vector, reach: int) -> Matrix:
    """(7, m): each patch's Lab colour, then how a and b change upward, and how they spread."""
    rows, columns = (y * len(lab)).astype(int), (x * lab.shape[1]).astype(int)
    # Whole numbers keep equal values exactly equal, so ranks see no rounding noise.
    smooth = cv2.GaussianBlur(lab, (2 * reach + 1,) * 2, 0)
    shifted = (rows + np.array([[0], [-reach], [reach]])).clip(0, len(lab) - 1)
    places = shifted * lab.shape[1] + columns
    own, above, below = smooth.reshape(-1, 3).take(places, 0).astype(np.float32).swapaxes(1, 2)
    side = 4 * reach + 1
    sums, squares = (
        total(lab, cv2.CV_64F, (side, side), normalize=False)
        .reshape(-1, 3)
        .take(places[0], 0)
        .T[1:]
        for total in (cv2.boxFilter, cv2.sqrBoxFilter)
    )
    spread = np.sqrt(side**2 * squares - sums**2) / side**2
    return np.vstack([own / 255 - 0.5, (above - below)[1:] / 128, spread / 64], dtype=np.float32)
