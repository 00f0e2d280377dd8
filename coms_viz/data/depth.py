"""From deep, signed or float samples to eight bits, by rules that need only the one file."""

import numpy as np

from coms_viz.arrays import Array, Pixels

_WHITES = (255, 1023, 4095, 16383, 65535)
_OUTLIERS = 0.001  # the share at each end that may be hot or dead pixels
_SAMPLED = 250_000
_BLOCK = 100_000  # samples converted at a time, which stay in the processor's cache
_FULL, _WELL_EXPOSED = 65535, 0.75


def eight_bits(
    colour: Array,
    alpha: Array | None = None,
    *,
    white: float | None = None,
    no_data: float | None = None,
    inverted: bool = False,
    premultiplied: bool = False,
) -> Pixels:
    """Scale (height, width, bands) samples. `white` is the top of a depth that the file states.

    Transparent parts lie on white, and missing values are black. One band gives a flat array.
    """
    opaque = 1.0 if alpha is None else _opaque(alpha)
    if white is None and colour.dtype == np.uint16 and opaque in _WHITES[1:-1]:
        white = opaque
    if premultiplied and alpha is not None:
        straight = colour * np.float32(opaque) / np.where(alpha > 0, alpha, np.inf)[..., None]
        colour = np.minimum(straight, opaque).astype(colour.dtype)
    if colour.dtype == np.uint8:
        white = white or 255
    low, high = (0, white) if white else _span(_known(colour, no_data))
    pixels = np.empty(colour.shape, np.uint8)
    step = max(1, _BLOCK // colour[0].size)
    for rows in (slice(top, top + step) for top in range(0, len(colour), step)):
        with np.errstate(all="ignore"):  # a no-data value may overflow
            shades = np.clip((colour[rows].astype(np.float64) - low) / (high - low), 0, 1)
            shades = 1 - shades if inverted else shades
            if no_data is not None:
                shades[(colour[rows] == no_data).all(axis=-1)] = 0
        if alpha is not None:
            cover = np.clip(alpha[rows, :, None] / opaque, 0, 1)
            shades = shades * cover + 1 - cover
        pixels[rows] = np.rint(255 * np.fmin(np.fmax(shades, 0), 1))
    return pixels[..., 0] if colour.shape[2] == 1 else pixels


def _opaque(alpha: Array) -> float:
    top = float(np.fmax.reduce(alpha, axis=None))
    if top in _WHITES:
        return top
    return (top if top > 1 else 1.0) if alpha.dtype.kind in "fb" else np.iinfo(alpha.dtype).max


def _known(colour: Array, no_data: float | None) -> Array:
    """Some of the values that are measurements, sorted."""
    values = colour.ravel()
    for step in (values.size // _SAMPLED | 1, 1):  # the second for a nearly empty picture
        some = values[::step]
        with np.errstate(over="ignore"):
            some = some[np.isfinite(some) & (True if no_data is None else some != no_data)]
        if some.size and some.min() < some.max():
            break
    return np.sort(some)


def _span(values: Array) -> tuple[float, float]:
    """The values to show as black and as white."""
    if not values.size:
        return 0, 1
    low, high = _robust_range(values)
    if values.dtype == np.uint16:
        widened = not (values % 257).any() or not (values % 256).any()  # from eight bits
        return 0, _FULL if widened and high > 0 else _white_of_counts(high)
    if values.dtype.kind == "f" and low >= -0.25 and 1 / 255 < high <= 1.25:
        return 0, 1
    if low >= -0.05 * high and low < high / 2:  # light, which starts near zero
        if 16 < high <= 1.1 * 255:
            return 0, 255
        if 255 < high <= _FULL:
            return 0, _white_of_counts(high)
    return low, high if high > low else low + max(abs(low), 1)


def _robust_range(values: Array) -> tuple[float, float]:
    """The range without outliers, or a fill value such as -9999 that the file does not declare."""
    inner = values[(values > values[0]) & (values < values[-1])]
    if inner.size and (spread := float(inner[-1]) - float(inner[0])):
        if float(inner[0]) - float(values[0]) > 2 * spread:
            values = values[values > values[0]]
        if float(values[-1]) - float(inner[-1]) > 2 * spread:
            values = values[values < values[-1]]
    skip = int(_OUTLIERS * values.size)
    if values[skip] == values[-1 - skip]:  # a few marks on a plain ground
        skip = 0
    return float(values[skip]), float(values[-1 - skip])


def _white_of_counts(peak: float) -> float:
    """White for 16-bit counts of unknown depth.

    A 12-bit picture and a 16-bit one at 6% exposure are the same numbers. Guessing the depth would
    hide dark frames, and make brightness jump at each power of two. So a dim picture is lifted
    part of the way: its peak shows at the fourth root of its level, so less light is darker.
    """
    return max(_FULL * min(max(peak, 0) / (_WELL_EXPOSED * _FULL), 1) ** 0.75, 255)
