"""A sheet laid over a dataset: labels, the split and other columns for each file."""

import contextlib
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from coms_viz.data import cells, roles
from coms_viz.data.dataset import Dataset, Item, LabelReport
from coms_viz.data.exports import EXPORTED, unescape_cell
from coms_viz.data.files import File, natural_key
from coms_viz.data.finder import Finder
from coms_viz.data.folders import Side, sides_of
from coms_viz.data.reviews.steps import BY_SHEET
from coms_viz.data.sheets.columns import Column, Value
from coms_viz.data.sheets.reading import Sheet, read_sheet
from coms_viz.data.text import some
from coms_viz.errors import InputError

NONE = "none"  # as a choice of column


@dataclass(frozen=True)
class Choices:
    """How to read a sheet. What is not chosen is inferred."""

    file_column: str | None = None
    label_column: str | tuple[str, ...] | None = None
    split_column: str | None = None
    label_separator: str | None = None
    keep_case: bool = False
    encoding: str | None = None
    worksheet: str | None = None


class Reading:
    """What a sheet means for a dataset. Each part is worked out, or refused, when asked for."""

    def __init__(
        self, dataset: Dataset, file: File | bytes, choices: Choices | None = None
    ) -> None:
        self.dataset, self.choices, self._source = dataset, choices or Choices(), file
        self.name = file.path if isinstance(file, File) else "The sheet"
        self._folder = self.name.rpartition("/")[0]
        self._finder = Finder([(item.path, item.file.path) for item in dataset.items], self._folder)

    @cached_property
    def sheet(self) -> Sheet:
        return read_sheet(
            self._source.read() if isinstance(self._source, File) else self._source,
            encoding=self.choices.encoding,
            worksheet=self.choices.worksheet,
            clues=roles.clues_for(self._finder),
        )

    @cached_property
    def file_column(self) -> Column:
        chosen = self.choices.file_column
        column = (
            self.sheet.column(chosen) if chosen else roles.file_column(self.sheet, self._finder)
        )
        if not column or not any(map(self._finder.find, column.cells)):
            where = f"the column '{column.name}'" if column else "the sheet"
            example = self.dataset.items[0].path if self.dataset.items else "coast/1.jpg"
            raise InputError(
                f"No row of {where} names a file of the dataset, such as {example}."
                f" It was read as {self.sheet.form}."
            )
        if len(self.sheet.columns) == 1:
            raise InputError("The sheet only lists files. Add a column, such as label.")
        return column

    @cached_property
    def matches(self) -> dict[int, Sequence[int]]:
        """For each row that names a file, its items."""
        matches, items = {}, self.dataset.items
        for row, name in enumerate(self.file_column.cells):
            if found := self._finder.find(name):
                first = items[found[0]].file.path
                if other := next((p for i in found if (p := items[i].file.path) != first), None):
                    raise InputError(
                        f"Line {self.sheet.lines[row]} of the sheet names '{name}', which could be"
                        f" {first} or {other}. Write its folder and extension too."
                    )
                matches[row] = found
        return matches

    @cached_property
    def split_column(self) -> Column | None:
        if chosen := self.choices.split_column:
            return next(iter(self._chosen(chosen)), None)
        labels = self._chosen(self.choices.label_column or NONE)
        return roles.split_column([column for column in self._rest if column not in labels])

    @cached_property
    def label_columns(self) -> list[Column]:
        if chosen := self.choices.label_column:
            return self._chosen(chosen)
        free = [column for column in self._rest if column is not self.split_column]
        return roles.label_columns(free, self.dataset.class_counts)

    @cached_property
    def label_separator(self) -> str:
        known = self.dataset.class_counts
        found = (cells.separator_of(column, known) for column in self.label_columns[:1])
        return self.choices.label_separator or next(found, "semicolon")

    @cached_property
    def result(self) -> Dataset:
        dataset = self.dataset
        columns = dict(dataset.columns)
        for name, values in self._columns.items():
            columns[name] = {**columns.get(name, {}), **values}
        key = hashlib.sha256(ascii((dataset.columns_key, self._columns)).encode()).hexdigest()
        used = self.name if self._source in dataset.sheets else None
        return dataset.with_same_files(
            items=self._items,
            label_report=self.report if self.label_columns else dataset.label_report,
            columns=columns,
            columns_key=key,
            remarks=(*dataset.remarks, *self.notes),
            sheets=tuple(sheet for sheet in dataset.sheets if sheet.path != used),
            skipped=tuple(entry for entry in dataset.skipped if entry.path != used),
            relabelled_paths=dataset.relabelled_paths.union(c[0] for c in self.report.changes),
        )

    def decided(self) -> dict[str, dict[str, Any]]:
        """For each item that it names, the fields of a review's decision."""
        found = {}
        for index in sorted({index for own in self.matches.values() for index in own}):
            path = self.dataset.items[index].path
            found[path] = {
                "labels": self._labels.get(index),
                "side": self._sides[index] or "" if index in self._sides else None,
                "columns": {n: own[path] for n, own in self._columns.items() if path in own}
                or None,
                "by": BY_SHEET,
            }
        return found

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What it was understood as, and then each doubt."""
        return (self._summary, *self.doubts)

    @cached_property
    def doubts(self) -> tuple[str, ...]:
        notes = [*self.sheet.remarks, *(c.doubt for c in self._others if c.doubt)]
        if not roles.is_one_hot(self.label_columns):
            for column in self.label_columns:
                notes += cells.doubts_about(column, self.label_separator, self.dataset.class_counts)
        if merged := [f"'{a}' as '{b}'" for a, b in self._spelling.items() if a != b]:
            notes.append(f"Letter case is ignored, which reads {some(merged)}.")
        if split := self.split_column:
            notes += self._split_notes(split)
        for column in self._others:
            if self._values(column) != self._values(column, last=True):
                notes.append(f"Rows for one file differ in '{column.name}'. The first one counts.")
        unmatched, skipped = self.unmatched
        if nameless := [
            str(line)
            for line, name in zip(self.sheet.lines, self.file_column.cells, strict=True)
            if not name.strip()
        ]:
            notes.append(f"Lines that name no file are left out: {some(nameless)}.")
        for what, names in (
            ("Rows that match no file", unmatched),
            ("Rows for files that were skipped", skipped),
            ("Classes that the sheet adds", self.report.new_classes),
            ("Files that it does not name, which stay as they are", self.report.files_without_row),
        ):
            notes += [f"{what}: {some(names)}."] * bool(names)
        return tuple(notes)

    @cached_property
    def unmatched(self) -> tuple[list[str], list[str]]:
        """The names that match no file, and those that match one that was skipped."""
        rows = enumerate(self.file_column.cells)
        names = [name.strip() for row, name in rows if row not in self.matches and name.strip()]
        skipped = Finder([(entry.path, entry.path) for entry in self.dataset.skipped], self._folder)
        return [n for n in names if not skipped.find(n)], [n for n in names if skipped.find(n)]

    @cached_property
    def _matched(self) -> Sheet:
        """Units and totals name no file, so they don't spoil the kinds of these columns."""
        return self.sheet.only(list(self.matches))

    @cached_property
    def _rest(self) -> list[Column]:
        headed = any(column.title for column in self.sheet.columns)
        return [
            column
            for column, whole in zip(self._matched.columns, self.sheet.columns, strict=True)
            if whole is not self.file_column
            and whole.title != EXPORTED
            and not (roles.is_index(whole) and (headed or len(self.sheet.columns) > 2))
        ]

    @cached_property
    def _others(self) -> list[Column]:
        return [c for c in self._rest if c not in self.label_columns and c.distinct]

    def _chosen(self, names: str | Sequence[str]) -> list[Column]:
        if isinstance(names, str):
            exists = any(column.name == names for column in self.sheet.columns)
            names = [names] if exists else [] if names == NONE else names.split(",")
        return [self._matched.column(name) for name in names]

    @cached_property
    def _written(self) -> list[list[str]]:
        """Each matched row's labels, as they are spelled."""
        columns, known = self.label_columns, self.dataset.class_counts
        if roles.is_one_hot(columns):
            found = [[[c.title] * on for on in roles.flags_in(c)] for c in columns]
        else:
            found = [cells.labels_in(column, self.label_separator, known) for column in columns]
        rows = [[name for names in row for name in names] for row in zip(*found, strict=True)]
        if columns and not any(rows):
            raise InputError(
                f"The sheet's label column is empty. To use its other columns, remove"
                f" '{columns[0].name}' or choose no label column."
            )
        return rows

    @cached_property
    def _spelling(self) -> dict[str, str]:
        names = (name for row in self._written for name in row)
        return {} if self.choices.keep_case else cells.spellings(names, self.dataset.class_counts)

    @cached_property
    def _labels(self) -> dict[int, tuple[str, ...]]:
        given: dict[int, list[str]] = {}
        for found, names in zip(self.matches.values(), self._written, strict=False):
            for index in found:
                given.setdefault(index, []).extend(self._spelling.get(n, n) for n in names)
        stale = self._untouched & {
            self.dataset.row_of.get(p) for p in self.dataset.relabelled_paths
        }
        return {at: tuple(dict.fromkeys(names)) for at, names in given.items() if at not in stale}

    @cached_property
    def _untouched(self) -> set[int]:
        """The items whose rows in an exported list are as they were exported."""
        columns = {column.title: column for column in self._matched.columns}
        if EXPORTED not in columns or [c.title for c in self.label_columns] != ["label"]:
            return set()
        now: dict[int, set[str]] = {}
        was: dict[int, set[str]] = {}
        for parts, column in ((now, columns["label"]), (was, columns[EXPORTED])):
            for found, cell in zip(self.matches.values(), column.cells, strict=True):
                for index in found:
                    parts.setdefault(index, set()).update(unescape_cell(cell).split(";"))
        return {index for index in now if now[index] == was[index]}

    @cached_property
    def _sides(self) -> dict[int, Side | None]:
        if not self.split_column:
            return {}
        rows = zip(self.matches.values(), roles.roles_in(self.split_column), strict=True)
        given = {index: role for found, role in reversed(list(rows)) for index in found}
        items = self.dataset.items
        tested = any(self._labels.get(i, items[i].labels) for i in given if given[i] == "tes")
        sides = sides_of(set(given.values()), tested)
        return {index: sides.get(role) for index, role in given.items()} if sides else {}

    def _split_notes(self, column: Column) -> list[str]:
        if not self._sides:
            return [f"The column '{column.name}' is not the split: it lacks train, or test or val."]
        rows = zip(column.cells, roles.roles_in(column), self.matches.values(), strict=True)
        read = {cell.strip(): (role, self._sides[found[0]]) for cell, role, found in rows}
        return [
            f"Files marked '{cell}' in '{column.name}' are on "
            + (f"the {side} side." if side else "neither side.")
            for cell, (role, side) in read.items()
            if role in ("val", None)
        ][:5]

    def _values(self, column: Column, last: bool = False) -> dict[int, Value]:
        rows = list(zip(self.matches.values(), column.values, strict=True))
        rows = rows if last else rows[::-1]
        return {index: value for found, value in rows if value is not None for index in found}

    @cached_property
    def _columns(self) -> Mapping[str, Mapping[str, Value]]:
        paths = [item.path for item in self.dataset.items]
        return {c.name: {paths[i]: v for i, v in self._values(c).items()} for c in self._others}

    @cached_property
    def _summary(self) -> str:
        def quoted(columns: Sequence[Column]) -> str:
            return some([f"'{column.name}'" for column in columns], 8)

        labels, sheet = self.label_columns, self.sheet
        parts = [f"the column {quoted([self.file_column])} names the files"]
        if roles.is_one_hot(labels):
            parts.append(f"{quoted(labels)} each mark a class")
        else:
            parts.append(f"{quoted(labels) or 'none'} give{'s' * (len(labels) < 2)} labels")
        if self.split_column and self._sides:
            parts.append(f"{quoted([self.split_column])} is the split")
        for kind, plural in (("text", "text"), ("number", "numbers"), ("date", "dates")):
            kept = [c for c in self._others if c.kind == kind]
            kept = [c for c in kept if not (self._sides and c is self.split_column)]
            parts += [f"kept as {plural}: {quoted(kept)}"] * bool(kept)
        used = {c.name for c in (self.file_column, *labels, *self._others)}
        empty = [c for c in self._rest if c.name not in used]
        index = [c for c in sheet.columns if c.name not in used | {c.name for c in empty}]
        for what, columns in (("empty", empty), ("row numbers", index)):
            parts += [f"{what}: {quoted(columns)}"] * bool(columns)
        form = f"{sheet.form} ({sheet.encoding})" if sheet.encoding else sheet.form
        return f"{self.name} is read as {form}: {'; '.join(parts)}."

    @cached_property
    def _items(self) -> tuple[Item, ...]:
        labels, sides = self._labels, self._sides
        return tuple(
            Item(item.file, labels.get(at, item.labels), sides.get(at, item.side), item.shot)
            for at, item in enumerate(self.dataset.items)
        )

    @cached_property
    def report(self) -> LabelReport:
        before, earlier, items = self.dataset, self.dataset.label_report, self._items
        named = {index for found in self.matches.values() for index in found}
        unlisted = [item.path for index, item in enumerate(items) if index not in named]
        if earlier:
            unlisted = sorted({*unlisted} & {*earlier.files_without_row}, key=natural_key)
        pairs = zip(before.items, items, strict=True)
        given = {name for names in self._labels.values() for name in names}
        return LabelReport(
            tuple(self.unmatched[0]),
            tuple(unlisted),
            tuple((a.path, a.labels, b.labels) for a, b in pairs if {*a.labels} != {*b.labels}),
            tuple(sorted(given - {*before.class_counts})) if before.class_counts else (),
        )


def apply_sheet(dataset: Dataset, file: File | bytes, choices: Choices | None = None) -> Dataset:
    """Files that the sheet does not name keep what they had."""
    return Reading(dataset, file, choices).result


def check_sheet(dataset: Dataset, data: bytes) -> None:
    """Refuse a sheet that names no file. The videos need not be cut into shots yet."""
    with contextlib.suppress(roles.Ambiguity):
        _ = Reading(dataset.only(dataset.items + dataset.videos), data).file_column
