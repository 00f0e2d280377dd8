"""Colours, type and the helpers that every plot shares."""

import base64
import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from coms_viz.analysis.comparison.grouping import NO_VALUE
from coms_viz.arrays import Array

type Spec = dict[str, Any]

# Figures are drawn in the light theme's colours. The chart component swaps in the dark ones.
INK, MUTED, GRID, PAPER, NEUTRAL = "#1c2230", "#667085", "#e3e6ec", "#fffffe", "#f4f4f2"
BLUE, ORANGE, GREEN = "#2468c9", "#e06c00", "#00896a"
_RISING = ("#46206e", "#3b528b", "#21918c", "#5ec962", "#f2dc24")  # after Viridis
DARK = {
    _RISING[0]: "#8467cf",
    _RISING[1]: "#4f86cf",
    _RISING[2]: "#2aa9a2",
    INK: "#e8ebf2",
    MUTED: "#9aa4b8",
    GRID: "#2b3242",
    PAPER: "#11151d",
    NEUTRAL: "#1d222d",
    BLUE: "#5ea2ff",
    ORANGE: "#ffa040",
    GREEN: "#2fcfa5",
}
HIGHLIGHT = "#ff2d87"
SEQUENTIAL = [[step / 4, colour] for step, colour in enumerate(_RISING)]
DIVERGING = [[0, BLUE], [0.5, NEUTRAL], [1, ORANGE]]
AMOUNT = [[0, NEUTRAL], [1, BLUE]]
# Okabe and Ito's colours, then some of Paul Tol's: safe for colour-blind readers.
_CLASS_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#bbb529", "#8c6bd6", "#999999", "#aa4466", "#44aa99", "#997700"),
)
_NO_GROUP = "#b0b0b0"

_AXIS = {
    "gridcolor": GRID,
    "linecolor": GRID,
    "zeroline": False,
    "ticks": "",
    "automargin": True,
    "fixedrange": True,
    "tickfont": {"size": 12, "color": MUTED},
    "title": {"standoff": 5, "font": {"size": 13}},
}
_TEMPLATE = {
    "layout": {
        "font": {
            "family": '"Source Sans", "Source Sans Pro", sans-serif',
            "size": 13,
            "color": INK,
        },
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": PAPER, "bordercolor": MUTED, "font": {"color": INK}},
        "title": {
            "x": 0,
            "xref": "container",
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 6, "l": 2},
            "font": {"size": 15, "weight": 600},
        },
        "modebar": {"bgcolor": PAPER, "color": MUTED, "activecolor": BLUE},
    }
}
LEGEND: Spec = {
    "showlegend": True,
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
}


def figure(traces: Sequence[Spec], title: str = "", **layout: Any) -> go.Figure:
    """Plotly's validation would cost more than the statistics do, so the tests run it instead."""
    margin = {"l": 4, "r": 6, "t": 30 if title else 6, "b": 4}
    layout = {"template": _TEMPLATE, "title": {"text": title}, "margin": margin} | layout
    return go.Figure({"data": list(traces), "layout": layout}, _validate=False)


def axis(title: str = "", span: Sequence[float] | Array | None = None, **options: Any) -> Spec:
    limits = {} if span is None else {"range": [float(span[0]), float(span[-1])]}
    return {"title": {"text": title}, **limits, **options}


def subplot(
    number: int, across: Sequence[float], up: Sequence[float], x: Spec, y: Spec
) -> tuple[Spec, Spec]:
    """What puts a trace in the numbered panel, and that panel's axes."""
    n = "" if number == 1 else number
    axes = {
        f"xaxis{n}": x | {"domain": list(across), "anchor": f"y{n}"},
        f"yaxis{n}": y | {"domain": list(up), "anchor": f"x{n}"},
    }
    return {"xaxis": f"x{n}", "yaxis": f"y{n}"}, axes


def line(
    x: Any, y: Any, colour: str = INK, width: float = 2, dash: str = "solid", **options: Any
) -> Spec:
    style = {"color": colour, "width": width, "dash": dash}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": compact(x),
        "y": compact(y),
        "line": style,
        "hoverinfo": "skip",
    } | options


def path(points: Array, colour: str = INK, width: float = 2, **options: Any) -> Spec:
    """A line through (n, 2) points. A row of NaN breaks it."""
    return line(points[:, 0], points[:, 1], colour, width, **options)


def dots(
    points: Array, colour: Any = BLUE, size: Any = 5, opacity: float = 0.55, **options: Any
) -> Spec:
    marker = {
        "color": colour,
        "size": size,
        "opacity": opacity,
        "line": {"width": 0},
    } | options.pop("marker", {})
    places = {"x": compact(points[:, 0]), "y": compact(points[:, 1])}
    return {
        "type": "scatter",
        "mode": "markers",
        **places,
        "marker": marker,
        "hoverinfo": "none",
    } | options


def linked(trace: Spec) -> Spec:
    """Mark a trace whose points light up together with those of other charts."""
    return trace | {
        "meta": "linked",
        "selected": {"marker": {"color": HIGHLIGHT, "opacity": 1}},
        "unselected": {"marker": {"opacity": 0.22}},
    }


def note(words: str, x: float, y: float, **options: Any) -> Spec:
    return {
        "text": words,
        "x": x,
        "y": y,
        "xref": "paper",
        "yref": "paper",
        "showarrow": False,
    } | options


def colour_bar(title: str = "") -> Spec:
    return {
        "thickness": 9,
        "outlinewidth": 0,
        "xpad": 4,
        "len": 0.9,
        "title": {"text": title, "side": "right"},
        "tickfont": {"size": 11, "color": MUTED},
    }


def compact(values: Any) -> Any:
    """As float32, which Plotly sends in binary unless it is empty."""
    return np.ascontiguousarray(values, np.float32) if np.size(values) else []


def text(words: str) -> str:
    """Users' words, with nothing in them that Plotly would read as markup."""
    return html.escape(words, quote=False)


def class_colour(name: str, names: Sequence[str]) -> str:
    """`names` are all of the dataset's classes, so that a class keeps its colour everywhere."""
    return _CLASS_COLOURS[names.index(name) % len(_CLASS_COLOURS)] if name in names else MUTED


def group_colours(names: Sequence[str], *, ordered: bool = False) -> list[str]:
    """Rising ranges run from dark to light."""
    palette = _RISING if ordered else _CLASS_COLOURS
    return [
        _NO_GROUP if name == NO_VALUE else palette[number % len(palette)]
        for number, name in enumerate(names)
    ]


def data_uri(encoded: bytes) -> str:
    kind = "png" if encoded.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(encoded).decode()}"


def signed(value: float, digits: int = 2) -> str:
    return f"{round(value, digits) + 0:.{digits}f}".replace("-", "−")
