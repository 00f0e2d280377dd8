"""One method's held-out scores, and the measures that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.evaluation.uncertainty import accuracy_interval, calibration_error
from coms_viz.arrays import Array, Indices, Mask, Matrix, Vector
from coms_viz.data.dataset import Item, Skipped
from coms_viz.data.exports import Row
from coms_viz.pipeline.corpus import parts_of
from coms_viz.signatures import fusion
from coms_viz.signatures.calibration import log_probabilities

_SCANNED = 12


@dataclass(frozen=True, eq=False)
class Result:
    """There is one trial for each time that an item was tested."""

    setup: Setup
    classes: tuple[str, ...]
    items: tuple[Item, ...]  # by trial
    members: Mask  # (trials, classes)
    groups: Indices  # by trial; an item's trials and its copies' share one
    split: Indices  # by trial
    view_logits: Array  # (SVMs, trials, classes)
    weights: Vector  # the marginals' share in posterior fusion, by split
    seconds: float  # to train and test on one split
    image_seconds: float  # from one image's descriptors to its signature
    notes: tuple[str, ...]
    skipped: tuple[Skipped, ...]

    @property
    def size(self) -> int:
        only = self.setup.method.only
        return sum(part.size for part in parts_of(self.setup.recipe) if only in (None, part.name))

    @cached_property
    def scores(self) -> Matrix:
        """(trials, classes) log-probabilities; or plain scores, where labels may overlap."""
        logits = fusion.fuse(self.view_logits, self.weights[self.split, None])
        return log_probabilities(logits) if (self.members.sum(axis=1) == 1).all() else logits

    @cached_property
    def confidence(self) -> Vector:
        """The probability that each trial gave to its answer."""
        return np.exp(self.scores.max(axis=1))

    @cached_property
    def repeats(self) -> bool:
        """Whether any item was tested in more than one split."""
        return len({item.path for item in self.items}) < len(self.items)

    @cached_property
    def truth(self) -> Indices:
        return self.members.argmax(axis=1)

    @cached_property
    def predicted(self) -> Indices:
        return self.scores.argmax(axis=1)

    @cached_property
    def accuracies(self) -> Vector:
        """Each split's own accuracy, over the classes that it tests."""
        splits = (self.split == split for split in np.unique(self.split))
        return np.array([_accuracy(self.truth[own], self.predicted[own]) for own in splits])

    @cached_property
    def accuracy(self) -> float:
        """The mean of the classes' recalls, over all trials together."""
        return _accuracy(self.truth, self.predicted)

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The accuracy's 95% interval."""
        return accuracy_interval(self.predicted == self.truth, self.truth, self.groups)

    @property
    def recall(self) -> dict[str, float]:
        """For each class that was tested, the share of it that was recognised."""
        rows = zip(
            self.classes, np.diagonal(self.confusion), self.confusion.sum(axis=1), strict=True
        )
        return {name: float(right / tested) for name, right, tested in rows if tested}

    @property
    def calibration_error(self) -> float:
        weights = 1 / np.bincount(self.truth)[self.truth]
        return calibration_error(self.confidence, self.predicted == self.truth, weights)

    @property
    def std(self) -> float:
        return float(self.accuracies.std(ddof=min(1, len(self.accuracies) - 1)))

    @cached_property
    def confusion(self) -> Matrix:
        """Counts of trials, with a row for each true class."""
        count = len(self.classes)
        return np.bincount(self.truth * count + self.predicted, minlength=count**2).reshape(
            count, count
        )

    @cached_property
    def worst_confusions(self) -> list[tuple[int, int]]:
        """The true and predicted class of each kind of mistake, the commonest first."""
        errors = self.confusion - np.diag(np.diagonal(self.confusion))
        cells = np.argsort(-errors, axis=None, kind="stable")[: np.count_nonzero(errors)]
        return [divmod(cell, len(errors)) for cell in cells.tolist()]

    @cached_property
    def confusion_order(self) -> list[int]:
        """The classes; if there are many, with those that are confused side by side."""
        if len(self.classes) <= _SCANNED:
            return list(range(len(self.classes)))
        from scipy.cluster import hierarchy

        shares = self.confusion / np.maximum(self.confusion.sum(axis=1, keepdims=True), 1)
        apart = 2 - (shares + shares.T)[np.triu_indices(len(shares), 1)]
        return hierarchy.leaves_list(
            hierarchy.linkage(apart, "average", optimal_ordering=True)
        ).tolist()

    @cached_property
    def average_precisions(self) -> Vector:
        """For each class, over the splits that test some of it; NaN if none does."""
        totals, counts = np.zeros((2, len(self.classes)))
        for split in range(len(self.weights)):
            scores, members = self.scores[self.split == split], self.members[self.split == split]
            for label in np.flatnonzero(members.any(axis=0)):
                recall, precision = precision_recall(scores[:, label], members[:, label])
                totals[label] += np.diff(recall, prepend=0) @ precision
                counts[label] += 1
        return np.where(counts > 0, totals / np.maximum(counts, 1), np.nan)

    @property
    def mean_average_precision(self) -> float:
        return float(np.nanmean(self.average_precisions))

    @cached_property
    def weight_curve(self) -> Vector:
        """Accuracy at each of the posterior weights."""
        fused = (fusion.fuse(self.view_logits, weight) for weight in fusion.WEIGHTS)
        return np.array([_accuracy(self.truth, scores.argmax(axis=1)) for scores in fused])

    def among(self, trials: Mask) -> Result:
        """The result of some trials alone."""
        return replace(
            self,
            items=tuple(compress(self.items, trials)),
            members=self.members[trials],
            groups=self.groups[trials],
            split=self.split[trials],
            view_logits=self.view_logits[:, trials],
        )

    def curve(self, label: int) -> tuple[Vector, Vector]:
        return precision_recall(self.scores[:, label], self.members[:, label])

    def trials(self, true: int | None, predicted: int | None) -> Indices:
        """A cell of the confusion matrix, or the mistakes of a row, a column or all."""
        chosen = (
            self.truth != self.predicted
            if None in (true, predicted)
            else np.ones(len(self.truth), bool)
        )
        for classes, wanted in ((self.truth, true), (self.predicted, predicted)):
            chosen &= wanted is None or classes == wanted
        trials = np.flatnonzero(chosen)
        return trials[np.argsort(-self.confidence[trials], kind="stable")]

    def disagreements(self, other: Result) -> list[tuple[int, int]]:
        """The trials, here and there, in which two methods gave an item different classes."""
        differing = {
            self.items[mine].path: (mine, theirs)
            for mine, theirs in self._paired(other)
            if self.classes[self.predicted[mine]] != other.classes[other.predicted[theirs]]
        }
        return list(differing.values())

    def within_noise_of(self, other: Result) -> bool:
        """Whether the accuracies differ by under two standard errors, paired over items."""
        if not (pairs := self._paired(other)):
            return True
        mine, theirs = np.array(pairs).T
        gains = (
            1.0 * (self.predicted == self.truth)[mine] - (other.predicted == other.truth)[theirs]
        )
        shares = np.bincount(self.truth[mine])
        weights = 1 / (shares[self.truth[mine]] * np.count_nonzero(shares))
        difference = gains @ weights
        # An item's trials in several splits are one piece of evidence, not several.
        error = np.linalg.norm(np.bincount(self.groups[mine], (gains - difference) * weights))
        return bool(abs(difference) <= 2 * error)

    def class_rows(self) -> list[Row]:
        right = np.diagonal(self.confusion)
        given, tested = (self.confusion.sum(axis=axis) for axis in (0, 1))
        return [
            {
                "class": name,
                "tested": int(tested[label]),
                "precision": round(right[label] / given[label], 3) if given[label] else None,
                "recall": round(right[label] / tested[label], 3),
                "average precision": round(self.average_precisions[label], 3),
            }
            for label, name in enumerate(self.classes)
            if tested[label]
        ]

    def _paired(self, other: Result) -> list[tuple[int, int]]:
        theirs = other._trial_of
        return [(mine, theirs[key]) for key, mine in self._trial_of.items() if key in theirs]

    @cached_property
    def _trial_of(self) -> dict[tuple[int, str], int]:
        keys = zip(self.split.tolist(), (item.path for item in self.items), strict=True)
        return {key: trial for trial, key in enumerate(keys)}


