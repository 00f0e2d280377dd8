"""Visitors' files, each batch in a folder named by an unguessable id.

A batch is kept as zips, so no name that a visitor chose becomes a path on the server. Since
version 2, a zip that the visitor sent has its own name beside it, in a .name file.
"""

import contextlib
import hashlib
import io
import json
import os
import re
import secrets
import shutil
import time
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from coms_viz.data import limits
from coms_viz.data.dataset import Dataset, Item, from_files, one_of_several
from coms_viz.data.files import File, clean_path, distinct
from coms_viz.data.listing import check_count, in_order, list_files
from coms_viz.errors import InputError
from coms_viz.locations import cache_folder

FORMAT_VERSION = 2
SHEETS = ("labels", "table", "model")  # kinds that hold one file and no pictures
_ID = re.compile(r"[0-9a-f]{32}")


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    kind: str  # "dataset", "classes" (typed one at a time), "photos", or one of SHEETS
    owner: str  # a digest of the owner's secret
    expires: float

    @property
    def folder(self) -> Path:
        return _root() / self.id

    def owned_by(self, secret: str) -> bool:
        return self.owner == _digest(secret)

    def dataset(self) -> Dataset:
        files = self._files()
        check_count(files)
        dataset = replace(from_files(self.name, files), private_cache=self.folder)
        if self.kind != "classes":
            return dataset
        items, videos = (  # even a single class, which would pass for a wrapping folder
            tuple(Item(item.file, (_top(item.path),)) for item in some)
            for some in (dataset.items, dataset.videos)
        )
        return replace(dataset, items=items, videos=videos, layout=None)

    def sheet(self) -> File:
        if not (files := self._files()):
            raise InputError(f"{self.name} is a hidden file, or was deleted.")
        return files[0]

    def add(self, files: Sequence[tuple[str, bytes]]) -> None:
        """Keep named files, of which any may be a zip. If they cannot be used, none is kept."""
        before = set(self.folder.glob("*.zip"))
        try:
            if _used_bytes() + sum(len(data) for _, data in files) > limits.upload_bytes():
                raise InputError("The space for uploads is full. Delete one, or let some expire.")
            self._write(files, max((int(part.stem) + 1 for part in before), default=0))
            if self.kind in SHEETS:
                self.sheet()
            else:
                self.dataset()
        except (OSError, InputError) as error:
            for part in set(self.folder.glob("*.zip")) - before:
                _remove(part)
            if isinstance(error, OSError):
                raise InputError(f"The upload cannot be stored ({error.strerror}).") from error
            raise

    def remove_class(self, name: str) -> None:
        """Delete a typed class's files. With the last pictures, the whole upload goes."""
        for part, files in self._parts().items():
            if all(_top(file.path) == name for file in files):
                _remove(part)
        with contextlib.suppress(OSError):  # the cache holds their thumbnails
            (self.folder / "results.sqlite").unlink()
        try:
            self.dataset()
        except InputError:
            self.delete()

    def _files(self) -> list[File]:
        files = (file for own in self._parts().values() for file in own)
        return in_order([replace(file, settled=True) for file in files])  # they are never edited

    def _parts(self) -> dict[Path, list[File]]:
        """Each zip's files, under their paths in the dataset."""
        parts = {part: list_files(part) for part in sorted(self.folder.glob("*.zip"))}
        named = [part for part in parts if part.with_suffix(".name").exists()]
        for part in named:
            name = part.with_suffix(".name").read_text("utf-8")
            if self.kind == "classes":
                parts[part] = [replace(f, path=f"{_top(name)}/{f.path}") for f in parts[part]]
            elif len(named) > 1:
                parts[part] = one_of_several(name, parts[part])
        return parts

    def _write(self, files: Sequence[tuple[str, bytes]], first: int) -> None:
        parts = (self.folder / f"{number:06}.zip" for number in count(first))
        taken: set[str] = set()
        with zipfile.ZipFile(next(parts), "w") as loose:
            for path, data in files:
                if self.kind not in SHEETS and path.lower().endswith(".zip"):
                    if not zipfile.is_zipfile(io.BytesIO(data)):
                        raise InputError(f"{path} is not a complete zip file.")
                    (part := next(parts)).with_suffix(".name").write_text(clean_path(path), "utf-8")
                    part.write_bytes(data)
                else:
                    loose.writestr(distinct(clean_path(path), taken), data)

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def new_secret() -> str:
    return secrets.token_hex(16)


def class_folder(typed: str) -> str:
    """A typed name as one visible folder."""
    name = clean_path(typed.replace("/", "∕").replace("\\", "∖"))
    return name.strip().lstrip(". ")


def store(files: Sequence[tuple[str, bytes]], *, name: str, kind: str, secret: str) -> Upload:
    name = distinct(name, {upload.name for upload in owned_by(secret)})
    expires = time.time() + 3600 * limits.upload_hours()
    upload = Upload(new_secret(), name, kind, _digest(secret), expires)
    try:
        _root().mkdir(mode=0o700, parents=True, exist_ok=True)
        upload.folder.mkdir(mode=0o700)
        record = {"version": FORMAT_VERSION, **vars(upload)}
        (upload.folder / "upload.json").write_text(json.dumps(record))
        upload.add(files)
    except OSError as error:
        upload.delete()
        raise InputError(f"The upload cannot be stored ({error.strerror}).") from error
    except InputError:
        upload.delete()
        raise
    return upload


def find(upload_id: str) -> Upload | None:
    if not _ID.fullmatch(upload_id):
        return None
    try:
        record = json.loads((_root() / upload_id / "upload.json").read_text())
        upload = Upload(upload_id, *(record[key] for key in ("name", "kind", "owner", "expires")))
    except OSError, ValueError, KeyError:
        return None
    if upload.expires < time.time():
        upload.delete()
        return None
    return upload


def owned_by(secret: str) -> list[Upload]:
    return sorted((u for u in expire() if u.owned_by(secret)), key=lambda u: u.expires)


def expire() -> list[Upload]:
    """Delete the uploads whose time is up, and return the rest."""
    with contextlib.suppress(OSError):
        return [upload for name in os.listdir(_root()) if (upload := find(name))]
    return []


def _top(path: str) -> str:
    return path.partition("/")[0]


def _remove(part: Path) -> None:
    part.unlink(missing_ok=True)
    part.with_suffix(".name").unlink(missing_ok=True)


def _root() -> Path:
    return cache_folder() / "uploads"


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _used_bytes() -> int:
    total = 0
    for path in _root().glob("*/*"):
        with contextlib.suppress(FileNotFoundError):  # expired meanwhile
            total += path.stat().st_size
    return total
