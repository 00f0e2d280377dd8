"""A review's edits, played over a dataset."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from coms_viz.data.dataset import Dataset, Item, LabelReport
from coms_viz.data.reviews.steps import (
    BY_SHEET,
    BY_SUGGESTION,
    EVERY_KIND,
    Decision,
    Edit,
    Rename,
    SheetRead,
)
from coms_viz.data.sheets.columns import Value
from coms_viz.data.text import count


class Outcome:
    """The edits name files of `original` by its own paths."""

    def __init__(self, original: Dataset, edits: Iterable[Edit], notes: Iterable[str] = ()) -> None:
        self.original = original
        self.dropped: dict[str, str] = {}  # with the reason
        self.renamed = {name: name for name in original.class_counts}  # each class's present name
        self._labels: dict[str, tuple[str, ...]] = {}
        self._sides: dict[str, Any] = {}
        self._columns: dict[str, dict[str, Value]] = {}
        self._settled: set[tuple[str, str]] = set()
        self._guessed: set[str] = set()
        self._notes, self._used = list(notes), set[str]()
        self._report = original.label_report
        self._rows: list[tuple[str, tuple[str, ...], tuple[str, ...]]] = []  # of the next sheet
        for edit in edits:
            match edit:
                case Decision():
                    self._decide(edit)
                case Rename():
                    self._rename(edit.rename, edit.to)
                case SheetRead():
                    self._close(edit)

    def labels(self, path: str) -> tuple[str, ...]:
        return self._labels[path] if path in self._labels else self.original.by_path[path].labels

    def settled(self, path: str, kind: str) -> bool:
        return (path, kind) in self._settled or (path, EVERY_KIND) in self._settled

    @cached_property
    def relabelled(self) -> dict[str, tuple[str, ...]]:
        """The new labels of the files that are kept."""
        was = self.original.by_path
        return {
            path: labels
            for path, labels in self._labels.items()
            if {*labels} != {*was[path].labels} and path not in self.dropped
        }

    @cached_property
    def dismissed(self) -> set[str]:
        """The files that were looked at and left as they are."""
        return {path for path, _ in self._settled} - self.dropped.keys() - self.relabelled.keys()

    @cached_property
    def effect(self) -> object:
        """Equal for outcomes that give the same dataset."""
        parts = (self._labels, self._sides, self._columns, self._guessed, self._notes, self._used)
        return (*parts, self._report, self.dropped.keys())

    @cached_property
    def dataset(self) -> Dataset:
        original = self.original
        if not (self._labels or self._sides or self._columns or self._notes or self.dropped):
            return original
        items = list(original.items)
        for path in self._labels.keys() | self._sides.keys():
            item = items[row := original.row_of[path]]
            side = self._sides.get(path, item.side)
            items[row] = Item(item.file, self.labels(path), side, item.shot)
        columns = dict(original.columns)
        for name, values in self._columns.items():
            columns[name] = {**columns.get(name, {}), **values}
        key = hashlib.sha256(ascii(self._columns).encode()).hexdigest() * bool(self._columns)
        guessed = len(self._guessed - self.dropped.keys())
        flattery = (
            f"Suggestions that were accepted unseen gave {count(guessed, 'label')}."
            " A classifier's accuracy on those says how well it agrees with itself."
        )
        whole = original.with_same_files(
            items=tuple(items),
            columns=columns,
            columns_key=original.columns_key + key,
            label_report=self._report,
            remarks=(*original.remarks, *self._notes, *[flattery] * bool(guessed)),
            sheets=tuple(sheet for sheet in original.sheets if sheet.path not in self._used),
            skipped=tuple(entry for entry in original.skipped if entry.path not in self._used),
            relabelled_paths=original.relabelled_paths.union(self._labels),
        )
        if not self.dropped:
            return whole
        kept = (items[row] for path, row in original.row_of.items() if path not in self.dropped)
        return replace(whole, items=tuple(kept), whole=whole)

    def _decide(self, decision: Decision) -> None:
        path = decision.path
        before = self.labels(path)
        if decision.labels is not None:
            if decision.labels != before:
                self._labels[path] = decision.labels
            (self._guessed.add if decision.by == BY_SUGGESTION else self._guessed.discard)(path)
        if decision.by == BY_SHEET:
            self._rows.append((path, before, self.labels(path)))
        if decision.drop:
            self.dropped[path] = decision.drop
        elif decision.drop is not None:
            self.dropped.pop(path, None)
        if decision.settles:
            self._settled.add((path, decision.settles))
        if decision.side is not None:
            self._sides[path] = decision.side or None
        for name, value in (decision.columns or {}).items():
            self._columns.setdefault(name, {})[path] = value

    def _rename(self, old: str, new: str) -> None:
        self.renamed = {first: new if now == old else now for first, now in self.renamed.items()}
        for path in self.original.by_path:
            if old in (labels := self.labels(path)):
                self._labels[path] = tuple(dict.fromkeys(new if n == old else n for n in labels))

    def _close(self, sheet: SheetRead) -> None:
        rows, self._rows = self._rows, []
        self._notes += sheet.notes
        self._used.update(sheet.files)
        if not sheet.gives_labels:
            return
        earlier = {path: before for path, before, _ in rows}
        paths = self.original.by_path
        known = {name for path in paths for name in earlier.get(path, self.labels(path))}
        unnamed = self._report.files_without_row if self._report else paths
        self._report = LabelReport(
            sheet.unmatched,
            tuple(path for path in unnamed if path not in earlier),
            tuple(row for row in rows if {*row[1]} != {*row[2]}),
            tuple(sorted({name for row in rows for name in row[2]} - known)) if known else (),
        )
