"""What is known of each item: its label and side, a sheet's columns, and its file's own facts."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coms_viz.arrays import Indices, Matrix
from coms_viz.data.dataset import Dataset, Item
from coms_viz.data.files import natural_key
from coms_viz.data.headers import read_header
from coms_viz.data.sheets.columns import Value
from coms_viz.errors import lookup
from coms_viz.pipeline.extraction import Extraction
from coms_viz.pipeline.products import Product, Subject
from coms_viz.progress import Progress, silent

_OF_ITEM: dict[str, Callable[[Item], Value | None]] = {
    "label": lambda item: "; ".join(item.labels) or None,
    "split": lambda item: item.side,
    "folder": lambda item: item.file.path.rpartition("/")[0] or None,
    "size": lambda item: float(item.file.size),
}
_OF_HEADER = ("width", "height", "format", "date", "camera")


@dataclass(frozen=True, eq=False)
class ItemColumn:
    """One value for each of a dataset's items, or None where it has none."""

    name: str
    values: Sequence[Value | None]

    @cached_property
    def is_numeric(self) -> bool:
        return set(map(type, self.values)) - {type(None)} == {float}

    @cached_property
    def numbers(self) -> Matrix:
        """NaN where an item has no number."""
        return np.array([v if isinstance(v, float) else math.nan for v in self.values])

    @cached_property
    def categories(self) -> tuple[str, ...]:
        """Its distinct values as text, in order. Numbers have these too: a site may be one."""
        return tuple(dict.fromkeys(map(_text, self._distinct)))

    @cached_property
    def codes(self) -> Indices:
        """Each item's place among `categories`, or -1."""
        place = {name: at for at, name in enumerate(self.categories)}
        code = {None: -1} | {value: place[_text(value)] for value in self._distinct}
        return np.array([code[value] for value in self.values], np.intp)

    @cached_property
    def _distinct(self) -> list[Value]:
        found = {value for value in self.values if value is not None}
        return sorted(found, key=None if self.is_numeric else lambda v: natural_key(_text(v)))


@dataclass(frozen=True)
class HeaderFacts(Product):
    """The values of `_OF_HEADER`, as JSON. No pixel is decoded."""

    def compute(self, subject: Subject) -> bytes:
        with subject.item.file.open() as stream:
            header = read_header(stream)
        if not header:
            return json.dumps(
                [None, None, "video" if subject.item.shot else None, None, None]
            ).encode()
        day = header.date.date().isoformat() if header.date else None
        size = float(header.width), float(header.height)
        return json.dumps([*size, header.format, day, header.camera]).encode()


def column_names(dataset: Dataset) -> list[str]:
    """A sheet's columns come before those that every file has. No file is read for this."""
    return list(_origins(dataset))


def column_of(dataset: Dataset, name: str, progress: Progress = silent) -> ItemColumn:
    """The named column, in any letter case. Those from files' headers are read once, and cached."""
    origins = _origins(dataset)
    if name not in origins:
        name = next((own for own in origins if own.casefold() == name.strip().casefold()), name)
    in_sheet, key = lookup(origins, name, "column")
    if in_sheet:
        return ItemColumn(name, [dataset.columns[key].get(item.path) for item in dataset.items])
    if key in _OF_ITEM:
        return ItemColumn(name, [_OF_ITEM[key](item) for item in dataset.items])
    values: list[Value | None] = [None] * len(dataset.items)
    for index, _, outcome in Extraction(
        dataset, [HeaderFacts()], progress, stage="Reading headers"
    ):
        if isinstance(outcome, bytes):
            values[index] = json.loads(outcome)[_OF_HEADER.index(key)]
    return ItemColumn(name, values)


def _origins(dataset: Dataset) -> dict[str, tuple[bool, str]]:
    """For each name, whether it is a sheet's column, and its name there or here."""
    origins = {"label": (False, "label")} if dataset.class_counts else {}
    for name in dataset.columns:
        origins[f"{name} (sheet)" if name in origins else name] = True, name
    taken = {name.casefold() for name in origins}
    if "split" not in taken and any(item.side for item in dataset.items):
        origins["split"] = False, "split"
    for name in ("folder", "size", *_OF_HEADER):
        origins[f"{name} (file)" if name in taken else name] = False, name
    return origins


def _text(value: Value) -> str:
    return value if isinstance(value, str) else repr(value).removesuffix(".0")
