"""CSV and zip exports in which users' text stays text."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence

from coms_viz.data import images, video
from coms_viz.data.dataset import Dataset, Item
from coms_viz.errors import InputError

type Row = Mapping[str, object]
EXPORTED = "exported_as"  # repeats a file's labels, so that an edited row can be told from the rest

# A spreadsheet would run these as formulas. Leading quotes count, so that escaping can be undone.
_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")


def escape_cell(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unescape_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def column_names(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(column for row in rows for column in row))


def to_csv(rows: Sequence[Row], columns: Sequence[str] = ()) -> bytes:
    """UTF-8 with the mark that Excel needs."""
    columns = columns or sorted(column_names(rows), key=EXPORTED.__eq__) or ["file", "label"]
    text = io.StringIO()
    writer = csv.writer(text)
    lines: list[Sequence[object]] = [columns, *([row.get(c) for c in columns] for row in rows)]
    for cells in lines:
        writer.writerow(escape_cell(cell) if isinstance(cell, str) else cell for cell in cells)
    return text.getvalue().encode("utf-8-sig")


def item_rows(item: Item, **columns: object) -> list[Row]:
    """One row for each of an item's labels, in the form that loads back as labels."""
    rest = {**item.times, **columns, EXPORTED: ";".join(item.labels)}
    return [{"file": item.path, "label": name, **rest} for name in item.labels or ("",)]


def outcome_rows(dataset: Dataset) -> list[Row]:
    """What the last sheet of labels did, itself in the form that loads back as labels."""
    report, items = dataset.label_report, dataset.by_path
    assert report
    outcomes = {path: f"was {', '.join(old) or 'unlabelled'}" for path, old, _ in report.changes}
    outcomes |= dict.fromkeys(report.unmatched_rows, "matches no file")
    outcomes |= dict.fromkeys(report.files_without_row, "has no row, so is unchanged")
    rows: list[Row] = []
    for path, outcome in outcomes.items():
        unknown: list[Row] = [{"file": path, "label": "", "outcome": outcome}]
        rows += item_rows(items[path], outcome=outcome) if path in items else unknown
    return rows


def to_zip(items: Iterable[Item]) -> bytes:
    """The items' own files, byte for byte, and each shot's keyframe."""
    buffer = io.BytesIO()
    problems = []
    with zipfile.ZipFile(buffer, "w") as archive, video.unpacking_once():
        for item in dict.fromkeys(items):
            try:
                if item.shot:
                    archive.writestr(f"{item.path}.jpg", images.jpeg(item.picture().pixels, 95))
                else:
                    archive.writestr(item.path, item.file.read())
            except InputError as error:
                problems.append({"file": item.path, "reason": str(error)})
        if problems:
            archive.writestr("skipped.csv", to_csv(problems))
    return buffer.getvalue()
