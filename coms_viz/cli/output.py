"""Results on standard output; progress and remarks on standard error."""

import json
import math
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

from coms_viz.data.dataset import Dataset, Skipped
from coms_viz.data.exports import Row, column_names
from coms_viz.data.listing import list_files
from coms_viz.data.reviews.log import heading_of
from coms_viz.errors import InputError, printable
from coms_viz.progress import Progress

_MOST_REMARKS = 20
_RESULTS = (".csv", ".npz", ".html")


def remark(text: str) -> None:
    print(printable(text), file=sys.stderr)


@contextmanager
def reporting() -> Iterator[Progress]:
    """A bar on a terminal, and elsewhere one line for each stage."""
    if not sys.stderr.isatty():
        seen: set[str] = set()

        def announce(stage: str, done: int, total: int) -> None:
            if stage not in seen:
                seen.add(stage)
                remark(f"{stage}...")

        yield announce
        return
    from rich.console import Console
    from rich.progress import Progress as Bars

    with Bars(console=Console(stderr=True), transient=True) as bars:
        task = bars.add_task("Starting")

        def advance(stage: str, done: int, total: int) -> None:
            if stage != bars.tasks[0].description:
                bars.reset(task, description=stage)
            bars.update(task, completed=done, total=total)

        yield advance


def show_table(rows: Sequence[Row], title: str = "") -> None:
    if title:
        print(f"\n{title}" + ("" if rows else ": none"))
    columns = column_names(rows)
    cells = [
        columns,
        *([printable(str("" if row.get(c) is None else row[c])) for c in columns] for row in rows),
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells if rows else ():
        print(
            "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()
        )


def finish(
    dataset: Dataset,
    as_json: bool,
    answer: dict[str, Any],
    tables: Mapping[str, Sequence[Row]],
    also_skipped: Iterable[Skipped] = (),
    also_notes: Iterable[str] = (),
) -> None:
    """Print `answer` as one JSON object, or else the tables, and account for every file."""
    skipped = list(dict.fromkeys([*dataset.skipped, *also_skipped]))
    notes = list(dict.fromkeys([*dataset.notes, *also_notes]))
    remarks = [f"Skipped {entry.path}: {entry.reason}" for entry in skipped]
    answer = answer | {"skipped": [asdict(entry) for entry in skipped], "notes": notes}
    if report := dataset.label_report:
        answer |= {
            "unmatched_rows": report.unmatched_rows,
            "files_without_row": report.files_without_row,
        }
        remarks += [f"The row for {name} matches no file." for name in report.unmatched_rows]
        remarks += [f"No row names {path}." for path in report.files_without_row]
    if as_json:
        print(json.dumps(_finite(answer)))
    else:
        for title, rows in tables.items():
            show_table(rows, title)
    for line in notes + remarks[:_MOST_REMARKS]:
        remark(line)
    if len(remarks) > _MOST_REMARKS:
        remark(f"...and {len(remarks) - _MOST_REMARKS} more; --json lists them all.")


def check_target(path: Path, *inputs: Path | str | None) -> None:
    """Refuse a target that is an input or cannot be written: before the work is done, not after."""
    if path.is_dir() or not path.absolute().parent.is_dir():
        raise InputError(f"{path} cannot be written: it is a folder, or its folder does not exist.")
    if path.is_file() and any(_is_part_of(path, Path(given)) for given in inputs if given):
        raise InputError(f"{path} is an input, and would be overwritten. Choose another name.")
    if path.is_file() and heading_of(path):
        raise InputError(f"{path} is a review, and would be overwritten. Choose another name.")
    if path.is_file() or not path.exists():
        try:
            tempfile.TemporaryFile(dir=path.absolute().parent).close()
        except OSError as error:
            raise InputError(f"{path} cannot be written ({error.strerror}).") from error


def write(path: Path, content: bytes) -> None:
    with writing(path) as stream:
        stream.write(content)


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """An interrupted write leaves the old file whole."""
    if path.exists() and not path.is_file():  # a device or a pipe
        with path.open("wb") as stream:
            yield stream
        return
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with partial.open("wb") as stream:
            yield stream
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    remark(f"Wrote {path}")


def _is_part_of(path: Path, given: Path) -> bool:
    """Files are compared, not names: a disk may ignore case, and a dataset may hold links."""
    if not given.is_dir():
        return given.exists() and path.samefile(given)
    if path.suffix.lower() in _RESULTS and path.stem.lower() != "metadata":
        return False  # an earlier result, kept beside the pictures
    size = path.stat().st_size
    return any(file.size == size and path.samefile(file.location) for file in list_files(given))


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(entry) for key, entry in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
