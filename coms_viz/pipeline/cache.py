"""Results on disk, in one SQLite file. A cache that fails is only slow, never wrong."""

import contextlib
import hashlib
import io
import logging
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import batched
from pathlib import Path

import numpy as np

from coms_viz.arrays import Array
from coms_viz.data import limits
from coms_viz.data.dataset import Dataset
from coms_viz.locations import cache_folder
from coms_viz.pipeline.versions import code_version

_KEYS_AT_ONCE = 500
_LONGEST_VALUE = 500_000_000
_PATIENCE = 3  # seconds to wait for another writer
_locked: set[Path] = set()  # found so, and not waited for again until a write gets through
_log = logging.getLogger("coms_viz")


def make_key(*parts: object) -> bytes:
    return hashlib.sha256(ascii(parts).encode()).digest()


class Cache:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._private = dataset.private_cache is not None
        self._path = (dataset.private_cache or cache_folder()) / "results.sqlite"

    def read(self, keys: Sequence[bytes]) -> Iterator[tuple[bytes, bytes]]:
        """The sound entries among `keys`."""
        for batch in batched(keys, _KEYS_AT_ONCE, strict=False):
            rows = []
            with self._connection() as database:
                if database:
                    query = (
                        f"SELECT key, value, checksum FROM results WHERE key IN ({_marks(batch)})"
                    )
                    rows = database.execute(query, batch).fetchall()
            for key, value, checksum in rows:
                if isinstance(value, bytes) and _checksum(key, value) == checksum:
                    yield key, value

    def write(self, entries: Mapping[bytes, bytes]) -> None:
        rows = [(k, v, _checksum(k, v)) for k, v in entries.items() if len(v) < _LONGEST_VALUE]
        if not rows:
            return
        with self._connection() as database:
            if database:
                database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", rows)
                _evict(database)
                database.commit()
                _locked.discard(self._path)

    def remember(
        self, question: object, answer: Callable[[], Mapping[str, Array]]
    ) -> Mapping[str, Array]:
        """The arrays that `answer` gives, computed only if the question or its code is new."""
        key = make_key(code_version(answer.__module__), question)
        if (found := self.load(key)) is None:
            self.save(key, found := answer())
        return found

    def load(self, key: bytes) -> Mapping[str, Array] | None:
        for _, value in self.read([key]):
            return dict(np.load(io.BytesIO(value), allow_pickle=False))
        return None

    def save(self, key: bytes, arrays: Mapping[str, Array]) -> None:
        # The key names the files as they were; the arrays may come from what they are since.
        if all(item.file.unchanged() for item in self._dataset.items + self._dataset.videos):
            np.savez(buffer := io.BytesIO(), allow_pickle=False, **arrays)
            self.write({key: buffer.getvalue()})

    @contextlib.contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection | None]:
        """A transaction whose errors don't reach the caller; None if the cache is out of use."""
        database = None
        with self._forgiving():
            if not self._private:  # a deleted upload's folder must not come back
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            database = _connect(self._path)
        if database is None:
            yield None
            return
        with self._forgiving(), contextlib.closing(database), database:
            yield database

    @contextlib.contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                _locked.add(self._path)
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                with contextlib.suppress(OSError):
                    self._path.unlink()
            elif not self._private:
                _warn_once(
                    f"The cache in {self._path.parent} cannot be used ({error})."
                    " Results are not kept."
                )


def _connect(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=0 if path in _locked else _PATIENCE)
    try:
        # Checksums catch what a power cut may damage, so writes need not wait for the disk.
        database.executescript(
            "PRAGMA synchronous = OFF; PRAGMA page_size = 16384;"
            "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB,"
            " checksum INTEGER)"
        )
    except sqlite3.Error:
        database.close()
        raise
    return database


def _evict(database: sqlite3.Connection) -> None:
    """Drop the oldest entries while the cache is over its limit."""
    used = (
        "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count,"
        " pragma_freelist_count, pragma_page_size"
    )
    oldest = (
        "DELETE FROM results WHERE rowid IN (SELECT rowid FROM results ORDER BY rowid LIMIT 64)"
    )
    while database.execute(used).fetchone()[0] > limits.cache_bytes():
        if not database.execute(oldest).rowcount:
            break


def _marks(values: Sequence[object]) -> str:
    return ",".join("?" * len(values))


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


@cache
def _warn_once(message: str) -> None:
    _log.warning(message)
