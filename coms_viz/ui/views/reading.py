"""What a sheet is understood as, with a control for each part of that."""

from collections.abc import Callable, Mapping
from itertools import islice

import streamlit as st

from coms_viz.data.labels import NONE, Reading
from coms_viz.data.roles import Ambiguity
from coms_viz.data.text import some
from coms_viz.errors import InputError
from coms_viz.ui import gallery, state, words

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
_SEPARATORS = {"semicolon": "; or |", "comma": "Commas", "space": "Spaces", "none": "Nothing"}


def show(reading: Reading, change: Callable[..., None]) -> bool:
    """Returns whether it can be applied. `change` takes new choices by name."""
    problem = None
    try:
        result = reading.result
    except InputError as error:
        problem = error
    with st.container(width=660):
        if isinstance(problem, Ambiguity):
            st.info(words.literal(problem.question))
        elif problem:
            words.warn(str(problem))
        else:
            report = result.label_report
            assert report
            words.lead(
                f"{reading.name}: {words.count(len(reading.matches), 'row')} matched, and"
                f" {words.count(len(report.changes), 'label')} would change."
            )
        _controls(reading, change)
        if not problem:
            _examples(reading)
            for doubt in reading.doubts:
                words.note(doubt)
            if report and report.files_without_row:
                words.note(f"Files with no row stay as they are: {some(report.files_without_row)}.")
    return not problem


def _controls(reading: Reading, change: Callable[..., None]) -> None:
    """A part that is in doubt, or depends on one that is, shows no value."""

    def known(part: str) -> object:
        try:
            return getattr(reading, part)
        except InputError:
            return _UNKNOWN

    def select(label: str, choice: str, value: str | None, options: Mapping[str, str]) -> None:
        options = {value: value, **options} if value and value not in options else options
        arguments = state.widget(choice, value, lambda new: change(**{choice: new}), options)
        st.selectbox(label, list(options), None, options.__getitem__, width=208, **arguments)

    row = st.container(horizontal=True, vertical_alignment="bottom")
    if known("sheet") is _UNKNOWN:
        with row:
            select("Encoding", "encoding", reading.choices.encoding, _ENCODINGS)
        return
    sheet = reading.sheet
    names = {column.name: column.name for column in sheet.columns}
    with row:
        named = known("file_column") is not _UNKNOWN
        select(
            "Files are named by", "file_column", reading.file_column.name if named else None, names
        )
        if known("matches") is not _UNKNOWN:
            del names[reading.file_column.name]
            found = known("label_columns") is not _UNKNOWN
            chosen = [column.name for column in reading.label_columns] if found else []
            st.multiselect(
                "Labels are in",
                list(names),
                placeholder="No column" if found else "Choose",
                width=208,
                **state.widget(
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
        kept = state.widget("keep_case", reading.choices.keep_case, lambda on: change(keep_case=on))
        st.checkbox("Letter case matters", **kept)


def _examples(reading: Reading) -> None:
    """Rows from all over the sheet, since the first few are often of one class."""
    result, rows = reading.result, list(reading.matches.values())
    shown = dict.fromkeys(found[0] for found in rows[:: max(1, len(rows) // _SHOWN)])
    cards = []
    for item in (result.items[index] for index in islice(shown, _SHOWN)):
        cells = ((name, values.get(item.path)) for name, values in result.columns.items())
        more = [
            f"{n}: {v:g}" if isinstance(v, float) else f"{n}: {v:.24}"
            for n, v in cells
            if v is not None
        ]
        cards.append(gallery.Card(item, (gallery.label_of(item), item.name, *more[:2])))
    gallery.gallery(result, cards, "sheet-rows", width=110)
