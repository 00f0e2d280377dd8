"""A review's file: JSON Lines that only grow. A heading, then steps, undos and redos in order."""

import contextlib
import os
import secrets
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from coms_viz.data import limits
from coms_viz.data.reviews.steps import Step, read_step, written
from coms_viz.errors import InputError
from coms_viz.locations import data_folder

FORMAT, FORMAT_VERSION = "coms-viz review", 1
LOCAL = "local"  # the owner who sits at this machine
LOCK = threading.RLock()  # tabs are threads
_Line = Step | tuple[str, str] | None  # a step; "undo" or "redo" with a step's id; or damage


@dataclass(frozen=True)
class Heading:
    """Which dataset a review is of."""

    dataset: str
    place: str  # a digest of where it lay
    count: int
    cleaned: str  # as `Dataset.cleaned`
    anchors: tuple[tuple[str, str], ...]  # a few of its files' paths and digests

    @classmethod
    def of(cls, line: bytes, name: str) -> Heading:
        try:
            record = orjson.loads(line.removeprefix(b"\xef\xbb\xbf"))
            if record["format"] != FORMAT:
                raise ValueError
            if record["version"] <= FORMAT_VERSION:
                anchors = tuple((str(path), str(digest)) for path, digest in record["anchors"])
                dataset, place, cleaned = (str(record[k]) for k in ("dataset", "place", "cleaned"))
                return cls(dataset, place, int(record["count"]), cleaned, anchors)
        except ValueError, TypeError, KeyError:
            raise InputError(f"{name} is not a review that coms-viz saved.") from None
        raise InputError(f"{name} was saved by a later coms-viz. Upgrade to open it.")


class Log:
    """With no path, it lives in memory alone."""

    def __init__(self, content: bytes, name: str, path: Path | None = None) -> None:
        self.name, self.path = name, path
        self._lines: dict[bytes, _Line] = {}
        self._stamp: object = None
        self._take(content)

    @classmethod
    def open(cls, path: Path) -> Log:
        try:
            with path.open("rb") as stream:
                return cls(stream.read(limits.MAX_REVIEW_BYTES + 1), path.name, path)
        except OSError as error:
            raise InputError(f"The review {path} cannot be read ({error.strerror}).") from error

    @classmethod
    def begin(cls, heading: Heading, path: Path | None) -> Log:
        line = orjson.dumps({"format": FORMAT, "version": FORMAT_VERSION, **vars(heading)}) + b"\n"
        if path:
            partial = path.with_name(f".{secrets.token_hex(8)}")
            _append(partial, line, create=True)
            partial.replace(path)
        return cls(line, path.name if path else "The review", path)

    def refresh(self) -> bool:
        """Take in what other tabs and programs have added. False if it has been deleted."""
        if self.path:
            try:
                status = self.path.stat()
            except FileNotFoundError:
                return False
            if (stamp := (status.st_size, status.st_mtime_ns)) != self._stamp:
                self._take(self.path.read_bytes())
                self._stamp = stamp
        return True

    def add(self, entry: Step | Mapping[str, str]) -> None:
        """It is on the disk when this returns."""
        line = b""
        with contextlib.suppress(orjson.JSONEncodeError):
            line = orjson.dumps(written(entry) if isinstance(entry, Step) else entry) + b"\n"
        self._lines[line.strip()] = read = _read(line)
        if not read:  # it would seem saved, and be gone
            raise InputError("That holds text or a number that cannot be saved in a review.")
        if not self.content.endswith(b"\n"):  # a write was cut short
            line = b"\n" + line
        _check_size(len(self.content) + len(line))
        if self.path:
            _append(self.path, line)
            self.refresh()
        else:
            self._take(self.content + line)

    def _take(self, content: bytes) -> None:
        _check_size(len(content))
        first, *lines = content.split(b"\n")
        self.heading, self.content = Heading.of(first, self.name), content
        self.damaged = 0
        steps: dict[str, Step] = {}
        undone: dict[str, bool] = {}  # in the order of undoing; whether each can still be redone
        for line in filter(bytes.strip, lines):
            if line not in self._lines:
                self._lines[line] = _read(line)
            match self._lines[line]:
                case Step() as step:
                    steps[step.id] = step
                    undone = dict.fromkeys(undone, False)
                case ("undo", target) if target in steps:
                    undone[target] = True
                case ("redo", target):
                    undone.pop(target, None)
                case None:
                    self.damaged += 1
        self.steps = tuple(step for step in steps.values() if step.id not in undone)
        self.undone = tuple(steps[target] for target, possible in undone.items() if possible)


def folder_of(owner: str) -> Path:
    return data_folder() / "reviews" / owner


def logs_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.jsonl"))


def heading_of(path: Path) -> Heading | None:
    """None for a file that this release cannot open, which is then left alone."""
    with contextlib.suppress(OSError, InputError), path.open("rb") as stream:
        return Heading.of(stream.readline(2**20), path.name)
    return None


def delete(path: Path) -> None:
    path.unlink(missing_ok=True)


def _check_size(size: int) -> None:
    if size > limits.MAX_REVIEW_BYTES:
        raise InputError(f"A review can hold {limits.MAX_REVIEW_BYTES // 10**6} MB at most.")


def _read(line: bytes) -> _Line:
    try:
        record: Any = orjson.loads(line)
        for verb in ("undo", "redo"):
            if verb in record:
                return verb, str(record[verb])
        return read_step(record)
    except ValueError, TypeError, AttributeError:
        return None


def _append(path: Path, line: bytes, *, create: bool = False) -> None:
    def opener(name: str, flags: int) -> int:  # a deleted log must not return without its heading
        return os.open(name, flags if create else flags & ~os.O_CREAT, 0o600)

    try:
        if create:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(path, "ab", opener=opener) as stream:
            stream.write(line)
            stream.flush()
            os.fsync(stream.fileno())
    except OSError as error:
        raise InputError(
            f"The decision was not made, as the review cannot be saved ({error.strerror})."
            " COMS_VIZ_DATA names the folder for reviews."
        ) from error
