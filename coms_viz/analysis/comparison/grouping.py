"""A dataset's items sorted into a few named groups by one column."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from coms_viz.arrays import Indices
from coms_viz.pipeline.columns import ItemColumn

NO_VALUE = "no value"
_MOST_VALUES, _RANGES = 12, 5


@dataclass(frozen=True, eq=False)
class Grouping:
    column: str
    names: tuple[str, ...]
    codes: Indices  # each item's place among `names`
    ordered: bool = False  # the groups are rising ranges of a number

    @property
    def natural_pair(self) -> tuple[str, ...]:
        """The two groups that anyone would compare, if there are such."""
        named = tuple(name for name in self.names if name != NO_VALUE)
        if {"train", "test"} <= set(named):
            return "train", "test"
        if len(named) == 2:
            return named[::-1] if named[1] == "train" else named
        return self.names[::-1] if len(self.names) == 2 else ()

    def title(self, name: str) -> str:
        """A group's name in a sentence, where "3" or "A" alone would say nothing."""
        if name == NO_VALUE:
            return f"the group with no {self.column}"
        return name if self.column in ("label", "split") else f"{self.column} {name}"


def group_by(column: ItemColumn) -> Grouping:
    """Each value is a group; but a number with many values is cut into ranges of equal count."""
    names, codes = column.categories, column.codes
    if ordered := column.is_numeric and len(names) > _MOST_VALUES:
        numbers = column.numbers
        edges = np.unique(np.nanquantile(numbers, np.linspace(0, 1, _RANGES + 1), method="lower"))
        names = tuple(f"{low:,.7g} to {high:,.7g}" for low, high in pairwise(edges))
        codes = np.where(np.isnan(numbers), -1, np.searchsorted(edges[1:-1], numbers))
    if (codes < 0).any():
        names = (*names, NO_VALUE)
    return Grouping(column.name, names, codes % len(names), ordered)
