"""Labels from a table of files and labels, as people really save it."""

import csv
import io
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from coms_viz.data import limits
from coms_viz.data.dataset import Dataset, Item, LabelReport
from coms_viz.data.exports import unescape_cell
from coms_viz.data.files import clean_path, natural_key
from coms_viz.data.folders import shared_start
from coms_viz.errors import InputError

_SEPARATORS = ",;\t| "
_FILE_HEADER = re.compile(r"(file|image|img|photo|picture|shot)?s?(name|path|file|id)?s?")
_LABEL_HEADER = re.compile(r"(label|class|classe|category|categorie|concept|tag)s?(name)?s?\d*")
_NO_VALUE = {"", "n/a", "#n/a", "na", "nan", "null", "-"}


class _Finder:
    """Finds items by path, by any ending of a path, or without the extension."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.exact: dict[str, set[int]] = defaultdict(set)
        self.loose: dict[str, set[int]] = defaultdict(set)
        self.items = items
        for index, item in enumerate(items):
            for path in {item.path, item.file.path}:  # a video's name stands for all its shots
                self.exact[path].add(index)
                for ending in self._endings(path):
                    self.loose[ending].add(index)
                    if not item.shot or path == item.file.path:
                        self.loose[os.path.splitext(ending)[0]].add(index)

    @staticmethod
    def _endings(path: str) -> list[str]:
        parts = _tidy(path).casefold().split("/")
        return ["/".join(parts[start:]) for start in range(len(parts))]

    def find(self, cell: str) -> set[int]:
        path = clean_path(unescape_cell(cell))
        if path in self.exact:
            return self.exact[path]
        endings = self._endings(clean_path(unescape_cell(cell.strip())))
        for ending in endings:
            found = self.loose.get(ending, set())
            if ending != endings[0]:
                # Extra folders may precede a whole path, but cat/1.jpg must not match dog/1.jpg.
                found = {i for i in found if ending in self._whole(self.items[i])}
            if found:
                return found
        return set()

    def _whole(self, item: Item) -> set[str]:
        shared = self.wrapper
        paths = {_tidy(path).casefold() for path in (item.path, item.file.path)}
        return paths | {path.removeprefix(shared) for path in paths}

    @cached_property
    def wrapper(self) -> str:
        folders = [item.path.split("/")[:-1] for item in self.items]
        return "".join(f"{_tidy(part).casefold()}/" for part in folders[0][: shared_start(folders)])


def apply_table(dataset: Dataset, table: bytes) -> Dataset:
    """Lay a CSV over a dataset's labels. Repeated rows, or ";" in a cell, give several."""
    finder = _Finder(dataset.items)
    rows = _rows(table, finder)
    header, file_column, label_columns = _columns(rows, finder)
    known = dataset.class_counts
    given: dict[int, list[str]] = {}
    unmatched = []
    for line, cells in rows:
        name = cells[file_column] if file_column < len(cells) else ""
        if line <= header[0] or not name.strip() or cells == header[1]:
            continue
        found = finder.find(name)
        files = sorted({dataset.items[index].file.path for index in found})
        if len(files) > 1:
            raise InputError(
                f"Line {line} of the table names '{name}', which could be {files[0]} or {files[1]}."
                " Write its folder and extension too."
            )
        if not found:
            unmatched.append(name.strip())
            continue
        if header[1] and any(cell.strip() for cell in cells[len(header[1]) :]):
            if label_columns[-1] != len(header[1]) - 1:
                raise InputError(f"Line {line} has more cells than the header. Quote its commas.")
            extra = cells[len(header[1]) :]
        else:
            extra = []
        written = [cells[column] for column in label_columns if column < len(cells)] + extra
        for index in found:
            given.setdefault(index, []).extend(n for cell in written for n in _split(cell, known))
    if not any(given.values()):
        raise InputError("The table's label column is empty.")
    spelling = _spellings((name for names in given.values() for name in names), known)
    labels = [
        tuple(dict.fromkeys(spelling[name] for name in given[index]))
        if index in given
        else item.labels
        for index, item in enumerate(dataset.items)
    ]
    pairs = zip(dataset.items, labels, strict=True)
    unlisted = [item.path for index, item in enumerate(dataset.items) if index not in given]
    if dataset.label_report:
        unlisted = sorted({*unlisted} & {*dataset.label_report.files_without_row}, key=natural_key)
    report = LabelReport(
        tuple(unmatched),
        tuple(unlisted),
        tuple((item.path, item.labels, new) for item, new in pairs if set(new) != set(item.labels)),
        tuple(sorted({*spelling.values()} - {*known})) if known else (),
    )
    return replace(dataset.with_labels(labels), label_report=report)


