"""The least-squares SVM, whose leave-one-out scores have a closed form."""

import numpy as np

from coms_viz.arrays import Matrix, Vector


def fit_kernel(kernel: Matrix, targets: Matrix, ridge: float) -> Matrix:
    """Each training item's weight in each class's score. Their sum is the bias."""
    from scipy.linalg import lapack

    system = _system(kernel, ridge)
    _, weights, failed = lapack.dposv(system, targets)
    if failed:
        values, vectors = _positive_part(system, ridge)
        weights = vectors / values @ (vectors.T @ targets)
    return weights.astype(np.float32)


def leave_one_out(kernel: Matrix, targets: Matrix, ridge: float) -> Matrix:
    """Each item's scores from a machine trained on all the others."""
    from scipy.linalg import lapack

    system = _system(kernel, ridge)
    factor, failed = lapack.dpotrf(system)
    if failed:
        values, vectors = _positive_part(system, ridge)
        inverse = np.eye(len(system)) - vectors * (1 - ridge / values) @ vectors.T
        return targets - inverse @ targets / np.diagonal(inverse)[:, None]
    root = lapack.dtrtri(factor, overwrite_c=True)[0]
    return targets - root @ (root.T @ targets) / np.vecdot(root, root)[:, None]


def _system(kernel: Matrix, ridge: float) -> Matrix:
    system = np.add(kernel, 1, dtype=np.float64)  # the constant gives the machine its bias
    system[np.diag_indices_from(system)] += ridge
    return system.T  # the same matrix, in LAPACK's order


def _positive_part(system: Matrix, ridge: float) -> tuple[Vector, Matrix]:
    """Not every distance gives a positive definite kernel. Its other directions are dropped."""
    values, vectors = np.linalg.eigh(system)
    return values[values > ridge], vectors[:, values > ridge]


def whitener(kernel: Matrix) -> Matrix:
    """W such that rows k(x, landmarks) @ W have the kernel as their inner product (Nystrom)."""
    from scipy import linalg

    held = kernel + 1e-4 * np.eye(len(kernel))
    try:
        lower = linalg.cholesky(held, lower=True, check_finite=False)
        return linalg.lapack.dtrtri(lower, lower=True)[0].T.astype(np.float32)
    except linalg.LinAlgError:
        values, vectors = _positive_part(held, 1e-4)
        return (vectors / np.sqrt(values)).astype(np.float32)


class FeatureRidge:
    """The same machine on explicit (n, d) features."""

    def __init__(self, features: Matrix, targets: Matrix, ridge: float) -> None:
        self._features, self._targets = features, targets
        scatter = (features.T @ features).astype(np.float64)
        self._whiten = whitener(scatter + ridge * np.eye(len(scatter)))
        self.weights = self._whiten @ (self._whiten.T @ (features.T @ targets.astype(np.float32)))

    def leave_one_out(self) -> Matrix:
        blocks = np.array_split(self._features, max(1, len(self._features) // 2048))
        leverage = np.concatenate([np.square(block @ self._whiten).sum(axis=1) for block in blocks])
        residuals = self._targets - self._features @ self.weights
        return self._targets - residuals / np.maximum(1 - leverage, 1e-6)[:, None]
