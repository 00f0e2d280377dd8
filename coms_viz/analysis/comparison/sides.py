"""The two groups of a comparison, and the pictures that stand for them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from coms_viz.analysis.comparison.difference import FEW
from coms_viz.analysis.comparison.grouping import Grouping
from coms_viz.arrays import Indices, Mask
from coms_viz.data.dataset import Dataset, Skipped
from coms_viz.data.sheets.columns import Value
from coms_viz.errors import InputError, lookup
from coms_viz.pipeline.corpus import Corpus
from coms_viz.pipeline.matrix import SignatureMatrix
from coms_viz.pipeline.subsets import stacked

REST = "the rest"
MOST = 1000  # pictures on a side; the test's cost grows with their cube


@dataclass(frozen=True, eq=False)
class Sides:
    corpus: Corpus
    names: tuple[str, str]
    first: Mask
    second: Mask
    column: str = ""  # that the groups are values of

    @classmethod
    def by(cls, corpus: Corpus, grouping: Grouping, first: str | None, second: str) -> Sides:
        """Two values of a column. With None for the first, the second stands against the rest."""
        codes = {name: code for code, name in enumerate(grouping.names)}
        own = grouping.codes == lookup(codes, second, f"value of '{grouping.column}'")
        if first == second:
            raise InputError("Choose two different groups.")
        other = ~own if first is None else grouping.codes == lookup(codes, first, "value")
        names = REST if first is None else grouping.title(first), grouping.title(second)
        return cls(corpus, names, other, own, grouping.column)

    @classmethod
    def of_classes(cls, corpus: Corpus, first: int | None, second: int) -> Sides:
        """A picture with both labels belongs to the second."""
        own = corpus.members[:, second]
        other = ~own if first is None else corpus.members[:, first] & ~own
        names = REST if first is None else corpus.classes[first], corpus.classes[second]
        return cls(corpus, names, other, own, "label")

    @classmethod
    def of_selection(cls, corpus: Corpus, rows: Indices) -> Sides:
        chosen = np.isin(np.arange(len(corpus)), rows)
        return cls(corpus, (REST, "the selection"), ~chosen, chosen)

    @classmethod
    def of_two(cls, first: Corpus, second: Corpus) -> Sides:
        """Two datasets as one, each under its name, so that copies are found across them."""
        names = first.dataset.name, second.dataset.name
        if names[0] == names[1]:
            names = f"{names[0]} (first)", f"{names[1]} (second)"
        items, skipped, remarks = [], [], []
        columns: dict[str, dict[str, Value]] = {}
        for name, dataset in zip(names, (first.dataset, second.dataset), strict=True):
            for item in dataset.items:
                items.append(
                    replace(item, file=replace(item.file, path=f"{name}/{item.file.path}"))
                )
            skipped += [Skipped(f"{name}/{entry.path}", entry.reason) for entry in dataset.skipped]
            remarks += [f"{name}: {note}" for note in dataset.remarks]
            for column, values in dataset.columns.items():
                columns.setdefault(column, {}).update({f"{name}/{k}": v for k, v in values.items()})
        both = Dataset(
            " and ".join(names),
            tuple(items),
            skipped=tuple(skipped),
            private_cache=_cache_of_both(first.dataset, second.dataset),
            remarks=tuple(remarks),
            columns=columns,
        )
        vectors = stacked(first.signatures(), second.signatures())
        matrix = SignatureMatrix(first.recipe, first.digests + second.digests, vectors, {})
        later = np.arange(len(items)) >= len(first)
        return cls(Corpus(both, matrix), names, ~later, later)


def _cache_of_both(first: Dataset, second: Dataset) -> Path | None:
    """What comes from an upload must go when it does. So two get a folder that is never made."""
    own = [cache for cache in {first.private_cache, second.private_cache} if cache]
    return own[0] / "none" if len(own) == 2 else next(iter(own), None)


def representatives(sides: Sides, units: Indices) -> tuple[Indices, list[str]]:
    """One row for each unit on each side, chosen by content; and notes on what was left out.

    A file that is in both groups says nothing of how they differ. It is left out, unless one group
    has little else: then it stands for that group. No rows are left if the groups are the same.
    """
    corpus, masks, notes = sides.corpus, [sides.first, sides.second], []
    content = np.unique(corpus.digests, return_inverse=True)[1]
    shared = np.intersect1d(content[sides.first], content[sides.second])
    if len(shared):
        own = [mask & ~np.isin(content, shared) for mask in masks]
        if not np.any(own):
            return shared[:0], []
        fewer = int(own[1].sum() < own[0].sum())
        fate = "were left out"
        if own[fewer].sum() < FEW:
            own[fewer], fate = masks[fewer], f"count for {sides.names[fewer]} alone"
        masks = own
        notes.append(f"Pictures that are in both groups {fate}: {len(shared):,}.")
    # Units are drawn in one order for both sides, so that pairs stay whole.
    rank = np.full(units.max() + 1, len(units))
    np.minimum.at(rank, units[corpus.by_content], np.arange(len(units)))
    order = np.random.default_rng(0).permutation(len(units))[rank[units]]
    chosen, repeats = [], 0
    for name, mask in zip(sides.names, masks, strict=True):
        rows = corpus.by_content[mask[corpus.by_content]]
        distinct = rows[np.unique(order[rows], return_index=True)[1]]
        if len(distinct) < 2:
            raise InputError(
                f"A comparison takes two or more different pictures in each group, but {name} has"
                f" {len(distinct)}. Copies and look-alikes count as one."
            )
        if len(distinct) > MOST:
            notes.append(f"A random {MOST:,} of the {len(distinct):,} pictures stand for {name}.")
        repeats += len(rows) - len(distinct)
        chosen.append(distinct[:MOST])
    if repeats:
        notes.append(f"Copies and look-alikes count once in a group, which leaves out {repeats:,}.")
    if pairs := len(np.intersect1d(units[chosen[0]], units[chosen[1]])):
        notes.append(
            f"Pictures set against their own copy or look-alike in the other group: {pairs:,}."
        )
    return np.concatenate(chosen), notes
