"""A table's columns of numbers, chosen, changed and split."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from coms_viz.analysis.tables.fitting import PairFit
from coms_viz.analysis.tables.pairs import Overview, TablePair
from coms_viz.arrays import Indices, Matrix, Vector
from coms_viz.copula import simulation
from coms_viz.copula.families import LEAST_POINTS
from coms_viz.data import limits
from coms_viz.data.exports import to_csv
from coms_viz.data.sheets import numbers
from coms_viz.data.sheets.columns import Column, is_blank
from coms_viz.data.sheets.reading import read_sheet
from coms_viz.data.text import some, tidy
from coms_viz.errors import InputError, as_input_error

MOST_COLUMNS = 10  # that are drawn or simulated together
MOST_GROUPS = 12  # that are offered, as there are no more colours
_MOST_SPELLINGS = 100


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Named columns of numbers. Make one with `read_table`; its methods return new ones.

    Attributes
    ----------
    numbers : dict of str to ndarray
        NaN marks a missing value.
    labels : dict of str to ndarray
        The text and dates, and numbers with few values: whatever can name or group rows.
    lines : ndarray
        Each row's line in the file.
    notes : tuple of str
        What was assumed or left out.
    """

    name: str
    numbers: dict[str, Vector]
    labels: dict[str, Vector]
    lines: Indices
    notes: tuple[str, ...] = ()
    times: Vector | None = None  # they rise with the first column of dates
    code: str = ""  # the Python that makes it
    change: str = ""  # "returns" or "differences"
    worksheets: tuple[str, ...] = ()  # of its workbook, its own first

    def __len__(self) -> int:
        return len(self.lines)

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self):,} rows of {some([*self.numbers], 8)}>"

    @cached_property
    def usual_columns(self) -> list[str]:
        """The first few that vary and do not merely number the rows."""
        varied = [name for name, own in self.numbers.items() if _distinct(own) > 1]
        measures = [name for name in varied if not (np.diff(self.numbers[name]) == 1).all()]
        fine = [name for name in measures if _distinct(self.numbers[name]) > 3]
        return next((own for own in (fine, measures) if len(own) > 1), [*self.numbers])[:8]

    @cached_property
    def groupings(self) -> list[str]:
        """The columns with few enough values to split by."""
        few = (n for n, own in self.labels.items() if len(set(own[:5000])) <= _MOST_SPELLINGS)
        return [name for name in few if 1 < len(self._groups(name)) <= MOST_GROUPS]

    @cached_property
    def shuffled(self) -> Indices:
        """Where only some rows are drawn, they are the first of these."""
        return np.random.default_rng(0).permutation(len(self))

    def select(self, columns: Iterable[str]) -> Table:
        """Keep these columns of numbers, named in any letter case."""
        names = [self._known(name) for name in columns]
        kept = {name: self.numbers[name] for name in names}
        return replace(self, numbers=kept, code=f"{self.code}.select({names!r})")

    def returns(self, by: str | None = None) -> Table:
        """Differences of logarithms. See `differences`."""
        for name, values in self.numbers.items():
            if (values <= 0).any():
                raise InputError(
                    f"Returns need values above zero, but '{name}' has"
                    f" {values[values <= 0][0]:g} on line {self.lines[values <= 0][0]}."
                    " Take differences, or leave the column out."
                )
        logarithms = {name: np.log(values) for name, values in self.numbers.items()}
        return replace(self, numbers=logarithms)._changes("returns", by)

    def differences(self, by: str | None = None) -> Table:
        """Each row less the one before it: by date if there are dates, and within `by`'s groups."""
        return self._changes("differences", by)

    def groups(self, by: str) -> dict[str, Table]:
        """One table for each value of a column. Rows with no value there are in none."""
        return {
            name: replace(self._rows(rows), code=f"{self.code}.groups({by!r})[{name!r}]")
            for name, rows in self.rows_by(by).items()
        }

    def rows_by(self, by: str) -> dict[str, Indices]:
        name = _named(by, self.labels)
        if (
            name
            and len(set(self.labels[name])) <= _MOST_SPELLINGS
            and (found := self._groups(name))
        ):
            return found
        raise InputError(
            f"'{by}' is not a column with a few different values."
            f" Those are: {some(self.groupings, 30) or 'none'}."
        )

    def pair(self, first: str, second: str) -> TablePair:
        names = [self._known(first), self._known(second)]
        if names[0] == names[1]:
            raise InputError(f"Choose two different columns, not '{names[0]}' twice.")
        return TablePair(names, self._matrix(names), self.shuffled, self.change)

    def fit(self, first: str, second: str) -> PairFit:
        """Fit every family to two columns, on the rows that have both."""
        return PairFit(self.pair(first, second))

    @cached_property
    def overview(self) -> Overview:
        return Overview(self.numbers, self.shuffled)

    def simulate(self, count: int, *, seed: int | None = None) -> dict[str, Vector]:
        """New rows of all columns: their own marginals, on a vine copula of the pair families."""
        if not 2 <= len(self.numbers) <= MOST_COLUMNS:
            raise InputError(f"Select 2 to {MOST_COLUMNS} columns to simulate.")
        values = self._matrix(self.numbers)
        complete = values[~np.isnan(values).any(axis=1)]
        if len(complete) < LEAST_POINTS:
            raise InputError(f"Only {len(complete)} rows have all of these columns. Choose fewer.")
        drawn = simulation.with_marginals(simulation.vine_uniforms(complete, count, seed), values)
        return dict(zip(self.numbers, drawn.T, strict=True))

    def listed(self, rows: Indices) -> list[dict[str, object]]:
        """These rows, each with its line and labels."""
        columns = {"line in the file": self.lines} | self.labels | self.numbers
        cells = zip(*(own[rows].tolist() for own in columns.values()), strict=True)
        return [
            {name: cell if cell == cell else None for name, cell in zip(columns, row, strict=True)}
            for row in cells
        ]

    def _matrix(self, names: Iterable[str]) -> Matrix:
        return np.column_stack([self.numbers[name] for name in names])

    def _known(self, name: str) -> str:
        if (found := _named(name, self.numbers)) is not None:
            return found
        doubts = [note for note in self.notes if f"'{name}'".casefold() in note.casefold()]
        problem = f"The table has no column of numbers called '{name}'."
        raise InputError(" ".join([problem, *doubts, f"It has: {some([*self.numbers], 30)}."]))

    def _groups(self, by: str) -> dict[str, Indices]:
        """Letter case and spaces make no new group."""
        first: dict[str, str] = {}
        cells = self.labels[by].tolist()
        number = {
            cell: [*first].index(key)
            for cell in dict.fromkeys(cells)
            if not is_blank(cell) and first.setdefault(key := tidy(cell).casefold(), tidy(cell))
        }
        codes = np.array([number.get(cell, -1) for cell in cells])
        groups = {name: np.flatnonzero(codes == code) for code, name in enumerate(first.values())}
        return dict(sorted(groups.items()))

    def _rows(self, rows: Indices) -> Table:
        return replace(
            self,
            numbers={name: own[rows] for name, own in self.numbers.items()},
            labels={name: own[rows] for name, own in self.labels.items()},
            lines=self.lines[rows],
            times=None if self.times is None else self.times[rows],
        )

    def _changes(self, kind: str, by: str | None) -> Table:
        runs = list(self.rows_by(by).values()) if by else [np.arange(len(self))]
        notes = []
        if (times := self.times) is not None:
            steps = np.concatenate([np.diff(times[rows]) for rows in runs])
            runs = [rows[times[rows].argsort(kind="stable")] for rows in runs]
            if (steps < 0).any():
                notes.append(f"The rows were put in order of date before {kind} were taken.")
            if any(len(np.unique(times[rows])) < 0.9 * len(rows) for rows in runs):
                notes.append("Dates repeat. If there are several series, split by their column.")
        later, earlier = (
            np.concatenate([rows[part] for rows in runs]) for part in (np.s_[1:], np.s_[:-1])
        )
        return replace(
            self._rows(later),
            numbers={name: _gaps(own[later], own[earlier]) for name, own in self.numbers.items()},
            notes=(*self.notes, *notes),
            code=f"{self.code}.{kind}({f'by={by!r}' if by else ''})",
            change=kind,
        )


