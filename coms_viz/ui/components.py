"""Mounting the small browser components in `web/`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st

WEB = Path(__file__).parent / "web"
_MARKUP = {
    "slider": (
        '<label class="coms-slider">\n<span></span><input type="range"'
        ' min="0"><output></output></label>'
    ),
    "gallery": '<div class="coms-gallery">\n</div>',
}
_registered: WeakKeyDictionary[object, dict[str, Any]] = WeakKeyDictionary()


def mount(
    kind: str, key: str, data: dict[str, Any], on_event: Callable[[Any], None] | None = None
) -> None:
    """`on_event` runs before the next rerun, with what the component sent."""

    def deliver() -> None:
        event = st.session_state.get(key, {}).get("event")  # it may have left the page since
        if on_event and event is not None:
            on_event(event)

    _component(kind)(key=key, data=data, on_event_change=deliver)


def load_plotly() -> None:
    """Serve the Python package's own plotly.js as a plain file, which browsers cache."""
    import plotly
    from streamlit.components.v1 import declare_component

    known = _registered.setdefault(st.runtime.get_instance(), {})
    if "plotly" not in known:
        folder = declare_component("plotly", path=Path(plotly.__file__).parent / "package_data")
        base = "/" + st.get_option("server.baseUrlPath").strip("/")
        known["plotly"] = (
            f"{base.rstrip('/')}/component/{folder.name}/plotly.min.js?{plotly.__version__}"
        )
    mount("setup", "setup", {"src": known["plotly"]})


@cache
def source(name: str) -> str:
    return (WEB / name).read_text("utf-8")


def _component(kind: str) -> Callable[..., Any]:
    known = _registered.setdefault(st.runtime.get_instance(), {})
    if kind not in known:
        known[kind] = st.components.v2.component(
            f"coms_{kind}", html=_MARKUP.get(kind), js=source(f"{kind}.js"), isolate_styles=False
        )
    return known[kind]
