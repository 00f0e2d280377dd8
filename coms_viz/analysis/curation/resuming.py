"""A large dataset's last search for copies, from which a few more or fewer files go on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coms_viz.analysis.curation.links import Link
from coms_viz.arrays import Array, Indices, Mask, Vector
from coms_viz.pipeline.cache import Cache, make_key

LARGE = 5000  # pictures; fewer are searched afresh, which is quick
_MOST_CHANGED = 0.05
_ANCHORS = 8
_LINK = np.dtype(
    [("pair", np.intp, 2), ("warp", float, (3, 3)), ("likeness", float), ("firm", "?")]
)


@dataclass(frozen=True, eq=False)
class Search:
    links: Sequence[Link]
    kept: Indices  # the picture that each is a copy of, or itself
    likeness: Vector
    new: Mask  # pictures that have still to be searched for

    @classmethod
    def afresh(cls, count: int) -> Search:
        return cls([], np.arange(count), np.ones(count), np.ones(count, bool))


class LastSearch:
    """It is filed under its lowest digest, which stays among the lowest when a few files change."""

    def __init__(self, cache: Cache, digests: Array, version: str) -> None:
        """`digests` are distinct and sorted, and number the pictures."""
        self._cache, self._digests = cache, digests.astype(bytes)
        lowest = digests[:_ANCHORS].tolist() if len(digests) >= LARGE else []
        self._keys = [make_key("last search", version, digest) for digest in lowest]

    def load(self) -> Search:
        count = len(self._digests)
        for stored in filter(None, map(self._cache.load, self._keys)):
            before = stored["digests"]
            _, old, now = np.intersect1d(before, self._digests, True, return_indices=True)
            if len(now) < (1 - _MOST_CHANGED) * max(count, len(before)):
                continue
            number = np.full(len(before), -1)
            number[old] = now
            search, links = Search.afresh(count), stored["links"]
            pairs = number[links["pair"]]
            intact = (pairs >= 0).all(axis=1)
            search.new[now] = False
            bereft = pairs[~intact]  # a removed one may have joined them
            search.new[bereft[bereft >= 0]] = True
            kept = number[stored["kept"][old]]
            search.kept[now] = np.where(kept < 0, now, kept)
            search.likeness[now] = stored["likeness"][old]
            left = [
                Link(first, second, own["warp"], float(own["likeness"]), bool(own["firm"]))
                for (first, second), own in zip(pairs[intact].tolist(), links[intact], strict=True)
            ]
            return Search(left, search.kept, search.likeness, search.new)
        return Search.afresh(count)

    def save(self, links: Sequence[Link], kept: Indices, likeness: Vector) -> None:
        if self._keys:
            rows = np.array([(link[:2], *link[2:]) for link in links], _LINK)
            arrays = {"digests": self._digests, "links": rows, "kept": kept, "likeness": likeness}
            self._cache.save(self._keys[0], arrays)
