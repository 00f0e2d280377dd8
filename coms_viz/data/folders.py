"""Classes and train/test sides, read from the way that files are laid out and named."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import takewhile
from typing import Literal

from coms_viz.data.files import natural_key
from coms_viz.data.text import some
from coms_viz.errors import InputError

type Side = Literal["train", "test"]
type Role = Literal["tra", "val", "tes"]
_Folder = tuple[str, ...]

_SIDE = re.compile(
    r"(?:(\w+)[_-])?(train(?:ing)?|test(?:ing)?|val(?:id(?:ation)?)?)"
    r"(?:[ _-]?(?:set|data|images|\d+))?",
    re.IGNORECASE,
)
_CONTAINER = re.compile(r"(jpe?g|png)?(image|img|photo|picture|file)s?|data|unlabell?ed", re.I)
# Up to the first later word with a digit in it, or else up to the first digit.
_PREFIX = re.compile(r"(.*?[^\W\d_].*?)[ _.(-]+[^\W\d_]*\d|(\D+)\d")


class Layout:
    """Each folder's class and side. Folders that all files share tell nothing."""

    def __init__(self, paths: Iterable[str]) -> None:
        written = Counter([path.rpartition("/")[0] for path in paths])
        counts = {_folder_of(f"{name}/" if name else ""): n for name, n in written.items()}
        self._placed = _sides(counts)
        self._side_of = {"/".join(folder): side for folder, (_, side) in self._placed.items()}
        shared = shared_start({rest for rest, _ in self._placed.values()})
        self._below = {folder: rest[shared:] for folder, (rest, _) in self._placed.items()}
        self._counts: Counter[_Folder] = Counter()
        for folder, count in counts.items():
            self._counts[self._below[folder]] += count
        self._strays = _strays(self._counts)
        self._usual = _class_names(self._counts.keys() - self._strays)

    def side(self, path: str) -> Side | None:
        return self._side_of[path.rpartition("/")[0]]

    def labels(self, paths: Iterable[str], level: int | None = None) -> list[tuple[str, ...]]:
        """At `level` 1, the outermost folders that differ are the classes."""
        if level is not None and not 1 <= level <= self._depth:
            there = f"are levels 1 to {self._depth}" if self._depth else "are no class folders"
            raise InputError(f"There is no folder level {level}. There {there}.")
        names = self._usual if level is None else self._at(level)
        labels = {
            "/".join(folder): (name,) if (name := names.get(below)) else ()
            for folder, below in self._below.items()
        }
        return [labels[path.rpartition("/")[0]] for path in paths]

    @cached_property
    def levels(self) -> dict[int, list[str]]:
        """The classes at each level that gives several, and others than the usual ones."""
        found, seen = {}, [_classes(self._usual)]
        for level in range(1, self._depth + 1):
            if len(names := _classes(self._at(level))) > 1 and names not in seen:
                found[level] = names
                seen.append(names)
        return found

    @cached_property
    def notes(self) -> tuple[str, ...]:
        notes = []
        if self._strays:
            folders = sorted("/".join(folder) for folder in self._strays)
            notes.append(
                f"Files that lie beside the class folders in {some(folders)} have no class."
            )
        if self.levels:
            others = "; ".join(f"level {n} gives {some(names)}" for n, names in self.levels.items())
            notes.append(
                f"The folders give the classes {some(_classes(self._usual))}."
                f" Another folder level can be chosen: {others}."
            )
        bare = [
            "/".join(folder)
            for folder, (_, side) in self._placed.items()
            if side and not self._usual.get(self._below[folder])
        ]
        if bare and self._usual:
            notes.append(f"Files in {some(sorted(bare))} lie in no class folder, so have no class.")
        return tuple(notes)

    @cached_property
    def _depth(self) -> int:
        return max(map(len, self._counts), default=0)

    def _at(self, level: int) -> dict[_Folder, str]:
        return {
            folder: folder[:level][-1]
            for folder in self._counts
            if len(folder) >= level or (folder and folder not in self._strays)
        }


def prefix_labels(paths: Sequence[str]) -> list[str | None]:
    """The class in names such as coast_12.jpg, or none where the names don't look so."""
    matches = (_PREFIX.match(os.path.splitext(path.rpartition("/")[2])[0]) for path in paths)
    prefixes = [(match[1] or match[2]).rstrip(" _.-") if match else None for match in matches]
    common = {name for name, count in Counter(prefixes).items() if name and count > 1}
    if len(common) < 2 or sum(prefix in common for prefix in prefixes) < 0.8 * len(paths):
        return [None] * len(paths)
    return prefixes


def archive_folder(name: str, paths: Iterable[str]) -> str:
    """What to put before the paths of one zip among several: its name, if they say less."""
    stem, folders = os.path.splitext(name)[0], set(map(_folder_of, paths))
    own = stem.rpartition("/")[2]
    if all(folder[:1] == (own,) for folder in folders):
        return stem.removesuffix(own)
    plain = all(_CONTAINER.fullmatch(part) for folder in folders for part in folder)
    return f"{stem}/" if plain or role_of(own) else stem.removesuffix(own)


def role_of(name: str) -> Role | None:
    """Whether a name says training, validation or test."""
    match = _SIDE.fullmatch(name)
    return match[2].lower()[:3] if match else None  # type: ignore[return-value]


