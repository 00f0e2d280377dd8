"""Telling whether a review is of a dataset, which may since have moved, grown or been zipped."""

import hashlib
import heapq
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from coms_viz.data.dataset import Dataset
from coms_viz.data.folders import shared_start
from coms_viz.data.reviews.log import Heading, heading_of
from coms_viz.pipeline.cache import Cache
from coms_viz.pipeline.digests import digests

_ANCHORS, _ENOUGH = 64, 0.5


@dataclass(frozen=True)
class Frame:
    """The folders that wrap the files in a review's paths, and in the dataset's."""

    theirs: str = ""
    ours: str = ""

    def inward(self, path: str) -> str | None:
        return self.ours + path.removeprefix(self.theirs) if path.startswith(self.theirs) else None

    def outward(self, path: str) -> str:
        return self.theirs + path.removeprefix(self.ours)


class Identity:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._digests: dict[str, str] = {}

    def digests(self, paths: Iterable[str | None]) -> dict[str, str]:
        """By path, for at least these. A file that cannot be read has an empty one."""
        items = self._dataset.by_path
        wanted = [path for path in {*paths} if path in items and path not in self._digests]
        if wanted:
            found = digests([items[path] for path in wanted], Cache(self._dataset))
            pairs = zip(wanted, found, strict=True)
            self._digests.update({path: d if isinstance(d, str) else "" for path, d in pairs})
        return self._digests

    def heading(self) -> Heading:
        dataset = self._dataset
        paths = heapq.nsmallest(_ANCHORS, dataset.by_path, key=_digest)
        known = self.digests(paths)
        anchors = tuple((path, known[path]) for path in paths)
        return Heading(dataset.name, self._place, len(dataset.items), dataset.cleaned, anchors)

    def fit(self, heading: Heading) -> tuple[float, Frame]:
        """The share of its anchors that are here, by path and content, in the best frame."""

        def share(frame: Frame) -> float:
            anchors = {frame.inward(path): digest for path, digest in heading.anchors}
            known = self.digests(anchors)
            here = sum(known.get(path or "") == digest for path, digest in anchors.items())
            return here / max(len(heading.anchors), 1)

        theirs = _wrappings(path for path, _ in heading.anchors)
        frames = [Frame(one, other) for one in theirs for other in self._wrappings]
        return max(((share(frame), frame) for frame in frames), key=lambda fit: fit[0])

    def find(self, logs: Iterable[Path]) -> Path | None:
        """The review that was begun in this very place, or else the one with most files in common.

        A cleaned copy shares most files with its source, but is a dataset of its own.
        """
        ranked = []
        for path in logs:
            heading = heading_of(path)
            if not heading or self._dataset.cleaned not in ("", heading.cleaned):
                continue
            share, here = self.fit(heading)[0], bool(self._place) and heading.place == self._place
            akin = share >= _ENOUGH and heading.cleaned == self._dataset.cleaned
            if akin or (here and share):
                common = share * heading.count
                either = max(heading.count + len(self._dataset.items) - common, 1)
                ranked.append((here, common / either, path))
        return max(ranked)[2] if ranked else None

    @cached_property
    def _place(self) -> str:
        return _digest(str(self._dataset.location)) if self._dataset.location else ""

    @cached_property
    def _wrappings(self) -> list[str]:
        return _wrappings(self._dataset.by_path)


def _wrappings(paths: Iterable[str]) -> list[str]:
    """Each run of leading folders that all the paths share, from none."""
    folders = {tuple(path.split("/")[:-1]) for path in paths}
    shared = min(folders, default=())[: min(shared_start(folders), 8)]
    return ["".join(f"{part}/" for part in shared[:depth]) for depth in range(len(shared) + 1)]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
