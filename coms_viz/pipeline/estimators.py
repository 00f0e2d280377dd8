"""Every method as a scikit-learn transformer or classifier of images' descriptors.

X has one entry for each image: the result of `describe`, or any (m, k) array. A setting left at
None is that of the preset which described the images, as in the app; for arrays, the paper's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
    clone,
)
from sklearn.utils.validation import check_is_fitted

from coms_viz.arrays import Array, Matrix, Vector
from coms_viz.copula.marginals import Margins, as_numbers
from coms_viz.errors import InputError
from coms_viz.features.basis import Space
from coms_viz.features.descriptors import Descriptors, Spots
from coms_viz.pipeline.presets import PRESETS, Preset
from coms_viz.pipeline.transformers import entries
from coms_viz.signatures.classifier import SignatureClassifier
from coms_viz.signatures.coms import MARGINAL_WEIGHT, ComsEncoder
from coms_viz.signatures.encoder import MARGINALS, Part, columns
from coms_viz.signatures.kernels import KERNELS
from coms_viz.signatures.least_squares import inverse_root
from coms_viz.signatures.meda import Binning
from coms_viz.signatures.methods import METHODS, select

type Sets = Sequence[Descriptors | Matrix]
_POOLED = 100_000


@dataclass(repr=False, eq=False, kw_only=True)
class _Method(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    bands: int | None = None
    mirror: bool | None = None
    random_state: int = 0

    method: ClassVar[str]

    def fit(self, X: Sets, y: object = None) -> Self:
        """Learn a codebook, and for plain arrays the bin edges, from these images alone."""
        sets = _as_descriptors(X)
        preset = _preset_of(sets[0].space)
        encoder = METHODS[self.method].encoder(preset.coms if preset else ComsEncoder())
        given = {field.name: getattr(self, field.name, None) for field in fields(encoder)}
        encoder = replace(encoder, **{name: v for name, v in given.items() if v is not None})
        random, each = np.random.default_rng(self.random_state), -(-_POOLED // len(sets))
        sample = np.vstack([encoder.pooled(s[random.permutation(len(s))[:each]])[0] for s in sets])
        self.space_ = sets[0].space
        if not preset:
            self.space_ = replace(self.space_, percentiles=Space.of(sample).percentiles)
        self.encoder_ = encoder.fit(sample, self.random_state)
        self.hinge_ = preset.hinge if preset else True
        return self

    def transform(self, X: Sets) -> Matrix:
        """One row for each image."""
        return self._encode(X)

    def parts(self) -> list[Part]:
        """The runs of columns that `SignatureClassifier` weighs apart."""
        only = METHODS[self.method].only
        return [part for part in self.encoder_.parts(self.space_) if only in (None, part.name)]

    def _encode(self, X: Sets) -> Matrix:
        check_is_fitted(self)
        sets = (replace(own, space=self.space_) for own in _as_descriptors(X, len(self.space_)))
        vectors = np.array([self.encoder_.encode(descriptors) for descriptors in sets])
        return select(vectors, self.encoder_.parts(self.space_), METHODS[self.method].only)[0]

    @property
    def _n_features_out(self) -> int:
        return sum(part.size for part in self.parts())


@dataclass(repr=False, eq=False, kw_only=True)
class MEDA(_Method):
    """The share of descriptors in each bin of each dimension (Redi and Merialdo, 2013).

    Parameters
    ----------
    bins : int, optional
        For each dimension.
    binning : {"percentile", "uniform", "fixed"}, optional
        How the bins' edges, common to all images, are set.
    root : bool, optional
        Take the square root of each share.
    bands : int, optional
        Above 1, this many horizontal bands are described besides the whole image.
    mirror : bool, optional
        Pool each image with its mirror image.
    """

    bins: int | None = None
    binning: Binning | None = None
    root: bool | None = None
    method = "meda"


@dataclass(repr=False, eq=False, kw_only=True)
class CoMEDA(_Method):
    """The correlations of the normal scores: the entries of R above its diagonal.

    Parameters
    ----------
    margins : {"kde", "rank"}, optional
        How each dimension's CDF is estimated.
    log : bool, optional
        Take the matrix logarithm of R.
    """

    margins: Margins | None = None
    log: bool | None = None
    method = "comeda"


@dataclass(repr=False, eq=False, kw_only=True)
class COMS(MEDA, CoMEDA):
    """MEDA and CoMEDA side by side, with the parameters of both.

    After `Describe(preset)` it gives the app's signatures. For plain arrays, MEDA is scaled to 30%
    of the training images' variance.
    """

    method = "coms"

    def fit(self, X: Sets, y: object = None) -> Self:
        sets = _as_descriptors(X)
        super().fit(sets)
        if _preset_of(self.space_) is None and isinstance(self.encoder_, ComsEncoder):
            variance = self._encode(sets[:: max(1, len(sets) // 200)]).var(axis=0)
            marginals, copula = (float(variance[span].sum()) for span in columns(self.parts())[:2])
            if marginals and copula:
                odds = MARGINAL_WEIGHT / (1 - MARGINAL_WEIGHT)
                self.encoder_ = replace(self.encoder_, balance=(odds * copula / marginals) ** 0.5)
        return self


class StudentCOMS(COMS):
    """COMS with a t copula's correlations."""

    method = "t"


