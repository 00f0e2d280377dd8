"""The least-squares SVM, whose scores for left-out items have a closed form.

Items that share a number in `groups` are left out together, so that none vouches for its copies.
"""

from collections.abc import Callable, Iterator

import numpy as np

from coms_viz.arrays import Indices, Mask, Matrix

BLOCK = 2048  # rows handled at once


def solve_kernel(
    gram: Matrix, targets: Matrix, ridge: float, groups: Indices
) -> tuple[Matrix, Matrix]:
    """Each item's weight in each class's score, and its scores when left out. Spends `gram`."""
    root = inverse_root(gram, ridge)
    weights = root @ (root.T @ targets)
    errors = weights / np.vecdot(root, root)[:, None]
    for rows in _several(groups):
        errors[rows] = np.linalg.solve(_outer(root[rows]), weights[rows])
    return weights, targets - errors


def solve_features(
    features: Callable[[Indices], tuple[Matrix, Matrix]],
    targets: Mask,
    ridge: float,
    groups: Indices,
    judged: Mask | None = None,
) -> tuple[Matrix, Matrix]:
    """Each feature's weight in each class's score, and the `judged` items' scores when left out.

    `features` gives some rows' features, and the variance that these leave unexplained, which
    counts as noise (Snelson and Ghahramani's FITC). It is called twice, so that none are held.
    """
    from scipy.linalg import blas

    def whitened(rows: Indices) -> tuple[Matrix, Matrix]:
        values, unexplained = features(rows)
        noise = np.sqrt(ridge + np.maximum(unexplained, 0))
        return np.divide(values, noise, out=values), noise

    blocks = list(_whole_groups(groups))
    size = whitened(blocks[0][:1])[0].shape[1]
    scatter = np.zeros((size, size), np.float32)
    pull = np.zeros((size, targets.shape[1]), np.float32)
    for rows in blocks:
        values, noise = whitened(rows)
        blas.ssyrk(1, values.T, 1, scatter.T, lower=False, overwrite_c=True)
        pull += values.T @ (targets[rows] / noise)
    root = inverse_root(scatter, 1)
    weights, held_out = root @ (root.T @ pull), np.full(targets.shape, np.nan, np.float32)
    if judged is not None:
        whole = np.flatnonzero(np.isin(groups, groups[judged]))
        blocks = [whole[some] for some in _whole_groups(groups[whole])]
    for rows in blocks:
        values, noise = whitened(rows)
        misses = targets[rows] / noise - values @ weights
        reach = blas.strmm(1, root, values.T, trans_a=True, overwrite_b=True).T
        errors = misses / np.maximum(1 - np.vecdot(reach, reach), 1e-6)[:, None]
        for own in _several(groups[rows]):
            errors[own] = np.linalg.solve(np.eye(len(own)) - _outer(reach[own]), misses[own])
        held_out[rows] = targets[rows] - errors * noise
    return weights, held_out


def inverse_root(matrix: Matrix, ridge: float) -> Matrix:
    """Upper-triangular W with W W' = inv(matrix + ridge I), made in the place of `matrix`.

    Only the lower triangle is read. Not every distance gives a positive definite kernel, and
    rounding may spoil one, so the ridge grows until there is a root.
    """
    from scipy.linalg import lapack

    upper, diagonal = matrix.T, matrix.diagonal().copy()  # the transpose is in LAPACK's order
    _mirror(matrix)  # a failed attempt leaves the other triangle as it was
    for growth in 3.0 ** np.arange(30):
        np.fill_diagonal(upper, diagonal + ridge * growth)
        factor, failed = lapack.spotrf(upper, overwrite_a=True, clean=False)
        if not failed:
            break
        _mirror(upper)
    root = lapack.strtri(factor, overwrite_c=True)[0]
    for column in range(len(root)):
        root[column + 1 :, column] = 0
    return root


def _mirror(matrix: Matrix) -> None:
    """Copy the lower triangle onto the upper, with no second matrix in memory."""
    for start in range(0, len(matrix), 256):
        own = slice(start, start + 256)
        matrix[:start, own] = matrix[own, :start].T
        matrix[own, own] = np.tril(matrix[own, own]) + np.tril(matrix[own, own], -1).T


def _outer(rows: Matrix) -> Matrix:
    rows = rows.astype(np.float64)
    return rows @ rows.T


def _several(groups: Indices) -> list[Indices]:
    """The rows of each group that has more than one."""
    _, number, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    rows = np.flatnonzero(sizes[number] > 1)
    rows = rows[np.argsort(number[rows], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(number[rows])) + 1) if len(rows) else []


def _whole_groups(groups: Indices) -> Iterator[Indices]:
    order = np.argsort(groups, kind="stable")
    starts = np.unique(np.searchsorted(groups[order], groups[order][::BLOCK]))
    yield from np.split(order, starts[1:])
