"""Copies of one picture: near in signature, and then confirmed by aligning their pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from coms_viz.analysis.curation.alignment import likeness
from coms_viz.analysis.search.neighbours import nearest
from coms_viz.arrays import Array, Indices, Vector
from coms_viz.pipeline import workers
from coms_viz.pipeline.cache import Cache
from coms_viz.pipeline.corpus import Corpus, thumbnails
from coms_viz.progress import Progress, silent

SAME_PICTURE = 0.6  # the likeness from which two thumbnails count as copies
_NEIGHBOURS, _TRIED = 24, 3
_ROUND, _BARREN = 150, 0.02  # candidates are tried in rounds, until one finds hardly any copies


@dataclass(frozen=True, eq=False)
class Copies:
    group: Indices  # for each row, one row of its group
    likeness: Vector  # to its best match in the group: 1 for equal files, 0 with no copy

    @property
    def groups(self) -> list[Indices]:
        """The rows of each group of two or more, the surest first."""
        rows = np.flatnonzero(np.bincount(self.group)[self.group] > 1)
        rows = rows[np.argsort(self.group[rows], kind="stable")]
        found = np.split(rows, np.flatnonzero(np.diff(self.group[rows])) + 1) if len(rows) else []
        return sorted(found, key=lambda members: (-self.likeness[members].max(), members[0]))


def find_copies(corpus: Corpus, progress: Progress = silent) -> Copies:
    return Copies(
        **Cache(corpus.dataset).remember(("copies", corpus.key), lambda: _find(corpus, progress))
    )


def _find(corpus: Corpus, progress: Progress) -> dict[str, Array]:
    _, distinct, content = np.unique(corpus.digests, return_index=True, return_inverse=True)
    parent, best = list(range(len(distinct))), np.zeros(len(distinct))

    def root(index: int) -> int:
        while parent[index] != index:
            parent[index] = parent[parent[index]]
            index = parent[index]
        return index

    pairs = _candidates(corpus.vectors[distinct], progress)
    waiting = ((a, b) for a, b in pairs if root(a) != root(b))
    tried = 0
    while apart := list(islice(waiting, min(max(_ROUND, tried // 2), 4000))):
        progress("Comparing look-alikes", tried, len(pairs))
        tried += len(apart)
        needed = sorted({index for pair in apart for index in pair})
        small = dict(
            zip(
                needed,
                thumbnails(corpus.dataset, [corpus.items[distinct[i]] for i in needed]),
                strict=True,
            )
        )
        tasks = [(a, b, small[a], small[b]) for a, b in apart]
        chunks = (
            workers.map_chunks(_compare, tasks, 40, _unlike)
            if len(distinct) > 500
            else [_compare(tasks)]
        )
        matches = sorted(match for chunk in chunks for match in chunk if match[2] >= SAME_PICTURE)
        for a, b, score in matches:
            parent[root(a)] = root(b)
            best[[a, b]] = np.maximum(best[[a, b]], min(score, 0.99))
        if len(matches) < _BARREN * len(apart):
            break
    best[np.bincount(content) > 1] = 1
    roots = np.array([root(index) for index in range(len(distinct))])
    return {"group": distinct[roots][content], "likeness": best[content]}


def _candidates(vectors: Array, progress: Progress) -> list[tuple[int, int]]:
    """Near pairs, first those that are much nearer than is usual around them."""
    if len(vectors) < 2:
        return []
    found, gaps = nearest(vectors, _NEIGHBOURS, progress)
    around = np.where(np.isfinite(gaps), gaps, 0).max(axis=1)
    ratios = gaps[:, :_TRIED] / np.maximum(
        np.sqrt(around[:, None] * around[found[:, :_TRIED]]), 1e-9
    )
    rows, ranks = np.nonzero(np.isfinite(ratios))
    order = np.argsort(ratios[rows, ranks], kind="stable")
    pairs = np.sort(np.c_[rows, found[rows, ranks]][order], axis=1)
    return list(dict.fromkeys(map(tuple, pairs.tolist())))


_Pair = tuple[int, int, bytes | None, bytes | None]


def _compare(pairs: Sequence[_Pair]) -> list[tuple[int, int, float]]:
    return [(a, b, likeness(one, other) if one and other else 0) for a, b, one, other in pairs]


def _unlike(pair: _Pair) -> tuple[int, int, float]:
    return pair[0], pair[1], 0
