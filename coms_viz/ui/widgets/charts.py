"""Figures on a page, and the slider that steps through figures without asking the server."""

import base64
import json
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.io.json import to_json_plotly

from coms_viz.plots import style
from coms_viz.plots.boards import pack as pack
from coms_viz.ui import internals
from coms_viz.ui.memory import is_preview
from coms_viz.ui.parameters import Number
from coms_viz.ui.widgets import components, words

_PICTURE = re.compile(r'"source":("data:image[^"]{1,6}jpeg;base64,[^"]*")')


def chart(
    figure: go.Figure | str,
    name: str,
    height: int,
    caption: str = "",
    *,
    link: str | None = None,
    selection: dict[str, Any] | None = None,
    slider: Number[float] | None = None,
    camera: str | None = None,
    opens: bool = False,
    tall: bool = False,
    extra: dict[str, Any] | None = None,
    on_event: Callable[[dict[str, Any]], None] | None = None,
) -> None:
    """Draw a figure, or figures from `pack`.

    Charts with one `link` share highlights, which `selection` sets; those with one `camera` turn
    together. Events are {"points"}, {"cell"}, {"box"} and, with `opens`, {"open"} for a click.
    `height` is for a window of 768 pixels. It grows with the window, and on a phone it shrinks
    unless the figure is `tall`.
    """
    packed = figure if isinstance(figure, str) else to_json_plotly(figure.to_dict())
    data = {
        "figure": _with_addresses(packed, name),
        "name": name,
        "height": height,
        "alt": caption or name.replace("-", " "),
        "link": link,
        "selection": selection,
        "slider": slider and slider.key,
        "camera": camera or name,
        "opens": opens,
        "tall": tall,
        "extra": extra,
        "title": style.text(caption.partition(". ")[0] or name.replace("-", " ").capitalize()),
        "listens": on_event is not None,
        "preview": is_preview(),
        "light": style.PAPER,
        "dark": style.DARK,
    }
    components.mount("chart", f"chart-{name}", data, on_event)
    if caption:
        words.note(caption)


def _with_addresses(figure: str, name: str) -> str:
    """The browser keeps a picture that has an address, so a changed figure does not resend it."""

    def served(found: re.Match[str]) -> str:
        jpeg = base64.b64decode(json.loads(found[1]).partition(",")[2])
        address = internals.serve_picture(jpeg, f"{name}-picture-{found.start()}")
        return f'"source":"{address}"'

    still, *moving = figure.partition('"frames":')  # a slider's pictures must be there at once
    return "".join([_PICTURE.sub(served, still), *moving])


def scrubber(
    label: str,
    parameter: Number[float],
    stops: Sequence[float],
    labels: Sequence[str],
    default: float | None = None,
) -> None:
    """A slider for the charts drawn with `slider=parameter`."""
    stop = int(np.abs(np.subtract(stops, parameter.get(default))).argmin())

    def released(new: int) -> None:
        if 0 <= new < len(stops):
            parameter.set(round(stops[new], 6))

    data = {"name": parameter.key, "label": label, "labels": list(labels), "stop": stop}
    components.mount("slider", f"slider-{parameter.key}", data, released)
