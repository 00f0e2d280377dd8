"""The labels in a sheet's cells: one or several, in whatever way they are written."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from coms_viz.data.exports import unescape_cell
from coms_viz.data.sheets.columns import Column, is_blank
from coms_viz.data.text import some, tidy
from coms_viz.errors import lookup

LABEL_SEPARATORS = {"semicolon": "[;|]", "comma": "[;|,]", "space": r"[;|\s]", "none": "(?!)"}
_LETTER = re.compile(r"(?<![^\W\d_])([^\W\d_])\1?(?![^\W\d_])", re.I)  # alone, or doubled
_LIST = re.compile(r"\[.*\]|\(\s*'.*'\s*,?\s*\)|\{\s*'.*'\s*\}", re.DOTALL)


def separator_of(column: Column, known: Collection[str]) -> str:
    """Spaces or commas part labels if the parts behave as labels: "coast", "coast sunny"."""
    cells = {tidy(cell) for cell in set(column.cells) if not _LIST.fullmatch(cell.strip())}
    plural = bool(re.search(r"(label|tag|classe|concept|categorie)s\W*$", column.title, re.I))
    for name, mark in (("comma", ","), ("space", " ")):
        parted = {cell: set(_parts(cell, name)) for cell in cells if mark in cell.replace("; ", "")}
        if not parted or any(cell in known or re.search("[;|]", cell) for cell in parted):
            continue
        alone = cells.union(known)
        explained = sum(words <= alone or "".join(words).isdecimal() for words in parted.values())
        uses = Counter(word for cell in cells for word in set(_parts(cell, name)))
        sizes = {len(_parts(cell, name)) for cell in cells if cell}
        shared = 2 * sum(count > 1 for count in uses.values()) > len(uses)
        pervasive = 2 * max(uses.values(), default=0) > len(cells)
        recurring = (shared and len(sizes) > 1) or (pervasive and len(sizes) > 2)
        if (2 * explained > len(parted) and explained + plural > 1) or (plural and recurring):
            return name
    return "semicolon"


def labels_in(column: Column, separator: str, known: Collection[str]) -> list[list[str]]:
    """Each row's labels."""
    lookup(LABEL_SEPARATORS, separator, "label separator")
    read = {cell: _labels(cell, separator, known) for cell in set(column.cells)}
    vectors = [names for names in read.values() if names]
    even = len({len(v) for v in vectors}) == 1 < min(len(vectors), len(vectors[0]))
    if even and {name for names in vectors for name in names} == {"0", "1"}:  # [0, 1, 0] is class 1
        read = {c: [str(n) for n, on in enumerate(v) if on == "1"] for c, v in read.items()}
    return [read[cell] for cell in column.cells]


def doubts_about(column: Column, separator: str, known: Collection[str]) -> list[str]:
    cells = sorted({tidy(cell) for cell in set(column.cells)} - {"", *known})
    notes = []
    if blanks := [cell for cell in cells if is_blank(cell)]:
        notes.append(f"{some([repr(cell) for cell in blanks])} is read as no label.")
    if "NA" in cells:
        notes.append("'NA' is read as a class. Empty those cells if it means no label.")
    mark = {"space": " ", "comma": ","}.get(separator)
    plain = [cell for cell in cells if not _LIST.fullmatch(cell) and not re.search("[;|]", cell)]
    if mark and (example := next((cell for cell in plain if mark in cell), None)):
        notes.append(f"A {separator} parts labels, so '{example}' gives several.")
    elif separator == "semicolon":
        alone = {*cells, *known}
        for cell in plain:
            words = set(re.split("[, ]+", cell))
            if len(words) > 1 and ("," in cell or words & alone or column.title.endswith("s")):
                return [*notes, f"'{cell}' is read as one label. Another separator can be chosen."]
    return notes


def spellings(names: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """Coast and coast are one class, spelled as the dataset does or else as most rows do.

    Where case is all that a name has, as in A and a, or Aa and aa, it tells classes apart.
    """
    counts = Counter(names)
    forms = defaultdict(list)
    for name, _ in counts.most_common():
        forms[name.casefold()].append(name)
    own = {name.casefold(): name for name in known}
    spelling: dict[str, str] = {}
    for folded, written in forms.items():
        cased = len(written) > 1 and len({_LETTER.sub("", name) for name in written}) == 1
        usual = own.get(folded, written[0])
        spelling |= {name: name if cased or name in known else usual for name in written}
    return spelling


def _parts(cell: str, separator: str) -> list[str]:
    return list(filter(None, map(tidy, re.split(LABEL_SEPARATORS[separator], cell))))


def _labels(cell: str, separator: str, known: Collection[str]) -> list[str]:
    if (whole := unescape_cell(cell)) in known:
        return [whole]
    cell = unescape_cell(cell.strip())
    listed = _entries(cell) if separator != "none" and _LIST.fullmatch(cell) else None
    names = _parts(cell, separator) if listed is None else map(tidy, listed)
    whole_numbers = (n if n in known else re.sub(r"^(-?\d+)\.0$", r"\1", n) for n in names)
    return [name for name in whole_numbers if name in known or not is_blank(name)]


def _entries(cell: str) -> Sequence[str]:
    """Of a list as JSON, Python or NumPy writes it."""
    try:
        return [str(entry) for entry in json.loads(cell) if entry is not None]
    except ValueError, RecursionError:
        quoted = [a or b for a, b in re.findall(r"""'([^']*)'|"([^"]*)\"""", cell)]
        inner = cell[1:-1]
        return quoted or re.split("[ ,]" if re.fullmatch(r"[\d\s.,]*", inner) else "[,;]", inner)
