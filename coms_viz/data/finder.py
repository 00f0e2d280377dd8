"""Which items a sheet's cell names."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from coms_viz.data.exports import unescape_cell
from coms_viz.data.files import clean_path
from coms_viz.data.folders import shared_start
from coms_viz.data.text import tidy


class Finder:
    """Finds by path, by any ending of a path, or without the extension."""

    def __init__(self, names: Sequence[tuple[str, str]], folder: str = "") -> None:
        """`names` has each item's own path and its file's. The sheet lies in `folder`."""
        self._folder = folder
        self._exact: dict[str, list[int]] = defaultdict(list)
        self._shots = {own for own, file in names if own != file}
        self._found: dict[str, Sequence[int]] = {}
        for index, paths in enumerate(names):
            for path in set(paths):  # a video's name stands for all its shots
                self._exact[path].append(index)

    def find(self, cell: str) -> Sequence[int]:
        if cell not in self._found:
            self._found[cell] = self._search(cell) if 0 < len(cell) < 4096 else ()
        return self._found[cell]

    def _search(self, cell: str) -> Sequence[int]:
        shot = re.fullmatch(r"(.+\.\w+)#\d+", cell)
        if shot and not self._shots and cell not in self._exact:
            cell = shot[1]  # of a video that is not cut yet
        path = clean_path(unescape_cell(cell))
        if found := self._exact.get(f"{self._folder}/{path}") or self._exact.get(path):
            return found
        name, *shorter = _endings(_fold(clean_path(unescape_cell(cell.strip()))))
        whole, endings, numbers = self._loose
        if found := endings.get(f"{_fold(self._folder)}/{name}") or endings.get(name):
            return found
        # Extra folders may precede a whole path, but cat/1.jpg must not match dog/1.jpg.
        for ending in shorter:
            if ending in whole:
                return whole[ending]
        number = re.fullmatch(r"0*(\d+)(\.0)?", name)  # a spreadsheet makes 7 or 7.0 of 007
        return numbers.get(number[1], ()) if number else ()

    @cached_property
    def _loose(self) -> tuple[dict[str, list[int]], ...]:
        """Items by whole path, by each ending of it, and by a name that is a number."""
        whole, endings, numbers = (defaultdict[str, list[int]](list) for _ in range(3))
        shared = shared_start({tuple(path.split("/")[:-1]) for path in self._exact})
        for path, indices in self._exact.items():
            own = _endings(_fold(path))
            for ending in {own[0], own[shared]}:
                whole[ending] += indices
            cut = 0 if path in self._shots else len(os.path.splitext(own[-1])[1])
            for ending in own:
                endings[ending] += indices
                if cut:
                    endings[ending[:-cut]] += indices
            if (stem := own[-1][: -cut or None]).isdecimal():
                numbers[stem.lstrip("0") or "0"] += indices
        return whole, endings, numbers


def _fold(path: str) -> str:
    return tidy(path).casefold()


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