class ClaytonCOMS(COMS):
    """COMS with each pair's Clayton parameter."""

    method = "clayton"


class MultiMEDA(MEDA):
    """Features whose inner product is a power of the product of the marginals' overlaps."""

    def fit(self, X: Sets, y: object = None) -> Self:
        super().fit(X)
        self.landmarks_ = self._encode(X)
        distances = self._distances(self.landmarks_)
        self.power_ = 0.5 / max(float(distances.mean()), 1e-12)
        self.whitener_ = inverse_root(np.exp(-self.power_ * distances), 1e-4)
        return self

    def transform(self, X: Sets) -> Matrix:
        return np.exp(-self._distances(self._encode(X)) * self.power_) @ self.whitener_

    def parts(self) -> list[Part]:
        return [Part(MARGINALS, self.whitener_.shape[1])]

    def _distances(self, histograms: Matrix) -> Matrix:
        return KERNELS["product"].distances(histograms, self.landmarks_, super().parts()[0])


@dataclass(repr=False, eq=False, kw_only=True)
class BoW(_Method):
    """The square root of the share of descriptors nearest to each k-means word."""

    words: int = 720
    method = "bow"


@dataclass(repr=False, eq=False, kw_only=True)
class LatticeBoW(_Method):
    """A bag of words whose words are the busiest cells of a lattice."""

    words: int = 2048
    cuts: int = 2
    leading: int = 12
    method = "lattice"


@dataclass(repr=False, eq=False, kw_only=True)
class FisherVectors(_Method):
    """Improved Fisher vectors of a diagonal Gaussian mixture."""

    words: int = 64
    method = "fisher"


class VLAD(FisherVectors):
    """The summed offsets of descriptors from their nearest k-means word."""

    method = "vlad"


class MVN(_Method):
    """The descriptors' mean and covariance."""

    method = "mvn"


@dataclass(repr=False, eq=False)
class SignatureSVM(ClassifierMixin, BaseEstimator):
    """A signature, and the app's `SignatureClassifier` on it.

    Parameters
    ----------
    signature : transformer, optional
        One of this package's; `COMS()` by default.
    kernel : str
        "rbf", "linear", "chi2", "bhattacharyya", "kl", "log-euclidean" or "product".
    hinge : bool, optional
        The classical SVM, or else the least-squares one.
    """

    signature: Any = None
    kernel: str = "rbf"
    hinge: bool | None = None

    views: ClassVar[tuple[str | None, ...]] = (None,)

    def fit(self, X: Sets, y: Any, groups: Any = None) -> Self:
        """Images of one group, such as copies, count as one in tuning and calibration."""
        self.signature_ = COMS() if self.signature is None else clone(self.signature)
        vectors = np.asarray(self.signature_.fit_transform(X))
        hinge = self.signature_.hinge_ if self.hinge is None else self.hinge
        classifier = SignatureClassifier(self.signature_.parts(), self.kernel, hinge, self.views)
        self.classifier_ = classifier.fit(vectors, y, groups)
        self.classes_ = classifier.classes_
        return self

    def decision_function(self, X: Sets) -> Array:
        """Each class's log-probability or, for two classes, the second one's log-odds."""
        vectors = self._signatures(X)
        return self.classifier_.decision_function(vectors)

    def predict_proba(self, X: Sets) -> Matrix:
        """(images, classes) probabilities, with all classes equally likely beforehand."""
        vectors = self._signatures(X)
        return self.classifier_.predict_proba(vectors)

    def predict(self, X: Sets) -> Vector:
        vectors = self._signatures(X)
        return self.classifier_.predict(vectors)

    def _signatures(self, X: Sets) -> Matrix:
        check_is_fitted(self)
        return np.asarray(self.signature_.transform(X))


class PosteriorFusion(SignatureSVM):
    """A weighted sum of a MEDA model's and a CoMEDA model's log-probabilities."""

    views = METHODS["posterior"].views

    @property
    def weight_(self) -> float:
        """The MEDA model's share."""
        return self.classifier_.weight_


def _preset_of(space: Space) -> Preset | None:
    """The preset whose descriptors these are, with its own basis or a refitted one."""
    for preset in PRESETS.values():
        known = preset.extractor.space
        if (known.names, known.unprojected) == (space.names, space.unprojected):
            return preset
    return None


def _as_descriptors(X: Sets, dimensions: int | None = None) -> list[Descriptors]:
    sets = []
    for entry in entries(X):
        values = entry.values if isinstance(entry, Descriptors) else as_numbers(entry)
        if values.ndim != 2 or not values.size or not np.isfinite(values).all():
            raise InputError(
                "Each image needs an (m, k) array of finite descriptors, with m above 0."
            )
        m, k = values.shape
        if k != (dimensions := dimensions or k):
            raise InputError(
                f"These descriptors have {k} dimensions, but the others had {dimensions}."
            )
        if not isinstance(entry, Descriptors):
            values, middle = values.astype(np.float64), np.full(m, 0.5)
            entry = Descriptors(
                values, Spots(middle, middle, middle), Space.of(values[:1]), values.mean(0)
            )
        sets.append(entry)
    return sets
