"""Protocols that part a dataset into training and test items."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from coms_viz.analysis.curation.copies import Copies, find_copies, part_whole_classes
from coms_viz.arrays import Indices, Mask
from coms_viz.data.dataset import Item, Skipped
from coms_viz.data.text import some
from coms_viz.errors import InputError
from coms_viz.pipeline.corpus import Corpus
from coms_viz.progress import Progress

DEFAULT_FOLDS, DEFAULT_SPLITS, TEST_SHARE = 5, 3, 0.2
ONE_FOLD_FROM = 20_000


@dataclass(frozen=True)
class Protocol:
    """With nothing set: the dataset's own split, or else 5 folds, or one of them if it is large."""

    train_per_class: int | None = None
    test_per_class: int | None = None
    folds: int | None = None
    splits: int | None = None  # random splits; alone, it tests on a fifth of each class
    seed: int = 0

    def __post_init__(self) -> None:
        if self.folds is not None and self.is_random:
            raise InputError("Folds cannot be combined with a number of splits or of images.")
        counts = (self.train_per_class, self.test_per_class, self.splits)
        if any(n is not None and n < 1 for n in counts) or (
            self.folds is not None and self.folds < 2
        ):
            raise InputError("There must be at least one image, one split or two folds.")

    @property
    def is_random(self) -> bool:
        return (self.train_per_class, self.test_per_class, self.splits) != (None, None, None)


@dataclass(frozen=True, eq=False)
class Plan:
    splits: tuple[tuple[Indices, Indices], ...]  # rows to train on, and rows to test
    classes: Indices  # the table's classes that take part
    groups: Indices  # rows that share one stay on one side
    description: str
    notes: tuple[str, ...]
    left_out: tuple[Skipped, ...]
    copy_groups: int


def make_plan(
    corpus: Corpus, copies: Copies, protocol: Protocol, *, concepts: bool = False
) -> Plan:
    """With `concepts`, items with several labels take part too, as do those labelled as none."""
    group_count, notes = len(copies.duplicates), []
    groups, parted = part_whole_classes(corpus, copies)
    copies = replace(copies, group=groups)
    if parted:
        notes.append(
            "These classes hold little but copies or look-alikes of one picture,"
            f" which had to be parted and flatter the score: {some(parted)}."
        )
    if crowd := copies.shares_backdrop.sum():
        notes.append(
            f"Images that share a backdrop, a form or a jig with many others: {crowd}."
            " They may fall on both sides of a split; if it gives the class away, it flatters the"
            " score."
        )
    strata, left_out = _strata(corpus, copies, concepts)
    used = strata >= 0
    classes = np.flatnonzero(corpus.members[used].any(axis=0))
    if len(np.unique(strata[used])) < 2:
        raise InputError(_too_few_classes(corpus))
    sides = np.array([item.side or "" for item in corpus.items])
    own = [used & (sides == side) for side in ("train", "test")]
    if not protocol.is_random and protocol.folds is None and all(side.any() for side in own):
        masks, description = [(own[0], own[1])], "the dataset's own split"
        leaks = np.isin(copies.group[own[1]], copies.group[own[0]]).sum()
        if leaks:
            notes.append(
                f"Test images with a look-alike or a copy in the training set: {leaks}."
                " They flatter the score."
            )
    else:
        if protocol.is_random:
            masks = list(_random_splits(corpus, copies, strata, protocol))
            description = _describe(protocol, len(masks))
        else:
            masks = _folds(corpus, copies, strata, protocol)
            description = f"{len(masks)}-fold cross-validation"
            if protocol.folds is None and used.sum() > ONE_FOLD_FROM:
                masks, description = masks[:1], "a held-out fifth"
                notes.append(
                    f"Past {ONE_FOLD_FROM:,} images, a fifth of them is enough to test on."
                    " To test them all, choose 5 folds, which takes five times as long."
                )
        if copies.groups:
            notes.append(
                "Groups of copies or look-alikes found, and kept on one side of each split:"
                f" {len(copies.groups):,}. Shots of one thing from far apart are not recognised."
            )
    if left_out:
        notes.append(f"Left out, as their class is unknown or has one picture: {len(left_out)}.")
    masks, unlearned = only_learned(corpus, strata, masks)
    if unlearned:
        names = some(sorted({item.labels[0] for item in unlearned}))
        notes.append(
            f"Not scored, as their class had no training image: {len(unlearned)} ({names})."
        )
        left_out += tuple(Skipped(i.path, "Its class has no training image.") for i in unlearned)
    order = corpus.by_content
    splits = tuple((order[train[order]], order[test[order]]) for train, test in masks)
    if not splits or any(np.ptp(strata[train]) == 0 for train, _ in splits):
        raise InputError("There are too few distinct images to both train and test. Add more.")
    return Plan(splits, classes, copies.group, description, tuple(notes), left_out, group_count)


def split_groups(corpus: Corpus, progress: Progress) -> Indices:
    """For each row, a number that it shares with the rows that must stay on its side of a split."""
    return part_whole_classes(corpus, find_copies(corpus, progress))[0]


def only_learned(
    corpus: Corpus, strata: Indices, masks: list[tuple[Mask, Mask]]
) -> tuple[list[tuple[Mask, Mask]], list[Item]]:
    """The splits without test items whose class they do not train, and those thus never tested."""
    kept = []
    for train, test in masks:
        learned = np.r_[corpus.members[train].any(axis=0), True]  # the last is "no label"
        kept.append((train, test & learned[strata]))
    before, after = (np.any([test for _, test in own], axis=0) for own in (masks, kept))
    unlearned = [corpus.items[row] for row in np.flatnonzero(before & ~after)]
    return [(train, test) for train, test in kept if train.any() and test.any()], unlearned


