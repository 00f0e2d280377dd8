"""The Gaussian copula."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, owens_t

from coms_viz.arrays import Array, Matrix, Vector
from coms_viz.copula.marginals import Margins, as_numbers, as_uniforms, normal_scores, uniform_noise
from coms_viz.errors import InputError

_LEAST_EIGENVALUE = 1e-4
_CONSTANT = 1e-4  # a variance of normal scores below this is rounding


def standardise(covariance: Matrix) -> tuple[Matrix, Vector]:
    """The correlations, and one over each deviation. A constant dimension correlates with none."""
    variance = np.diagonal(covariance)
    inverse = np.where(variance > _CONSTANT, 1 / np.sqrt(np.maximum(variance, _CONSTANT)), 0)
    matrix = np.clip(covariance * inverse * inverse[:, None], -1, 1)
    np.fill_diagonal(matrix, 1)
    return matrix, inverse


def correlation(scores: Matrix) -> Matrix:
    """The (k, k) correlation of the columns of an (m, k) array of normal scores."""
    # The mean is of the order of 1, so subtracting it afterwards is safe.
    mean = np.ones(len(scores), scores.dtype) @ scores / len(scores)
    return standardise(scores.T @ scores / len(scores) - np.outer(mean, mean))[0]


@dataclass(frozen=True, eq=False)
class GaussianCopula:
    """The copula of a multivariate normal distribution.

    Parameters
    ----------
    correlation : ndarray of shape (k, k)
        Symmetric and positive definite, with ones on its diagonal.
    """

    correlation: Matrix

    def __post_init__(self) -> None:
        matrix = as_numbers(self.correlation).astype(np.float64)
        if not (
            matrix.ndim == 2
            and matrix.shape == matrix.T.shape
            and np.allclose(matrix, matrix.T, atol=1e-5)
            and np.allclose(np.diagonal(matrix), 1, atol=1e-5)
            and matrix.size
            and np.linalg.eigvalsh(matrix)[0] > 0
        ):
            raise InputError(
                "A correlation matrix is symmetric and positive definite, with a diagonal of ones."
            )
        object.__setattr__(self, "correlation", matrix)

    @classmethod
    def fit(cls, samples: ArrayLike, *, margins: Margins = "kde") -> GaussianCopula:
        """Correlate the normal scores of (m, k) raw values. A singular result is shrunk."""
        scores = normal_scores(samples, margins=margins)
        m, k = scores.shape
        matrix = correlation(scores).astype(np.float64)
        try:
            np.linalg.cholesky(matrix - _LEAST_EIGENVALUE * np.eye(k))
        except np.linalg.LinAlgError:
            shrinkage = k / (k + m) if m <= k else 2 * _LEAST_EIGENVALUE
            matrix = (1 - shrinkage) * matrix + shrinkage * np.eye(k)
        return cls(matrix)

    @classmethod
    def bivariate(cls, rho: float) -> GaussianCopula:
        """The copula of two dimensions with correlation `rho`."""
        if not -1 <= rho <= 1:
            raise InputError(f"A correlation lies between -1 and 1, not at {rho}.")
        rho = float(np.clip(rho, _LEAST_EIGENVALUE - 1, 1 - _LEAST_EIGENVALUE))
        return cls(np.array([[1, rho], [rho, 1]]))

    def pdf(self, u: ArrayLike) -> Array:
        """c(u) = |R|^(-1/2) exp(-z'(inv(R) - I)z / 2), for points along the last axis."""
        z = ndtri(self._inside(u))
        excess = np.linalg.inv(self.correlation) - np.eye(len(self.correlation))
        log_determinant = np.linalg.slogdet(self.correlation)[1]
        return np.exp(-0.5 * (log_determinant + np.sum(z @ excess * z, axis=-1)))

    def cdf(self, u: ArrayLike) -> Array:
        """Exact in two dimensions (Owen, 1956); by SciPy's numerical integration in more."""
        u = self._inside(u)
        z = ndtri(u)
        if len(self.correlation) != 2:
            from scipy.stats import multivariate_normal

            return multivariate_normal(cov=self.correlation, seed=0).cdf(z)
        rho = self.correlation[0, 1]
        h, k = np.moveaxis(np.where(z == 0, 1e-12, z), -1, 0)
        root = np.sqrt(1 - rho**2)
        wedges = owens_t(h, (k - rho * h) / (h * root)) + owens_t(k, (h - rho * k) / (k * root))
        return np.clip(u.mean(axis=-1) - wedges - 0.5 * (h * k < 0), 0, 1)

    def sample(self, count: int, *, seed: int | None = None) -> Matrix:
        """(count, k) uniforms."""
        noise = ndtri(self._inside(uniform_noise(count, len(self.correlation), seed)))
        return ndtr(noise @ np.linalg.cholesky(self.correlation).T)

    def _inside(self, u: ArrayLike) -> Array:
        return np.clip(as_uniforms(u, len(self.correlation)), 1e-15, 1 - 1e-15)
