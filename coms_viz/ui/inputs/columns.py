"""The column that pictures are tagged and coloured by, and the one value that is kept of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import streamlit as st

from coms_viz.analysis.comparison.grouping import Grouping, group_by
from coms_viz.arrays import Mask
from coms_viz.data.dataset import Dataset, Item
from coms_viz.pipeline.columns import column_names, column_of
from coms_viz.plots import style
from coms_viz.progress import Progress
from coms_viz.ui import jobs, view
from coms_viz.ui.widgets import controls


@dataclass(frozen=True, eq=False)
class Tags:
    dataset: Dataset
    grouping: Grouping

    @cached_property
    def _codes(self) -> dict[str, int]:
        return dict(zip(self.dataset.by_path, self.grouping.codes.tolist(), strict=True))

    @cached_property
    def colours(self) -> list[str]:
        return style.group_colours(self.grouping.names, ordered=self.grouping.ordered)

    def code(self, item: Item) -> int | None:
        known = self.dataset.by_path.get(item.path)
        return self._codes[item.path] if known and known.file.stamp == item.file.stamp else None

    def of(self, item: Item) -> tuple[str, str] | None:
        """Its value in words, and that value's colour."""
        if (code := self.code(item)) is None:
            return None
        return f"{self.grouping.column}: {self.grouping.names[code]}", self.colours[code]


def chooser(dataset: Dataset) -> None:
    """A button that opens the choice. What is drawn after it follows the choice."""
    options = {"": "No column"} | {name: name for name in column_names(dataset)}
    name = view.Dataset.column.among(options)

    def read(progress: Progress) -> Tags:
        return Tags(dataset, group_by(column_of(dataset, name, progress)))

    place = st.container(width="content")
    tags = st.session_state["tags"] = jobs.peek("column", (dataset, name), read) if name else None
    kind = "primary" if tags else "secondary"
    with (
        place,
        controls.popover(
            "Column", "column-panel", icon=":material/filter_list:", type=kind
        ) as opened,
    ):
        if opened:
            controls.select("Colour and tag pictures by", view.Dataset.column, options, width=280)
        if opened and tags:
            values = {"": "All values"} | {value: value for value in tags.grouping.names}
            controls.select("Show only", view.Dataset.only, values, width=280)
    if name and not tags:
        raise jobs.Waiting


def current() -> Tags | None:
    return st.session_state.get("tags")


def only() -> str:
    """The value that is kept, or nothing if all are."""
    tags = current()
    return view.Dataset.only.among(("", *tags.grouping.names)) if tags else ""


def kept(items: Sequence[Item]) -> Mask:
    """Which items pass the filter. Those of another dataset do."""
    tags, value = current(), only()
    if not tags or not value:
        return np.ones(len(items), bool)
    code = tags.grouping.names.index(value)
    return np.array([tags.code(item) in (code, None) for item in items], bool)


def in_words() -> str:
    """The filter, to follow a count of images."""
    tags = current()
    return f" where {tags.grouping.column} is {only()}" if tags and only() else ""