def _too_few_classes(corpus: Corpus) -> str:
    if not corpus.classes:
        return "The images have no classes. Put each class in its own folder, or give labels."
    if len(corpus.classes) == 1:
        return f"There is only one class, '{corpus.classes[0]}'. Telling classes apart takes two."
    return "At least two classes need two or more different images each: one to learn, one to test."


def _strata(corpus: Corpus, copies: Copies, concepts: bool) -> tuple[Indices, tuple[Skipped, ...]]:
    """The class by which each item is dealt out, or -1 for an item that is left out."""
    strata = corpus.labels.copy()
    if concepts and corpus.classes:
        rarest = np.where(corpus.members, corpus.members.sum(axis=0), np.inf).argmin(axis=1)
        report = corpus.dataset.label_report
        unjudged = set(report.files_without_row) if report else None
        judged = [unjudged is not None and item.path not in unjudged for item in corpus.items]
        strata = np.where(
            corpus.members.any(axis=1), rarest, np.where(judged, len(corpus.classes), -1)
        )
    pictures = np.bincount(np.unique(np.c_[strata + 1, copies.group], axis=0)[:, 0])
    lonely = (strata >= 0) & (pictures[strata + 1] < 2)
    reasons = {
        0: "It has no class.",
        1: "Its class has only one picture, which cannot be both learned and tested.",
    }
    left_out = tuple(
        Skipped(item.path, reasons.get(len(item.labels), "It has several labels."))
        for item, out in zip(corpus.items, lonely | (strata < 0), strict=True)
        if out
    )
    return np.where(lonely, -1, strata), left_out


def _shuffled_groups(corpus: Corpus, copies: Copies, strata: Indices, salt: str) -> list[list[int]]:
    """Groups of copies in an order that depends on the salt and on content, not on any name."""
    groups = defaultdict(list)
    for row in corpus.by_content[strata[corpus.by_content] >= 0].tolist():
        groups[copies.group[row]].append(row)
    return sorted(
        groups.values(),
        key=lambda rows: hashlib.sha256((salt + corpus.digests[rows[0]]).encode()).digest(),
    )


def _folds(
    corpus: Corpus, copies: Copies, strata: Indices, protocol: Protocol
) -> list[tuple[Mask, Mask]]:
    count = protocol.folds or DEFAULT_FOLDS
    fold_of = np.full(len(corpus), -1)
    loads: dict[int, list[int]] = defaultdict(lambda: [0] * count)
    for rows in _shuffled_groups(corpus, copies, strata, f"{protocol.seed}"):
        load = loads[strata[rows[0]]]
        fold_of[rows] = fold = load.index(min(load))
        for row in rows:
            loads[strata[row]][fold] += 1
    return [
        ((fold_of >= 0) & (fold_of != fold), fold_of == fold) for fold in range(fold_of.max() + 1)
    ]


def _random_splits(
    corpus: Corpus, copies: Copies, strata: Indices, protocol: Protocol
) -> Iterator[tuple[Mask, Mask]]:
    sizes = np.bincount(strata[strata >= 0])
    asked = (protocol.train_per_class or 1) + (protocol.test_per_class or 1)
    for stratum in np.flatnonzero((sizes > 0) & (sizes < asked))[:1]:
        name = (*corpus.classes, "no label")[stratum]
        raise InputError(
            f"The class '{name}' has {sizes[stratum]} images, but this protocol needs {asked}."
        )
    tested = protocol.test_per_class or np.maximum(np.rint(TEST_SHARE * sizes), 1)
    quota = np.broadcast_to(protocol.train_per_class or sizes - tested, sizes.shape)
    for number in range(protocol.splits or DEFAULT_SPLITS):
        groups = _shuffled_groups(corpus, copies, strata, f"{protocol.seed}/{number}/")
        train, rest = _fill(groups, strata, quota, sizes)
        if protocol.train_per_class and protocol.test_per_class:
            yield (
                train,
                _fill(rest, strata, np.full_like(sizes, protocol.test_per_class), sizes + 1)[0],
            )
        else:
            yield train, (strata >= 0) & ~train


def _fill(
    groups: list[list[int]], strata: Indices, quota: Indices, sizes: Indices
) -> tuple[Mask, list[list[int]]]:
    """Take whole groups while their classes have room, and never all of a class."""
    taken, rest = np.zeros(len(strata), bool), []
    counts, kinds, room = [0] * len(quota), strata.tolist(), quota.tolist()
    for rows in groups:
        adding = Counter(kinds[row] for row in rows)
        if all(
            (counts[c] + n <= room[c] or not counts[c]) and counts[c] + n < sizes[c]
            for c, n in adding.items()
        ):
            taken[rows] = True
            for c, n in adding.items():
                counts[c] += n
        else:
            rest.append(rows)
    return taken, rest


def _describe(protocol: Protocol, splits: int) -> str:
    amounts = [
        f"{count} {side} images a class"
        for count, side in (
            (protocol.train_per_class, "training"),
            (protocol.test_per_class, "test"),
        )
        if count
    ]
    plural = "s" if splits > 1 else ""
    return f"{splits} random split{plural} with {' and '.join(amounts) or 'a fifth held out'}"
