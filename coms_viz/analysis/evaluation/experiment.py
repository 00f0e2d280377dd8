"""Methods trained and scored on held-out items."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from coms_viz.analysis.curation.copies import find_copies
from coms_viz.analysis.evaluation.groups import plan_by
from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.evaluation.results import Result
from coms_viz.analysis.evaluation.splits import Plan, Protocol, make_plan
from coms_viz.arrays import Array, Indices
from coms_viz.data.dataset import Dataset, Item, Skipped
from coms_viz.errors import InputError
from coms_viz.pipeline.cache import Cache
from coms_viz.pipeline.columns import column_of
from coms_viz.pipeline.corpus import Corpus, Recipe, corpus_of, parts_of
from coms_viz.pipeline.loading import open_dataset
from coms_viz.pipeline.presets import Preset, find_presets
from coms_viz.pipeline.products import Subject
from coms_viz.progress import Progress, silent

_SIGNATURE_BYTES = 500_000_000  # of learned signatures held at once
_NEVER = -1000  # the logit of a class that a split does not train


@dataclass(frozen=True, eq=False)
class Experiment:
    """A corpus and its splits, which every method then shares."""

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
        split_by: str | None = None,
    ) -> Experiment:
        """`split_by` names a column whose groups are held out whole."""
        column = None if split_by is None else column_of(corpus.dataset, split_by, progress)
        planner = partial(plan_by, column) if column else make_plan
        return cls(
            corpus, planner(corpus, find_copies(corpus, progress), protocol, concepts=concepts)
        )

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.corpus.dataset.notes, *self.plan.notes)

    def run(self, setup: Setup, progress: Progress = silent) -> Result:
        corpus, plan = self.corpus, self.plan
        members = corpus.members[:, plan.classes]
        layout = hashlib.sha256(np.packbits(members).tobytes() + plan.groups.tobytes())
        for train, test in plan.splits:
            layout.update(np.r_[train, -1, test, -1].tobytes())
        question = ("scores", corpus.key, members.shape, layout.hexdigest(), setup, setup.method)
        found = Cache(corpus.dataset).remember(question, lambda: self._score(setup, progress))
        rows, lost = found["rows"], zip(found["lost"], found["reasons"].tolist(), strict=True)
        return Result(
            setup=setup,
            classes=tuple(corpus.classes[column] for column in plan.classes),
            items=tuple(corpus.items[row] for row in rows),
            members=members[rows],
            groups=plan.groups[rows],
            split=found["split"],
            view_logits=found["logits"],
            weights=found["weights"],
            seconds=float(found["seconds"]),
            image_seconds=float(found["image_seconds"]),
            notes=self.notes,
            skipped=(
                *corpus.dataset.skipped,
                *plan.left_out,
                *(Skipped(corpus.items[row].path, reason) for row, reason in lost),
            ),
        )

    def splits_testing(self, item: Item) -> list[int]:
        """The splits in which an item is held out."""
        rows = [
            row
            for row, own in enumerate(self.corpus.items)
            if own.file.stamp == item.file.stamp and own.shot == item.shot
        ]
        return [n for n, (_, test) in enumerate(self.plan.splits) if np.isin(rows, test).any()]

    def training_rows(self, split: int | None) -> Indices | None:
        return None if split is None else self.plan.splits[split][0]

    def _score(self, setup: Setup, progress: Progress) -> dict[str, Array]:
        plan, members = self.plan, self.corpus.members[:, self.plan.classes]
        tested, logits, weights, seconds = [], [], [], 0.0
        lost: dict[int, str] = {}
        steps = zip(plan.splits, self._signatures(setup, progress), strict=True)
        for number, (sides, (signatures, fitting)) in enumerate(steps):
            progress(f"Training {setup.method.title}", number, len(plan.splits))
            started, kept = time.perf_counter(), signatures.rows_of(self.corpus)
            reasons = {entry.path: entry.reason for entry in signatures.dataset.skipped}
            lost |= {
                row: reasons[self.corpus.items[row].path]
                for row in np.flatnonzero(kept < 0).tolist()
            }
            train, test = (rows[kept[rows] >= 0] for rows in sides)
            if not len(train) or not len(test):
                raise InputError(
                    f"The {setup.preset_name} preset can describe too few of these images."
                )
            learned = members[train].any(axis=0)
            classifier = setup.classifier().fit_concepts(
                signatures.signatures(kept[train]), members[train][:, learned], plan.groups[train]
            )
            own = np.full(
                (len(setup.method.views), len(test), members.shape[1]), _NEVER, np.float32
            )
            own[..., learned] = classifier.view_logits(signatures.signatures(kept[test]))
            tested.append(test)
            logits.append(own)
            weights.append(classifier.weight_)
            seconds += time.perf_counter() - started + fitting
            example, recipe = signatures.items[0], signatures.recipe
            del classifier, signatures
        return {
            "rows": np.concatenate(tested),
            "split": np.repeat(np.arange(len(tested)), list(map(len, tested))),
            "logits": np.concatenate(logits, axis=1),
            "weights": np.array(weights),
            "lost": np.array(list(lost), int),
            "reasons": np.array(list(lost.values()), str),
            "seconds": np.array(seconds / len(tested)),
            "image_seconds": np.array(_encoding_time(example, recipe)),
        }

    def _signatures(self, setup: Setup, progress: Progress) -> Iterator[tuple[Corpus, float]]:
        """Each split's signatures, and the time taken to fit their codebook.

        Descriptors are never kept: each pass recomputes them, for as many splits as fit in memory.
        """
        splits = self.plan.splits
        if not setup.learns:
            yield from [(setup.corpora(self.corpus, [setup.recipe], progress)[0], 0.0)] * len(
                splits
            )
            return
        size = 2 * len(self.corpus) * sum(part.size for part in parts_of(setup.recipe))
        together = max(1, _SIGNATURE_BYTES // size)
        for start in range(0, len(splits), together):
            started, some = time.perf_counter(), splits[start : start + together]
            recipes = [setup.fitted_recipe(self.corpus, train, progress) for train, _ in some]
            fitting = (time.perf_counter() - started) / len(some)
            corpora = setup.corpora(self.corpus, recipes, progress)
            while corpora:
                yield corpora.pop(0), fitting


def evaluate(
    dataset: Dataset | str | Path,
    methods: Sequence[str] = ("coms",),
    *,
    preset: str | Preset = "dense",
    kernel: str = "rbf",
    train_per_class: int | None = None,
    test_per_class: int | None = None,
    folds: int | None = None,
    splits: int | None = None,
    split_by: str | None = None,
    seed: int = 0,
) -> dict[str, Result]:
    """Score methods on held-out images.

    Parameters
    ----------
    dataset : Dataset, str or Path
        The result of `open_dataset`, or a folder or zip.
    methods : sequence of str
        Such as "coms", "meda", "comeda", "posterior", "bow" or "fisher".
    preset : str
        "dense", "paper" or "dino"; or several joined by "+".
    kernel : str
        "rbf", "linear", "chi2", "bhattacharyya", "kl", "log-euclidean" or "product".
    train_per_class, test_per_class, splits : int, optional
        Random splits, with this many images of each class on a side.
    folds : int, optional
        Cross-validation. With no protocol given: the dataset's own split, or else 5 folds;
        past 20,000 images, the first of them.
    split_by : str, optional
        A column, such as a sheet's "site". Each fold then holds out whole groups of it.
    seed : int
        Picks other splits.

    Returns
    -------
    dict of str to Result
        By method. Each has `accuracy`, `interval`, `recall`, `confusion`, `notes` and `skipped`.
    """
    protocol = Protocol(train_per_class, test_per_class, folds, splits, seed)
    presets = find_presets(preset)
    setups = [Setup(presets, name, kernel) for name in methods]
    opened = dataset if isinstance(dataset, Dataset) else open_dataset(dataset)
    experiment = Experiment.of(corpus_of(opened, presets), protocol, split_by=split_by)
    return {setup.method_name: experiment.run(setup) for setup in setups}


def _encoding_time(item: Item, recipe: Recipe) -> float:
    """The seconds from one image's descriptors to its signature, which the cache would hide."""
    subject, times = Subject(item), []
    for _ in range(3):
        started = time.perf_counter()
        for step in recipe:
            step.compute(subject)
        times.append(time.perf_counter() - started)
    return min(times)
