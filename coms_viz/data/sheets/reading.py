"""A sheet's header and columns, found among titles, units, totals and other worksheets."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest

from coms_viz.data.sheets.columns import Column, is_measure
from coms_viz.data.sheets.grids import Grid, Row, grids_of
from coms_viz.data.text import some, tidy
from coms_viz.errors import InputError

_SAMPLE = 2000  # rows that decide between separators
_MOST_ABOVE = 30  # rows among which the header may be


@dataclass(frozen=True)
class Clues:
    """What a reader knows of the sheet that it expects."""

    is_key: Callable[[str], object]  # a cell that only a row of data would hold
    is_title: Callable[[str], object]
    takes_several: Callable[[str], object]  # the title of a last column that may run on


@dataclass(frozen=True, eq=False)
class Sheet:
    columns: tuple[Column, ...]
    lines: Sequence[int]  # of each row
    form: str  # in words, as "text parted by commas"
    encoding: str | None  # None for a workbook
    worksheet: str | None
    worksheets: tuple[str, ...]
    remarks: tuple[str, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed or left out."""
        return (*self.remarks, *(column.doubt for column in self.columns if column.doubt))

    def column(self, name: str) -> Column:
        """By its name in any letter case, or by its number from 1."""
        numbered = {str(number): column for number, column in enumerate(self.columns, 1)}
        loose = {column.name.casefold(): column for column in self.columns}
        exact = {column.name: column for column in self.columns}
        if found := exact.get(name) or (numbered | loose).get(tidy(name).casefold()):
            return found
        raise InputError(f"The sheet has no column '{name}'. It has: {some([*exact], 30)}.")

    def only(self, rows: Sequence[int]) -> Sheet:
        columns = (replace(c, cells=[c.cells[row] for row in rows]) for c in self.columns)
        return replace(self, columns=tuple(columns), lines=[self.lines[row] for row in rows])


def read_sheet(
    data: bytes,
    *,
    encoding: str | None = None,
    worksheet: str | None = None,
    clues: Clues | None = None,
) -> Sheet:
    """Read CSV and its kin, JSON Lines or a workbook. The content decides which it is."""
    grids = grids_of(data, encoding)
    names = tuple(grid.worksheet for grid in grids if grid.worksheet)
    if worksheet and worksheet not in names:
        has = f"It has: {', '.join(names)}." if names else "It is not a workbook."
        raise InputError(f"The sheet has no worksheet '{worksheet}'. {has}")
    grids = [grid for grid in grids if not worksheet or grid.worksheet == worksheet]
    grid = max(grids, key=lambda grid: _fit(grid, clues), default=None)
    if not grid or not (rows := list(grid.rows())):
        raise InputError("The sheet is empty.")
    if grid.separator:
        _check_quotes(rows, grid.separator, clues)
    at = 0 if grid.headed else _header_row(rows, clues)
    header = [] if at is None else rows[at][1]
    body = [row for row in rows[0 if at is None else at + 1 :] if row[1] != header]
    body = [row for row in body if len(row[1]) > 1 or not row[1][0].startswith(("# ", "```"))]
    remarks = []
    if not clues:
        body, left = _without_units_and_total(body)
        remarks += [f"Line {line} holds units or a total, and is left out." for line in left]
    if not body:
        raise InputError("The sheet has a header, but no rows below it.")
    columns = _columns(header, body, grid, clues)
    if len(names) > 1:
        others = some([name for name in names if name != grid.worksheet])
        remarks.append(f"The worksheet '{grid.worksheet}' is read, and not {others}.")
    if grid.encoding and not grid.encoding.startswith("utf"):
        cells = (cell for _, row in rows for cell in row if not cell.isascii())
        remarks += [
            f"The sheet is not UTF-8. It was read as {grid.encoding}, as in '{cell}'."
            " If that is garbled, choose another encoding."
            for cell in islice(cells, 0 if encoding else 1)
        ]
    lines = [line for line, _ in body]
    return Sheet(columns, lines, grid.form, grid.encoding, grid.worksheet, names, tuple(remarks))


def _fit(grid: Grid, clues: Clues | None) -> tuple[int, ...]:
    """How well this reading explains the sheet: by rows with a key, then by rows of one width."""
    try:
        rows = [cells for _, cells in islice(grid.rows(), _SAMPLE) if len(cells) > 1]
    except InputError:
        rows = []
    keyed = {next(filter(clues.is_key, cells), None) for cells in rows} - {None} if clues else ()
    regular = 0 if grid.headed else max(Counter(map(len, rows)).values(), default=0)
    return len(keyed), grid.separator != " " and regular > 1, regular


