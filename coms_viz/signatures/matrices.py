"""Symmetric matrices as vectors, with or without their logarithm."""

from collections.abc import Callable
from functools import cache

import numpy as np

from coms_viz.arrays import Array, Indices, Matrix, Vector

RIDGE = 0.05  # added to every eigenvalue, so that a singular R has a logarithm


def packed_size(side: int, *, log: bool) -> int:
    return side * (side + 1) // 2 if log else side * (side - 1) // 2


def pack(matrix: Matrix, *, log: bool) -> Vector:
    """The entries of R above the diagonal, or those of log(R + ridge) with its diagonal."""
    rows, columns, weights = _layout(len(matrix), log)
    if log:
        matrix = spectral(matrix, lambda values: np.log(np.maximum(values, 0) + RIDGE))
    return matrix[rows, columns] * weights


def unpack(vectors: Matrix, side: int, *, log: bool) -> Array:
    """The (n, side, side) correlation matrices that `pack` was given."""
    rows, columns, weights = _layout(side, log)
    matrices = np.tile(np.eye(side), (len(vectors), 1, 1))
    matrices[:, rows, columns] = matrices[:, columns, rows] = vectors / weights
    return spectral(matrices, lambda values: np.exp(values) - RIDGE) if log else matrices


def pull_back(matrix: Matrix, gradient: Vector, *, log: bool) -> Matrix:
    """Turn a gradient in `pack`'s output into a symmetric gradient in its input."""
    rows, columns, weights = _layout(len(matrix), log)
    upper = np.zeros(matrix.shape)
    upper[rows, columns] = gradient * weights
    symmetric = (upper + upper.T) / 2
    if not log:
        return symmetric
    # The derivative of a matrix logarithm, by Daleckii and Krein's divided differences.
    values, vectors = np.linalg.eigh(matrix.astype(np.float64))
    values = np.maximum(values, 0) + RIDGE
    gaps = values[:, None] - values
    close = np.abs(gaps) < 1e-9
    slopes = np.where(
        close, 1 / values, np.log(values[:, None] / values) / np.where(close, 1, gaps)
    )
    return vectors @ (slopes * (vectors.T @ symmetric @ vectors)) @ vectors.T


def spectral(matrices: Array, function: Callable[[Array], Array]) -> Array:
    """Apply a function to the eigenvalues of one symmetric matrix, or of a stack of them."""
    values, vectors = np.linalg.eigh(matrices)
    return (vectors * function(values)[..., None, :]) @ vectors.mT


@cache
def _layout(side: int, log: bool) -> tuple[Indices, Indices, Vector]:
    rows, columns = np.triu_indices(side, 0 if log else 1)
    # Off the diagonal an entry stands twice, so this keeps distances those between the matrices.
    return rows, columns, np.where(rows == columns, 0.5**0.5, 1).astype(np.float32)
