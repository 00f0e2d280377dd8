"""What a review is made of, and how each part is written in JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from coms_viz.data.sheets.columns import Value

EVERY_KIND = "all"  # of finding
BY_SHEET, BY_SUGGESTION = "sheet", "suggestion"


@dataclass(frozen=True, slots=True)
class Decision:
    """About the file with this path and this content. What is None stays as it was."""

    path: str
    sha256: str
    labels: tuple[str, ...] | None = None
    drop: str | None = None  # the reason; an empty one takes the file back
    settles: str | None = None  # the kind of finding that is not to be raised again
    side: str | None = None  # "train", "test", or empty for neither
    columns: Mapping[str, Value] | None = None
    by: str | None = None  # where it is not the user's own word on this very file


@dataclass(frozen=True, slots=True)
class Rename:
    """Of a class. A name that exists merges the two."""

    rename: str
    to: str


@dataclass(frozen=True, slots=True)
class SheetRead:
    """Follows the decisions that a sheet gave."""

    sheet: str  # its name
    mark: str = ""  # by which a link names it
    sha256: str = ""
    choices: str = ""  # of how to read it, as JSON
    gives_labels: bool = False
    files: tuple[str, ...] = ()  # where it lies in the dataset
    notes: tuple[str, ...] = ()
    unmatched: tuple[str, ...] = ()


type Edit = Decision | Rename | SheetRead


@dataclass(frozen=True, eq=False)
class Step:
    """What one undo takes back."""

    id: str
    title: str
    time: str = ""
    finding: str = ""  # the id of the one that it answered, or BY_SHEET
    edits: tuple[Edit, ...] = field(default=(), repr=False)
    classes: str = ""  # on which it was decided, if not the usual: "prefixes" or a folder level

    @property
    def sheet(self) -> SheetRead | None:
        """The sheet that it read, if that is what it did."""
        last = self.edits[-1] if self.finding == BY_SHEET and self.edits else None
        return last if isinstance(last, SheetRead) else None


def written(part: Edit | Step) -> dict[str, Any]:
    given = ((one.name, getattr(part, one.name), one.default) for one in fields(part))
    record = {name: value for name, value, default in given if value != default}
    if isinstance(part, Step):
        record["edits"] = [written(edit) for edit in part.edits]
    return record


def read_step(record: Mapping[str, Any]) -> Step:
    """Raises TypeError or ValueError for anything that `written` does not give."""
    edits = []
    for edit in record.get("edits", ()):
        kind = Decision if "path" in edit else Rename if "rename" in edit else SheetRead
        edits.append(kind(**_checked(dict(edit))))
    rest = {name: value for name, value in record.items() if name != "edits"}
    return Step(**_checked(rest), edits=tuple(edits))


def _checked(record: dict[str, Any]) -> dict[str, Any]:
    for name, value in record.items():
        if name in ("labels", "files", "notes", "unmatched"):
            sound = isinstance(value, list) and all(isinstance(v, str) and v for v in value)
            record[name] = tuple(value)
        elif name == "columns":
            sound = isinstance(value, dict) and {*map(type, value.values())} <= {str, float}
        elif name == "side":
            sound = value in ("train", "test", "")
        else:
            sound = isinstance(value, bool if name == "gives_labels" else str)
        if not sound:
            raise ValueError(name)
    return record
