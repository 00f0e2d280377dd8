"""Visitors' files, each batch in a folder named by an unguessable id.

A batch is kept as zips, so no name that a visitor chose becomes a path on the server.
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
from coms_viz.data.dataset import Dataset, from_files
from coms_viz.data.files import clean_path, distinct, natural_key
from coms_viz.data.listing import check_count, list_files
from coms_viz.errors import InputError
from coms_viz.locations import cache_folder

FORMAT_VERSION = 1
_ID = re.compile(r"[0-9a-f]{32}")


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    kind: str  # "dataset", "classes" (typed one at a time), "photos" or "labels"
    owner: str  # a digest of the owner's secret
    expires: float

    @property
    def folder(self) -> Path:
        return _root() / self.id

    def owned_by(self, secret: str) -> bool:
        return self.owner == _digest(secret)

    def dataset(self) -> Dataset:
        taken: set[str] = set()
        files = [
            replace(file, path=distinct(file.path, taken), settled=True)  # uploads are never edited
            for part in sorted(self.folder.glob("*.zip"))
            for file in list_files(part)
        ]
        check_count(files)
        files.sort(key=lambda file: natural_key(file.path))
        dataset = replace(from_files(self.name, files), private_cache=self.folder)
        if self.kind == "classes":  # even a single one, which would pass for a wrapping folder
            return dataset.with_labels([(item.path.partition("/")[0],) for item in dataset.items])
        return dataset

    def table(self) -> bytes:
        return list_files(next(self.folder.glob("*.zip")))[0].read()

    def add(self, files: Sequence[tuple[str, bytes]]) -> None:
        """Keep named files, of which any may be a zip. If they cannot be used, none is kept."""
        before = set(self.folder.glob("*.zip"))
        try:
            if _used_bytes() + sum(len(data) for _, data in files) > limits.upload_bytes():
                raise InputError("The space for uploads is full. Delete one, or let some expire.")
            self._write(files, len(before))
            if self.kind != "labels":
                self.dataset()
        except (OSError, InputError) as error:
            for part in set(self.folder.glob("*.zip")) - before:
                part.unlink(missing_ok=True)
            if isinstance(error, OSError):
                raise InputError(f"The upload cannot be stored ({error.strerror}).") from error
            raise

    def _write(self, files: Sequence[tuple[str, bytes]], first: int) -> None:
        parts = (self.folder / f"{number:06}.zip" for number in count(first))
        taken: set[str] = set()
        with zipfile.ZipFile(next(parts), "w") as loose:
            for path, data in files:
                if self.kind in ("dataset", "photos") and path.lower().endswith(".zip"):
                    if not zipfile.is_zipfile(io.BytesIO(data)):
                        raise InputError(f"{path} is not a complete zip file.")
                    next(parts).write_bytes(data)
                else:
                    loose.writestr(distinct(clean_path(path), taken), data)

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def new_secret() -> str:
    return secrets.token_hex(16)


def store(files: Sequence[tuple[str, bytes]], *, name: str, kind: str, secret: str) -> Upload:
    expire()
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
    except (OSError, ValueError, KeyError):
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
