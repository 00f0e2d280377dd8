"""What is in a dataset and what is wrong with it, as ranked findings with their evidence."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coms_viz.analysis.curation.copies import Copies, find_copies, part_whole_classes
from coms_viz.analysis.curation.flaws import Facts, common_flaw, find_flaws
from coms_viz.analysis.curation.label_issues import check_labels
from coms_viz.analysis.curation.outliers import find_outliers
from coms_viz.arrays import Array, Indices, Mask, Vector
from coms_viz.data.dataset import Dataset, Item
from coms_viz.data.exports import Row, item_rows
from coms_viz.pipeline.cache import Cache, make_key
from coms_viz.pipeline.corpus import Corpus, picture_facts
from coms_viz.progress import Progress, silent

LIKELY, UNLIKELY = 0.5, 0.1  # probabilities that a label is wrong
_TOLD_APART = 0.8  # the accuracy below which many wrong labels are missed


@dataclass(frozen=True)
class Finding:
    item: Item
    evidence: str
    details: Mapping[str, object]  # further columns of its export
    beside: tuple[Item, ...] = ()  # pictures to compare it with


@dataclass(frozen=True, eq=False)
class Inspection:
    listed: Dataset  # with the files that have no signature
    corpus: Corpus
    copies: Copies
    facts: Facts  # of the listed items
    min_probability: float
    probability: Vector  # that a row's label is wrong
    suggested: Indices
    own_score: Vector
    accuracy: Array  # held out, with classes counted alike; NaN without two classes to compare
    isolation: Vector
    robust_z: Vector
    limit: Vector  # the robust z that a clean class of that size would hardly reach
    classmates: Indices

    @cached_property
    def duplicates(self) -> list[list[Finding]]:
        """Groups of copies. Each begins with the one to keep: of equal files, the best labelled."""
        likeness, doubted = self.copies.likeness, self.probability >= LIKELY
        groups = [r[np.lexsort((doubted[r], -likeness[r]))] for r in self.copies.duplicates]
        return self._numbered(groups, copies=True)

    @cached_property
    def lookalikes(self) -> list[list[Finding]]:
        return self._numbered(self.copies.lookalikes, copies=False)

    @cached_property
    def has_label_issue(self) -> Mask:
        return (self.probability >= self.min_probability) & (self.suggested >= 0)

    @cached_property
    def label_issues(self) -> list[Finding]:
        return self._by_probability(self.has_label_issue)

    @cached_property
    def unlikely_label_issues(self) -> list[Finding]:
        return self._by_probability(~self.has_label_issue & (self.probability >= UNLIKELY))

    @cached_property
    def outliers(self) -> list[Finding]:
        """A picture that looks like another class is a label issue instead."""
        outlying = (self.robust_z > self.limit) & (self.probability < LIKELY)
        return self._by_isolation(_ranked(self.robust_z, outlying))

    def extremes(self, label: str | None, count: int) -> tuple[list[Finding], list[Finding]]:
        """The least and the most typical items that are not outliers, of a class or of all."""
        chosen = np.array([label in (None, item.label) for item in self.corpus.items])
        ordinary = np.isfinite(self.limit) & (self.robust_z <= self.limit)
        rows = _ranked(self.robust_z, chosen & ordinary & (self.copies.kept == range(len(chosen))))
        count = min(count, len(rows) // 2)
        return self._by_isolation(rows[:count]), self._by_isolation(rows[::-1][:count])

    @cached_property
    def poor_pictures(self) -> list[Finding]:
        return [
            Finding(self.listed.items[row], f"{flaw}: {evidence}", {"flaw": flaw})
            for row, flaw, evidence in find_flaws(self.facts)
        ]

    @property
    def by_kind(self) -> dict[str, list[Finding]]:
        return {
            "Copies": [finding for group in self.duplicates for finding in group],
            "Look-alikes": [finding for group in self.lookalikes for finding in group],
            "Doubtful labels": self.label_issues,
            "Outliers": self.outliers,
            "Poor pictures": self.poor_pictures,
        }

    @property
    def estimated_wrong_labels(self) -> int | None:
        """Listed or not. None if the labels could not be checked."""
        return round(self.probability.sum()) if (self.suggested >= 0).any() else None

    @cached_property
    def notes(self) -> dict[str, str]:
        """What holds for the dataset as a whole, by the kind of finding that it bears on."""
        flaw, crowd = common_flaw(self.facts), self.copies.shares_backdrop.sum()
        notes = {
            "Look-alikes": crowd
            and f"{crowd:,} pictures share a backdrop, a form or a jig with many others."
            " That alone does not make them look-alikes.",
            "Doubtful labels": self._label_note(),
            "Poor pictures": flaw
            and f"Most pictures are {flaw}. Only those much worse than the rest are listed.",
        }
        return {kind: note for kind, note in notes.items() if note}

    def rows(self) -> list[Row]:
        """Each file once, with all that was found of it, so that one edit corrects its label."""
        found: dict[Item, list[str]] = {}
        for findings in self.by_kind.values():
            for finding in findings:
                found.setdefault(finding.item, []).append(finding.evidence)
        return [
            row
            for item, evidence in found.items()
            for row in item_rows(item, evidence="; ".join(evidence))
        ]

    @cached_property
    def sizes(self) -> Counter[tuple[int, int]]:
        pairs = np.c_[self.facts["width"], self.facts["height"]]
        return Counter(map(tuple, pairs[np.isfinite(pairs[:, 0])].astype(int).tolist()))

    def _label_note(self) -> str:
        if not self.corpus.classes:
            return ""
        if np.isnan(self.accuracy):
            return "Labels were not checked. That takes two classes of three different pictures."
        told = f"it places {self.accuracy:.0%} of unseen pictures in their class"
        if (estimate := self.estimated_wrong_labels) is None:
            return f"The classes are too alike for this preset to check labels: {told}."
        checked = np.sum(self.suggested >= 0)
        note = f"Wrong labels are estimated at {estimate:,} of {checked:,}."
        if self.accuracy < _TOLD_APART:
            note += f" The classes are too alike for this preset to find them all: {told}."
        if unchecked := len(self.corpus) - checked:
            note += f" Not checked, for want of a single label or of classmates: {unchecked:,}."
        return note

    def _numbered(self, groups: Sequence[Indices], *, copies: bool) -> list[list[Finding]]:
        """Groups that leak into the test set or cross classes come first."""
        whole = {self.copies.group[rows[0]]: rows for rows in self.copies.groups}
        warned = [
            (rows, self._warning(rows if copies else whole[self.copies.group[rows[0]]]))
            for rows in groups
        ]
        warned.sort(key=lambda entry: not entry[1])
        describe = self._copy if copies else self._lookalike
        return [
            [describe(row, rows, number, warning) for row in rows]
            for number, (rows, warning) in enumerate(warned, 1)
        ]

    def _warning(self, rows: Indices) -> str:
        items = [self.corpus.items[row] for row in rows]
        flags = {
            "leaks from train to test": {item.side for item in items} >= {"train", "test"},
            "crosses classes": len({item.labels for item in items if item.labels}) > 1,
        }
        return ", ".join(text for text, raised in flags.items() if raised)

    def _copy(self, row: int, rows: Indices, number: int, warning: str) -> Finding:
        likeness, keep = float(self.copies.likeness[row]), bool(row == rows[0])
        what = "identical file" if likeness == 1 else f"copy, detail agrees {likeness:.0%}"
        details = {
            "group": number,
            "keep": keep,
            "likeness": round(likeness, 3),
            "exact": bool(self.copies.likeness[rows[-1]] == 1),
            "warning": warning,
        }
        evidence = f"#{number}: {'the one to keep' if keep else what}, {warning}"
        return Finding(self.corpus.items[row], evidence.removesuffix(", "), details)

    def _lookalike(self, row: int, rows: Indices, number: int, warning: str) -> Finding:
        evidence = f"look-alike #{number}, {warning}".removesuffix(", ")
        return Finding(self.corpus.items[row], evidence, {"group": number, "warning": warning})

    def _by_probability(self, chosen: Mask) -> list[Finding]:
        findings = []
        for row in _ranked(self.probability, chosen):
            name, chance = self.corpus.classes[self.suggested[row]], float(self.probability[row])
            evidence = f"looks like {name}; {min(chance, 0.99):.0%} likely to be wrong"
            details = {"suggested": name, "probability": round(chance, 4)}
            findings.append(Finding(self.corpus.items[row], evidence, details))
        return findings

    def _by_isolation(self, rows: Indices) -> list[Finding]:
        return [
            Finding(
                self.corpus.items[row],
                f"{abs(self.robust_z[row]):.1f} deviations"
                f" {'less' if self.robust_z[row] > 0 else 'more'} typical than usual",
                {
                    "distance": round(float(self.isolation[row]), 3),
                    "robust_z": round(float(self.robust_z[row]), 2),
                },
                tuple(self.corpus.items[other] for other in self.classmates[row] if other >= 0),
            )
            for row in rows
        ]


def inspect(
    dataset: Dataset, corpus: Corpus, progress: Progress = silent, min_probability: float = LIKELY
) -> Inspection:
    copies = find_copies(corpus, progress)

    def judge() -> dict[str, Array]:
        groups = part_whole_classes(corpus, copies)[0]
        progress("Checking labels", 0, 2)
        checked = check_labels(corpus, groups, copies.kept)
        progress("Looking for outliers", 1, 2)
        return checked | find_outliers(corpus, groups, copies.kept, checked["own_score"])

    question = ("label_issues", corpus.key, make_key(corpus.labels.tolist()))
    found = Cache(corpus.dataset).remember(question, judge)
    facts = picture_facts(dataset, progress)
    return Inspection(dataset, corpus, copies, facts, min_probability, **found)


def _ranked(values: Vector, chosen: Mask) -> Indices:
    rows = np.flatnonzero(chosen)
    return rows[np.argsort(-values[rows], kind="stable")]
