"""A report's first sentences: what was found, what was decided, and what that did to accuracy."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from coms_viz.analysis.curation.copies import find_copies
from coms_viz.analysis.curation.queue import (
    COPIES,
    LABELS,
    LOOKALIKES,
    OUTLIERS,
    QUALITY,
    UNLABELLED,
    Question,
)
from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.evaluation.splits import Protocol, make_plan
from coms_viz.arrays import Indices, Mask
from coms_viz.data.reviews.outcome import Outcome
from coms_viz.data.text import count
from coms_viz.errors import InputError
from coms_viz.pipeline.corpus import Corpus
from coms_viz.progress import Progress, silent

_NOUNS = {
    COPIES: ("group", " of copies"),
    LABELS: ("doubtful label", ""),
    QUALITY: ("poor picture", ""),
    OUTLIERS: ("outlier", ""),
    LOOKALIKES: ("group", " of look-alikes across classes or the split"),
    UNLABELLED: ("picture", " to label"),
}


def faults_in_words(questions: Iterable[Question]) -> str:
    faults = [question for question in questions if question.fault]
    counts = Counter(question.kind for question in faults)
    parts = {k: count(counts[k], noun) + rest for k, (noun, rest) in _NOUNS.items() if counts[k]}
    if leaks := sum(
        question.kind == COPIES and bool(question.training_side) for question in faults
    ):
        parts[COPIES] += f" ({leaks:,} leaking into the test set)"
    return ", ".join(parts.values())


@dataclass(frozen=True)
class Gain:
    """Two classifiers' answers for the same held-out images."""

    truth: Indices
    before: Mask  # right, when trained on the dataset as it was
    after: Mask

    def accuracy(self, right: Mask) -> float:
        labels = np.unique(self.truth, return_inverse=True)[1]
        return float(np.mean(np.bincount(labels, right) / np.bincount(labels)))

    @property
    def sentence(self) -> str:
        from scipy.stats import binomtest

        won, lost = int(np.sum(self.after & ~self.before)), int(np.sum(self.before & ~self.after))
        chance = not won + lost or binomtest(won, won + lost).pvalue >= 0.05
        return (
            f"On the same {count(len(self.truth), 'held-out image')}, accuracy was"
            f" {self.accuracy(self.before):.1%} before the review and is"
            f" {self.accuracy(self.after):.1%} after it: {won:,} became right and {lost:,} wrong,"
            f" which is {'within' if chance else 'more than'} what chance would give. Only images"
            " that the review left alone, and that have no copy in training, were scored."
        )


def gain(
    original: Corpus, outcome: Outcome, setup: Setup, progress: Progress = silent
) -> Gain | None:
    """`original` has every file. Both classifiers use the classes' present names and sides.

    A corrected label often came from a classifier, and a leak helps only the one before; so neither
    kind of image is scored.
    """
    now = (outcome.dataset.whole or outcome.dataset).by_path
    names = [
        tuple(dict.fromkeys(outcome.renamed[name] for name in item.labels))
        for item in original.items
    ]
    items = tuple(now[item.path] for item in original.items)
    after = Corpus(original.dataset.with_same_files(items=items), original.matrix)
    before = Corpus(after.dataset.with_labels(names), original.matrix)
    copies = find_copies(before, progress)
    try:
        plan = make_plan(before, copies, Protocol())
    except InputError:
        return None
    kept = np.array([item.path not in outcome.dropped for item in items])
    old, new = (np.array([item.label or "" for item in own.items]) for own in (before, after))
    truth, right = [], []
    for number, (train, test) in enumerate(plan.splits):
        progress("Scoring before and after", number, len(plan.splits))
        test = test[(kept & (old == new))[test] & ~np.isin(copies.kept[test], copies.kept[train])]
        named = np.flatnonzero((old == "") & ~np.isin(plan.groups, plan.groups[test]))
        taught = np.r_[train, [row for row in named if items[row].side != "test"]].astype(int)
        sides = ((train, old), (taught[(kept & (new != ""))[taught]], new))
        if not len(test) or any(len({*labels[rows]}) < 2 for rows, labels in sides):
            continue
        fitted = (
            setup.classifier().fit(original.signatures(rows), labels[rows], plan.groups[rows])
            for rows, labels in sides
        )
        right.append([one.predict(original.signatures(test)) == old[test] for one in fitted])
        truth.append(old[test])
    return Gain(np.concatenate(truth), *np.hstack(right)) if truth else None


def decided_in_words(outcome: Outcome) -> str:
    renamed = sum(old != new for old, new in outcome.renamed.items())
    parts = {
        f"dropped {count(len(outcome.dropped), 'file')}": outcome.dropped,
        f"relabelled {count(len(outcome.relabelled), 'file')}": outcome.relabelled,
        f"renamed or merged {count(renamed, 'class')}": renamed,
        f"kept {count(len(outcome.dismissed), 'flagged file')} unchanged": outcome.dismissed,
    }
    return ", ".join(text for text, made in parts.items() if made)
