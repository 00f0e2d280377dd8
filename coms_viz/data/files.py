"""The files of a folder or a zip, read in place. Nothing is ever unpacked to disk."""

import contextlib
import hashlib
import os
import re
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO

from coms_viz.data import limits
from coms_viz.errors import InputError

_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "ehthumbs.db", "@eadir", "$recycle.bin"}
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_CLOCK_TICK_NS = 2 * 10**9  # the coarsest timestamps in common use (FAT)
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, IndexError)


@dataclass(frozen=True, slots=True)
class File:
    path: str  # relative to the dataset, with "/"
    location: str  # of the file itself, or of its zip
    member: int | None  # its place in the zip
    size: int
    stamp: str  # changes whenever the content may have
    settled: bool  # old enough that a further edit is sure to change the stamp

    def read(self) -> bytes:
        if self.size > limits.MAX_FILE_BYTES:
            raise InputError(f"The file is larger than {limits.MAX_FILE_BYTES // limits.GB} GB.")
        with self._open() as stream:
            # Asking for no more than the stated size bounds a member that lies about it.
            return stream.read(-1 if self.member is None else self.size + 1)

    def head(self) -> bytes:
        with self._open() as stream:
            return stream.read(16)

    def digest(self) -> str:
        if self.size <= limits.MAX_FILE_BYTES or self.member is not None:
            return hashlib.sha256(self.read()).hexdigest()
        with self._open() as stream:  # a long video
            return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]

    @contextlib.contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        try:
            if self.member is None:
                with open(self.location, "rb") as stream:
                    yield stream
            else:
                archive = _archive(self.location, _stamp(self.location, os.stat(self.location)))
                with archive.open(archive.infolist()[self.member]) as member:
                    yield member
        except FileNotFoundError:
            raise InputError("The file is no longer there.") from None
        except OSError as error:
            raise InputError(f"The file cannot be read ({error.strerror or error}).") from error
        except _ZIP_ERRORS as error:
            raise InputError(f"The file cannot be unpacked ({error}).") from error

    def unchanged(self) -> bool:
        """Whether the file is still as it was when listed."""
        try:
            return self.stamp.startswith(_stamp(self.location, os.stat(self.location)))
        except OSError:
            return False


def single_file(location: Path, path: str | None = None) -> File:
    try:
        return _plain_file(path or location.name, str(location.absolute()))
    except OSError as error:
        raise InputError(f"{location} cannot be read ({error.strerror}).") from error


def list_files(location: Path) -> list[File]:
    """Every file but hidden ones and system clutter, in natural order."""
    if not location.exists():
        raise InputError(f"{location} does not exist. Give a folder or a zip of images.")
    root = str(location.absolute())
    found = _walk(root, "", frozenset()) if location.is_dir() else _members(root, location.name)
    files = list(islice(found, limits.MAX_FILES + 1))
    check_count(files)
    return sorted(files, key=lambda file: natural_key(file.path))


def check_count(files: list[File]) -> None:
    if len(files) > limits.MAX_FILES:
        raise InputError(f"There are more than {limits.MAX_FILES:,} files. Use a part of them.")


def distinct(path: str, taken: set[str]) -> str:
    """Number a path if it is taken, as in "photo (2).jpg", and mark the result as taken."""
    (stem, suffix), copy = os.path.splitext(path), 1
    while path in taken:
        copy += 1
        path = f"{stem} ({copy}){suffix}"
    taken.add(path)
    return path


def natural_key(text: str) -> tuple[list[str], str]:
    """Sorts view_5 before view_10."""
    padded = re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text.casefold())
    return padded.split("/"), text


def clean_path(name: str) -> str:
    """One spelling for a path from any system: composed accents, "/" and no way upward."""
    text = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    return "/".join(part for part in re.split(r"[/\\]", text) if part not in ("", ".", ".."))


def is_clutter(path: str) -> bool:
    return any(part.startswith(".") or part.lower() in _CLUTTER for part in path.split("/"))


def _stamp(location: str, status: os.stat_result) -> str:
    return f"{location!a}|{status.st_size}|{status.st_mtime_ns}|{status.st_ctime_ns}|"


def _settled(status: os.stat_result) -> bool:
    return time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) > _CLOCK_TICK_NS


def _plain_file(path: str, location: str) -> File:
    status = os.stat(location)
    return File(path, location, None, status.st_size, _stamp(location, status), _settled(status))


def _walk(folder: str, prefix: str, above: frozenset[str]) -> Iterator[File]:
    real = os.path.realpath(folder)
    if real in above:  # a link that loops
        return
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        raise InputError(
            f"The folder {prefix or folder} cannot be read ({error.strerror})."
        ) from error
    for entry in entries:
        path = prefix + clean_path(entry.name)
        if is_clutter(entry.name):
            continue
        if entry.is_dir():
            yield from _walk(entry.path, path + "/", above | {real})
        elif entry.is_file() or (entry.is_symlink() and not os.path.exists(entry.path)):
            try:
                yield _plain_file(path, entry.path)
            except OSError:  # gone already; reading it will name it as skipped
                yield File(path, entry.path, None, 0, f"{entry.path!a}", settled=False)


@lru_cache(maxsize=4)
def _archive(location: str, stamp: str) -> zipfile.ZipFile:
    return zipfile.ZipFile(location)


def _members(location: str, name: str) -> Iterator[File]:
    try:
        status = os.stat(location)
        stamp = _stamp(location, status)
        members = _archive(location, stamp).infolist()
    except (OSError, ValueError, *_ZIP_ERRORS) as error:
        raise InputError(f"{name} is not a folder or a complete zip file.") from error
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise InputError("The zip is encrypted. Save it again without a password.")
    if sum(member.file_size for member in members) > limits.MAX_UNPACKED_BYTES:
        most = limits.MAX_UNPACKED_BYTES // limits.GB
        raise InputError(f"The zip unpacks to more than {most} GB. Unpack it and open the folder.")
    taken: set[str] = set()
    for index, member in enumerate(members):
        written = member.filename
        if not member.flag_bits & _UTF8_NAME:
            with contextlib.suppress(UnicodeError):  # a Mac writes UTF-8 and leaves the flag unset
                written = written.encode("cp437").decode()
        path = clean_path(written)
        if path and not written.endswith(("/", "\\")) and not is_clutter(path):
            path = distinct(path, taken)
            yield File(path, location, index, member.file_size, f"{stamp}{index}", _settled(status))
