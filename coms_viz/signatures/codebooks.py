"""Baselines that describe an image by a model of all images: BoW, lattice BoW, VLAD and Fisher."""

import hashlib
import warnings
from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from coms_viz.arrays import Array, Indices, Matrix, Vector
from coms_viz.features.basis import Space
from coms_viz.features.descriptors import Descriptors
from coms_viz.signatures.encoder import Encoder, Part
from coms_viz.signatures.meda import bin_edges, bin_numbers

_MIXTURE_SAMPLE = 40_000


@dataclass(frozen=True)
class Codebook(Encoder):
    words: int = 64
    model: tuple[Array, ...] = field(default=(), repr=False, compare=False)
    digest: str = field(init=False)  # stands for the model, in comparisons and in the repr

    learns: ClassVar[bool] = True

    def __post_init__(self) -> None:
        content = b"".join(array.tobytes() for array in self.model)
        object.__setattr__(self, "digest", hashlib.sha256(content).hexdigest())

    def encode(self, descriptors: Descriptors) -> Vector:
        values, regions = self.pooled(descriptors)
        assigned = self.assign(values)
        blocks = []
        for region, scale in zip(regions, self.region_scales, strict=True):
            totals = self.total(values[region], assigned[region]).ravel()
            rooted = np.sign(totals) * np.sqrt(np.abs(totals))
            blocks.append(scale * rooted / max(np.linalg.norm(rooted), 1e-12))
        return np.concatenate(blocks, dtype=np.float32)

    @abstractmethod
    def assign(self, values: Matrix) -> Array:
        """Each descriptor's word, or its shares of the words."""

    @abstractmethod
    def total(self, values: Matrix, assigned: Array) -> Array:
        """One region's statistics, before the square root and scaling that all of these get."""


@dataclass(frozen=True)
class BagOfWords(Codebook):
    words: int = 720

    def fit(self, sample: Matrix, seed: int) -> Self:
        return replace(self, model=(kmeans_centres(sample, self.words, seed),))

    def assign(self, values: Matrix) -> Indices:
        return _nearest(values, self.model[0])

    def total(self, values: Matrix, assigned: Indices) -> Vector:
        return np.bincount(assigned, minlength=self.words)[: self.words]

    def parts(self, space: Space) -> tuple[Part, ...]:
        scales = self.region_scales
        blocks = (self.words,) * len(scales)
        return (Part("words", sum(blocks), "histograms", 1, blocks, scales, warped=True),)


@dataclass(frozen=True)
class Lattice(BagOfWords):
    """Words are the busiest cells of a lattice. A reconstruction: the paper only outlines it."""

    words: int = 2048
    cuts: int = 2  # bins along each dimension
    leading: int = 12  # dimensions cut; with more, nearly every cell would be empty

    def fit(self, sample: Matrix, seed: int) -> Self:
        widest = np.sort(np.argsort(-sample.var(axis=0))[: self.leading])
        edges = bin_edges(Space.of(sample[:, widest]), self.cuts, "percentile")
        cells, counts = np.unique(self._cells(sample, widest, edges), return_counts=True)
        busiest = np.sort(cells[np.argsort(-counts, kind="stable")[: self.words]])
        return replace(self, model=(widest, edges, busiest))

    def assign(self, values: Matrix) -> Indices:
        widest, edges, busiest = self.model
        cells = self._cells(values, widest, edges)
        found = np.minimum(np.searchsorted(busiest, cells), len(busiest) - 1)
        return np.where(busiest[found] == cells, found, self.words)

    def _cells(self, values: Matrix, widest: Indices, edges: Matrix) -> Indices:
        return bin_numbers(values[:, widest], edges) @ self.cuts ** np.arange(len(widest))


@dataclass(frozen=True)
class Vlad(Codebook):
    def fit(self, sample: Matrix, seed: int) -> Self:
        return replace(self, model=(kmeans_centres(sample, self.words, seed),))

    def assign(self, values: Matrix) -> Matrix:
        return np.eye(self.words, dtype=np.float32)[_nearest(values, self.model[0])]

    def total(self, values: Matrix, assigned: Matrix) -> Matrix:
        return assigned.T @ values - assigned.sum(axis=0)[:, None] * self.model[0]

    def parts(self, space: Space) -> tuple[Part, ...]:
        return (Part("residuals", len(self.region_scales) * self.words * len(space)),)


@dataclass(frozen=True)
class Fisher(Codebook):
    """Improved Fisher vectors: gradients in the means and deviations of a diagonal mixture."""

    def fit(self, sample: Matrix, seed: int) -> Self:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import GaussianMixture

        some = sample[np.random.default_rng(seed).permutation(len(sample))[:_MIXTURE_SAMPLE]]
        mixture = GaussianMixture(
            self.words,
            covariance_type="diag",
            reg_covar=1e-2 * float(np.median(some.var(axis=0))) + 1e-8,
            max_iter=25,
            init_params="random_from_data",
            means_init=kmeans_centres(some, self.words, seed),
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            mixture.fit(_at_least(some, self.words).astype(np.float64))
        model = (mixture.weights_, mixture.means_, mixture.covariances_)
        return replace(self, model=tuple(array.astype(np.float32) for array in model))

    def assign(self, values: Matrix) -> Matrix:
        weights, means, variances = self.model
        scores = values @ (means / variances).T - values**2 @ (0.5 / variances).T
        scores += np.log(weights) - 0.5 * np.sum(means**2 / variances + np.log(variances), axis=1)
        scores -= scores.max(axis=1, keepdims=True)
        shares = np.exp(np.maximum(scores, -30))  # smaller ones would be slow denormal numbers
        return shares / shares.sum(axis=1, keepdims=True)

    def total(self, values: Matrix, assigned: Matrix) -> Array:
        weights, means, variances = self.model
        count, first, second = (
            assigned.sum(axis=0)[:, None],
            assigned.T @ values,
            assigned.T @ values**2,
        )
        by_mean = (first - count * means) / np.sqrt(variances)
        by_deviation = (
            (second - 2 * first * means + count * means**2) / variances - count
        ) / 2**0.5
        return np.stack([by_mean, by_deviation]) / np.sqrt(np.maximum(weights, 1e-6))[:, None]

    def parts(self, space: Space) -> tuple[Part, ...]:
        return (Part("gradients", len(self.region_scales) * 2 * self.words * len(space)),)


def _at_least(sample: Matrix, count: int) -> Matrix:
    return np.resize(sample, (max(len(sample), count), sample.shape[1]))


def kmeans_centres(sample: Matrix, count: int, seed: int) -> Matrix:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    means = KMeans(count, init="random", n_init=1, max_iter=20, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return means.fit(_at_least(sample, count)).cluster_centers_.astype(np.float32)


def _nearest(values: Matrix, centres: Matrix) -> Indices:
    closeness = values @ centres.T
    closeness -= 0.5 * np.vecdot(centres, centres)
    return closeness.argmax(axis=1)
