"""Results in memory, under one budget in bytes."""

import sys
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

_LONG, _SAMPLED = 200, 20  # a longer collection is judged by its first few entries
_SPARED_SECONDS = 600
_MAPPED = 2**28  # bytes; the pages of a larger mapped file go back to the system after each read


@dataclass(frozen=True)
class _Entry:
    value: Any
    owners: frozenset[str]
    sizes: dict[int, int]


class Store:
    """The least recently used results go first. What several results share is counted once."""

    def __init__(self, budget: int) -> None:
        self.budget, self.used = budget, 0
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._holders: Counter[int] = Counter()
        self._sizes: dict[int, int] = {}
        self._spared: dict[str, tuple[Collection[Hashable], float]] = {}
        self._lock = threading.RLock()

    def __getitem__(self, key: Hashable) -> Any:
        with self._lock:
            self._entries.move_to_end(key)
            return self._entries[key].value

    def put(self, key: Hashable, value: Any, owners: Iterable[str] = ()) -> None:
        """`owners` name whatever the value came from that can be deleted."""
        entry = _Entry(value, frozenset(owners), sizes_within((key, value)))
        with self._lock:
            self.discard(key)
            self._entries[key] = entry
            for identity, size in entry.sizes.items():
                self._holders[identity] += 1
                if identity not in self._sizes:
                    self._sizes[identity] = size
                    self.used += size
            self._shrink(key)

    def discard(self, key: Hashable) -> None:
        with self._lock:
            entry = self._entries.pop(key, None)
            for identity in entry.sizes if entry else ():
                self._holders[identity] -= 1
                if not self._holders[identity]:
                    del self._holders[identity]
                    self.used -= self._sizes.pop(identity)

    def spare(self, holder: str, keys: Collection[Hashable]) -> None:
        """Keep what a visitor is looking at, even past the budget, or it could never be shown."""
        with self._lock:
            now = time.monotonic()
            self._spared = {name: own for name, own in self._spared.items() if own[1] > now}
            self._spared[holder] = keys, now + _SPARED_SECONDS

    def owners(self) -> set[str]:
        with self._lock:
            return {owner for entry in self._entries.values() for owner in entry.owners}

    def forget(self, owner: str) -> None:
        with self._lock:
            gone = {key for key, entry in self._entries.items() if owner in entry.owners}
            for key in gone:
                self.discard(key)
            self._spared = {
                n: own for n, own in self._spared.items() if gone.isdisjoint(list(own[0]))
            }

    def _shrink(self, newest: Hashable) -> None:
        for key in list(self._entries) if self.used > self.budget else ():
            if key != newest and not any(key in keys for keys, _ in self._spared.values()):
                self.discard(key)
                if self.used <= self.budget:
                    return


def sizes_within(root: object) -> dict[int, int]:
    """The bytes of each object that `root` holds, by identity."""
    sizes: dict[int, int] = {}
    waiting = [root]
    while waiting:
        thing = waiting.pop()
        while isinstance(thing, np.ndarray) and isinstance(thing.base, np.ndarray):
            thing = thing.base
        if id(thing) in sizes or callable(thing) or (thing is not root and _is_scalar(thing)):
            continue
        size = thing.nbytes if isinstance(thing, np.ndarray) else sys.getsizeof(thing)
        size = min(size, _MAPPED) if isinstance(thing, np.memmap) else size
        if isinstance(thing, tuple | list | set | frozenset | dict):
            entries = thing.items() if isinstance(thing, dict) else thing
            if len(thing) > _LONG:
                sample = list(islice(entries, _SAMPLED))
                size += sum(sizes_within(sample).values()) * len(thing) // _SAMPLED
            else:
                waiting += [*thing, *thing.values()] if isinstance(thing, dict) else thing
        else:
            waiting += getattr(thing, "__dict__", {}).values()
            waiting += (getattr(thing, name, None) for name in getattr(thing, "__slots__", ()))
        if thing is not root:  # which its caller may not keep, so that its identity is reused
            sizes[id(thing)] = size
    return sizes


def _is_scalar(thing: object) -> bool:
    return thing is None or isinstance(thing, int | float | np.generic)
