"""A method fitted to some of a dataset's items, ready to score any picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from coms_viz.analysis.evaluation.splits import split_groups
from coms_viz.arrays import Indices
from coms_viz.data.dataset import Skipped
from coms_viz.errors import InputError, lookup
from coms_viz.pipeline.bases import refitted
from coms_viz.pipeline.corpus import Corpus, Recipe, corpora_of, descriptor_samples, parts_of
from coms_viz.pipeline.presets import Preset
from coms_viz.pipeline.products import Encoding
from coms_viz.progress import Progress, silent
from coms_viz.signatures.kernels import KERNELS
from coms_viz.signatures.methods import METHODS, Method

if TYPE_CHECKING:
    from coms_viz.signatures.classifier import SignatureClassifier

_CODEBOOK_IMAGES, _PER_IMAGE = 400, 128


@dataclass(frozen=True)
class Setup:
    """Everything that decides a result, besides the data."""

    presets: tuple[Preset, ...]
    method_name: str = "coms"
    kernel: str = "rbf"
    refit: bool = False  # fit the basis and bin edges to the training images

    def __post_init__(self) -> None:
        lookup(METHODS, self.method_name, "method")
        lookup(KERNELS, self.kernel, "kernel")

    @property
    def method(self) -> Method:
        return METHODS[self.method_name]

    @property
    def preset_name(self) -> str:
        return "+".join(preset.name for preset in self.presets)

    @property
    def recipe(self) -> Recipe:
        return tuple(Encoding(p.extractor, self.method.encoder(p.coms)) for p in self.presets)

    @property
    def learns(self) -> bool:
        """Whether signatures depend on the training images."""
        return self.refit or self.method.encoder_type.learns

    def fitted_recipe(self, corpus: Corpus, rows: Indices, progress: Progress = silent) -> Recipe:
        """The recipe, with whatever it learns learned from these rows alone."""
        items = [corpus.items[row] for row in rows[:: -(-len(rows) // _CODEBOOK_IMAGES)]]
        steps = []
        for step in self.recipe:
            extractor, encoder = step.extractor, step.encoder
            if self.refit:
                progress("Fitting the basis", 0, 1)
                extractor = refitted(extractor, items)
            if encoder.learns:
                samples = descriptor_samples(
                    corpus.dataset.only(items), extractor, _PER_IMAGE, progress
                )
                sample = np.vstack(samples)[:, 0]
                if encoder.mirror:
                    sample[::2] *= np.where(extractor.space.odd, -1, 1)
                progress("Learning the codebook", 0, 1)
                encoder = encoder.fit(sample, seed=0)
            steps.append(Encoding(extractor, encoder))
        return tuple(steps)

    def corpora(self, base: Corpus, recipes: Sequence[Recipe], progress: Progress) -> list[Corpus]:
        """Other signatures for the items of `base`. Those that they cannot describe are skipped."""
        return (
            [base]
            if list(recipes) == [base.recipe]
            else corpora_of(base.dataset, recipes, progress)
        )

    def classifier(self) -> SignatureClassifier:
        from coms_viz.signatures.classifier import SignatureClassifier  # scikit-learn loads slowly

        hinge = all(preset.hinge for preset in self.presets)
        method = self.method
        kernel = method.kernel or self.kernel
        return SignatureClassifier(
            parts_of(self.recipe), kernel, hinge, method.views, hold_out_all=False
        )


@dataclass(frozen=True, eq=False)
class Model:
    classes: tuple[str, ...]
    recipe: Recipe
    classifier: SignatureClassifier
    skipped: tuple[Skipped, ...]  # of the training images


@dataclass(frozen=True, eq=False)
class TrainingSet:
    signatures: Corpus
    rows: Indices
    groups: Indices  # of those rows

    @classmethod
    def of(
        cls, corpus: Corpus, setup: Setup, rows: Indices | None, progress: Progress
    ) -> TrainingSet:
        if rows is None:
            rows = corpus.by_content[corpus.labels[corpus.by_content] >= 0]
        if len(np.unique(corpus.labels[rows])) < 2:
            raise InputError(
                "Training needs images of at least two classes, each in its own folder."
            )
        groups = split_groups(corpus, progress)
        recipe = setup.fitted_recipe(corpus, rows, progress)
        (signatures,) = setup.corpora(corpus, [recipe], progress)
        kept = signatures.rows_of(corpus)
        rows = rows[kept[rows] >= 0]
        return cls(signatures, kept[rows], groups[rows])

    def fit(self, setup: Setup, progress: Progress) -> Model:
        corpus, rows = self.signatures, self.rows
        progress("Training", 0, 1)
        classifier = setup.classifier().fit(
            corpus.signatures(rows), corpus.labels[rows], self.groups
        )
        classes = tuple(corpus.classes[label] for label in classifier.classes_)
        return Model(classes, corpus.recipe, classifier, corpus.dataset.skipped)


def train(
    corpus: Corpus, setup: Setup, rows: Indices | None = None, progress: Progress = silent
) -> Model:
    """Fit to `rows`, or to every item that has one class."""
    return TrainingSet.of(corpus, setup, rows, progress).fit(setup, progress)