def read_table(
    source: str | os.PathLike[str] | Mapping[str, Any],
    *,
    encoding: str | None = None,
    worksheet: str | None = None,
) -> Table:
    """Read the columns of a CSV, a JSON Lines file or a workbook.

    Parameters
    ----------
    source : str, Path, pandas.DataFrame, or dict of columns
        Titles above the header, a row of units, totals and decimal commas are allowed for.
    encoding, worksheet : str, optional
        By default, the likeliest encoding and the fullest worksheet.

    Returns
    -------
    Table
    """
    if not isinstance(source, str | os.PathLike):
        import pandas as pd

        with as_input_error():
            frame = pd.DataFrame(source)
        cells = {str(name): own.astype(str).fillna("").tolist() for name, own in frame.items()}
        columns = [Column(name, name, own) for name, own in cells.items()]
        return _typed("The table", columns, range(1, len(frame) + 1), [])
    try:
        with Path(source).open("rb") as file:
            data = file.read(limits.MAX_SHEET_BYTES + 1)
    except OSError as error:
        raise InputError(f"{source} cannot be read ({error.strerror}).") from error
    return table_of(Path(source).name, data, encoding=encoding, worksheet=worksheet)


def table_of(
    name: str, data: bytes, *, encoding: str | None = None, worksheet: str | None = None
) -> Table:
    sheet = read_sheet(data, encoding=encoding, worksheet=worksheet)
    options = {"encoding": encoding, "worksheet": worksheet}
    arguments = "".join(f", {key}={value!r}" for key, value in options.items() if value)
    return replace(
        _typed(name, sheet.columns, sheet.lines, list(sheet.remarks)),
        code=f"read_table({name!r}{arguments})",
        worksheets=tuple(sorted(sheet.worksheets, key=lambda own: own != sheet.worksheet)),
    )


