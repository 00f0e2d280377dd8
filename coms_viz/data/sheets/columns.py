"""A column of text cells, read as numbers, dates or text."""

import contextlib
import math
import re
import unicodedata
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import cached_property
from typing import Literal

from coms_viz.data.text import tidy

type Kind = Literal["number", "date", "text"]
Value = float | str  # a date is text in ISO form

# Among text, NA and None are values like any other: North America, or no disease.
_NO_VALUE = re.compile(r"|-|n/a|nan|null|<na>|#(n/a|name\?|(div/0|value|ref|num|null)!)", re.I)
_NO_NUMBER = re.compile(r"na|none|nat|[?.–—]|[+-]?inf(inity)?", re.I)
_STYLES = {
    point: re.compile(
        rf"[+-]?(([1-9]\d{{0,2}}([{group} ']\d{{3}})+|0|[1-9]\d*)([{point}]\d*)?|[{point}]\d+)"
        r"(e[+-]?\d+)?",
        re.I | re.ASCII,
    )
    for point, group in (".,", ",.")
}
_DATE = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d{1,4}\b|\d{4}-\d\d-\d\dT|.{0,4}[a-z]{3}.{0,11}[ -]\d{4}\b", re.I
)
_DATE_TITLE = re.compile(r"date|day$|taken|when|created", re.I)
_DAY_ZERO = datetime(1899, 12, 30)
_UNIT = re.compile(r"°?[^\W\d_]{1,3}(/[a-z]{1,2})?")


def is_blank(cell: str) -> bool:
    """Whether it is empty, or holds what programs write for no value."""
    return bool(_NO_VALUE.fullmatch(cell.strip()))


@dataclass(frozen=True)
class _Typed:
    kind: Kind
    values: Mapping[str, Value]  # of each distinct cell that has one
    doubt: str = ""


@dataclass(frozen=True, eq=False)
class Column:
    name: str  # unlike any other in its sheet
    title: str  # as the header has it; empty where it has none
    cells: Sequence[str]
    point: str = "."  # the decimal mark, where the cells allow either

    @property
    def kind(self) -> Kind:
        return self._typed.kind

    @cached_property
    def values(self) -> list[Value | None]:
        """Floats if it holds numbers, else text; None for a cell with no value."""
        return list(map(self._typed.values.get, self.cells))

    @cached_property
    def distinct(self) -> set[Value]:
        return set(self._typed.values.values())

    @property
    def doubt(self) -> str:
        """A sentence, if its cells could be meant otherwise."""
        return self._typed.doubt and f"In the column '{self.name}', {self._typed.doubt}"

    @cached_property
    def _typed(self) -> _Typed:
        filled = {cell: tidy(cell) for cell in dict.fromkeys(self.cells) if not is_blank(cell)}
        filled = {cell: word for cell, word in filled.items() if word}
        words = {cell: word for cell, word in filled.items() if not _NO_NUMBER.fullmatch(word)}
        if not words:
            return _Typed("text", filled)
        found = _days(words) if _DATE_TITLE.search(self.title) else None
        found = found or _numbers(words, self.point) or _dates(words) or _Typed("text", {})
        return _Typed("text", filled, found.doubt) if found.kind == "text" else found


def is_measure(cell: str) -> bool:
    """Whether it is a number or a date, and so unlikely to be a title."""
    return Column("", "", [cell]).kind == "number" or bool(_DATE.match(cell) and cell[0].isdigit())


def _days(words: Mapping[str, str]) -> _Typed | None:
    """Dates as a spreadsheet counts them, between 1954 and 2064."""
    if not all(re.fullmatch(r"[2-5][0-9]{4}(\.[0-9]+)?", word) for word in words.values()):
        return None
    seconds = {cell: round(86400 * float(word)) for cell, word in words.items()}
    dates = {cell: _iso(_DAY_ZERO + timedelta(seconds=count)) for cell, count in seconds.items()}
    cell = next(iter(words))
    return _Typed("date", dates, f"{words[cell]} is read as a spreadsheet's day, {dates[cell]}.")


def _numbers(words: Mapping[str, str], point: str) -> _Typed | None:
    units = {word.rpartition(" ")[2] for word in words.values()}
    unit = f" {units.pop()}" if len(units) == 1 and _UNIT.fullmatch(min(units)) else ""
    plain = {cell: _signed(word.removesuffix(unit)) for cell, word in words.items()}
    usual, other = (
        {
            cell: number
            for cell, word in plain.items()
            if _STYLES[mark].fullmatch(word) and math.isfinite(number := _number(word, mark))
        }
        for mark in (point, ",."[point == ","])
    )
    best = max(usual, other, key=len)
    if len(best) < len(words):
        odd = next(word for cell, word in words.items() if cell not in best)
        doubt = f"'{odd}' is not a number as the others are, so the column is read as text."
        return _Typed("text", {}, doubt) if len(best) >= 0.75 * len(words) else None
    twofold = [cell for cell in best if len(usual) == len(other) and usual[cell] != other[cell]]
    if twofold and (point == "," or "," in twofold[0]):
        doubt = f"{words[twofold[0]]} is read as {usual[twofold[0]]:g}, not {other[twofold[0]]:g}."
        return _Typed("number", best, doubt)
    return _Typed("number", best)


def _signed(word: str) -> str:
    """Without a currency or per cent sign, and with an accountant's minus put in front."""
    word = unicodedata.normalize("NFKC", word).replace("\N{MINUS SIGN}", "-").strip("$€£¥% ")
    if word[:1] + word[-1:] == "()" or word.endswith("-"):
        return "-" + word.strip("()-")
    return word


def _number(word: str, point: str) -> float:
    return float(re.sub("[, ']" if point == "." else "[. ']", "", word).replace(",", "."))


def _dates(words: Mapping[str, str]) -> _Typed | None:
    written = list(words.values())
    if not all(map(_DATE.match, written)):
        return None
    with contextlib.suppress(ValueError):
        moments = [datetime.fromisoformat(word) for word in written]
        return _Typed("date", dict(zip(words, map(_iso, moments), strict=True)))
    dotted, year_first = (bool(re.match(start, written[0])) for start in (r"\d+\.", r"\d{4}"))
    orders = [False] if year_first else [True] if dotted else [True, False]
    readings = [found for day_first in orders if (found := _parsed(written, day_first))]
    if readings and readings[0] != readings[-1]:
        example = next(word for word, a, b in zip(written, *readings, strict=True) if a != b)
        doubt = f"{example} may begin with the day or the month, so the column is read as text."
        return _Typed("text", {}, f"{doubt} Write dates as 2024-01-31.")
    return _Typed("date", dict(zip(words, readings[0], strict=True))) if readings else None


def _parsed(written: list[str], day_first: bool) -> list[str] | None:
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    with warnings.catch_warnings(action="ignore"), contextlib.suppress(ValueError):
        if form := guess_datetime_format(written[0], dayfirst=day_first):
            return [_iso(moment) for moment in pd.to_datetime(written, format=form)]
    return None


def _iso(moment: datetime) -> str:
    """By the clock of its own place."""
    local = moment.replace(tzinfo=None)
    return local.date().isoformat() if local.time() == time() else local.isoformat(" ")
