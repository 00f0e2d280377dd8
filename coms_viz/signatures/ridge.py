"""The least-squares SVM, whose leave-one-out scores have a closed form."""

import numpy as np

from coms_viz.arrays import Matrix


def fit_kernel(kernel: Matrix, targets: Matrix, ridge: float) -> Matrix:
    """Each training item's weight in each class's score. Their sum is the bias."""
    from scipy import linalg

    system = _system(kernel, ridge)
    return linalg.solve(system, targets, overwrite_a=True, check_finite=False).astype(np.float32)


def leave_one_out(kernel: Matrix, targets: Matrix, ridge: float) -> Matrix:
    """Each item's scores from a machine trained on all the others."""
    from scipy import linalg

    inverse = linalg.inv(_system(kernel, ridge), overwrite_a=True, check_finite=False)
    return targets - inverse @ targets / np.diagonal(inverse)[:, None]


def _system(kernel: Matrix, ridge: float) -> Matrix:
    # Exact symmetry lets SciPy take the faster Cholesky route. The constant gives the bias.
    system = np.add(kernel, kernel.T, dtype=np.float64)
    system *= 0.5
    system += 1
    system[np.diag_indices_from(system)] += ridge
    return system.T


def whitener(kernel: Matrix) -> Matrix:
    """W such that rows k(x, landmarks) @ W have the kernel as their inner product (Nystrom)."""
    from scipy import linalg

    held = kernel + 1e-4 * np.eye(len(kernel))
    try:
        lower = linalg.cholesky(held, lower=True, check_finite=False)
        return linalg.lapack.dtrtri(lower, lower=True)[0].T.astype(np.float32)
    except linalg.LinAlgError:  # not every distance gives a positive definite kernel
        values, vectors = np.linalg.eigh(held)
        return (vectors[:, values > 1e-4] / np.sqrt(values[values > 1e-4])).astype(np.float32)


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
