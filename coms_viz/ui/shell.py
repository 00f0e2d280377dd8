"""The frame around every page: navigation, sidebar, and plain messages for errors."""

import secrets
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import streamlit as st

from coms_viz import runtime
from coms_viz.errors import InputError
from coms_viz.locations import APP_ROOT
from coms_viz.ui import internals, parameters, view
from coms_viz.ui.parameters import Text
from coms_viz.ui.widgets import components, controls


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    reads: Literal["signatures", "dataset", "photo", "nothing"] = "signatures"
    section: str = ""


PAGES = (
    Page("image", "Image", "photo"),
    Page("classes", "Classes"),
    Page("classify", "Classify"),
    Page("inspect", "Inspect"),
    Page("search", "Search"),
    Page("learn", "Learn", "photo"),
    Page("table", "Table", "nothing"),
    Page("papers", "COMS, 2013", section="Papers"),
    Page("objects", "Objects, 2002", "dataset", section="Papers"),
)
# Tabs whose addresses are out in the world, by page, key and value; and the papers' tab for each.
_MOVED = {
    ("classify", "results", "methods"): "methods",
    ("classify", "results", "fusion"): "fusion",
    ("search", "search", "precision"): "precision",
}
_run = threading.local()


def main() -> None:
    _start_up()
    # An emoji, because Streamlit would fetch a Material icon from the web.
    st.set_page_config("coms-viz", "🌄", layout="wide", initial_sidebar_state=250)
    pages = [st.Page(_path(p.name), title=p.title, default=p is PAGES[0]) for p in PAGES]
    sections: dict[str, list[Any]] = {}
    for own, entry in zip(PAGES, pages, strict=True):
        sections.setdefault(own.section, []).append(entry)
    current = st.navigation(sections, position="top")
    page = PAGES[pages.index(current)]
    components.set_up()
    # These bring in the numerical libraries, which the browser need not wait for.
    from coms_viz.pipeline.presets import PRESETS
    from coms_viz.plots.markup import TABLE_STYLE
    from coms_viz.ui import jobs, memory
    from coms_viz.ui.inputs import context, pairs, presets, sidebar, sources
    from coms_viz.ui.widgets import words

    styles = "".join(components.source(path.name) for path in sorted(components.WEB.glob("*.css")))
    st.html(f"<style>{styles}{TABLE_STYLE}</style>")
    parameters.begin(page.name)
    st.session_state["download-names"] = set()
    _follow_old_address(page)
    if (target := st.session_state.pop("go-to", page.name)) != page.name:
        st.switch_page(_path(target))
    arriving = page is PAGES[0] and "tab" not in st.session_state and not st.query_params
    _run.active, preview = True, False
    try:
        with memory.running(st.session_state.setdefault("tab", secrets.token_hex(8))):
            sources.remember_visitor()
            if arriving and sources.served() and not context.dataset().class_counts:
                view.App.data.set(context.source())  # so that Image's own address stays on Image
                st.switch_page(_path("inspect"))
            described = page.reads in ("signatures", "photo")
            pairs.show_faces(
                presets.adjusted(PRESETS[presets.name()]).extractor if described else None
            )
            of_dataset = page.reads in ("signatures", "dataset")
            # With only the sample to take photos from, the menu would have nothing to offer.
            uploaded = sources.own_uploads()
            others = bool(sources.served() or uploaded or view.App.data.text)
            with_menu = of_dataset or (page.reads == "photo" and others)
            if with_menu or uploaded:
                with st.sidebar:
                    sidebar.draw(
                        with_menu=with_menu,
                        of_dataset=of_dataset,
                        with_preset=page.reads == "signatures",
                    )
            current.run()
            preview = memory.is_preview()
    except jobs.Waiting:
        pass
    except InputError as error:
        words.warn(str(error))
        if str(error).startswith("The images have no classes"):
            st.page_link(
                _path("inspect"), label="Name their classes", query_params={"findings": "review"}
            )
    finally:
        _run.active = False
        st.session_state.pop("tags", None)
        if page.name != "search":  # left by Back, with its player open
            st.session_state.pop("playing", None)
    parameters.publish()
    jobs.refresh_while_busy(preview=preview)


def ensure() -> None:
    """On the first visit to a server, a link runs its page alone. This puts the frame around it."""
    if not getattr(_run, "active", False):
        main()
        st.stop()


def heading(title: str, tab: Text, tabs: Mapping[str, str]) -> str:
    """A page's title with its tabs beside it. Returns the open tab."""
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="heading"):
        st.title(title, anchor=False, width="content")
        return controls.tabs(tab, tabs)


def _follow_old_address(page: Page) -> None:
    for (name, key, value), tab in _MOVED.items():
        if page.name == name and st.query_params.get(key) == value:
            parameters.carry("papers")
            parameters.DECLARED[name, key].set(None)
            view.Papers.experiment.set(tab)
            st.switch_page(_path("papers"))


def _path(name: str) -> str:
    return str(APP_ROOT / "pages" / f"{name}.py")


@cache
def _start_up() -> None:
    runtime.tune()
    internals.stay_offline()
    threading.Thread(target=_sweep_forever, daemon=True).start()


def _sweep_forever() -> None:
    while True:
        time.sleep(60)
        from coms_viz.ui.inputs import sources

        sources.sweep()
