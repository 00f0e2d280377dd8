"""Methods trained and scored on held-out items."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coms_viz.analysis.curation.copies import find_copies
from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.evaluation.results import Result
from coms_viz.analysis.evaluation.splits import Plan, Protocol, make_plan
from coms_viz.arrays import Array, Indices
from coms_viz.data.dataset import Dataset, Item
from coms_viz.pipeline.batches import describe_together
from coms_viz.pipeline.cache import Cache
from coms_viz.pipeline.corpus import Corpus, Recipe, corpus_of, parts_of
from coms_viz.pipeline.loading import open_dataset
from coms_viz.pipeline.presets import Preset, find_presets
from coms_viz.pipeline.products import Subject
from coms_viz.progress import Progress, silent

_SIGNATURE_BYTES = 500_000_000  # of learned signatures held at once


@dataclass(frozen=True, eq=False)
class Experiment:
    """A table and its splits, which every method then shares."""

    corpus: Corpus
    plan: Plan

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        protocol: Protocol,
        progress: Progress = silent,
        *,
        concepts: bool = False,
    ) -> "Experiment":
        return cls(
            corpus, make_plan(corpus, find_copies(corpus, progress), protocol, concepts=concepts)
        )

    def run(self, setup: Setup, progress: Progress = silent) -> Result:
        corpus, plan = self.corpus, self.plan
        members = corpus.members[:, plan.classes]
        layout = hashlib.sha256(np.packbits(members).tobytes())
        for train, test in plan.splits:
            layout.update(np.r_[train, -1, test, -1].tobytes())
        question = ("scores", corpus.key, members.shape, layout.hexdigest(), setup, setup.method)
        found = Cache(corpus.dataset).remember(question, lambda: self._score(setup, progress))
        rows = np.concatenate([test for _, test in plan.splits])
        return Result(
            setup,
            tuple(corpus.classes[column] for column in plan.classes),
            tuple(corpus.items[row] for row in rows),
            members[rows],
            np.repeat(np.arange(len(plan.splits)), [len(test) for _, test in plan.splits]),
            found["scores"],
            found["weights"],
            float(found["seconds"]),
            float(found["image_seconds"]),
        )

    def split_testing(self, item: Item) -> int | None:
        """The first split in which an item is held out."""
        rows = [
            row
            for row, own in enumerate(self.corpus.items)
            if own.file.stamp == item.file.stamp and own.shot == item.shot
        ]
        return next(
            (n for n, (_, test) in enumerate(self.plan.splits) if np.isin(rows, test).any()), None
        )

    def training_rows(self, split: int | None) -> Indices | None:
        return None if split is None else self.plan.splits[split][0]

    def _score(self, setup: Setup, progress: Progress) -> dict[str, Array]:
        members = self.corpus.members[:, self.plan.classes]
        scores, weights, seconds = [], [], 0.0
        steps = zip(self.plan.splits, self._signatures(setup, progress), strict=True)
        for number, ((train, test), (signatures, fitting)) in enumerate(steps):
            progress(f"Training {setup.method.title}", number, len(self.plan.splits))
            started = time.perf_counter()
            classifier = setup.classifier(signatures, train, members[train])
            scores.append(classifier.machine_scores(signatures.vectors[test]))
            weights.append(classifier.weight)
            seconds += time.perf_counter() - started + fitting
            recipe = signatures.recipe
            del classifier, signatures
        return {
            "scores": np.concatenate(scores, axis=1, dtype=np.float32),
            "weights": np.array(weights),
            "seconds": np.array(seconds / len(scores)),
            "image_seconds": np.array(_encoding_time(self.corpus, recipe)),
        }

    def _signatures(self, setup: Setup, progress: Progress) -> Iterator[tuple[Corpus, float]]:
        """Each split's signatures, and the time taken to fit their codebook.

        Descriptors are never kept: each pass recomputes them, for as many splits as fit in memory.
        """
        splits = self.plan.splits
        if not setup.learns:
            yield from [(setup.tables(self.corpus, [setup.recipe], progress)[0], 0.0)] * len(splits)
            return
        size = 2 * len(self.corpus) * sum(part.size for part in parts_of(setup.recipe))
        together = max(1, _SIGNATURE_BYTES // size)
        for start in range(0, len(splits), together):
            started, some = time.perf_counter(), splits[start : start + together]
            recipes = [setup.fitted_recipe(self.corpus, train, progress) for train, _ in some]
            fitting = (time.perf_counter() - started) / len(some)
            tables = setup.tables(self.corpus, recipes, progress)
            while tables:
                yield tables.pop(0), fitting


def evaluate(
    dataset: Dataset | str | Path,
    methods: Sequence[str] = ("coms",),
    *,
    preset: str | Preset = "dense",
    kernel: str = "rbf",
    **protocol: int,
) -> dict[str, Result]:
    """Score methods on held-out images. `protocol` takes the fields of `Protocol`."""
    presets = find_presets(preset)
    setups = [Setup(presets, name, kernel) for name in methods]
    opened = dataset if isinstance(dataset, Dataset) else open_dataset(dataset)
    experiment = Experiment.of(corpus_of(opened, presets), Protocol(**protocol))
    return {setup.method_name: experiment.run(setup) for setup in setups}


def _encoding_time(corpus: Corpus, recipe: Recipe) -> float:
    """The seconds from one image's descriptors to its signature, which the cache would hide."""
    subject, times = Subject(corpus.items[0]), []
    for step in recipe:
        describe_together({corpus.digests[0]: subject}, step.extractor, Cache(corpus.dataset))
    for _ in range(3):
        started = time.perf_counter()
        for step in recipe:
            step.compute(subject)
        times.append(time.perf_counter() - started)
    return min(times)
