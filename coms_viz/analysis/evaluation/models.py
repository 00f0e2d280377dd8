"""A method fitted to some of a dataset's items, ready to score any picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coms_viz.arrays import Indices, Matrix
from coms_viz.data.dataset import Dataset, Skipped
from coms_viz.data.exports import Row
from coms_viz.errors import InputError, lookup
from coms_viz.pipeline.bases import refitted
from coms_viz.pipeline.corpus import Corpus, Recipe, corpora_of, descriptor_samples
from coms_viz.pipeline.presets import Preset
from coms_viz.pipeline.products import Encoding
from coms_viz.progress import Progress, silent
from coms_viz.signatures.kernels import KERNELS
from coms_viz.signatures.methods import METHODS, Classifier, Method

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

    def tables(self, base: Corpus, recipes: Sequence[Recipe], progress: Progress) -> list[Corpus]:
        """Signatures for the same rows as `base`."""
        if list(recipes) == [base.recipe]:
            return [base]
        tables = corpora_of(base.dataset, recipes, progress)
        lost = set(tables[0].dataset.skipped) - set(base.dataset.skipped)
        for entry in lost:
            raise InputError(
                f"{entry.path} changed or vanished meanwhile; try again. {entry.reason}"
            )
        return tables

    def classifier(self, corpus: Corpus, rows: Indices, members: Matrix) -> Classifier:
        hinge = all(preset.hinge for preset in self.presets)
        return Classifier(
            self.method, corpus.vectors[rows], members, corpus.parts, self.kernel, hinge=hinge
        )


@dataclass(frozen=True, eq=False)
class Model:
    classes: tuple[str, ...]
    recipe: Recipe
    classifier: Classifier

    def label(
        self, dataset: Dataset, progress: Progress = silent
    ) -> tuple[list[Row], tuple[Skipped, ...]]:
        """A row for each new image, with its best class and the runner-up."""
        corpus = corpora_of(dataset, [self.recipe], progress)[0]
        scores = self.classifier.scores(corpus.vectors)
        rows: list[Row] = [
            {
                "file": item.path,
                "label": self.classes[first],
                "score": round(float(own[first]), 3),
                "runner_up": self.classes[second],
                "margin": round(float(own[first] - own[second]), 3),
            }
            for item, own, (first, second) in zip(
                corpus.items, scores, np.argsort(-scores)[:, :2], strict=True
            )
        ]
        return rows, corpus.dataset.skipped


def train(
    corpus: Corpus, setup: Setup, rows: Indices | None = None, progress: Progress = silent
) -> Model:
    """Fit to `rows`, or to every item that has one class."""
    if rows is None:
        rows = corpus.by_content[corpus.labels[corpus.by_content] >= 0]
    classes = np.flatnonzero(corpus.members[rows].any(axis=0))
    if len(classes) < 2:
        raise InputError("Training needs images of at least two classes, each in its own folder.")
    signatures = setup.tables(corpus, [setup.fitted_recipe(corpus, rows, progress)], progress)[0]
    progress("Training", 0, 1)
    classifier = setup.classifier(signatures, rows, corpus.members[np.ix_(rows, classes)])
    return Model(tuple(corpus.classes[column] for column in classes), signatures.recipe, classifier)
