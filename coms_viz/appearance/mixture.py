"""Small Gaussian mixtures, and the choice of their size by minimum description length.

An experiment fits about a thousand mixtures in up to three dimensions. With the products of the
coordinates as features, each step of EM is two small matrix products.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from coms_viz.arrays import Array, Matrix, Vector

SIZES = (1, 2, 3, 4, 6, 8, 11, 15)
BLUR = 0.03  # variance added to every Gaussian, in units of the data's
_STEPS = 12


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Vector
    means: Matrix
    covariances: Array
    lengths: tuple[tuple[int, float], ...] = ()  # the description length of each size tried

    @classmethod
    def fit(cls, points: Matrix, size: int, *, blur: float = BLUR, steps: int = _STEPS) -> Mixture:
        n, k = points.shape
        size = min(size, n)
        features = _products(points)
        seeds = points[np.random.default_rng(0).permutation(n)[:size]]
        mixture = cls(np.full(size, 1 / size), seeds, np.tile(0.3 * np.eye(k), (size, 1, 1)))
        for _ in range(steps if size > 1 else 1):
            shares, _ = mixture._posterior(features)
            totals = (shares @ features.T).astype(np.float64)
            counts = totals[:, 0] + 1e-6
            means = totals[:, 1 : k + 1] / counts[:, None]
            second = totals[:, k + 1 :].reshape(size, k, k) / counts[:, None, None]
            covariances = second - means[:, :, None] * means[:, None, :] + blur * np.eye(k)
            mixture = cls(counts / counts.sum(), means, covariances)
        return mixture

    @classmethod
    def shortest(cls, points: Matrix, independent: int) -> Mixture:
        """The mixture of least description length, were there only so many independent points."""
        k = points.shape[1]
        tried: list[tuple[float, Mixture]] = []
        for size in SIZES:
            mixture = cls.fit(points, size)
            parameters = size * (1 + k + k * (k + 1) / 2) - 1
            misfit = -independent * float(mixture.log_density(points).mean())
            tried.append((misfit + parameters / 2 * np.log(independent), mixture))
            if len(tried) > 2 and min(tried[-2][0], tried[-1][0]) > min(t[0] for t in tried):
                break
        lengths = tuple((len(mixture.weights), length) for length, mixture in tried)
        return replace(min(tried, key=lambda pair: pair[0])[1], lengths=lengths)

    def log_density(self, points: Matrix) -> Vector:
        return self._posterior(_products(points))[1]

    def _posterior(self, features: Matrix) -> tuple[Matrix, Vector]:
        scores = self._coefficients @ features
        top = scores.max(axis=0)
        scores -= top
        shares = np.exp(np.maximum(scores, -30, out=scores), out=scores)
        total = shares.sum(axis=0)
        shares /= total
        return shares, top + np.log(total)

    @cached_property
    def _coefficients(self) -> Matrix:
        precisions = np.linalg.inv(self.covariances)
        linear = np.matvec(precisions, self.means)
        spread = np.linalg.slogdet(2 * np.pi * self.covariances)[1]
        constant = np.log(self.weights) - (spread + np.vecdot(linear, self.means)) / 2
        return np.hstack(
            [constant[:, None], linear, -precisions.reshape(len(linear), -1) / 2], dtype=np.float32
        )


def _products(points: Matrix) -> Matrix:
    """Rows of 1, each coordinate, and each product of two."""
    rows = np.ascontiguousarray(points.T, np.float32)
    return np.vstack(
        [np.ones_like(rows[:1]), rows, (rows[:, None] * rows).reshape(-1, len(points))]
    )
