"""Among pictures that are nearly the same: which to keep, and which are copies of those."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from coms_viz.analysis.curation.links import Link
from coms_viz.analysis.curation.sameness import content, copy_likeness, is_page, to_grey
from coms_viz.arrays import Matrix, Pixels
from coms_viz.data import images
from coms_viz.data.dataset import Item
from coms_viz.errors import InputError

_STEP = 1.08  # areas nearer than this ratio count as equal
_FINE_AREA = 3000**2  # A4 at 300 dpi, where one digit of fine print shows
type Verdict = tuple[int, int, float]  # a copy, the picture kept, and their likeness


@dataclass(frozen=True)
class Family:
    """Pictures joined by links."""

    items: Mapping[int, Item]
    pixels: Mapping[int, float]  # each one's full area
    links: Sequence[Link]


def judge(families: Sequence[Family]) -> list[list[Verdict]]:
    return [_judge(family) for family in families]


def _pixels(item: Item, area: int | None = None) -> Pixels:
    try:
        if area and not item.shot:
            return images.decode(item.file.read(), area=area).pixels
        return item.picture().pixels
    except InputError:  # it has changed since it was described
        return np.zeros((16, 16, 3), np.uint8)


def _judge(family: Family) -> list[Verdict]:
    """The best picture takes the copies that its links lead to; then the best of the rest does."""

    picture = lru_cache(maxsize=16)(lambda number: _pixels(family.items[number]))
    closely = lru_cache(maxsize=2)(lambda number: _pixels(family.items[number], _FINE_AREA))

    def likeness_of(copy: int, kept: int, warp: Matrix) -> float:
        found = copy_likeness(picture(copy), picture(kept), warp)
        reduced = min(family.pixels[copy], family.pixels[kept]) > images.WORKING_AREA
        if found and reduced and is_page(to_grey(picture(kept))):
            return min(found, copy_likeness(closely(copy), closely(kept), warp))
        return found

    towards: dict[int, dict[int, Matrix]] = {number: {} for number in family.items}
    for link in family.links:
        towards[link.first][link.second] = np.linalg.inv(link.warp)
        towards[link.second][link.first] = link.warp
    root = min(family.items)
    placed, waiting = {root: np.eye(3)}, [root]
    for number in waiting:
        for other in towards[number].keys() - placed.keys():
            placed[other] = placed[number] @ towards[number][other]
            waiting.append(other)
    shown = {number: abs(np.linalg.det(warp)) for number, warp in placed.items()}
    density = {number: family.pixels[number] / area for number, area in shown.items()}
    if any(np.abs(warp[:2, :2]).min() > 0.05 for warp in placed.values()):
        for number in shown:  # one was turned, and its empty corners show nothing
            shown[number] *= content(to_grey(picture(number))).mean()
    widest, finest = max(shown.values()), max(density.values())

    def rank(number: int) -> tuple[float, ...]:
        shortfalls = np.log([(widest + 1e-9) / (shown[number] + 1e-9), finest / density[number]])
        size = family.items[number].file.size
        return (*shortfalls // np.log(_STEP), family.pixels[number] / finest // 0.1, -size, number)

    verdicts, free = [], set(family.items)
    for kept in sorted(family.items, key=rank):
        if kept not in free:
            continue
        free.remove(kept)
        tried: set[int] = set()
        taken, back = [kept], np.linalg.inv(placed[kept])
        for number in taken:
            for other in sorted(towards[number].keys() & free - tried):
                tried.add(other)
                warp = towards[kept].get(other, back @ placed[other])
                if likeness := likeness_of(other, kept, warp):
                    verdicts.append((other, kept, likeness))
                    taken.append(other)
                    free.remove(other)
        if len(taken) == 1:
            free.add(kept)  # it may yet be a slight crop of one that ranks lower
    return verdicts