def _check_quotes(rows: list[Row], separator: str, clues: Clues | None) -> None:
    """A quotation mark that is never closed swallows the rows below it."""
    for line, cells in rows:
        for cell in (cell for cell in cells if "\n" in cell):
            inner = [part.split(separator) for part in cell.splitlines()[1:]]
            keyed = clues and any(len(row) > 1 and any(map(clues.is_key, row)) for row in inner)
            if keyed or (line == rows[-1][0] and cell.endswith("\n") and cell.count(separator) > 1):
                raise InputError(f"A quotation mark on line {line} of the sheet is never closed.")


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _header_row(rows: list[Row], clues: Clues | None) -> int | None:
    """The fullest of the rows above the data that may hold titles, or the one with known ones."""
    width = Counter(_filled(cells) for _, cells in rows[:_SAMPLE]).most_common(1)[0][0]
    ranks: dict[int, tuple[int, int, bool]] = {}
    for at, (line, cells) in enumerate(rows[:_MOST_ABOVE]):
        known = sum(bool(clues.is_title(cell)) for cell in cells) if clues else 0
        titles = _numbered(cells) or (known > 1 and not ranks)
        if not titles and _filled(cells) >= min(width, 2) and _is_data(cells, rows, clues):
            break
        is_titled = known and len(cells) > 1
        if is_titled or titles or _filled(cells) + (not cells[0]) >= max(min(width, 2), width / 2):
            adjoins = at + 1 < len(rows) and rows[at + 1][0] == line + 1
            ranks[at] = (known, _filled(cells), adjoins)
    return max(ranks, key=ranks.__getitem__, default=None)


def _numbered(cells: list[str]) -> bool:
    """As pandas titles columns that have no names."""
    return len(cells) > 2 and cells == ["", *map(str, range(len(cells) - 1))]


def _is_data(cells: list[str], rows: list[Row], clues: Clues | None) -> bool:
    if not clues:
        measures = [cell for cell in cells if is_measure(cell)]
        years = len(measures) > 1 and all(re.fullmatch(r"(19|20)\d\d", m) for m in measures)
        return bool(measures) and not years and _filled(cells) > len(rows[-1][1]) / 2
    if any(map(clues.is_title, cells)):  # "file,0,1,2" is a header, though 1.jpg exists
        return any(clues.is_key(cell) and re.search(r"[./]", cell) for cell in cells) or (
            not clues.is_title(cells[0]) and bool(clues.is_key(cells[0]))
        )
    return any(clues.is_key(cell) or re.search(r"\w\.[a-z]\w{2,3}$", cell, re.I) for cell in cells)


def _without_units_and_total(body: list[Row]) -> tuple[list[Row], list[int]]:
    left = []
    if len(body) > 2:
        first, second = (sum(map(is_measure, cells)) for _, cells in body[:2])
        units = [
            cell for cell, below in zip(body[0][1], body[1][1], strict=False) if is_measure(below)
        ]
        if second and not first and any(Column("", "", [u, "1"]).kind == "text" for u in units):
            left.append(body[0][0])
        if re.fullmatch(r"(grand )?totals?:?|sum", body[-1][1][0].strip(), re.I):
            left.append(body[-1][0])
    return [row for row in body if row[0] not in left], left


def _columns(
    header: list[str], body: list[Row], grid: Grid, clues: Clues | None
) -> tuple[Column, ...]:
    long = [row for row in body if header and _filled(row[1][len(header) :])]
    if long and all(len(cells) == len(header) + 1 and cells[0].isdigit() for _, cells in body):
        header, long = ["", *header], []  # R leaves the rows' numbers without a title
    if long and not (clues and clues.takes_several(header[-1])):
        marks = grid.form.rpartition(" ")[2]
        raise InputError(f"Line {long[0][0]} has more cells than the header. Quote its {marks}.")
    for _, cells in long:
        cells[len(header) - 1 :] = [";".join(cells[len(header) - 1 :])]
    columns: dict[str, Column] = {}
    everything = zip_longest(header, *(cells for _, cells in body), fillvalue="")
    for number, (title, *cells) in enumerate(everything, 1):
        if (title := tidy(title)) or _filled(cells):
            name = title or f"column {number}"
            name = f"{name} (column {number})" if name in columns else name
            columns[name] = Column(name, title, cells, "," if grid.separator == ";" else ".")
    return tuple(columns.values())
