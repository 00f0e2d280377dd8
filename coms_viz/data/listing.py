"""Every file of a folder or a zip, each under a name of its own."""

import os
import re
import struct
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from coms_viz.data import limits, text
from coms_viz.data.files import (
    ZIP_ERRORS,
    File,
    Member,
    clean_path,
    distinct,
    natural_key,
    plain_file,
    state_of,
)
from coms_viz.errors import InputError

_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "ehthumbs.db", "@eadir", "$recycle.bin"}
_ENCRYPTED, _UTF8_NAME, _UNICODE_PATH_FIELD = 0x1, 0x800, 0x7075
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_UNDECODED = re.compile("[\udc80-\udcff]")
_UNPACK = "Unpack the zip and open the folder."


def list_files(location: Path, name_encoding: str | None = None) -> list[File]:
    """Every file but hidden ones and system clutter, in natural order.

    A folder that is not entered is listed as a file with a fault.
    """
    if not os.path.exists(location):
        raise InputError(f"{location} does not exist. Give a folder or a zip of images.")
    root, on_disk = str(location.absolute()), location.is_dir()
    found = _walk(root) if on_disk else _members(root, location.name)
    files = list(islice(found, limits.MAX_FILES + 1))
    check_count(files)
    files = _decoded(files, name_encoding, text.WINDOWS if on_disk else text.DOS)
    return in_order(files)


def in_order(files: Sequence[File]) -> list[File]:
    """Sorted, and numbered where two have one path."""
    taken: set[str] = set()
    named = [
        file if (path := distinct(file.path, taken)) == file.path else replace(file, path=path)
        for file in files
    ]
    return sorted(named, key=lambda file: natural_key(file.path))


def check_count(files: Sequence[File]) -> None:
    if len(files) > limits.MAX_FILES:
        raise InputError(f"There are more than {limits.MAX_FILES:,} files. Use a part of them.")


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER


def _decoded(files: list[File], encoding: str | None, usual: tuple[str, ...]) -> list[File]:
    """Clean paths. All names that are not UTF-8 are taken to share one other encoding."""
    foreign = {
        part: part.encode(errors="surrogateescape")
        for file in files
        if not file.path.isascii()
        for part in file.path.split("/")
        if _UNDECODED.search(part)
    }
    if encoding:
        encoding = text.encoding_named(encoding)
    elif foreign:
        encoding = text.likeliest_encoding(b"\n".join(sorted(foreign.values())), usual)
    read = {part: raw.decode(str(encoding), "surrogateescape") for part, raw in foreign.items()}

    def named(file: File) -> File:
        written = "/".join(read.get(p, p) for p in file.path.split("/")) if read else file.path
        if (path := clean_path(written)) == file.path:
            return file
        return replace(file, path=path, name_encoding=encoding if written != file.path else None)

    return [named(file) for file in files]


def _walk(root: str) -> Iterator[File]:
    """Each folder once. Links come last, so that a photo keeps the class of its real folder."""
    home = os.path.realpath(root)
    folders, links = deque([("", root, home)]), deque[tuple[str, str, str]]()
    seen: dict[str, str] = {}
    while folders or links:
        path, location, real = (folders or links).popleft()
        if real in seen or (path and Path(home).is_relative_to(real)):
            target = seen.get(real) or "a folder that holds it"
            yield _faulty(path, location, f"It is a link to {clean_path(target)}, so is not read.")
            continue
        seen[real] = path
        if path.count("/") >= limits.MAX_DEPTH:
            yield _faulty(path, location, f"It lies more than {limits.MAX_DEPTH} folders deep.")
            continue
        try:
            entries = sorted(os.scandir(location), key=lambda entry: entry.name)
        except OSError as error:
            if not path:
                raise InputError(f"The folder {root} cannot be read ({error.strerror}).") from error
            yield _faulty(path, location, f"The folder cannot be read ({error.strerror}).")
            continue
        for entry in (entry for entry in entries if not _is_clutter(entry.name)):
            inner = f"{path}/{entry.name}" if path else entry.name
            try:
                if entry.is_dir():
                    target = os.path.realpath(entry.path)
                    is_link = target != os.path.join(real, entry.name)
                    (links if is_link else folders).append((inner, entry.path, target))
                elif entry.is_file():
                    yield plain_file(inner, entry.path)
                else:
                    entry.stat()
                    yield _faulty(inner, entry.path, "It is a device or a pipe, not a file.")
            except FileNotFoundError:
                yield _faulty(
                    inner, entry.path, "The file, or what it links to, is no longer there."
                )
            except OSError as error:
                yield _faulty(inner, entry.path, f"The file cannot be read ({error.strerror}).")


def _faulty(path: str, location: str, fault: str) -> File:
    return File(path, location, None, 0, f"{location!a}", settled=False, fault=fault)


def _members(location: str, name: str) -> Iterator[File]:
    try:
        _, stamp, lasting = state_of(location)
        with zipfile.ZipFile(location) as archive:
            entries = archive.infolist()
    except (OSError, ValueError, *ZIP_ERRORS) as error:
        raise InputError(f"{name} is not a folder or a complete zip file.") from error
    if any(entry.flag_bits & _ENCRYPTED for entry in entries):
        raise InputError("The zip is encrypted. Save it again without a password.")
    if sum(entry.file_size for entry in entries) > limits.MAX_UNPACKED_BYTES:
        most = limits.MAX_UNPACKED_BYTES // limits.GB
        raise InputError(f"The zip unpacks to more than {most} GB. {_UNPACK}")
    for index, entry in enumerate(entries):
        path = _written_name(entry)
        parts = clean_path(path).split("/")
        if parts[0] and not path.endswith(("/", "\\")) and not any(map(_is_clutter, parts)):
            member = Member(
                entry.header_offset, entry.compress_type, entry.compress_size, entry.CRC
            )
            yield File(
                path, location, member, entry.file_size, f"{stamp}{index}", lasting, _fault(entry)
            )


def _written_name(entry: zipfile.ZipInfo) -> str:
    """As UTF-8, which a Mac writes without saying so. Other bytes are kept for `_decoded`."""
    if entry.flag_bits & _UTF8_NAME or entry.filename.isascii():
        return entry.filename
    raw, fields = entry.orig_filename.encode("cp437"), entry.extra
    while len(fields) >= 4:  # 7-Zip and WinRAR add the true name in a field of its own
        kind, length = struct.unpack_from("<HH", fields)
        if kind == _UNICODE_PATH_FIELD and fields[5:9] == struct.pack("<I", zlib.crc32(raw)):
            raw = fields[9 : 4 + length]
        fields = fields[4 + length :]
    return raw.decode(errors="surrogateescape")


def _fault(entry: zipfile.ZipInfo) -> str | None:
    if entry.compress_type not in _METHODS:
        method = "Deflate64" if entry.compress_type == 9 else f"method {entry.compress_type}"
        return f"It is packed by {method}, which cannot be read in place. {_UNPACK}"
    if entry.file_size > limits.MAX_FILE_BYTES:
        return f"The file is larger than {limits.MAX_FILE_BYTES // limits.GB} GB. {_UNPACK}"
    if entry.file_size > max(limits.MAX_SWOLLEN_BYTES, limits.MAX_SWELLING * entry.compress_size):
        return (
            f"It unpacks to {entry.file_size // 10**6:,} MB, over {limits.MAX_SWELLING} times its"
            f" size in the zip. {_UNPACK}"
        )
    return None
