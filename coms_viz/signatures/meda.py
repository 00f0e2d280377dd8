"""MEDA: the share of an image's descriptors in each bin of each dimension."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, get_args

import numpy as np

from coms_viz.arrays import Array, Mask, Matrix
from coms_viz.errors import InputError
from coms_viz.features.basis import Space

Binning = Literal["percentile", "uniform", "fixed"]
BINNINGS: tuple[Binning, ...] = get_args(Binning)
FIXED_RANGE = (-0.5, 0.5)


@lru_cache(maxsize=64)
def bin_edges(space: Space, bins: int, binning: Binning) -> Matrix:
    """(k, bins - 1) inner edges, common to all images. The two outer bins are open-ended."""
    if bins < 2 or binning not in BINNINGS:
        raise InputError(
            f"MEDA needs two bins or more, of one of these kinds: {', '.join(BINNINGS)}."
        )
    steps = np.arange(1, bins) / bins
    if binning == "percentile":
        edges = [np.interp(100 * steps, np.arange(101), column) for column in space.percentiles.T]
    else:
        ends = space.percentiles[[0, -1]].T if binning == "uniform" else [FIXED_RANGE] * len(space)
        edges = [low + steps * (high - low) for low, high in ends]
    return np.array(edges, space.percentiles.dtype)


def bin_shares(values: Matrix, edges: Matrix, regions: Sequence[Mask]) -> Array:
    """(regions, k, bins) shares of an (m, k) sample. A value on an edge falls in the bin above."""
    reached = np.packbits(np.ascontiguousarray(values.T)[:, None, :] >= edges[:, :, None], axis=-1)
    inside = np.packbits(regions, axis=-1)
    counts = np.bitwise_count(reached & inside[:, None, None, :]).sum(axis=-1, dtype=np.int32)
    above = counts / np.sum(regions, axis=1)[:, None, None]
    return 0 - np.diff(above, prepend=1, append=0)


def bin_numbers(values: Matrix, edges: Matrix) -> Matrix:
    """The bin that each value of an (m, k) sample falls in."""
    return np.sum(values[:, :, None] >= edges, axis=-1)
