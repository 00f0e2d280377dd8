"""The cleaned copy of a dataset: its kept files, byte for byte, in folders by split and class."""

import hashlib
import os
import re
import secrets
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

from coms_viz.data.dataset import CHANGES, CHANGES_COLUMNS, Dataset, Item, Skipped
from coms_viz.data.exports import Row, to_csv
from coms_viz.data.files import File
from coms_viz.data.folders import role_of
from coms_viz.data.reviews.outcome import Outcome
from coms_viz.data.text import count, some
from coms_viz.errors import InputError
from coms_viz.progress import Progress, silent

_NO_SPLIT = "unsplit"
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$')  # somewhere, or it would hide the file
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.I)
_LONGEST = 200  # bytes of a name, which leaves room to number it


class Splits:
    """The split that each item is in: its side, but a validation set stays one."""

    def __init__(self, dataset: Dataset) -> None:
        columns = dataset.columns.values()
        self._columns = [c for c in columns if any(role_of(str(v)) == "tra" for v in {*c.values()})]

    def of(self, item: Item) -> str:
        if not item.side:
            return ""
        written = [str(column.get(item.path, "")) for column in self._columns]
        roles = filter(None, map(role_of, (*written, *item.path.split("/")[:-1])))
        return "val" if next(roles, None) == "val" else item.side


@dataclass(frozen=True, eq=False)
class Cleaning:
    """What a cleaned copy holds, and how it differs from the dataset.

    Attributes
    ----------
    kept : int
        The number of images and shots.
    dropped : list of dict
        Each has a "path" and a "reason".
    relabelled : list of dict
        Each has a "path", and its class as "from" and "to". Several classes are joined by ";".
    skipped : tuple
        The files that cannot be read, which are left out. Each has a `path` and a `reason`.
    notes : tuple of str
    """

    outcome: Outcome
    unreadable: tuple[Skipped, ...] = ()

    @property
    def kept(self) -> int:
        return len(self._items)

    @property
    def dropped(self) -> list[dict[str, str]]:
        gone = self.outcome.dropped
        paths = self.outcome.original.by_path
        return [{"path": path, "reason": gone[path]} for path in paths if path in gone]

    @property
    def relabelled(self) -> list[dict[str, str]]:
        was, now = self.outcome.original.by_path, self.outcome.relabelled
        return [
            {"path": path, "from": ";".join(was[path].labels), "to": ";".join(now[path])}
            for path in (item.path for item in self._items)
            if path in now
        ]

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return tuple(dict.fromkeys((*self.outcome.dataset.skipped, *self.unreadable)))

    @cached_property
    def notes(self) -> tuple[str, ...]:
        notes, classes = [], self._classes
        if (loose := [f.path for f in classes if not classes[f]]) and self._folders:
            notes.append(
                f"With no single class, {count(len(loose), 'file')} cannot lie in a class's folder:"
                f" {some(loose)}. {CHANGES} has any labels."
            )
        if cut := sorted(file.path for file in classes if file.path in self._cut):
            notes.append(f"Videos are copied whole, with the shots that were dropped: {some(cut)}.")
        if changed := [f"'{a}' as '{b}'" for a, b in self._folders.items() if a != b]:
            notes.append(f"To suit every system, folders name {some(changed)}.")
        return (*self.outcome.dataset.notes, *notes)

    @cached_property
    def places(self) -> dict[File, str]:
        """Each kept file's path in the copy. Those that keep their class have first pick."""
        splits = {item.file: self._splits.of(item) for item in reversed(self._items)}
        fallback = _NO_SPLIT * any(splits.values())
        homes = {
            _joined(s or fallback, f) for s in {*splits.values()} for f in self._folders.values()
        }
        taken, places = {name.casefold() for name in (CHANGES, *homes)}, {}
        moved = self.outcome.relabelled
        for file in sorted(self._classes, key=lambda file: file.path in moved):
            *folders, name = map(_portable, file.path.split("/"))
            if self._folders or fallback:
                folders = [splits[file] or fallback, self._folders.get(self._classes[file], "")]
            places[file] = _free(_joined(*folders, name), taken)
        return places

    @property
    def size(self) -> int:
        return sum(file.size for file in self.places)

    def changes(self) -> bytes:
        """A row for each file that was left out or relabelled, or whose place does not tell all."""
        outcome, rows = self.outcome, []
        now = {item.path: item for item in self._items}
        for path, old in outcome.original.by_path.items():
            was = ";".join(old.labels)
            if path in outcome.dropped:
                rows.append((path, "dropped", was, "", "", outcome.dropped[path]))
            elif item := now.get(path):
                place = self.places[item.file]
                changes = {
                    "relabelled": path in outcome.relabelled,
                    "renamed": place.rpartition("/")[2] != item.file.path.rpartition("/")[2],
                    "in no class's folder": item.labels and not self._classes[item.file],
                }
                if change := next((name for name, made in changes.items() if made), ""):
                    rows.append((path, change, was, ";".join(item.labels), place, ""))
        rows += [(entry.path, "skipped", "", "", "", entry.reason) for entry in self.skipped]
        return to_csv([dict(zip(CHANGES_COLUMNS, r, strict=True)) for r in rows], CHANGES_COLUMNS)

    def sheet(self) -> bytes:
        """Every file where it lies, with its new label. One that is left out has none."""
        reasons = {entry.path: entry.reason for entry in self.unreadable} | self.outcome.dropped
        dataset, rows = self.outcome.dataset, list[Row]()
        for path, item in (dataset.whole or dataset).by_path.items():
            out = path in reasons
            rest = {"split": self._splits.of(item), "keep": not out, "reason": reasons.get(path)}
            labels = ("",) if out else item.labels or ("",)
            rows += [{"file": path, "label": label, **rest} for label in labels]
        return to_csv(rows)

    def write_zip(self, stream: IO[bytes], progress: Progress = silent) -> None:
        with zipfile.ZipFile(stream, "w") as archive:

            def opened(place: str, size: int) -> IO[bytes]:
                return archive.open(place, "w", force_zip64=size > 2**30)

            self._copy(opened, progress)
            # Streamlit tells large downloads apart by little but their two ends.
            archive.comment = hashlib.sha256(self.changes()).hexdigest().encode()

    def write(self, target: Path, progress: Progress = silent) -> None:
        """A folder, a .zip or only a .csv. The target appears when it is whole, or not at all."""
        check_target(target, self.outcome.original)
        kind = target.suffix.lower()
        if kind != ".csv" and self.size > shutil.disk_usage(target.absolute().parent).free:
            raise InputError(
                f"The disk has no room for {self.size / 10**9:.1f} GB. A .csv is a sheet alone."
            )

        def opened(place: str, size: int) -> IO[bytes]:
            (partial / place).parent.mkdir(parents=True, exist_ok=True)
            return (partial / place).open("xb")

        with _whole_or_nothing(target) as partial:
            if kind == ".csv":
                partial.write_bytes(self.sheet())
            elif kind == ".zip":
                with partial.open("xb") as stream:
                    self.write_zip(stream, progress)
            else:
                self._copy(opened, progress)

    def _copy(self, opened: Callable[[str, int], IO[bytes]], progress: Progress) -> None:
        for done, (file, place) in enumerate(self.places.items()):
            progress("Copying", done, len(self.places))
            with opened(place, file.size) as copy:
                for block in _blocks(file):
                    copy.write(block)
        with opened(CHANGES, 0) as copy:
            copy.write(self.changes())

    @cached_property
    def _items(self) -> list[Item]:
        unreadable = {entry.path for entry in self.unreadable}
        return [item for item in self.outcome.dataset.items if item.path not in unreadable]

    @cached_property
    def _splits(self) -> Splits:
        return Splits(self.outcome.dataset)

    @cached_property
    def _cut(self) -> set[str]:
        return {self.outcome.original.by_path[path].file.path for path in self.outcome.dropped}

    @cached_property
    def _classes(self) -> dict[File, str]:
        """Each kept file's class, if it has one. A video has the one that its shots agree on."""
        found = defaultdict(set)
        for item in self._items:
            found[item.file].add(item.label or "")
        return {file: own.pop() if len(own) == 1 else "" for file, own in found.items()}

    @cached_property
    def _folders(self) -> dict[str, str]:
        names = sorted({*self._classes.values()} - {""}, key=lambda n: (_portable(n) != n, n))
        taken = {CHANGES}
        return {name: _free(_portable(name), taken) for name in names}


