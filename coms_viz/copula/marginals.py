"""Marginal distributions, and the uniforms and normal scores that they give.

Samples are (m, k): m draws of k dimensions. The work is done on the transpose, so samples in
Fortran order are the fastest.
"""

from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from coms_viz.arrays import Array, Indices, Matrix, Vector
from coms_viz.errors import InputError, as_input_error

Margins = Literal["kde", "rank"]

_BLOCK = 2**15  # values handled at once, so that they stay in the processor's cache
_REACH = 5  # bandwidths past which a Gaussian kernel counts as zero
_STEPS = 8  # grid points to a bandwidth


def normal_scores(samples: ArrayLike, *, margins: Margins = "kde") -> Matrix:
    """Map each column of a sample to standard normal, keeping its order.

    Parameters
    ----------
    samples : array-like of shape (m, k)
        m draws of k dimensions.
    margins : {"kde", "rank"}
        As for `uniforms`.

    Returns
    -------
    ndarray of shape (m, k)
    """
    return _transform(samples, margins, normal=True)


def uniforms(samples: ArrayLike, *, margins: Margins = "kde") -> Matrix:
    """Pass each column of a sample through its own CDF.

    Parameters
    ----------
    samples : array-like of shape (m, k)
        m draws of k dimensions.
    margins : {"kde", "rank"}
        The CDF is a Gaussian kernel estimate, or mid-ranks over m + 1.

    Returns
    -------
    ndarray of shape (m, k)
        Values between 0 and 1. Equal values stay equal.
    """
    return _transform(samples, margins, normal=False)


def as_numbers(values: ArrayLike) -> Array:
    with as_input_error():
        array = np.asarray(values)
        if array.dtype.kind in "cMm":
            raise InputError(f"These are {array.dtype} values, not real numbers.")
        return array if array.dtype.kind in "fiu" else array.astype(np.float64)


def as_uniforms(points: ArrayLike, dimensions: int) -> Array:
    u = as_numbers(points).astype(np.float64, copy=False)
    if u.shape[-1:] != (dimensions,):
        raise InputError(f"Each point needs {dimensions} coordinates, but the shape is {u.shape}.")
    if not ((u >= 0) & (u <= 1)).all():
        raise InputError(
            "Points must lie between 0 and 1. Pass raw values through `uniforms` first."
        )
    return u


def uniform_noise(count: int, dimensions: int, seed: int | None) -> Matrix:
    if not isinstance(count, int | np.integer) or count < 0:
        raise InputError(f"The number of points must be a whole number from 0, not {count}.")
    return np.random.default_rng(seed).random((count, dimensions))


def narrowest(ordered: Matrix, share: float) -> Vector:
    """For each sorted row, the least width that holds this share of it, ties aside.

    It measures the sharpest peak, where a standard deviation would span the gap between two.
    It is 1 for a constant row, where any width would do.
    """
    count = min(max(round(share * ordered.shape[1]), 1), ordered.shape[1] - 1)
    widths = ordered[:, count:] - ordered[:, : ordered.shape[1] - count]
    least = np.min(widths, axis=1, where=widths > 0, initial=np.inf)
    return np.where(np.isfinite(least), least, 1.0)


def kernel_estimate(values: Vector, at: Vector) -> tuple[Vector, Vector]:
    """The density and the CDF of one sample's Gaussian kernel estimate, smooth enough to draw."""
    ordered = np.sort(values).astype(np.float64)
    # Silverman's rule, for the bell curve whose narrowest quarter is the sample's.
    width = 1.06 * narrowest(ordered[None], 0.25)[0] / 0.637 * len(ordered) ** -0.2
    width = max(width, np.ptp(at) / len(at) / 2)  # a narrower peak would fall between the places
    if len(ordered) > 512:  # evenly spaced quantiles draw the same curve
        ordered = np.interp(
            (np.arange(512) + 0.5) * len(values) / 512 - 0.5, np.arange(len(values)), ordered
        )
    offsets = (at[:, None] - ordered) / width
    return normal_density(offsets).mean(axis=1) / width, ndtr(offsets).mean(axis=1)


def normal_density(z: Array) -> Array:
    return np.exp(-0.5 * z * z) / np.sqrt(2 * np.pi)


