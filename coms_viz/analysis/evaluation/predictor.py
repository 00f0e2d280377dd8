"""A model that labels new pictures, and says when they are unlike those that it learned from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coms_viz.analysis.comparison.difference import FEW, Difference
from coms_viz.analysis.comparison.permutation import LEVEL, Sample
from coms_viz.analysis.curation.copies import find_copies
from coms_viz.analysis.evaluation.models import Model, Setup, TrainingSet
from coms_viz.arrays import Indices, Matrix, Pixels, Vector
from coms_viz.data import images
from coms_viz.data.dataset import Dataset, Skipped
from coms_viz.data.exports import Row
from coms_viz.errors import InputError
from coms_viz.pipeline.corpus import Corpus, corpora_of, corpus_of, signature_of
from coms_viz.pipeline.loading import open_dataset
from coms_viz.pipeline.matrix import SignatureMatrix
from coms_viz.pipeline.presets import Preset, find_presets
from coms_viz.pipeline.traits import traits_of
from coms_viz.progress import Progress, silent
from coms_viz.signatures.familiarity import TUNING, Familiarity
from coms_viz.signatures.svm import balanced_sample
from coms_viz.signatures.tuning import tune

_ANCHORS, _LEAST_EACH = 4000, 20  # training pictures that familiarity is judged by
_COMPARED = 400  # pictures on each side, when a batch is set against the training images
_DRIFT = 0.02  # of the squared distance from a training picture to their mean


@dataclass(frozen=True, eq=False)
class Reference:
    """Some distinct training pictures, for a batch to be compared with."""

    rows: Indices  # among the familiarity's anchors
    guesses: Indices  # their classes as a new picture's would be guessed
    traits: Matrix


@dataclass(frozen=True, eq=False)
class Predictions:
    """What a model says of a batch.

    Attributes
    ----------
    rows : list of dict
        For each image: `file`, `label`, `probability`, `unfamiliar`, `runner_up`, `score` (the
        logarithm of the probability) and `margin` (its lead).
    skipped : tuple of Skipped
    shift : dict or None
        The batch against the training images, class by class: `p_value`, `auc`, `differs` and
        `sentences`. None if either has fewer than five different pictures.
    """

    rows: list[Row]
    skipped: tuple[Skipped, ...]
    shift: Row | None
    warnings: list[str]  # the shift, in words

    @property
    def unfamiliar(self) -> int:
        return sum(bool(row["unfamiliar"]) for row in self.rows)

    @property
    def notes(self) -> list[str]:
        """All that a person should be told."""
        marked = (
            f"Unfamiliar: {self.unfamiliar:,} of {len(self.rows):,}. They fit no class well, so do"
            " not trust their labels. About 1 in 20 ordinary pictures is marked too."
        )
        return [marked] * bool(self.unfamiliar) + self.warnings

    def table(self) -> list[Row]:
        """A row for every file that was given, with the reason where it has no class."""
        unlabelled = ({"file": s.path, "label": "", "skipped": s.reason} for s in self.skipped)
        return [*self.rows, *unlabelled]


@dataclass(frozen=True, eq=False)
class Predictor:
    """A trained model. It needs no training image, and can be saved."""

    model: Model
    presets: tuple[Preset, ...]
    method: str
    images: int  # that it learned from
    familiarity: Familiarity
    reference: Reference | None
    probe: tuple[Pixels, Vector]  # a made-up picture, and its signature where the model was trained

    @classmethod
    def fit(cls, corpus: Corpus, setup: Setup, progress: Progress = silent) -> Predictor:
        known = TrainingSet.of(corpus, setup, None, progress)
        model, corpus = known.fit(setup, progress), known.signatures
        classifier = model.classifier
        labels = np.searchsorted(classifier.classes_, corpus.labels[known.rows])
        some = np.flatnonzero(~np.isnan(classifier.held_out_scores_[:, 0]))
        some = some[balanced_sample(labels[some], max(_ANCHORS, _LEAST_EACH * len(model.classes)))]
        rows, labels, groups = known.rows[some], labels[some], known.groups[some]
        vectors = corpus.signatures(rows)[:]
        members = labels[:, None] == np.arange(len(model.classes))
        guesses = classifier.held_out_probabilities_[some].argmax(axis=1)
        familiarity = Familiarity.fit(
            tune(vectors, members, groups, corpus.parts, "rbf", TUNING)[0],
            vectors,
            labels,
            groups,
            classifier.held_out_scores_[some],
            guesses,
        )
        distinct = np.sort(np.unique(groups, return_index=True)[1])
        distinct = distinct[balanced_sample(guesses[distinct], _COMPARED)]
        traits = traits_of(corpus.dataset.only(corpus.items[r] for r in rows[distinct]), progress)
        read = np.isfinite(traits).all(axis=1)
        reference = Reference(distinct[read], guesses[distinct[read]], traits[read])
        probe = (pixels := _made_up_picture()), signature_of(pixels, model.recipe)
        count = len(known.rows)
        return cls(model, setup.presets, setup.method_name, count, familiarity, reference, probe)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.model.classes

    @property
    def preset_name(self) -> str:
        return "+".join(preset.name for preset in self.presets)

    def save(self, path: str | Path) -> None:
        """Write it as a .npz file of plain arrays, for `load_model` or `coms-viz predict`."""
        from coms_viz.analysis.evaluation.model_file import to_bytes

        Path(path).write_bytes(to_bytes(self))

    def predict(self, images: Dataset | str | Path, progress: Progress = silent) -> Predictions:
        """Label an image, a folder, a zip or the result of `open_dataset`."""
        new = images if isinstance(images, Dataset) else open_dataset(images, progress=progress)
        self._check_probe(progress)
        corpus, classifier = (
            corpora_of(new, [self.model.recipe], progress)[0],
            self.model.classifier,
        )
        scores, logs = classifier.scores_and_log_proba(corpus.signatures())
        ranked = np.argsort(-logs, kind="stable")[:, :2]
        strange = self.familiarity.unfamiliar(corpus.signatures(), scores, ranked[:, 0])
        rows: list[Row] = [
            {
                "file": item.path,
                "label": self.classes[first],
                "probability": round(float(np.exp(own[first])), 3),
                "unfamiliar": bool(unfamiliar),
                "runner_up": self.classes[second],
                "score": round(float(own[first]), 3) + 0,
                "margin": round(float(own[first] - own[second]), 3),
            }
            for item, own, unfamiliar, (first, second) in zip(
                corpus.items, logs, strange, ranked, strict=True
            )
        ]
        return Predictions(
            rows, corpus.dataset.skipped, *self._shift(corpus, ranked[:, 0], progress)
        )

    def _check_probe(self, progress: Progress) -> None:
        """Versions do not cover a library's change, or another network's weights."""
        for step in self.model.recipe:
            step.extractor.prepare(progress)
        (pixels, expected), machines = self.probe, self.familiarity.machines
        found = signature_of(pixels, self.model.recipe)
        now, then = machines.similarity.scaled(np.stack([found, expected]))
        if not np.sum((now - then) ** 2) <= _DRIFT * TUNING.gamma / 2:
            raise InputError(
                "Pictures are described differently here than where this model was trained, so"
                " its answers would change. Use the installation that trained it, or train again."
            )

    def _shift(
        self, corpus: Corpus, guesses: Indices, progress: Progress
    ) -> tuple[Row | None, list[str]]:
        """Compared within the guessed classes, since a batch may well be all of one class."""
        if not (reference := self.reference) or min(len(corpus), len(reference.rows)) < FEW:
            return None, []
        rows = corpus.by_content[:_COMPARED]
        some = _subset(corpus, rows)
        rows = rows[np.sort(np.unique(find_copies(some, progress).group, return_index=True)[1])]
        traits = traits_of(corpus.dataset.only(corpus.items[row] for row in rows), progress)
        if len(rows) < FEW or np.isnan(traits).any():
            return None, []
        progress("Comparing with the training images", 0, 1)
        classes = np.r_[reference.guesses, guesses[rows]]
        units = np.arange(len(classes))
        sample = Sample(
            np.vstack([self.familiarity.machines.anchors[reference.rows], corpus.vectors[rows]]),
            corpus.parts,
            np.vstack([reference.traits, traits]),
            units >= len(reference.rows),
            units,
        )
        found = Difference(sample, ("the training images", "This batch"), classes, self.classes)
        test, strata = (found.within, classes) if found.within else (found.overall, None)
        differs = test.p_value <= LEVEL
        said = [s.text for s in found.of_traits(test, strata)] if differs else []
        shift: Row = {
            "p_value": round(test.p_value, 3),
            "auc": round(test.auc, 3),
            "differs": differs,
            "sentences": said,
        }
        warning = (
            f"This batch differs from the training images ({found.p_text(test.p_value)},"
            f" AUC {test.auc:.2f}), so its labels may be less reliable than they seem."
        )
        return shift, [warning, *(s.replace("This batch", "It") for s in said)] if differs else []


def train(
    dataset: Dataset | str | Path,
    *,
    preset: str | Preset = "dense",
    method: str = "coms",
    kernel: str = "rbf",
    progress: Progress = silent,
) -> Predictor:
    """Learn from every image that has one class.

    Parameters
    ----------
    dataset : Dataset, str or Path
        The result of `open_dataset`, or a folder or zip.
    preset, method, kernel : str
        As for `evaluate`.
    progress : callable, optional
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    Predictor
        With `classes`, `predict(images)` and `save(path)`.
    """
    setup = Setup(find_presets(preset), method, kernel)
    opened = dataset if isinstance(dataset, Dataset) else open_dataset(dataset, progress=progress)
    return Predictor.fit(corpus_of(opened, setup.presets, progress), setup, progress)


def _subset(corpus: Corpus, rows: Indices) -> Corpus:
    digests = tuple(corpus.digests[row] for row in rows)
    matrix = SignatureMatrix(corpus.recipe, digests, corpus.vectors[rows], {})
    return Corpus(corpus.dataset.only(corpus.items[row] for row in rows), matrix)


def _made_up_picture() -> Pixels:
    """Coloured clouds, with something at every scale."""
    random = np.random.default_rng(0)
    layers = (random.normal(size=(side, side, 3)).astype(np.float32) for side in (4, 8, 16, 32, 64))
    clouds = np.sum([images.resize(layer, 128, 128) for layer in layers], axis=0)
    return np.clip(128 + 24 * clouds, 0, 255).astype(np.uint8)
