"""The steps that take images into a scikit-learn pipeline. X holds paths, items or arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from coms_viz.arrays import Matrix
from coms_viz.data.dataset import Dataset, Item
from coms_viz.data.files import single_file
from coms_viz.errors import InputError
from coms_viz.features.descriptors import Descriptors
from coms_viz.pipeline.api import Image, load_image
from coms_viz.pipeline.bases import MOST_PICTURES, fit_basis
from coms_viz.pipeline.corpus import coms_recipe, corpus_of, parts_of, signature_of
from coms_viz.pipeline.presets import Preset, find_preset, find_presets
from coms_viz.signatures.encoder import Part
from coms_viz.signatures.kernels import widen


def entries(X: Any) -> list[Any]:
    """One entry for each image, from a list, an array, a Series or a frame of one column."""
    if isinstance(X, str | Path) or not isinstance(X, Iterable):
        raise InputError("X must be a list with one entry for each image.")
    if hasattr(X, "columns") or (
        isinstance(X, np.ndarray) and X.dtype.kind in "OU" and X.ndim == 2
    ):
        if np.asarray(X).shape[1] != 1:
            raise InputError(
                f"X must have one column, of images, but it has {np.asarray(X).shape[1]}."
            )
        X = np.asarray(X)[:, 0]
    if not (found := list(X)):
        raise InputError("X holds no images.")
    return found


@dataclass(repr=False, eq=False)
class Describe(TransformerMixin, BaseEstimator):
    """Each image's local descriptors.

    Parameters
    ----------
    preset : {"paper", "dense", "dino"}
    refit : bool
        Learn the basis and MEDA's bin edges from the training images.
    """

    preset: str | Preset = "paper"
    refit: bool = False

    def fit(self, X: Sequence[Image], y: object = None) -> Self:
        extractor = find_preset(self.preset).extractor
        if self.refit:
            images = entries(X)
            some = images[:: -(-len(images) // MOST_PICTURES)]
            extractor = replace(extractor, basis=fit_basis(extractor, map(load_image, some)))
        self.extractor_ = extractor
        return self

    def transform(self, X: Sequence[Image]) -> list[Descriptors]:
        check_is_fitted(self)
        return [self.extractor_.describe(load_image(image)) for image in entries(X)]

    def set_output(self, *, transform: str | None = None) -> Self:
        """Sets of descriptors make no frame, so they stay a list."""
        return self


@dataclass(repr=False, eq=False)
class Signatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Each image's COMS signature, as the app computes it. Files use all cores and the cache.

    Parameters
    ----------
    preset : str
        "dense", "paper" or "dino"; or several joined by "+".
    """

    preset: str | Preset = "dense"

    def fit(self, X: Sequence[Image], y: object = None) -> Self:
        return self

    def transform(self, X: Sequence[Image]) -> Matrix:
        presets = find_presets(self.preset)
        items = [
            Item(single_file(Path(x), str(x))) if isinstance(x, str | Path) else x
            for x in entries(X)
        ]
        files = tuple(item for item in items if isinstance(item, Item))
        if len(files) < len(items):
            return widen(
                np.array([signature_of(load_image(x), coms_recipe(presets)) for x in items])
            )
        corpus = corpus_of(Dataset("the input", files), presets)
        for entry in corpus.dataset.skipped:  # a transformer must give a row for every input
            raise InputError(f"{entry.path}: {entry.reason}")
        return widen(corpus.vectors)

    def parts(self) -> tuple[Part, ...]:
        """The runs of columns that `SignatureClassifier` weighs apart."""
        return parts_of(coms_recipe(find_presets(self.preset)))

    @property
    def _n_features_out(self) -> int:
        return sum(part.size for part in self.parts())

    def __sklearn_tags__(self) -> Tags:
        return replace(super().__sklearn_tags__(), requires_fit=False)
