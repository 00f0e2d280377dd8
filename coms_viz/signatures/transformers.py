"""Every method as a scikit-learn transformer or estimator.

X is a sequence with one entry for each image: its `Descriptors`, or any (m, k) array.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from coms_viz.arrays import Matrix, Vector
from coms_viz.copula.marginals import Margins
from coms_viz.errors import InputError
from coms_viz.features.basis import Space
from coms_viz.features.descriptors import Descriptors, Spots
from coms_viz.signatures import ridge
from coms_viz.signatures.coms import MARGINAL_WEIGHT, ComsEncoder
from coms_viz.signatures.encoder import MARGINALS, Part, columns
from coms_viz.signatures.kernels import KERNELS
from coms_viz.signatures.meda import Binning
from coms_viz.signatures.methods import METHODS, Classifier, Method, select

Sets: TypeAlias = Sequence[Descriptors | Matrix]
_POOLED = 100_000


@dataclass(repr=False, eq=False, kw_only=True)
class _EncoderTransformer(TransformerMixin, BaseEstimator):
    bands: int = 1
    mirror: bool = False
    random_state: int = 0

    method: ClassVar[str]

    def fit(self, X: Sets, y: object = None) -> Self:
        """Learn bin edges or a codebook from the descriptors of these images alone."""
        sets = [_as_descriptors(entry) for entry in X]
        random, each = np.random.default_rng(self.random_state), -(-_POOLED // len(sets))
        encoder_type = METHODS[self.method].encoder_type
        names = {field.name for field in fields(encoder_type)} & set(vars(self))
        encoder = encoder_type(**{name: getattr(self, name) for name in names})
        sample = np.vstack([encoder.pooled(s[random.permutation(len(s))[:each]])[0] for s in sets])
        self.space_ = replace(sets[0].space, percentiles=Space.of(sample).percentiles)
        self.encoder_ = encoder.fit(sample, self.random_state)
        return self

    def transform(self, X: Sets) -> Matrix:
        check_is_fitted(self)
        sets = (replace(_as_descriptors(entry, len(self.space_)), space=self.space_) for entry in X)
        vectors = np.array([self.encoder_.encode(descriptors) for descriptors in sets])
        return select(vectors, self.encoder_.parts(self.space_), METHODS[self.method].only)[0]

    def parts(self) -> list[Part]:
        only = METHODS[self.method].only
        return [part for part in self.encoder_.parts(self.space_) if only in (None, part.name)]


@dataclass(repr=False, eq=False, kw_only=True)
class MEDA(_EncoderTransformer):
    """The share of descriptors in each bin of each dimension."""

    bins: int = 10
    binning: Binning = "percentile"
    root: bool = False
    method = "meda"


@dataclass(repr=False, eq=False, kw_only=True)
class CoMEDA(_EncoderTransformer):
    """The correlations of the normal scores: the entries of R above its diagonal."""

    margins: Margins = "kde"
    log: bool = False
    method = "comeda"


@dataclass(repr=False, eq=False, kw_only=True)
class COMS(MEDA, CoMEDA):
    """MEDA and CoMEDA side by side, with MEDA scaled to 30% of the training images' variance."""

    method = "coms"

    def fit(self, X: Sets, y: object = None) -> Self:
        super().fit(X)
        variance = self.transform(list(X)[:: max(1, len(X) // 200)]).var(axis=0)
        marginals, copula = (float(variance[span].sum()) for span in columns(self.parts()))
        if marginals and copula and isinstance(self.encoder_, ComsEncoder):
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
        self.landmarks_ = MEDA.transform(self, X)
        distances = self._distances(self.landmarks_)
        self.power_ = 0.5 / max(float(distances.mean()), 1e-12)
        self.whitener_ = ridge.whitener(np.exp(-self.power_ * distances))
        return self

    def transform(self, X: Sets) -> Matrix:
        return np.exp(-self._distances(super().transform(X)) * self.power_) @ self.whitener_

    def parts(self) -> list[Part]:
        return [Part(MARGINALS, self.whitener_.shape[1])]

    def _distances(self, histograms: Matrix) -> Matrix:
        return KERNELS["product"].distances(histograms, self.landmarks_, super().parts()[0])


@dataclass(repr=False, eq=False, kw_only=True)
class BoW(_EncoderTransformer):
    """The square root of the share of descriptors nearest to each k-means word."""

    words: int = 720
    method = "bow"


@dataclass(repr=False, eq=False, kw_only=True)
class LatticeBoW(_EncoderTransformer):
    """A bag of words whose words are the busiest cells of a lattice."""

    words: int = 2048
    cuts: int = 2
    leading: int = 12
    method = "lattice"


@dataclass(repr=False, eq=False, kw_only=True)
class FisherVectors(_EncoderTransformer):
    """Improved Fisher vectors of a diagonal Gaussian mixture."""

    words: int = 64
    method = "fisher"


class VLAD(FisherVectors):
    """The summed offsets of descriptors from their nearest k-means word."""

    method = "vlad"


class MVN(_EncoderTransformer):
    """The descriptors' mean and covariance."""

    method = "mvn"


@dataclass(repr=False, eq=False)
class SignatureSVM(ClassifierMixin, BaseEstimator):
    """A signature (COMS by default) and one-vs-all SVMs, tuned on the training set."""

    signature: Any = None
    kernel: str = "rbf"
    hinge: bool = True  # False gives the least-squares SVM

    fused: ClassVar[bool] = False

    def fit(self, X: Sets, y: Sequence[Any]) -> Self:
        self.signature_ = COMS() if self.signature is None else clone(self.signature)
        vectors = self.signature_.fit_transform(X)
        self.classes_ = np.unique(y)
        members = np.asarray(y)[:, None] == self.classes_
        method = Method("", fused=self.fused)
        self.classifier_ = Classifier(
            method, vectors, members, self.signature_.parts(), self.kernel, hinge=self.hinge
        )
        return self

    def decision_function(self, X: Sets) -> Matrix:
        """A score for each class or, as scikit-learn expects of two classes, for the second."""
        scores = self._scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def predict(self, X: Sets) -> Vector:
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def _scores(self, X: Sets) -> Matrix:
        check_is_fitted(self)
        return self.classifier_.scores(self.signature_.transform(X))


class PosteriorFusion(SignatureSVM):
    """A weighted sum of a MEDA model's and a CoMEDA model's scores."""

    fused = True

    @property
    def weight_(self) -> float:
        return self.classifier_.weight


def _as_descriptors(entry: Descriptors | Matrix, dimensions: int | None = None) -> Descriptors:
    values = entry.values if isinstance(entry, Descriptors) else np.asarray(entry, np.float64)
    if values.ndim != 2 or not values.size or not np.isfinite(values).all():
        raise InputError("Each image needs an (m, k) array of finite descriptors, with m above 0.")
    m, k = values.shape
    if dimensions not in (None, k):
        raise InputError(
            f"These descriptors have {k} dimensions, but those fitted had {dimensions}."
        )
    if isinstance(entry, Descriptors):
        return entry
    middle = np.full(m, 0.5)
    return Descriptors(values, Spots(middle, middle, middle), Space.of(values[:1]), values.mean(0))