def _transform(given: ArrayLike, margins: Margins, *, normal: bool) -> Matrix:
    samples = as_numbers(given)
    if samples.ndim != 2 or not samples.size:
        raise InputError("A sample must be a matrix with one row for each draw, and not empty.")
    if margins not in ("kde", "rank"):
        raise InputError(f"margins must be 'kde' or 'rank', not '{margins}'.")
    if (
        samples.dtype.kind in "iu"
    ):  # timestamps have more digits than a float64, but their gaps don't
        samples = samples.astype(np.uint64) - samples.min(axis=0).astype(np.uint64)
    m, k = samples.shape
    result = np.empty((k, m), np.float32 if samples.dtype == np.float32 else np.float64)
    step = max(1, _BLOCK // m)
    for start in range(0, k, step):
        ordered, origin = _sort_rows(samples.T[start : start + step])
        if margins == "rank":
            values = _rank_values(ordered, _half_rank_table(m, normal, result.dtype))
        else:
            values = ndtri(_kernel_cdf(ordered)) if normal else _kernel_cdf(ordered)
        result[start : start + step].reshape(-1)[origin] = values
    return result.T


def _sort_rows(rows: Matrix) -> tuple[Matrix, Indices]:
    """Each row sorted, and the flat index that each sorted value came from.

    The index rides in the last bits of the float64, as a sort is three times as fast as an argsort.
    That loses nothing of a float32. Wider numbers are looked up again, and their order is checked.
    """
    ordered = rows.astype(np.float64, order="C")
    bits, index_bits = ordered.view(np.int64), (1 << rows.size.bit_length()) - 1
    bits &= ~index_bits
    bits |= _flat_indices(rows.shape)
    ordered.sort(axis=1)
    if not np.isfinite(ordered[:, [0, -1]]).all():
        raise InputError("The sample holds NaN or infinity.")
    origin = bits & index_bits
    if rows.dtype == np.float32:
        bits ^= origin
        return ordered, origin
    flat = rows.ravel()
    exact = flat.take(origin)
    if (exact[:, 1:] < exact[:, :-1]).any():
        origin = np.take_along_axis(origin, exact.argsort(axis=1, kind="stable"), axis=1)
        exact = flat.take(origin)
    return exact, origin


@lru_cache(maxsize=4)
def _flat_indices(shape: tuple[int, int]) -> Indices:
    return np.arange(shape[0] * shape[1]).reshape(shape)


@lru_cache(maxsize=16)
def _half_rank_table(m: int, normal: bool, dtype: np.dtype) -> Vector:
    shares = np.arange(2, 2 * m + 1) / (2 * (m + 1))
    return (ndtri(shares) if normal else shares).astype(dtype)


def _rank_values(ordered: Matrix, table: Vector) -> Matrix:
    k, m = ordered.shape
    values = np.tile(table[::2], k)
    repeats = np.zeros((k, m), bool)
    np.equal(ordered[:, 1:], ordered[:, :-1], out=repeats[:, 1:])
    tied = np.flatnonzero(repeats)
    if len(tied):
        run_starts = np.flatnonzero(np.diff(tied, prepend=-2) > 1)
        lengths = np.diff(run_starts, append=len(tied))
        first = tied[run_starts] - 1
        values[first] = shared = table[2 * (first % m) + lengths]
        values[tied] = np.repeat(shared, lengths)
    return values.reshape(k, m)


def _kernel_cdf(ordered: Matrix) -> Matrix:
    """Every row's kernel CDF at its own values, from one convolution over a shared grid."""
    k, m = ordered.shape
    # Kernels further apart than this don't overlap, so closing such gaps changes nothing and
    # keeps far outliers from stretching the grid. The same gap parts one row from the next.
    gaps = np.full((k, m), _REACH + 1.0)
    ordered = ordered.astype(np.float64, copy=False)
    # No kernel is wide enough to blur a twentieth of the sample, so the uniforms come out flat.
    width = narrowest(ordered, 0.05)[:, None] / 3
    gaps[:, 1:] = np.minimum(np.diff(ordered, axis=1), (_REACH + 1) * width) / width
    position = np.cumsum(gaps) * _STEPS
    cell = position.astype(np.intp)
    fraction = position - cell
    size = cell[-1] + (_REACH + 1) * _STEPS
    mass = np.bincount(cell, 1 - fraction, size) + np.bincount(cell + 1, fraction, size)
    edges = ndtr(np.arange(-_REACH * _STEPS, _REACH * _STEPS) / _STEPS)
    below = np.cumsum(np.convolve(mass, np.diff(edges, prepend=0, append=1), "same"))
    counts = (below[cell] * (1 - fraction) + below[cell + 1] * fraction).reshape(k, m)
    shares = counts / m - np.arange(k)[:, None]
    return np.where(ordered[:, :1] < ordered[:, -1:], np.clip(shares, 0.5 / m, 1 - 0.5 / m), 0.5)