def _accuracy(truth: Indices, predicted: Indices) -> float:
    tested = np.bincount(truth)
    return float(np.mean(np.bincount(truth, predicted == truth)[tested > 0] / tested[tested > 0]))


def precision_recall(scores: Vector, relevant: Mask) -> tuple[Vector, Vector]:
    """Recall and precision at each distinct threshold, from the highest down."""
    order = np.argsort(-scores, kind="stable")
    last = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    hits = np.cumsum(relevant[order])[last]
    return hits / max(hits[-1], 1), hits / (last + 1)


def precision_rows(results: Sequence[Result]) -> list[Row]:
    """The paper's Figure 4(a): average precision by concept and method, with MAP first."""
    columns = {
        r.setup.method.title: np.r_[r.mean_average_precision, r.average_precisions].round(3)
        for r in results
    }
    return [
        {"concept": name} | {title: float(values[index]) for title, values in columns.items()}
        for index, name in enumerate(("MAP", *results[0].classes))
    ]


def comparison_rows(results: Sequence[Result]) -> list[Row]:
    """The paper's Figure 4(b) and (c), best first."""
    ranked = sorted(results, key=lambda result: -result.accuracy)
    return [
        {
            "method": result.setup.method.title,
            "preset": result.setup.preset_name,
            "accuracy, %": round(100 * result.accuracy, 1),
            "95% interval": "{:.1f} to {:.1f}".format(*(100 * end for end in result.interval)),
            "verdict": "best"
            if result is ranked[0]
            else "within noise"
            if result.within_noise_of(ranked[0])
            else "worse",
            "size": result.size,
            "encoding, ms": round(1000 * result.image_seconds, 1),
            "training, s": round(result.seconds, 2),
        }
        for result in ranked
    ]