def _typed(name: str, columns: Iterable[Column], lines: Sequence[int], notes: list[str]) -> Table:
    values, labels, times = {}, {}, None
    for column in columns:
        found, doubt = numbers.as_numbers(column)
        notes += [doubt] if doubt else []
        if found is not None:
            values[column.name] = found
        elif times is None and numbers.glance(column).kind == "date":
            times = numbers.time_order(column)
        if found is None:
            labels[column.name] = np.array(column.cells, object)
        elif _distinct(found) <= MOST_GROUPS:
            labels[column.name] = np.where(np.isnan(found), "", np.array(column.cells, object))
    if len(values) < 2:
        has = f"only one, '{next(iter(values))}'" if values else "none"
        raise InputError(" ".join([f"{name} needs two columns of numbers, and has {has}.", *notes]))
    return Table(name, values, labels, np.array(lines), tuple(notes), times)


def columns_csv(columns: Mapping[str, Vector]) -> bytes:
    rows = zip(*(own.tolist() for own in columns.values()), strict=True)
    return to_csv([dict(zip(columns, row, strict=True)) for row in rows])


def _gaps(later: Vector, earlier: Vector) -> Vector:
    """Rounded to the numbers' own precision, so that 0.3 − 0.2 ties with 0.2 − 0.1."""
    size = np.fmax.reduce(np.abs(later), initial=1e-100)
    return np.round(later - earlier, 13 - int(np.ceil(np.log10(size))))


def _distinct(values: Vector) -> int:
    return len(np.unique(values[~np.isnan(values)]))


def _named(name: str, names: Sequence[str] | Mapping[str, Any]) -> str | None:
    loose = {own.casefold(): own for own in names}
    return name if name in names else loose.get(tidy(name).casefold())