def check_target(target: Path, dataset: Dataset) -> None:
    """Folders are compared, not names: a disk may ignore case, and a dataset may hold links."""
    if os.path.lexists(target):
        raise InputError(f"{target} exists already. Choose a new name.")
    parent = target.absolute().parent
    if not parent.is_dir():
        raise InputError(f"{target} cannot be written: its folder does not exist.")
    if dataset.location and dataset.location.is_dir():
        own = {Path(item.file.location).parent for item in dataset.items}
        inside = {_inode(folder) for folder in (dataset.location, *own) if os.path.isdir(folder)}
        real = parent.resolve()
        if inside & {_inode(folder) for folder in (real, *real.parents)}:
            raise InputError(f"{target} lies inside the dataset. Choose a place outside it.")


def _inode(folder: Path) -> object:
    status = os.stat(folder)
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(folder)


@contextmanager
def _whole_or_nothing(target: Path) -> Iterator[Path]:
    partial = target.with_name(f".coms-viz-{secrets.token_hex(4)}")
    try:
        yield partial
        if os.path.lexists(target):
            raise InputError(f"{target} was made by something else meanwhile.")
        partial.rename(target)
    except OSError as error:
        raise InputError(f"{target} cannot be written ({error.strerror}).") from error
    finally:
        shutil.rmtree(partial) if partial.is_dir() else partial.unlink(missing_ok=True)


def _blocks(file: File) -> Iterator[bytes]:
    try:
        with file.open() as stream:
            while block := stream.read(2**20):
                yield block
        if not file.unchanged():
            raise InputError("The file has changed since it was listed. Try again.")
    except InputError as error:
        raise InputError(f"{file.path}: {error}") from error


def _joined(*parts: str) -> str:
    return "/".join(filter(None, parts))


def _portable(name: str) -> str:
    """A name that Windows, macOS and Linux all take as that of one visible file."""
    if len(name.encode()) > _LONGEST:
        stem, suffix = os.path.splitext(name)
        name = stem.encode()[: _LONGEST - 40].decode(errors="ignore") + suffix[:10]
    return "_" * bool(_DEVICE.match(name)) + _FORBIDDEN.sub("_", name)


def _free(path: str, taken: set[str]) -> str:
    """As `files.distinct`, for a disk that ignores letter case."""
    stem, suffix = os.path.splitext(path)
    copy = 1
    while path.casefold() in taken:
        path = f"{stem} ({(copy := copy + 1)}){suffix}"
    taken.add(path.casefold())
    return path
