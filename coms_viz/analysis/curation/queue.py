"""Findings as questions for the user to answer, the surest first."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coms_viz.analysis.curation.inspection import Finding, Inspection
from coms_viz.arrays import Mask, Vector
from coms_viz.data.cleaning import Splits
from coms_viz.data.reviews.outcome import Outcome
from coms_viz.pipeline.corpus import Corpus
from coms_viz.pipeline.review import LABELS

COPIES, LOOKALIKES, OUTLIERS, QUALITY = "copies", "lookalikes", "outliers", "quality"
UNLABELLED = "unlabelled"
KINDS = {
    COPIES: "Copies",
    LABELS: "Doubtful labels",
    QUALITY: "Poor pictures",
    OUTLIERS: "Outliers",
    LOOKALIKES: "Look-alikes",
    UNLABELLED: "Without a label",
}
# Only labels have probabilities. These place the other kinds among them.
_SURENESS = {COPIES: 1.0, QUALITY: 0.7, OUTLIERS: 0.45, LOOKALIKES: 0.4}
_TYPICAL = 3
_SPLITS_BY_WORTH = ("test", "val", "train", "")
type Company = tuple[str, tuple[str, ...]]  # a title, and the paths of pictures to compare with


@dataclass(frozen=True)
class Question:
    kind: str
    paths: tuple[str, ...]  # one file, or a group
    sureness: float
    evidence: str
    labels: tuple[str, ...] = ()  # as they were when it was doubted
    suggested: str | None = None
    keep: tuple[str, ...] = ()  # of a group
    training_side: tuple[str, ...] = ()  # of a group that reaches into the test set
    beside: tuple[Company, ...] = ()
    fault: bool = True  # or else merely worth a look

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(ascii((self.kind, sorted(self.paths))).encode()).hexdigest()[:12]

    @property
    def is_group(self) -> bool:
        return self.kind in (COPIES, LOOKALIKES)

    def left(self, outcome: Outcome) -> list[str]:
        """Its files that are still in the dataset."""
        known = outcome.original.by_path
        return [path for path in self.paths if path in known and path not in outcome.dropped]

    def marked(self, outcome: Outcome) -> list[str]:
        """Those of a group to keep. If they were dropped, the next best takes their place."""
        left = self.left(outcome)
        return [path for path in left if path in self.keep] or left[:1]

    def is_open(self, outcome: Outcome) -> bool:
        """Whether it still stands, though decisions were made since it was found."""
        left = self.left(outcome)
        if len(left) <= self.is_group or all(outcome.settled(path, self.kind) for path in left):
            return False
        return not self.suggested or (
            outcome.labels(left[0]) == self.labels
            and self.suggested in outcome.dataset.class_counts
        )


def questions(inspection: Inspection) -> list[Question]:
    found = [*_groups(inspection), *_labels(inspection)]
    for finding in inspection.poor_pictures:
        evidence = finding.evidence[0].upper() + finding.evidence[1:]
        found.append(Question(QUALITY, (finding.item.path,), _SURENESS[QUALITY], f"{evidence}."))
    for finding in inspection.outliers:
        near = (("Its nearest classmates", tuple(item.path for item in finding.beside)),)
        where = f"in {finding.item.label}" if finding.item.label else "here"
        evidence = f"It may not belong {where}: {finding.evidence}."
        found.append(
            Question(OUTLIERS, (finding.item.path,), _SURENESS[OUTLIERS], evidence, beside=near)
        )
    return sorted(found, key=lambda question: -question.sureness)


def typical(corpus: Corpus, score: Vector, able: Mask) -> dict[str, Company]:
    """For each class, those of its `able` members that score highest."""
    found: dict[int, list[str]] = {label: [] for label in range(len(corpus.classes))}
    rows = np.flatnonzero(able & (corpus.labels >= 0))
    for row in rows[np.argsort(-score[rows], kind="stable")].tolist():
        if len(own := found[corpus.labels[row]]) < _TYPICAL:
            own.append(corpus.items[row].path)
    return {name: (f"Typical of {name}", (*found[n],)) for n, name in enumerate(corpus.classes)}


def _labels(inspection: Inspection) -> Iterator[Question]:
    doubted = [*inspection.label_issues, *inspection.unlikely_label_issues]
    if not doubted:
        return
    corpus = inspection.corpus
    able = (inspection.copies.kept == np.arange(len(corpus))) & ~inspection.has_label_issue
    examples = typical(corpus, inspection.own_score, able)
    for place, finding in enumerate(doubted):
        item, other = finding.item, str(finding.details["suggested"])
        chance = float(inspection.probability[corpus.dataset.row_of[item.path]])
        yield Question(
            LABELS,
            (item.path,),
            chance,
            f"Labelled {item.label}, but it looks like {other}."
            f" The label is {min(chance, 0.99):.0%} likely to be wrong.",
            item.labels,
            other,
            beside=(examples[item.labels[0]], examples[other]),
            fault=place < len(inspection.label_issues),
        )


def _groups(inspection: Inspection) -> Iterator[Question]:
    dataset = inspection.corpus.dataset
    splits = Splits(dataset)

    def worth(finding: Finding) -> tuple[int, bool, bool]:
        """A test image stays, so that scores remain comparable; then one with a sound label."""
        item = finding.item
        doubted = bool(inspection.has_label_issue[dataset.row_of[item.path]])
        return _SPLITS_BY_WORTH.index(splits.of(item)), not item.labels, doubted

    def question(kind: str, group: Sequence[Finding]) -> Question:
        items = [finding.item for finding in sorted(group, key=worth)]
        paths = tuple(item.path for item in items)
        leaks = {item.side for item in items} >= {"train", "test"}
        trained = tuple(item.path for item in items if leaks and item.side == "train")
        crosses = len({item.labels for item in items if item.labels}) > 1
        if kind == COPIES:
            exact = all(finding.details["exact"] for finding in group)
            what, keep = "Identical files" if exact else "Copies of one picture", paths[:1]
        else:
            what, keep = "Other shots of one thing", tuple(p for p in paths if p not in trained)
            exact = False
        warnings = ["on both sides of the split"] * leaks + ["in different classes"] * crosses
        return Question(
            kind,
            paths,
            _SURENESS[kind] + 0.02 * leaks + 0.01 * exact,
            f"{what}{', ' * bool(warnings)}{' and '.join(warnings)}.",
            keep=keep,
            training_side=trained,
            fault=kind == COPIES or bool(warnings),
        )

    yield from (question(COPIES, group) for group in inspection.duplicates)
    yield from (question(LOOKALIKES, group) for group in inspection.lookalikes)
