"""Copies of one picture, and look-alikes: other shots of the same thing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from coms_viz.analysis.curation.keeping import Family, Verdict, judge
from coms_viz.analysis.curation.links import Link, components, find_links
from coms_viz.analysis.curation.resuming import LastSearch
from coms_viz.arrays import Array, Indices, Mask, Vector
from coms_viz.data.dataset import Dataset
from coms_viz.pipeline import workers
from coms_viz.pipeline.cache import Cache, make_key
from coms_viz.pipeline.corpus import Corpus, picture_facts
from coms_viz.pipeline.subsets import whole_of
from coms_viz.pipeline.versions import code_version
from coms_viz.progress import Progress, silent

_NEARLY_SAME = 0.85  # the likeness of thumbnails from which the pictures themselves are compared
_CROWD, _LARGE_CROWD, _CROWD_SHARE = 10, 40, 0.1
_WHOLE_CLASS = 0.9
_SMALL_FAMILY, _FEW = 8, 40


@dataclass(frozen=True, eq=False)
class Copies:
    group: Indices  # for each row, one row of all that must stay on its side of a split
    kept: Indices  # the row that it is a copy of, or itself
    likeness: Vector  # to that row: 1 for itself and for equal files
    shares_backdrop: Mask  # agrees in part with too many others for them to be shots of one thing

    @cached_property
    def groups(self) -> list[Indices]:
        """The rows of each group of two or more, copies and look-alikes together."""
        return _gather(self.group)

    @cached_property
    def duplicates(self) -> list[Indices]:
        """Groups of copies, the surest first. Each begins with the row to keep."""
        found = [
            rows[np.lexsort((-self.likeness[rows], self.kept[rows] != rows))]
            for rows in _gather(self.kept)
        ]
        return sorted(found, key=lambda rows: -self.likeness[rows].min())

    @cached_property
    def lookalikes(self) -> list[Indices]:
        """Groups of different shots of one thing. The kept row stands for its copies."""
        distinct = (rows[self.kept[rows] == rows] for rows in self.groups)
        return [rows for rows in distinct if len(rows) > 1]


def find_copies(corpus: Corpus, progress: Progress = silent) -> Copies:
    whole, rows = whole_of(corpus)
    if whole is not corpus:
        return _among(find_copies(whole, progress), whole.digests, rows)
    # Of equal files the one with the shortest name is kept: "a.jpg", not "a copy.jpg".
    order = np.argsort([len(item.name) for item in corpus.items], kind="stable")
    digests, first = np.unique(np.array(corpus.digests)[order], return_index=True)
    rows, content = order[first], np.searchsorted(digests, corpus.digests)
    cache = Cache(corpus.dataset)

    def search() -> dict[str, Array]:
        distinct = corpus.dataset.only([corpus.items[row] for row in rows])
        return _find(distinct, LastSearch(cache, digests, code_version(__name__)), progress)

    found = cache.remember(("copies", make_key(digests.tolist())), search)
    group, kept, likeness, backdrop = (found[name][content] for name in Copies.__annotations__)
    return Copies(rows[group], rows[kept], likeness, backdrop)


def _among(copies: Copies, digests: Sequence[str], rows: Indices) -> Copies:
    """What holds for these rows alone, with no new search.

    Copies were compared only with the picture to keep. Where no file of that is left, those of
    them that are not equal files become look-alikes.
    """
    places: dict[str, int] = {}
    for place in np.argsort(copies.kept[rows] != rows, kind="stable").tolist():
        places.setdefault(digests[rows[place]], place)
    originals = np.array([places.get(digests[row], -1) for row in copies.kept[rows].tolist()])
    own = np.array([places[digests[row]] for row in rows.tolist()])
    _, first, group = np.unique(copies.group[rows], return_index=True, return_inverse=True)
    return Copies(
        first[group],
        np.where(originals < 0, own, originals),
        np.where(originals < 0, 1.0, copies.likeness[rows]),
        copies.shares_backdrop[rows],
    )


def part_whole_classes(corpus: Corpus, copies: Copies) -> tuple[Indices, list[str]]:
    """The groups to hold out together, and the classes whose look-alikes had to be parted.

    A group that is nearly a whole class leaves nothing to learn the class from. Then only its
    copies stay together or, if they are the whole class too, only its equal files.
    """
    _, first, content = np.unique(corpus.digests, return_index=True, return_inverse=True)
    groups, names = copies.group.copy(), []
    for name, own in zip(corpus.classes, corpus.members.T, strict=True):
        rows = np.flatnonzero(own)
        rows = rows[np.unique(content[rows], return_index=True)[1]]
        for finer in (copies.kept, first[content]):
            found, sizes = np.unique(groups[rows], return_counts=True)
            if sizes.max() > max(_WHOLE_CLASS * len(rows), 1):
                whole = groups == found[sizes.argmax()]
                groups[whole] = finer[whole]
                names.append(name)
    return groups, list(dict.fromkeys(names))


def _find(distinct: Dataset, last: LastSearch, progress: Progress) -> dict[str, Array]:
    count, earlier = len(distinct.items), last.load()
    links = find_links(distinct, progress, earlier.links, earlier.new)
    close = [link for link in links if link.firm and link.likeness >= _NEARLY_SAME]
    family = components(count, close)
    undecided = np.isin(family, family[earlier.new])
    kept = np.where(undecided, np.arange(count), earlier.kept)
    likeness = np.where(undecided, 1.0, earlier.likeness)
    close = [link for link in close if undecided[link.first]]
    for copy, original, score in _verdicts(distinct, close, progress):
        kept[copy], likeness[copy] = original, min(score, 0.99)
    last.save(links, kept, likeness)
    same = list(enumerate(kept.tolist()))
    pictures = components(count, same)
    firm = components(count, [*same, *(link for link in links if link.firm)])
    firm = np.where(_members(firm, pictures) > max(_LARGE_CROWD, count / 2), pictures, firm)
    loose = components(count, [*same, *links])
    crowd = _members(loose, firm)
    backdrop = (crowd >= _LARGE_CROWD) | (crowd >= max(_CROWD, _CROWD_SHARE * count))
    group = np.where(backdrop, firm, loose)
    return {"group": group, "kept": kept, "likeness": likeness, "shares_backdrop": backdrop}


def _members(groups: Indices, parts: Indices) -> Indices:
    """For each picture, how many parts its group has."""
    return np.bincount(groups[np.unique(parts)], minlength=len(groups))[groups]


def _verdicts(dataset: Dataset, close: Sequence[Link], progress: Progress) -> Iterator[Verdict]:
    """In a large family only a spanning tree of the links is followed, which takes linear time."""
    if not close:
        return
    sets, followed = DisjointSet(range(len(dataset.items))), defaultdict(list)
    spanning = [sets.merge(link.first, link.second) for link in close]
    for link, needed in zip(close, spanning, strict=True):
        if needed or sets.subset_size(link.first) <= _SMALL_FAMILY:
            followed[sets[link.first]].append(link)
    facts = picture_facts(dataset, progress)
    areas, families = facts["width"] * facts["height"], []
    for root, own_links in followed.items():
        own = sorted(sets.subset(root))
        families.append(
            Family({n: dataset.items[n] for n in own}, {n: areas[n] for n in own}, own_links)
        )
    chunks = (
        workers.map_chunks(judge, families, 4, lambda _: [])
        if len(close) > _FEW
        else (judge([family]) for family in families)
    )
    done = 0
    for chunk in chunks:
        progress("Confirming copies", done := done + len(chunk), len(families))
        for verdicts in chunk:
            yield from verdicts


def _gather(group: Indices) -> list[Indices]:
    rows = np.flatnonzero(np.bincount(group)[group] > 1)
    rows = rows[np.argsort(group[rows], kind="stable")]
    found = np.split(rows, np.flatnonzero(np.diff(group[rows])) + 1) if len(rows) else []
    return sorted(found, key=lambda members: members[0])
