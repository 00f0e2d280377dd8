"""Classes and train/test sides, read from the way that files are laid out and named."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Literal

Side = Literal["train", "test"]
_Folder = tuple[str, ...]

_SIDE = re.compile(
    r"(?:\w+[_-])?(train(?:ing)?|test(?:ing)?|val(?:id(?:ation)?)?)(?:[ _-]?(?:set|data|images))?",
    re.IGNORECASE,
)
# Up to the first later word with a digit in it, or else up to the first digit.
_PREFIX = re.compile(r"(.*?[^\W\d_].*?)[ _.(-]+[^\W\d_]*\d|(\D+)\d")


def folder_labels(paths: Sequence[str]) -> list[tuple[str | None, Side | None]]:
    """Each file's class and side. Folders that all files share tell nothing and are passed over."""
    folders = [tuple(path.split("/")[:-1]) for path in paths]
    distinct = sorted(set(folders))
    sides = _sides(distinct)
    names = _class_names({rest for rest, _ in sides.values()})
    return [(names[sides[folder][0]], sides[folder][1]) for folder in folders]


def prefix_labels(paths: Sequence[str]) -> list[str | None]:
    """The class in names such as coast_12.jpg, or none where the names don't look so."""
    matches = (_PREFIX.match(os.path.splitext(path.rpartition("/")[2])[0]) for path in paths)
    prefixes = [(match[1] or match[2]).rstrip(" _.-") if match else None for match in matches]
    common = {name for name, count in Counter(prefixes).items() if name and count > 1}
    if len(common) < 2 or sum(prefix in common for prefix in prefixes) < 0.8 * len(paths):
        return [None] * len(paths)
    return prefixes


def shared_start(folders: Iterable[Sequence[str]]) -> int:
    """How many leading parts all these folders have in common."""
    return len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*folders, strict=False))))


def _sides(folders: list[_Folder]) -> dict[_Folder, tuple[_Folder, Side | None]]:
    """Take the train, validation or test part out of each folder's path."""
    shared = shared_start(folders)
    found: dict[_Folder, tuple[_Folder, str]] = {}
    for folder in folders:
        named = [
            (at, match[1].lower()[:3])
            for at, part in enumerate(folder)
            if at >= shared and (match := _SIDE.fullmatch(part))
        ]
        rest = tuple(part for at, part in enumerate(folder) if at not in dict(named))
        found[folder] = rest, named[0][1] if named else ""
    kinds = {kind for _, kind in found.values()}
    if "tra" not in kinds or not kinds & {"tes", "val"}:  # "train" may be a class of vehicles
        return {folder: (folder, None) for folder in folders}
    # Validation images are the test set, unless there is a test folder with classes in it.
    tested = len({rest for rest, kind in found.values() if kind == "tes"}) > 1 or "val" not in kinds
    side: dict[str, Side] = {"tra": "train", "tes": "test", "val": "train" if tested else "test"}
    return {folder: (rest, side.get(kind)) for folder, (rest, kind) in found.items()}


def _class_names(folders: set[_Folder]) -> dict[_Folder, str | None]:
    shared = shared_start(folders)
    below = {folder: folder[shared:] for folder in folders}
    holding = set(below.values()) - {()}
    # A folder with images of its own is a class, and what lies inside it belongs to that class.
    owner = {
        folder: next((part[:n] for n in range(1, len(part) + 1) if part[:n] in holding), ())
        for folder, part in below.items()
    }
    classes = set(owner.values()) - {()}
    ending = shared_start(name[::-1] for name in classes) if len(classes) > 1 else 0
    trimmed = {name: name[: len(name) - ending] or name for name in classes}
    by_last_part = len({name[-1] for name in trimmed.values()}) == len(trimmed)
    return {
        folder: None if not name else trimmed[name][-1] if by_last_part else "/".join(trimmed[name])
        for folder, name in owner.items()
    }
