"""Splits that hold out whole groups, such as the sites or patients that a column names."""

from dataclasses import replace

import numpy as np

from coms_viz.analysis.curation.copies import Copies
from coms_viz.analysis.evaluation.splits import (
    DEFAULT_FOLDS,
    Plan,
    Protocol,
    make_plan,
    only_learned,
)
from coms_viz.arrays import Indices
from coms_viz.data.dataset import Skipped
from coms_viz.data.text import some
from coms_viz.errors import InputError
from coms_viz.pipeline.columns import ItemColumn
from coms_viz.pipeline.corpus import Corpus


def plan_by(
    column: ItemColumn, corpus: Corpus, copies: Copies, protocol: Protocol, *, concepts: bool
) -> Plan:
    """Folds of whole groups.

    A tested image's copies in other groups are not trained on. Merging those groups instead
    would let a few stray copies chain them all into one.
    """
    if protocol.is_random:
        raise InputError("Whole groups are held out by folds, not by numbers of splits or images.")
    plain = make_plan(corpus, copies, Protocol(folds=2), concepts=concepts)
    usable = np.isin(np.arange(len(corpus)), np.concatenate(plain.splits[0]))
    used = usable & (column.codes >= 0)
    count = len(np.unique(column.codes[used]))
    if count < (protocol.folds or 2):
        raise InputError(
            f"Holding out groups takes {protocol.folds or 2} or more values of '{column.name}',"
            f" but the labelled images have {count}."
        )
    folds = protocol.folds or min(DEFAULT_FOLDS, count)
    rows = corpus.by_content[used[corpus.by_content]]
    fold_of = np.full(len(corpus), -1)
    fold_of[rows] = _deal(column.codes[rows], corpus.labels[rows], folds, protocol.seed)
    masks, withheld = [], np.zeros(len(corpus), bool)
    for test in (fold_of == fold for fold in range(folds)):
        copied = np.isin(plain.groups, plain.groups[test])
        withheld |= used & copied & ~test
        masks.append((used & ~copied, test))
    masks, unlearned = only_learned(corpus, corpus.labels, masks)
    if not masks or any(corpus.members[train].any(axis=0).sum() < 2 for train, _ in masks):
        raise InputError(
            f"With a group of '{column.name}' held out, too few classes are left to learn from."
            " Each class must occur in two or more groups."
        )
    ungrouped = [corpus.items[row] for row in np.flatnonzero(usable & ~used)]
    names = some(sorted({item.labels[0] for item in unlearned}))
    counted = (
        (len(ungrouped), f"Left out, as they have no '{column.name}'"),
        (len(unlearned), f"Not scored, as no other fold has their class ({names})"),
        (withheld.sum(), "Not trained on while a copy in another group was tested"),
    )
    order = corpus.by_content
    return replace(
        plain,
        splits=tuple((order[train[order]], order[test[order]]) for train, test in masks),
        description=f"{len(masks)} folds that hold out whole groups by '{column.name}'",
        notes=(
            *plain.notes,
            *(f"{what}: {number}." for number, what in counted if number),
            f"The interval is for new images of these {count} groups. A new group may differ more.",
        ),
        left_out=(
            *plain.left_out,
            *(Skipped(item.path, f"It has no '{column.name}'.") for item in ungrouped),
            *(Skipped(item.path, "Its class has no training image.") for item in unlearned),
        ),
    )


def _deal(groups: Indices, labels: Indices, folds: int, seed: int) -> Indices:
    """Each row's fold. Larger groups go first, each where its own classes are scarcest."""
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    members = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
    order = np.random.default_rng(seed % 2**32).permutation(np.argsort(first))
    loads, fold_of = np.zeros((folds, labels.max() + 2), int), np.empty(len(groups), int)
    for rows in sorted((members[at] for at in order), key=len, reverse=True):
        own, counts = np.unique(labels[rows], return_counts=True)
        fold_of[rows] = fold = np.lexsort((loads.sum(axis=1), loads[:, own] @ counts))[0]
        loads[fold, own] += counts
    return fold_of
