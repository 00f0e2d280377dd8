"""A file on disk or in a zip, read in place. Nothing is unpacked to disk, or stays open."""

import contextlib
import hashlib
import io
import lzma
import os
import re
import shutil
import struct
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from coms_viz.data import limits
from coms_viz.data.clock import changed_ns
from coms_viz.errors import InputError

ZIP_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, NotImplementedError),
)
_CLOCK_TICK_NS = 2 * 10**9  # the coarsest timestamps in common use (FAT)
_DIGITS = re.compile("([0-9]+)")
_UNCLEAN = re.compile(r"\\|/[./]")
_LOCAL_HEADER = struct.Struct("<4s22xHH")  # its mark, and the lengths of the two fields after it


class Member(NamedTuple):
    """A file's entry in a zip's directory. With it, a read need not parse that directory."""

    offset: int
    method: int
    packed_size: int
    crc: int


@dataclass(frozen=True, slots=True)
class File:
    path: str  # relative to the dataset, with "/"
    location: str  # of the file itself, or of its zip
    member: Member | None
    size: int
    stamp: str  # changes whenever the content may have
    settled: bool  # old enough that a further edit is sure to change the stamp
    fault: str | None = None  # why it cannot be read, where listing it showed that
    name_encoding: str | None = None  # the one assumed, if its name was not UTF-8

    def read(self) -> bytes:
        if self.size > limits.MAX_FILE_BYTES:
            raise InputError(f"The file is larger than {limits.MAX_FILE_BYTES // limits.GB} GB.")
        with self.open() as stream:
            if self.member is None:
                return stream.read()
            shutil.copyfileobj(stream, content := io.BytesIO())  # one read would hold it twice
            return content.getvalue()

    def head(self, size: int = 16) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def digest(self) -> str:
        digest = hashlib.sha256()
        with self.open() as stream:
            while block := stream.read(2**18):
                digest.update(block)
        return digest.hexdigest()

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """A seekable stream of the content."""
        if self.fault:
            raise InputError(self.fault)
        try:
            with open(self.location, "rb") as stream:
                yield _unpacking(stream, self, self.member) if self.member else stream
        except FileNotFoundError:
            raise InputError("The file is no longer there.") from None
        except OSError as error:
            raise InputError(f"The file cannot be read ({error.strerror or error}).") from error
        except ZIP_ERRORS as error:
            raise InputError(f"The file cannot be unpacked ({error}).") from error

    def unchanged(self) -> bool:
        """Whether the file is still as it was when listed."""
        try:
            return self.stamp.startswith(state_of(self.location)[1])
        except OSError:
            return False


def single_file(location: Path, path: str | None = None) -> File:
    try:
        return plain_file(path or clean_path(location.name), str(location.absolute()))
    except OSError as error:
        raise InputError(f"{location} cannot be read ({error.strerror}).") from error


def plain_file(path: str, location: str) -> File:
    return File(path, location, None, *state_of(location))


def state_of(location: str) -> tuple[int, str, bool]:
    """A file's size, its stamp, and whether it has settled."""
    status = os.stat(location)
    modified, changed = status.st_mtime_ns, changed_ns(location, status)
    stamp = f"{location!a}|{status.st_size}|{modified}|{changed}|"
    return status.st_size, stamp, time.time_ns() - max(modified, changed) > _CLOCK_TICK_NS


def distinct(path: str, taken: set[str]) -> str:
    """Number a path if it is taken, as in "photo (2).jpg", and mark the result as taken."""
    wanted, copy = path, 1
    while path in taken:
        copy += 1
        stem, suffix = os.path.splitext(wanted)
        path = f"{stem} ({copy}){suffix}"
    taken.add(path)
    return path


def natural_key(text: str) -> str:
    """Sorts view_5 before view_10, and a folder's files together."""
    parts = _DIGITS.split(text.casefold().replace("/", "\1"))
    parts[1::2] = [digits.zfill(20) for digits in parts[1::2]]
    return f"{''.join(parts)}\0{text}"


def clean_path(name: str) -> str:
    """One spelling for a path from any system: composed accents, "/" and no way upward."""
    if name.isascii() and not _UNCLEAN.search(f"/{name}/"):
        return name
    if not name.isascii():  # a byte that is no letter becomes %E9, so that names stay distinct
        name = re.sub("[\ud800-\udfff]", lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", name)
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return "/".join([part for part in parts if part not in ("", ".", "..")])


def _unpacking(archive: IO[bytes], file: File, member: Member) -> IO[bytes]:
    archive.seek(member.offset)
    mark, *lengths = _LOCAL_HEADER.unpack(archive.read(_LOCAL_HEADER.size))
    if mark != b"PK\3\4":
        raise zipfile.BadZipFile("the zip is damaged, or has changed")
    archive.seek(sum(lengths), os.SEEK_CUR)
    entry = zipfile.ZipInfo(file.path)
    _, entry.compress_type, entry.compress_size, entry.CRC = member
    entry.file_size = file.size
    return zipfile.ZipExtFile(archive, "r", entry)  # type: ignore[return-value]
