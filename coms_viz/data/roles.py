"""Which of a sheet's columns names the files, which give labels, and which is the split."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations

from coms_viz.data.finder import Finder
from coms_viz.data.folders import Role, role_of
from coms_viz.data.kinds import mentions_picture
from coms_viz.data.sheets.columns import Column
from coms_viz.data.sheets.reading import Clues, Sheet
from coms_viz.data.text import some
from coms_viz.errors import InputError

_FILE = re.compile(r"(?!id$|$)(file|image|img|photo|picture|shot|video)?s?(file)?(name|path|id)?s?")
_LABEL = re.compile(
    r"((?:label|class|classe|category|categorie|concept|tag)s?(?:name|id|idx)?s?)\d*"
)
_LIKELY_LABEL = re.compile(
    r".*(label|class|category)s?|y|target|truth|groundtruth|species|breed|diagnosis|dx"
)
_NEVER_LABEL = re.compile(
    r".*(site|source|hospital|clinic|cent(er|re)|location|country|region|camera|device|scanner"
    r"|patient|subject|author|photographer|annotator|user|owner|licen[cs]e|credit|url|note|remark"
    r"|comment|caption|description|text|prompt|date|time|year|month|day|batch|session|group|fold"
    r"|width|height|size|weight|count|score|confidence|split|outcome)s?(id|name|no|number)?|age|id"
)
_INDEX = re.compile(r"|unnamed\d+|index|level0")
_SPLIT = re.compile(r"(data)?(split|set|subset|partition)|usage|phase|stage")
_FLAG = re.compile(r"is(train|test|val)[a-z]*")
_OTHER_ROLES: dict[str, Role] = {"dev": "val", "eval": "tes", "holdout": "tes"}
_TRUE, _FALSE = {"1.0", "true", "yes", "y", "x"}, {"0.0", "-1.0", "false", "no", "n"}


class Ambiguity(InputError):
    """Two readings are equally good. `choice` names the setting that decides."""

    def __init__(self, choice: str, what: str, columns: Sequence[Column]) -> None:
        self.choice = choice
        self.question = f"Which column {what}: {some([f'{c.name!r}' for c in columns], 6)}?"
        option = choice.replace("_", "-")
        super().__init__(f"{self.question} Choose it under Labels, or with --{option}.")


def clues_for(finder: Finder) -> Clues:
    def is_title(cell: str) -> object:
        word = _word(cell)
        return word == "id" or _FILE.fullmatch(word) or _LABEL.fullmatch(word)

    return Clues(finder.find, is_title, lambda title: _LABEL.fullmatch(_word(title)))


def file_column(sheet: Sheet, finder: Finder) -> Column | None:
    """The column that names most files. Mere numbers may do so by chance, so come last."""
    columns = [c for c in sheet.columns if not _LABEL.fullmatch(_word(c.title))] or [*sheet.columns]
    named = [c for c in columns if _word(c.title) == "id" or _FILE.fullmatch(_word(c.title))]
    spelled = [c for c in columns if any(map(mentions_picture, c.cells[:20]))]
    if named or spelled:
        columns = [c for c in columns if c in named or not _whole_numbers(c.cells[:20])]
    if any(c in spelled for c in named):
        columns = [c for c in columns if not _whole_numbers(c.cells[:20])]
    hits = {c: sum(map(bool, map(finder.find, set(c.cells[:2000])))) for c in columns}
    if not any(hits.values()):  # the dataset may be a small part of what the sheet lists
        hits = {c: sum(map(bool, map(finder.find, set(c.cells)))) for c in columns}
    if not any(hits.values()):
        return None
    ranks = {
        c: (bool(_FILE.fullmatch(_word(c.title))), c in spelled, c in named, not is_index(c))
        for c in columns
        if 2 * hits[c] > max(hits.values())
    }
    best = [c for c in ranks if ranks[c] == max(ranks.values())]
    first, *others = sorted(best, key=lambda c: -hits[c])
    rivals = [c for c in others if hits[c] >= 0.9 * hits[first] and _disagree(first, c, finder)]
    if rivals:
        raise Ambiguity("file_column", "names the files", [first, *rivals])
    return first


def is_index(column: Column) -> bool:
    """Whether it only numbers the rows, as pandas and R do when they save."""
    cells = column.cells
    unique = _whole_numbers(cells[:20]) and len(set(cells)) == len(cells)
    if column.title or not unique:
        return unique and bool(_INDEX.fullmatch(_word(column.title)))
    return column.name == "column 1" and len(cells) > 1


def split_column(columns: Sequence[Column]) -> Column | None:
    """One that is titled as a split, or else one that says only train, val and test."""
    columns = [c for c in columns if not _LABEL.fullmatch(_word(c.title))]
    titled = [c for c in columns if _SPLIT.fullmatch(w := _word(c.title)) or _FLAG.fullmatch(w)]
    found = [c for c in titled if any(roles_in(c))]
    for column in () if found else columns:
        if 1 < len(column.distinct) < 7:
            roles = {_role(str(value)) for value in column.distinct}
            found += [column] * ("tra" in roles and None not in roles and len(roles) > 1)
    if len({tuple(roles_in(column)) for column in found}) > 1:
        raise Ambiguity("split_column", "is the split", found)
    return next(iter(found + [c for c in titled if "split" in _word(c.title)]), None)


def roles_in(column: Column) -> list[Role | None]:
    if (flag := _FLAG.fullmatch(_word(column.title))) and is_flag(column):
        yes = role_of(flag[1])
        return [yes if on else "tes" if yes == "tra" else "tra" for on in flags_in(column)]
    roles = {value: _role(str(value)) for value in column.distinct}
    return [None if value is None else roles[value] for value in column.values]


def is_flag(column: Column) -> bool:
    """Whether it holds only yes and no, in some spelling."""
    words = {str(value).casefold() for value in column.distinct}
    marks = words in ({"x"}, {"y"}) and None not in column.values
    return bool(words) and words <= _TRUE | _FALSE and not marks and words != {"x", "y"}


def flags_in(column: Column) -> list[bool]:
    return [str(value).casefold() in _TRUE for value in column.values]


def is_one_hot(columns: Sequence[Column]) -> bool:
    """Whether each column is a class, and says which files have it."""
    return len(columns) > 1 and all(c.title and is_flag(c) for c in columns)


def label_columns(columns: Sequence[Column], known: Collection[str]) -> list[Column]:
    """Those that give labels, among the columns that have no other role."""
    titled = [c for c in columns if _LABEL.fullmatch(_word(c.title))]
    flags = [c for c in columns if c.title and is_flag(c)]
    marks = [c for c in titled if c in flags and c.title[-1].isdigit()]  # class_0, class_1
    if plain := [c for c in titled if c.distinct and c not in marks]:
        return _among_titled(plain)
    if titled:
        return marks or titled
    able = [c for c in columns if _may_be_classes(c)]
    spellings = {name.casefold() for name in known}
    familiar = [
        c for c in able if 2 * sum(_spelled(v) in spellings for v in c.values) > len(c.cells)
    ]
    likely = [c for c in able if _LIKELY_LABEL.fullmatch(_word(c.title))]
    likely = [c for c in likely if c not in flags or len(flags) < 3]
    able = [c for c in able if not _NEVER_LABEL.fullmatch(_word(c.title))]
    if not likely and not (familiar := [c for c in familiar if c in able and c not in flags]):
        if len(flags) > 1 and (not known or len(flags) == len(able) or _exclusive(flags)):
            return flags
        worded = len(columns) == 1 and columns[0].kind == "text" and not flags
        if known and not worded and any(c.title for c in columns):
            return []  # the folders' classes stand, and these columns describe them
    able = likely or familiar or able
    if able and not able[0].title:  # with no header, further labels spill into further columns
        spill = [c for c in able[1:] if None in c.values and c.distinct & able[0].distinct]
        if spill and able[0].kind == "text":
            return [able[0], *(c for c in able[1:] if None in c.values)]
    for narrower in (
        lambda c: len(c.distinct) > 1,
        lambda c: len(c.distinct) < len(c.cells) or (len(c.cells) < 20 and " " not in c.cells[0]),
        lambda c: c.kind == "text",
    ):
        able = list(filter(narrower, able)) or able
    if len(able) > 1 and not all(_one_to_one(able[0], other) for other in able[1:]):
        raise Ambiguity("label_column", "gives the labels", able)
    return able[:1]


def _among_titled(columns: list[Column]) -> list[Column]:
    """label1 and label2 give two labels. label and class_name are one, spelled in two ways."""
    if len({_word(c.title).rstrip("0123456789") for c in columns}) == 1:
        return columns
    by_detail = sorted(
        columns, key=lambda c: (-len(c.distinct), c.kind != "text", _word(c.title) != "label")
    )
    if len(by_detail[0].distinct) > 1 and all(_decides(by_detail[0], c) for c in by_detail[1:]):
        return by_detail[:1]
    for one, other in combinations(columns, 2):
        agreeing = sum(a == b for a, b in zip(one.values, other.values, strict=True) if a)
        if "number" in (one.kind, other.kind) or 2 * agreeing > len(one.cells):
            raise Ambiguity("label_column", "gives the labels", columns)
    return columns


def _word(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold())


def _role(word: str) -> Role | None:
    word = unicodedata.normalize("NFKC", word).rstrip(".")
    return role_of(word) or _OTHER_ROLES.get(word.casefold())


def _spelled(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value).casefold()


def _whole_numbers(cells: Sequence[str]) -> bool:
    filled = [cell for cell in map(str.strip, cells) if cell]
    return 2 * sum(map(str.isdecimal, filled)) > len(filled)


def _disagree(one: Column, other: Column, finder: Finder) -> bool:
    found = (map(finder.find, column.cells[:2000]) for column in (one, other))
    return any(a and b and a[0] not in b and b[0] not in a for a, b in zip(*found, strict=True))


def _may_be_classes(column: Column) -> bool:
    if column.kind == "number":
        return all(float(value).is_integer() for value in column.distinct)
    return column.kind == "text" and bool(column.distinct) and not column.doubt


def _exclusive(flags: Sequence[Column]) -> bool:
    return all(sum(row) == 1 for row in zip(*map(flags_in, flags), strict=True))


def _decides(fine: Column, coarse: Column) -> bool:
    """Whether each value of `fine` goes with only one of `coarse`."""
    pairs = set(zip(fine.values, coarse.values, strict=True))
    return max(Counter(value for value, _ in pairs).values()) == 1


def _one_to_one(one: Column, other: Column) -> bool:
    return len(one.distinct) < len(one.cells) and _decides(one, other) and _decides(other, one)