def _tidy(text: str) -> str:
    visible = re.sub("[\0\u200b\ufeff]", "", text)
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def _rows(table: bytes, finder: _Finder) -> list[tuple[int, list[str]]]:
    """Numbered rows, split by whichever separator lets the most cells name files."""
    from bs4.dammit import UnicodeDammit

    if len(table) > limits.MAX_SHEET_BYTES:
        raise InputError(f"The table is larger than {limits.MAX_SHEET_BYTES // 10**6} MB.")
    if table.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise InputError("The table is a workbook. Save it as CSV.")
    text = UnicodeDammit(table, user_encodings=["utf-8", "windows-1252"]).unicode_markup

    def split(separator: str) -> Iterator[tuple[int, list[str]]]:
        source = io.StringIO(text, newline="")
        reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
        return ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))

    def named_files(separator: str) -> int:
        rows = (cells for _, cells in islice(split(separator), 2000) if len(cells) > 1)
        return sum(any(map(finder.find, cells)) for cells in rows)

    try:
        separator = max(_SEPARATORS, key=named_files)
        if not named_files(separator):
            example = finder.items[0].path if finder.items else "coast/1.jpg"
            raise InputError(
                "No row of the table names a file of the dataset and a label, as in:"
                f" {example},coast"
            )
        rows = list(split(separator))
    except csv.Error as error:
        raise InputError(f"The table is not valid CSV ({error}).") from error
    for line, cells in rows:
        swallowed = (part for cell in cells if "\n" in cell for part in cell.splitlines()[1:])
        if any(finder.find(part.split(separator)[0]) for part in swallowed):
            raise InputError(
                f"A quotation mark above line {line + 1} of the table is never closed."
            )
    return rows


def _columns(
    rows: list[tuple[int, list[str]]], finder: _Finder
) -> tuple[tuple[int, list[str]], int, list[int]]:
    """The header (line 0 if there is none), the column of files and the columns of labels."""
    hits = Counter(
        column for _, cells in rows[:2000] for column, cell in enumerate(cells) if finder.find(cell)
    )
    first = next(
        at for at, (_, cells) in enumerate(rows) if len(cells) > 1 and any(map(finder.find, cells))
    )
    for line, cells in reversed(rows[:first]):
        names = [re.sub(r"[\W_]", "", cell.casefold()) for cell in cells]
        labels = [column for column, name in enumerate(names) if _LABEL_HEADER.fullmatch(name)]
        files = [column for column in hits if column not in labels and column < len(names)]
        if labels and files:
            titled = [c for c in files if _FILE_HEADER.fullmatch(names[c]) and names[c] != "id"]
            return (line, cells), max(sorted(titled or files), key=hits.__getitem__), labels
    file_column = max(hits, key=lambda column: (hits[column], -column))
    filled = {c for _, cells in rows[first:] for c, cell in enumerate(cells) if cell.strip()}
    others = sorted(filled - {file_column})
    if len(others) != 1:
        raise InputError(
            "It is unclear which column holds the labels. Head it with the word label."
        )
    # A row above the first match is a header unless it looks like a file's name.
    titles = [
        line
        for line, cells in rows[:first]
        if not re.search(r"\.\w{3,4}\b", "".join(cells[file_column : file_column + 1]))
    ]
    return (max(titles, default=0), []), file_column, others


def _split(cell: str, known: Collection[str]) -> list[str]:
    whole = unescape_cell(cell)
    if whole in known:
        return [whole]
    names = (_tidy(name) for name in re.split(r"[;|]", unescape_cell(cell.strip())))
    return [name for name in names if name in known or name.casefold() not in _NO_VALUE]


def _spellings(names: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """Coast and coast are one class, spelled as the dataset does or else as most rows do."""
    counts = Counter(names)
    usual = {name.casefold(): name for name, _ in reversed(counts.most_common())}
    usual |= {name.casefold(): name for name in known}
    return {name: name if name in known else usual[name.casefold()] for name in counts}