def sides_of(roles: Collection[Role | None], tested: bool) -> dict[Role | None, Side]:
    """Validation images are the test set, unless there are test images with classes."""
    if "tra" not in roles or not {"tes", "val"} & {*roles}:
        return {}
    return {"tra": "train", "tes": "test", "val": "train" if tested else "test"}


def shared_start(folders: Iterable[Sequence[str]]) -> int:
    """How many leading parts all these folders have in common."""
    return len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*folders, strict=False))))


def _folder_of(path: str) -> _Folder:
    return tuple(path.split("/")[:-1])


def _classes(names: Mapping[_Folder, str]) -> list[str]:
    return sorted(set(names.values()), key=natural_key)


def _sides(folders: Collection[_Folder]) -> dict[_Folder, tuple[_Folder, Side | None]]:
    """Take the train, validation or test part out of each folder's path."""
    for depth in range(max(map(len, folders), default=0)):
        inside: dict[str, set[_Folder]] = defaultdict(set)
        for folder in folders:
            if len(folder) > depth:
                inside[folder[depth]].add(folder[depth + 1 :])
        if roles := _split_among(inside):
            break
    else:
        return {folder: (folder, None) for folder in folders}
    passed = {name: _wrapping(name, inside[name]) for name in roles}
    taught = {tail[passed[n] :] for n in roles if roles[n] == "tra" for tail in inside[n]}
    for name in roles:  # a lone folder that is none of the training classes only holds the files
        (first, *others), known = inside[name], {part for tail in taught for part in tail}
        if not others and len(taught) > 1 and known.isdisjoint(first[passed[name] :]):
            passed[name] = len(first)
    stems = {name: _stem(name) for name in roles}
    classed = len(set(stems.values())) > 1 and len(taught) == 1  # cat_train, dog_train
    rests = {
        folder: (*folder[:depth], *[stems[name]] * classed, *folder[depth + 1 + passed[name] :])
        for folder in folders
        if len(folder) > depth and (name := folder[depth]) in roles
    }
    tested = len({rest for folder, rest in rests.items() if roles[folder[depth]] == "tes"}) > 1
    sides = sides_of(roles.values(), tested)
    return {
        folder: (rests[folder], sides[roles[folder[depth]]]) if folder in rests else (folder, None)
        for folder in folders
    }


def _split_among(inside: Mapping[str, set[_Folder]]) -> dict[str, Role]:
    """Those of one level's folders that form a split. "train" may as well be a class."""
    roles = {name: role for name in inside if (role := role_of(name))}
    paired: dict[str, Role] = {}
    for train in (name for name in roles if roles[name] == "tra"):
        for other in (name for name in roles if roles[name] != "tra"):
            common = inside[train] & inside[other] - {()}
            likely = len(inside[train]) > 1 or common or len(roles) == len(inside)
            if likely and (_stem(other) == _stem(train) or len(common) > 1):
                paired |= {train: "tra", other: roles[other]}
    holds_classes = any(len(inside[name]) > 1 for name in paired)
    return paired if holds_classes or len(paired) == len(inside) else {}


def _stem(name: str) -> str:
    match = _SIDE.fullmatch(name)
    return (match and match[1]) or ""


def _wrapping(name: str, tails: set[_Folder]) -> int:
    """How many folders inside a side's folder only hold its files, as in val/images."""
    shared = next(iter(tails))[: shared_start(tails)]
    return len(list(takewhile(lambda part: part == name or _CONTAINER.fullmatch(part), shared)))


def _strays(counts: Mapping[_Folder, int]) -> set[_Folder]:
    """Folders whose own files are few beside those of their several subfolders."""
    below: dict[_Folder, Counter[str]] = defaultdict(Counter)
    for folder, count in counts.items():
        for depth in range(1, len(folder)):
            if folder[:depth] in counts:
                below[folder[:depth]][folder[depth]] += count
    return {
        folder
        for folder, inner in below.items()
        if len(inner) > 1 and counts[folder] <= max(1, inner.total() / len(inner) / 2)
    }


def _class_names(folders: set[_Folder]) -> dict[_Folder, str]:
    # A folder with images of its own is a class, and what lies inside it belongs to that class.
    owner = {
        folder: next(folder[:n] for n in range(1, len(folder) + 1) if folder[:n] in folders)
        for folder in folders - {()}
    }
    classes = set(owner.values())
    if len(classes) == 1 and _CONTAINER.fullmatch(min(classes)[-1]):
        return {}
    ending = shared_start(name[::-1] for name in classes) if len(classes) > 1 else 0
    trimmed = {name: name[: len(name) - ending] or name for name in classes}
    inside = Counter(name[:depth] for name in classes for depth in range(1, len(name)))
    for name in classes:  # as in owl/images, where other classes have no such folder
        if not ending and inside[name[:-1]] == 1 and _CONTAINER.fullmatch(name[-1]):
            trimmed[name] = name[:-1]
    by_last_part = len({name[-1] for name in trimmed.values()}) == len(trimmed)
    return {
        folder: trimmed[name][-1] if by_last_part else "/".join(trimmed[name])
        for folder, name in owner.items()
    }
