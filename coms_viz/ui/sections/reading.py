"""What a sheet is understood as, with a control for each part of that."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from coms_viz.data.labels import NONE, Reading
from coms_viz.data.roles import Ambiguity
from coms_viz.errors import InputError
from coms_viz.ui.widgets import controls, gallery, words

_SHOWN = 5
_UNKNOWN = object()
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (1252)",
    "cp1250": "Central European (1250)",
    "cp1251": "Cyrillic (1251)",
    "cp1253": "Greek (1253)",
    "cp1254": "Turkish (1254)",
    "cp1255": "Hebrew (1255)",
    "cp1256": "Arabic (1256)",
    "cp1257": "Baltic (1257)",
    "cp874": "Thai (874)",
    "cp932": "Japanese (932)",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean (949)",
    "mac-roman": "Old Mac",
}
_SEPARATORS = {"semicolon": "Semicolons", "comma": "Commas", "space": "Spaces", "none": "Nothing"}


def headline(reading: Reading) -> bool:
    """What it would do, or what stands in the way. Returns whether it can be applied."""
    try:
        report = reading.report
    except Ambiguity as doubt:
        st.info(words.literal(doubt.question))
        return False
    except InputError as error:
        words.warn(str(error))
        return False
    words.lead(
        f"{reading.name}: {words.count(len(reading.matches), 'row')} matched, and"
        f" {words.count(len(report.changes), 'label')} would change."
    )
    return True


def choices(reading: Reading, change: Callable[..., None]) -> None:
    """`change` takes new choices by name. A part that is in doubt shows no value."""

    def known(part: str) -> object:
        try:
            return getattr(reading, part)
        except InputError:
            return _UNKNOWN

    def select(label: str, choice: str, value: str | None, options: Mapping[str, str]) -> None:
        options = {value: value, **options} if value and value not in options else options
        offered: Any = (None, *options)  # a cleared control leaves its part to be inferred
        arguments = controls.bound(choice, value, lambda new: change(**{choice: new}), offered)
        st.selectbox(label, list(options), None, options.__getitem__, width=208, **arguments)

    row = st.container(horizontal=True, vertical_alignment="bottom")
    if known("sheet") is _UNKNOWN:
        with row:
            select("Encoding", "encoding", reading.choices.encoding, _ENCODINGS)
        return
    sheet = reading.sheet
    names = {c.name: c.name if c.title else f"{c.name}: {c.cells[0]:.20}" for c in sheet.columns}
    with row:
        named = known("file_column") is not _UNKNOWN
        select(
            "Files are named by", "file_column", reading.file_column.name if named else None, names
        )
        if known("matches") is not _UNKNOWN:
            names = {name: names[name] for name in names if name != reading.file_column.name}
            found = known("label_columns") is not _UNKNOWN
            chosen = [column.name for column in reading.label_columns] if found else []
            st.multiselect(
                "Labels are in",
                list(names),
                format_func=names.__getitem__,
                placeholder="No column" if found else "Choose",
                width=208,
                **controls.bound(
                    "label_column", chosen, lambda new: change(label_column=(*new,) or NONE)
                ),
            )
            split = known("split_column")
            name = None if split is _UNKNOWN else getattr(split, "name", NONE)
            select("The split is in", "split_column", name, {NONE: "No column", **names})
            if not found:
                st.button("No labels", on_click=change, kwargs={"label_column": NONE})
            elif chosen:
                select(
                    "Labels are parted by", "label_separator", reading.label_separator, _SEPARATORS
                )
        if sheet.encoding:
            select("Encoding", "encoding", sheet.encoding, _ENCODINGS)
        if len(sheet.worksheets) > 1:
            select("Worksheet", "worksheet", sheet.worksheet, {n: n for n in sheet.worksheets})
        kept = controls.bound(
            "keep_case", reading.choices.keep_case, lambda on: change(keep_case=on)
        )
        st.checkbox("Letter case matters", **kept)


def outcome(reading: Reading) -> None:
    """A few rows, of different labels where there are any; and all that is in doubt."""
    result = reading.result
    items = [result.items[found[0]] for found in reading.matches.values()]
    varied = {item.labels: item for item in reversed(items)}
    cards = []
    for item in list(dict.fromkeys([*varied.values(), *items[:_SHOWN]]))[:_SHOWN]:
        cells = ((name, own[item.path]) for name, own in result.columns.items() if item.path in own)
        more = [f"{n}: {v:g}" if isinstance(v, float) else f"{n}: {v:.24}" for n, v in cells]
        cards.append(gallery.Card(item, (gallery.label_of(item), item.name, *more[:2])))
    gallery.gallery(result, cards, "sheet-rows", width=110, ticks=False)
    for doubt in reading.doubts:
        words.note(doubt)
