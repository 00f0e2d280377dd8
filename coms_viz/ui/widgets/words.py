"""Text and tables on a page. Whatever may hold users' words is shown literally."""

import re
from collections.abc import Callable, Sequence
from html import escape

import streamlit as st

from coms_viz.data.exports import Row, to_csv
from coms_viz.data.files import distinct
from coms_viz.data.text import count as count
from coms_viz.plots import markup
from coms_viz.ui.memory import is_preview

_MOST_ROWS = 400


def literal(text: str) -> str:
    """Markdown that shows `text` as it is. A word joiner stops links, emoji and arrows."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
    return re.sub(r"(?i)(www|\\[:@<>~-])(?=\S)", "\\1\u2060", escaped)


def note(text: str) -> None:
    st.html(f'<p class="coms-note">{escape(text)}</p>')


def lead(text: str) -> None:
    st.html(f'<p class="coms-lead">{escape(text)}</p>')


def headline(text: str) -> None:
    """The one thing that a page says."""
    st.html(f'<p class="coms-headline">{escape(provisional(text))}</p>')


def provisional(text: str) -> str:
    return f"Preview. {text}" if is_preview() else text


def warn(text: str) -> None:
    st.warning(literal(text))


def chance(probability: float) -> str:
    """No estimate is certain, so none is rounded to 0 or 100%."""
    return (
        "over 99%"
        if probability > 0.99
        else "under 1%"
        if probability < 0.01
        else f"{probability:.0%}"
    )


def download(label: str, name: str, make: Callable[[], bytes | str]) -> None:
    """`make` runs only on a click, and without access to the session."""
    taken = st.session_state.setdefault("download-names", set())  # which `shell` empties each run
    name = distinct(name, taken)
    st.download_button(
        label,
        make,
        name,
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
        key=f"download-{name}",
        disabled=is_preview(),
    )


def table(rows: Sequence[Row], name: str, height: int = 420) -> None:
    st.html(
        '<div class="coms-table" tabindex="0"'
        f' style="--height:{height}">{markup.table(rows[:_MOST_ROWS])}</div>'
    )
    more = f" (all {len(rows):,} rows)" if len(rows) > _MOST_ROWS else ""
    download(f"CSV{more}", f"{name}.csv", lambda: to_csv(rows))
