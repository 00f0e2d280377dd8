"""An object as the joint density of its k-tuples, factorised by ICA."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coms_viz.appearance.densities import Density, fit_density
from coms_viz.appearance.points import Points, make_tuples
from coms_viz.appearance.settings import Appearance
from coms_viz.arrays import Array, Indices, Matrix, Vector
from coms_viz.copula.gaussian import correlation
from coms_viz.copula.marginals import normal_scores
from coms_viz.errors import InputError

LEAST_POINTS = 10
_FITTED_TUPLES = 1500
_NOISE = 0.02  # variance that no object's features fall below, in the common space


@dataclass(frozen=True, eq=False)
class Linear:
    centre: Vector
    matrix: Matrix

    def __call__(self, values: Matrix) -> Matrix:
        return ((values - self.centre) @ self.matrix).astype(np.float32)


def check_points(count: int, what: str) -> None:
    if count < LEAST_POINTS:
        raise InputError(
            f"The {what} has {count} usable corner points, and a model needs {LEAST_POINTS}. "
            "Try a larger region, one with print or texture in it, or a sharper picture."
        )


def common_space(views: Sequence[Points], settings: Appearance) -> Linear:
    """Standardise and, before ICA, whiten and reduce. Models compare only within one such space."""
    values = np.vstack([view.values for view in views]).astype(np.float64)
    deviation = values.std(axis=0)
    matrix = np.diag(1 / np.maximum(deviation, 1e-3))[:, deviation >= min(1e-5, deviation.max())]
    if settings.ica:
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(values @ matrix, rowvar=False)))
        kept = np.argsort(-variances)[: settings.components]
        matrix = matrix @ axes[:, kept] / np.sqrt(np.maximum(variances[kept], 0) + 1e-3)
    return Linear(values.mean(axis=0), matrix)


@dataclass(frozen=True, eq=False)
class ObjectModel:
    space: Linear
    unmix: Linear  # from the common space to this object's own components
    samples: Array  # (tuples, k, components): what the densities were fitted to
    densities: tuple[Density, ...]  # one for each component

    @classmethod
    def fit(cls, views: Sequence[Points], space: Linear, settings: Appearance) -> ObjectModel:
        views = [view for view in views if len(view)]
        values = [space(view.values) for view in views]
        unmix = _unmixing(np.vstack(values), settings.ica)
        random, share = np.random.default_rng(0), _FITTED_TUPLES // len(views)
        tuples = (make_tuples(view.places, settings.k, every_order=True) for view in views)
        samples = np.concatenate(
            [
                unmix(own)[random.permutation(t)[:share]]
                for own, t in zip(values, tuples, strict=True)
            ]
        )
        points = min(sum(map(len, views)), len(samples))
        densities = (fit_density(part, settings, points) for part in np.moveaxis(samples, 2, 0))
        return cls(space, unmix, samples, tuple(densities))

    def components(self, values: Matrix) -> Matrix:
        return self.unmix(self.space(values))

    def dependence(self, views: Sequence[Points]) -> tuple[Matrix, Matrix]:
        """How strongly each pair of features is tied, and each pair of components.

        It is the stronger correlation of the values or of their sizes: ICA aims at both.
        """
        values = np.vstack([view.values for view in views])

        def strengths(columns: Matrix) -> Matrix:
            forms = (columns, np.abs(columns - np.median(columns, axis=0)))
            return np.max(
                [np.abs(correlation(normal_scores(form, margins="rank"))) for form in forms], axis=0
            )

        return strengths(values), strengths(self.components(values))

    def log_likelihoods(self, values: Matrix, tuples: Indices) -> Vector:
        """One for each tuple: the sum over the components, as a density in the common space."""
        stretch = tuples.shape[1] * np.linalg.slogdet(self.unmix.matrix)[1]
        pairs = zip(self.components(values).T, self.densities, strict=True)
        return stretch + np.sum(
            [density.log_density(own[tuples.T].T) for own, density in pairs], axis=0
        )


def _unmixing(values: Matrix, ica: bool) -> Linear:
    centre = values.mean(axis=0)
    covariance = np.atleast_2d(np.cov(values, rowvar=False)) + _NOISE * np.eye(values.shape[1])
    if not ica:
        return Linear(centre, np.diag(np.diagonal(covariance) ** -0.5))
    variances, axes = np.linalg.eigh(covariance)
    whiten = axes / np.sqrt(variances)
    some = values[:: -(-len(values) // _FITTED_TUPLES)]
    return Linear(centre, whiten @ independent_axes((some - centre) @ whiten).T)


def independent_axes(white: Matrix, steps: int = 60) -> Matrix:
    """The rotation that Hyvärinen's FastICA finds for whitened rows.

    Importing scikit-learn's would take longer than learning and finding an object does.
    """
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(white.shape[1],) * 2))[0]
    for _ in range(steps):
        squashed = np.tanh(axes @ white.T)
        moved = squashed @ white / len(white) - (1 - squashed**2).mean(axis=1)[:, None] * axes
        left, _, right = np.linalg.svd(moved)
        axes, before = left @ right, axes
        if np.abs(np.vecdot(axes, before)).min() > 1 - 1e-4:
            break
    return axes
