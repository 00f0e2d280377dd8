"""Charts drawn beforehand for every stop of their sliders, so that dragging needs no server."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.io.json import to_json_plotly


@dataclass(frozen=True)
class Slider:
    label: str
    stops: Sequence[float]
    labels: Sequence[str]
    start: float

    @classmethod
    def of(
        cls, label: str, stops: Sequence[float], written: Callable[[float], str], start: float
    ) -> Slider:
        return cls(label, stops, [written(stop) for stop in stops], start)


@dataclass(frozen=True)
class Panel:
    name: str
    figure: str  # from `pack`
    height: int
    width: float = 1  # against the others of its row
    link: str | None = None
    camera: str | None = None


@dataclass(frozen=True, eq=False)
class Board:
    """One or two sliders over rows of charts. The app and the offline course both show it."""

    sliders: Sequence[Slider]
    rows: Sequence[Sequence[Panel]]
    note: str = ""


def stops(low: float, high: float, step: float) -> tuple[float, ...]:
    return tuple(round(value, 3) + 0 for value in np.arange(low, high + step / 2, step).tolist())


def frames(draw: Callable[..., Sequence[go.Figure]], *sliders: Slider) -> list[str]:
    """`draw` gives the charts for one stop of each slider; this gives each chart for all stops."""
    drawn = (draw(*at) for at in product(*(slider.stops for slider in sliders)))
    return [pack(own) for own in zip(*drawn, strict=True)]


def pack(figures: Sequence[go.Figure]) -> str:
    """One figure for each stop of a slider, as JSON in which what they share stands once."""
    known = {id(figure): figure for figure in figures}  # one figure may serve many stops
    dicts = {key: figure.to_dict() for key, figure in known.items()}
    specs = [dicts[id(figure)] for figure in figures]
    first = specs[0]

    def varying(parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
        keys = [key for key in parts[0] if any(part[key] != parts[0][key] for part in parts[1:])]
        return [{key: part[key] for key in keys} for part in parts]

    layouts = varying([spec["layout"] for spec in specs])
    traces = [
        varying([spec["data"][index] for spec in specs]) for index in range(len(first["data"]))
    ]
    changes = [
        {"layout": layout, "data": data} for layout, *data in zip(layouts, *traces, strict=True)
    ]
    return to_json_plotly(first | {"frames": changes})
