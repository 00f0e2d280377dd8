"""Kernels, each given by a distance between one part of two signatures."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from coms_viz.arrays import Array, Matrix
from coms_viz.signatures import matrices
from coms_viz.signatures.encoder import Part

type Distance = Callable[[Matrix, Matrix, Part], Matrix]

_COLUMNS = 4096  # widened from float16 at a time
_EMPTY_BIN = 1e-3


@dataclass(frozen=True)
class Kernel:
    """exp(-distance / width). A kind of part with no distance of its own gets the Euclidean one."""

    title: str
    histograms: Distance | None = None
    correlations: Distance | None = None
    linear: bool = False

    def own_distance(self, part: Part) -> Distance | None:
        return {"histograms": self.histograms, "correlations": self.correlations}.get(part.kind)

    def distances(self, a: Matrix, b: Matrix, part: Part) -> Matrix:
        own = self.own_distance(part)
        return np.maximum(own(a, b, part), 0, dtype=np.float32) if own else squared_distances(a, b)


def squared_distances(a: Matrix, b: Matrix) -> Matrix:
    """In float32, whatever the signatures are stored as. Pass one array twice to halve the work."""
    products = np.zeros((len(a), len(b)), np.float32)
    lengths_a, lengths_b = np.zeros(len(a), np.float32), np.zeros(len(b), np.float32)
    for start in range(0, a.shape[1], _COLUMNS):
        right = widen(b[:, start : start + _COLUMNS])
        centre = right.mean(axis=0)  # keeps the subtraction below from cancelling
        right -= centre
        left = right if a is b else widen(a[:, start : start + _COLUMNS]) - centre
        products += left @ right.T
        lengths_a += np.vecdot(left, left)
        lengths_b += np.vecdot(right, right)
    products *= -2
    products += lengths_a[:, None]
    products += lengths_b
    return np.maximum(products, 0, out=products)


def widen(stored: Matrix) -> Matrix:
    """A float32 copy. OpenCV widens float16 several times as fast as NumPy."""
    if stored.dtype == np.float16 and stored.size:
        return cv2.multiply(stored, 1.0, dtype=cv2.CV_32F).reshape(stored.shape)
    return stored.astype(np.float32)


def shares(vectors: Matrix, part: Part) -> Matrix:
    """The histograms that a part holds, side by side, each summing to one."""
    unscaled = widen(vectors) / np.repeat(part.scales, part.blocks).astype(np.float32)
    return unscaled**2 if part.warped else unscaled


def correlations(vectors: Matrix, part: Part) -> Iterator[Array]:
    """The (n, side, side) correlation matrices of each block of a part."""
    start = 0
    for side, scale in zip(part.blocks, part.scales, strict=True):
        stop = start + matrices.packed_size(side, log=part.warped)
        yield matrices.unpack(widen(vectors[:, start:stop]) / scale, side, log=part.warped)
        start = stop


def _weights(part: Part) -> Array:
    return np.repeat(np.square(part.scales), part.blocks).astype(np.float32)


def _chi_square(a: Matrix, b: Matrix, part: Part) -> Matrix:
    from sklearn.metrics.pairwise import additive_chi2_kernel

    return -additive_chi2_kernel(*(shares(side, part) * _weights(part) for side in (a, b)))


def _log_overlaps(a: Matrix, b: Matrix, part: Part, power: float) -> Matrix:
    """Minus the log of the product, over histograms, of the cosine between their powers."""
    total = np.zeros((len(a), len(b)), np.float32)
    ends = np.cumsum(part.blocks)[:-1]
    left, right = (np.hsplit((shares(side, part) + 1e-5) ** power, ends) for side in (a, b))
    for p, q, scale in zip(left, right, part.scales, strict=True):
        p, q = (h / np.linalg.norm(h, axis=1, keepdims=True) for h in (p, q))
        total -= np.float32(scale**2) * np.log(p @ q.T)
    return total


def _histogram_divergence(a: Matrix, b: Matrix, part: Part) -> Matrix:
    p, q = (shares(side, part) + _EMPTY_BIN * 10 / max(part.blocks) for side in (a, b))
    log_p, log_q = np.log(p) * _weights(part), np.log(q) * _weights(part)
    return np.vecdot(p, log_p)[:, None] + np.vecdot(q, log_q) - p @ log_q.T - log_p @ q.T


def _over_blocks(distance: Callable[[Array, Array], Matrix]) -> Distance:
    def summed(a: Matrix, b: Matrix, part: Part) -> Matrix:
        blocks = zip(correlations(a, part), correlations(b, part), part.scales, strict=True)
        total = np.zeros((len(a), len(b)))
        for left, right, scale in blocks:
            ridge = matrices.RIDGE * np.eye(left.shape[-1])
            total += scale**2 * distance(left + ridge, right + ridge)
        return total

    return summed


def bhattacharyya(left: Array, right: Array) -> Matrix:
    """Between the Gaussian copulas of two stacks of correlation matrices, pair by pair."""

    def half_log_determinant(stack: Array) -> Array:
        return np.log(np.linalg.cholesky(stack).diagonal(axis1=1, axis2=2)).sum(axis=1)

    halves = right / 2
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        mixed = np.array(list(pool.map(lambda one: half_log_determinant(halves + one / 2), left)))
    return mixed - (half_log_determinant(left)[:, None] + half_log_determinant(right)) / 2


def symmetric_divergence(left: Array, right: Array) -> Matrix:
    """KL(p, q) + KL(q, p) between Gaussian copulas."""
    traces = (
        _flat(left) @ _flat(np.linalg.inv(right)).T + _flat(np.linalg.inv(left)) @ _flat(right).T
    )
    return traces / 2 - left.shape[-1]


def log_euclidean(left: Array, right: Array) -> Matrix:
    return squared_distances(*(_flat(matrices.spectral(side, np.log)) for side in (left, right)))


def _flat(stack: Array) -> Matrix:
    return stack.reshape(len(stack), -1)


KERNELS = {
    "rbf": Kernel("RBF"),
    "linear": Kernel("Linear", linear=True),
    "chi2": Kernel("Chi-square", histograms=_chi_square),
    "bhattacharyya": Kernel(
        "Bhattacharyya", partial(_log_overlaps, power=0.5), _over_blocks(bhattacharyya)
    ),
    "kl": Kernel("Symmetric KL", _histogram_divergence, _over_blocks(symmetric_divergence)),
    "log-euclidean": Kernel("Log-Euclidean", correlations=_over_blocks(log_euclidean)),
    "product": Kernel("Product of marginals", histograms=partial(_log_overlaps, power=1)),
}
