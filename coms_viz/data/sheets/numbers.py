"""Columns as arrays. A long one is spared the cell-by-cell reading where that changes nothing."""

import contextlib
import re
from dataclasses import replace

import numpy as np

from coms_viz.arrays import Vector
from coms_viz.data.sheets.columns import Column

_LONG = 5000
_GAPS = dict.fromkeys(("", "NA", "N/A", "#N/A", "NaN", "null"), "nan")
_UNPLAIN = {".": re.compile(r"[^\d\neE+\-na.]"), ",": re.compile(r"[^\d\neE+\-na,]")}


def glance(column: Column) -> Column:
    """Itself if it is short, or else evenly spaced cells of it."""
    step = len(column.cells) // _LONG
    return replace(column, cells=column.cells[::step]) if step > 1 else column


def as_numbers(column: Column) -> tuple[Vector | None, str]:
    """Its numbers with NaN for gaps, or None if it holds anything else; and any doubt."""
    seen = glance(column)
    if seen.kind != "number" and seen.distinct:
        return None, seen.doubt
    if seen is not column and seen.distinct:
        text = "\n".join(map(_GAPS.get, column.cells, column.cells, strict=True))
        if not _UNPLAIN[column.point].search(text):
            with contextlib.suppress(ValueError):
                values = np.array(text.replace(",", ".").split("\n"), float)
                if len(values) == len(column.cells) and not np.isinf(values).any():
                    return values, seen.doubt
    return np.array(column.values, float) if column.kind == "number" else None, column.doubt


def time_order(column: Column) -> Vector:
    """For a column of dates, numbers that rise with them."""
    seen = glance(column)
    dates = [str(date) for date in seen.values if date]
    if seen is not column and dates in (sorted(dates), sorted(dates, reverse=True)):
        return np.arange(len(column.cells)) * (1 if dates[0] <= dates[-1] else -1)
    return np.unique([date or "" for date in column.values], return_inverse=True)[1]
