"""Mounting the small browser components in `web/`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st

from coms_viz.ui import internals

WEB = Path(__file__).parents[1] / "web"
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
    """`on_event` runs before the next rerun, once for each thing that the component has sent."""
    answered = st.session_state.setdefault("answered", {})

    def deliver() -> None:
        sent = st.session_state.get(key, {}).get("events")  # it may have left the page since
        for serial, event in sent or ():
            if on_event and serial > answered.get(key, 0):
                answered[key] = serial
                on_event(event)

    data = data | {"answered": answered.get(key, 0)}
    _component(kind)(key=key, data=data, on_events_change=deliver)


def set_up() -> None:
    """Load the Python package's own plotly.js, and our changes to Streamlit's page."""
    import plotly

    known = _registered.setdefault(internals.server(), {})
    if "plotly" not in known:
        folder = internals.serve_folder("plotly", Path(plotly.__file__).parent / "package_data")
        known["plotly"] = f"{folder}/plotly.min.js?{plotly.__version__}"
    data = {"plotly": known["plotly"], "narrow": narrow()}
    mount("internals", "internals", data, lambda told: st.session_state.update(narrow=bool(told)))
    mount("extras", "extras", {})


def narrow() -> bool:
    """Whether the window is as narrow as a phone's."""
    return st.session_state.get("narrow", False)


@cache
def source(name: str) -> str:
    return (WEB / name).read_text("utf-8")


def _component(kind: str) -> Callable[..., Any]:
    known = _registered.setdefault(internals.server(), {})
    if kind not in known:
        parts = (f"{kind}/{path.name}" for path in sorted((WEB / kind).glob("*.js")))
        script = "".join(map(source, ("events.js", "internals.shared.js", *parts, f"{kind}.js")))
        known[kind] = st.components.v2.component(
            f"coms_{kind}",
            html=_MARKUP.get(kind),
            js=script,
            isolate_styles=False,
        )
    return known[kind]
