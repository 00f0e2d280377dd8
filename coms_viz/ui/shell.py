"""The frame around every page: navigation, sidebar, and plain messages for errors."""

import secrets
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import streamlit as st

from coms_viz.errors import InputError
from coms_viz.locations import APP_ROOT
from coms_viz.ui import internals, parameters
from coms_viz.ui.parameters import Text
from coms_viz.ui.widgets import components, controls


@dataclass(frozen=True)
class Page:
    name: str
    preset: str | None  # the one that it opens on


PAGES = (
    Page("image", "paper"),
    Page("classes", "paper"),
    Page("classify", "dense"),
    Page("inspect", "dense"),
    Page("search", "dense"),
    Page("objects", None),
    Page("learn", "paper"),
)
_run = threading.local()


def main() -> None:
    _start_up()
    # An emoji, because Streamlit would fetch a Material icon from the web.
    st.set_page_config("coms-viz", "🌄", layout="wide", initial_sidebar_state=250)
    pages = [
        st.Page(_path(p.name), title=p.name.capitalize(), default=p is PAGES[0]) for p in PAGES
    ]
    current = st.navigation(pages, position="top")
    page = PAGES[pages.index(current)]
    components.set_up()
    # These bring in the numerical libraries, which the browser need not wait for.
    from coms_viz.plots.markup import TABLE_STYLE
    from coms_viz.ui import jobs, memory
    from coms_viz.ui.inputs import sidebar, sources
    from coms_viz.ui.widgets import words

    styles = "".join(components.source(path.name) for path in sorted(components.WEB.glob("*.css")))
    st.html(f"<style>{styles}{TABLE_STYLE}</style>")
    parameters.begin(page.name)
    st.session_state.update({"page-preset": page.preset, "download-names": set()})
    if (target := st.session_state.pop("go-to", page.name)) != page.name:
        st.switch_page(_path(target))
    _run.active = True
    try:
        with memory.running(st.session_state.setdefault("tab", secrets.token_hex(8))):
            with st.sidebar:
                sources.remember_visitor()
                sidebar.draw(with_preset=page.preset is not None)
            current.run()
    except jobs.Waiting:
        pass
    except InputError as error:
        words.warn(str(error))
    finally:
        _run.active = False
        st.session_state.pop("tags", None)
    parameters.publish()
    jobs.refresh_while_busy()


def ensure() -> None:
    """On the first visit to a server, a link runs its page alone. This puts the frame around it."""
    if not getattr(_run, "active", False):
        main()
        st.stop()


def heading(title: str, tab: Text, tabs: Mapping[str, str]) -> str:
    """A page's title with its tabs beside it. Returns the open tab."""
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.title(title, anchor=False, width="content")
        return controls.tabs(tab, tabs)


def _path(name: str) -> str:
    return str(APP_ROOT / "pages" / f"{name}.py")


@cache
def _start_up() -> None:
    internals.stay_offline()
    threading.Thread(target=_sweep_forever, daemon=True).start()


def _sweep_forever() -> None:
    while True:
        time.sleep(60)
        from coms_viz.ui.inputs import sources

        sources.sweep()
