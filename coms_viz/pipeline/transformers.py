"""The steps that take images into a scikit-learn pipeline. X holds paths, items or arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from coms_viz.arrays import Matrix
from coms_viz.data.dataset import Dataset, Item
from coms_viz.data.files import single_file
from coms_viz.errors import InputError
from coms_viz.features.descriptors import Descriptors
from coms_viz.pipeline.api import Image, load_image
from coms_viz.pipeline.bases import MOST_PICTURES, fit_basis
from coms_viz.pipeline.corpus import coms_recipe, corpus_of, signature_of
from coms_viz.pipeline.presets import Preset, find_preset, find_presets
from coms_viz.signatures.kernels import widen


@dataclass(repr=False, eq=False)
class Describe(TransformerMixin, BaseEstimator):
    """Each image's local descriptors. `refit` learns the basis from the training images."""

    preset: str | Preset = "paper"
    refit: bool = False

    def fit(self, X: Sequence[Image], y: object = None) -> Self:
        extractor = find_preset(self.preset).extractor
        if self.refit:
            some = list(X)[:: -(-len(X) // MOST_PICTURES)]
            extractor = replace(extractor, basis=fit_basis(extractor, map(load_image, some)))
        self.extractor_ = extractor
        return self

    def transform(self, X: Sequence[Image]) -> list[Descriptors]:
        check_is_fitted(self)
        return [self.extractor_.describe(load_image(image)) for image in X]


@dataclass(repr=False, eq=False)
class Signatures(TransformerMixin, BaseEstimator):
    """Each image's COMS signature, as the app computes it. Files use all cores and the cache."""

    preset: str | Preset = "dense"

    def fit(self, X: Sequence[Image], y: object = None) -> Self:
        return self

    def transform(self, X: Sequence[Image]) -> Matrix:
        presets = find_presets(self.preset)
        items = [Item(single_file(Path(x), str(x))) if isinstance(x, str | Path) else x for x in X]
        files = tuple(item for item in items if isinstance(item, Item))
        if len(files) < len(items):
            return widen(
                np.array([signature_of(load_image(x), coms_recipe(presets)) for x in items])
            )
        corpus = corpus_of(Dataset("the input", files), presets)
        for entry in corpus.dataset.skipped:  # a transformer must give a row for every input
            raise InputError(f"{entry.path}: {entry.reason}")
        return widen(corpus.vectors)

    def __sklearn_tags__(self) -> Tags:
        return replace(super().__sklearn_tags__(), requires_fit=False)
