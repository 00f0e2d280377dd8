"""Pairs of pictures whose thumbnails agree once aligned. Labels and presets play no part."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from coms_viz.analysis.curation.alignment import Match, match
from coms_viz.analysis.curation.candidates import Candidate, by_keypoints, by_sketch
from coms_viz.analysis.curation.fingerprints import fingerprints_of, grey_of
from coms_viz.analysis.curation.sameness import is_symbol
from coms_viz.arrays import Indices, Mask, Matrix
from coms_viz.data.dataset import Dataset
from coms_viz.pipeline import workers
from coms_viz.pipeline.corpus import thumbnails
from coms_viz.progress import Progress

_ALIKE, _SETTLED = 0.6, 0.97  # the least likeness of a link, and one that no other warp would beat
_SAME_SYMBOL, _TINY = 0.985, 40**2
_THROUGHOUT = 0.5  # the least agreement in every spot, for a firm link
_BLOCK, _CHUNK, _FEW = 4000, 50, 200
_ROUNDS = 4


class Link(NamedTuple):
    first: int
    second: int
    warp: Matrix
    likeness: float
    firm: bool  # no spot disagrees, as the subject would if only a backdrop or a form were shared


def find_links(
    dataset: Dataset, progress: Progress, known: Sequence[Link] = (), new: Mask | None = None
) -> list[Link]:
    """The strongest first. Given those `known`, only pairs with a `new` picture are searched."""
    count = len(dataset.items)
    new = np.ones(count, bool) if new is None else new
    links = {link[:2]: link for link in known}
    if not new.any():
        return list(known)
    prints = fingerprints_of(dataset, progress)
    groups, asked = np.arange(count), np.ones(count, bool)
    # A tight cluster proposes only its own members, so those that grew are asked again.
    for _ in range(_ROUNDS):
        for propose in (by_sketch, by_keypoints):
            settled = {pair for pair, link in links.items() if link.likeness > _SETTLED}
            proposed = propose(prints, asked, new, groups, progress)
            fresh = [candidate for candidate in proposed if candidate[:2] not in settled]
            for link in _verify(dataset, fresh, progress):
                links[link[:2]] = max(link, links.get(link[:2], link), key=lambda k: k.likeness)
        before, groups = groups, components(count, [k for k in links.values() if k.firm])
        sizes = np.bincount(groups)[groups]
        asked = sizes > 2
        if not (asked & new & (sizes > np.bincount(before)[before])).any():
            break
    return sorted(links.values(), key=lambda link: (-link.likeness, link[:2]))


def components(count: int, pairs: Sequence[Sequence[object]]) -> Indices:
    """For each picture, one that stands for all those that the pairs join it to."""
    sets = DisjointSet(range(count))
    for first, second, *_ in pairs:
        sets.merge(first, second)
    return np.array([sets[number] for number in range(count)])


_Task = tuple[Candidate, bytes | None, bytes | None]


def _verify(dataset: Dataset, candidates: Sequence[Candidate], progress: Progress) -> list[Link]:
    links: list[Link] = []
    for start in range(0, len(candidates), _BLOCK):
        progress("Comparing pictures that are alike", start, len(candidates))
        block = candidates[start : start + _BLOCK]
        needed = sorted({number for candidate in block for number in candidate[:2]})
        items = [dataset.items[number] for number in needed]
        small = dict(zip(needed, thumbnails(dataset, items), strict=True))
        tasks = [(c, small[c.first], small[c.second]) for c in block]
        links += chain.from_iterable(
            workers.map_chunks(
                _compare, tasks, _CHUNK, lambda task: _link(task[0], Match(task[0].warp))
            )
            if len(tasks) > _FEW
            else [_compare(tasks)]
        )
    return [link for link in links if link.likeness >= _ALIKE]


def _compare(tasks: Sequence[_Task]) -> list[Link]:
    links = []
    for pair, *small in tasks:
        greys = [grey_of(thumbnail) for thumbnail in small]
        found = match(greys[0], greys[1], pair.warp)
        # Any two handwritten ones agree, so tiny or simple pictures must agree almost wholly.
        simple = (grey.size < _TINY or is_symbol(grey) for grey in greys)
        if _ALIKE <= found.likeness < _SAME_SYMBOL and all(simple):
            found = Match(pair.warp)
        links.append(_link(pair, found))
    return links


def _link(pair: Candidate, found: Match) -> Link:
    firm = found.worst >= _THROUGHOUT
    return Link(int(pair.first), int(pair.second), found.warp, found.likeness, firm)
