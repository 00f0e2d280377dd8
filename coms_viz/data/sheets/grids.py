"""A sheet's bytes as rows of text cells, in each way that they could be meant."""

import csv
import io
import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, time
from functools import partial
from typing import Any

from coms_viz.data import limits, text
from coms_viz.errors import InputError

type Row = tuple[int, list[str]]  # its line, and its cells

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
_WORKBOOK = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(r'\A(.*\n){0,2}?\s*(\[\s*)?\{\s*"')


@dataclass(frozen=True)
class Grid:
    rows: Callable[[], Iterator[Row]]  # none of them empty
    form: str  # in words
    encoding: str | None = None
    separator: str | None = None
    worksheet: str | None = None
    headed: bool = False  # whether the first row is known to be the header


def grids_of(data: bytes, encoding: str | None = None) -> list[Grid]:
    """One for each worksheet of a workbook, or each separator that text may have."""
    if len(data) > limits.MAX_SHEET_BYTES:
        raise InputError(f"The sheet is larger than {limits.MAX_SHEET_BYTES // 10**6} MB.")
    if data.startswith(_WORKBOOK):
        return _worksheets(data)
    content, encoding = text.decode(data, encoding)
    if _JSON.match(content[:10_000]):
        return [
            Grid(partial(iter, rows), "JSON", encoding, headed=True) for rows in _records(content)
        ]
    told = re.match(r"sep=(.)\r?$", content[:8], re.MULTILINE)  # a line for Excel
    return [
        Grid(
            partial(_split, content[5:] if told else content, separator),
            f"text parted by {SEPARATORS.get(separator, separator)}",
            encoding,
            separator,
        )
        for separator in (told[1] if told else SEPARATORS)
    ]


def _split(content: str, separator: str) -> Iterator[Row]:
    source = io.StringIO(content, newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"Line {line} of the sheet cannot be read. Is a quotation mark never closed? ({error})"
        ) from error


def _worksheets(data: bytes) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    def rows(name: str) -> list[Row]:
        merges = b"opendocument" not in data[:100]  # calamine finds none in such a file
        sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
        if math.prod(last + 1 for last in sheet.end or ()) > limits.MAX_SHEET_CELLS:
            raise InputError(f"The worksheet '{name}' has over {limits.MAX_SHEET_CELLS:,} cells.")
        grid = [[*map(_written, row)] for row in sheet.to_python(skip_empty_area=False)]
        for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
            for cells in grid[top + 1 : bottom + 1]:  # a merged cell holds for each of its rows
                cells[left : left + 1] = grid[top][left : left + 1]
        return [(line, cells) for line, cells in enumerate(grid, 1) if any(map(str.strip, cells))]

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [one.name for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
        found = {name: rows(name) for name in names}
    except CalamineError as error:
        raise InputError(
            f"The sheet is a zip, or a workbook that is damaged, locked or too large ({error})."
        ) from error
    return [Grid(partial(iter, found[n]), "a workbook", worksheet=n) for n in names if found[n]]


def _records(content: str) -> list[list[Row]]:
    """JSON Lines or an array of objects. A lone object may also map names to values."""
    records: list[tuple[int, Any]] = []
    decoder, start, at, line = json.JSONDecoder(), re.compile(r"\S"), 0, 1
    end = 0
    try:
        while found := start.search(content, end):
            line, at = line + content.count("\n", at, found.start()), found.start()
            value, end = decoder.raw_decode(content, at)
            records += enumerate(value, line) if isinstance(value, list) else [(line, value)]
        flat = [(line, dict(_flat(record))) for line, record in records]
    except (ValueError, RecursionError) as error:
        raise InputError(f"The sheet is not valid JSON ({error}).") from error
    names = list(dict.fromkeys(name for _, record in flat for name in record))
    rows = [(line, [record.get(name, "") for name in names]) for line, record in flat]
    readings = [[(0, names), *rows]]
    if len(flat) == 1:
        readings.append([(0, ["name", "value"]), *((1, list(pair)) for pair in flat[0][1].items())])
    return readings


def _flat(record: object, above: str = "") -> Iterator[tuple[str, str]]:
    if not isinstance(record, dict):
        raise ValueError("each row must be an object")
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{above}{name}.")
        else:
            yield above + name, _written(value)


def _written(value: object) -> str:
    """A typed cell as a person would write it."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    written = json.dumps(value, ensure_ascii=False) if isinstance(value, list) else str(value)
    return "" if value is None else written.encode(errors="replace").decode()
