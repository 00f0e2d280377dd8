"""How often two columns pass their thresholds together."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import plotly.graph_objects as go
from scipy.special import ndtri

from coms_viz.analysis.tables.fitting import PairFit
from coms_viz.arrays import Matrix
from coms_viz.copula import extremes, grids
from coms_viz.copula.families import PairCopula
from coms_viz.copula.sample import CORNERS
from coms_viz.plots import style
from coms_viz.plots.boards import Board, Panel, Slider, frames
from coms_viz.plots.style import Spec

SHARES = (0.001, 0.0025, 0.005, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5)
_FAR = np.geomspace(0.5, 3e-4, 30)
_FINE = 32  # steps to a unit of normal score
_LIMIT = 1e-4  # where the axis shows λ
_COLOURS = {
    "gaussian": style.BLUE,
    "student": style.ORANGE,
    "clayton": style.GREEN,
    "gumbel": "#cc79a7",
    "frank": "#56b4e9",
    "joe": "#8c6bd6",
    "indep": style.MUTED,
}


def percent(share: float) -> str:
    return f"{100 * share:.2g}%" if share < 0.995 else "100%"


def box(corner: str, thresholds: Sequence[float], spans: Sequence[Any]) -> Spec:
    """From the thresholds out to the chart's corner."""
    x, y = (float(span[-(sign > 0)]) for span, sign in zip(spans, CORNERS[corner], strict=True))
    return {
        "type": "rect",
        "x0": float(thresholds[0]),
        "y0": float(thresholds[1]),
        "x1": x,
        "y1": y,
        "line": {"color": style.HIGHLIGHT, "width": 1.5},
        "fillcolor": style.HIGHLIGHT,
        "opacity": 0.3,
    }


def boxed(copula: PairCopula, u: Matrix, corner: str, share: float) -> go.Figure:
    """A sample's normal scores, with the corner in which both are within `share` of their ends."""
    both = float(extremes.chance(copula, corner, [share, share]))
    # Whole numbers of one byte, as every stop of two sliders carries its own copy of the dots.
    x, y = np.rint(ndtri(u.T) * _FINE).clip(-127, 127).astype(np.int8, order="C")
    edges, span = -_FINE * ndtri(share) * np.array(CORNERS[corner]), (-127, 127)
    ticks = {"tickvals": [-2 * _FINE, 0, 2 * _FINE], "ticktext": ["−2", "0", "2"]}
    return style.figure(
        [style.dots(u[:1], _COLOURS[copula.family], 4, 0.5) | {"x": x, "y": y}],
        f"{copula.title}: {both / share:.0%}",
        xaxis=style.axis(f"both: {extremes.once_in(both)}", span, **ticks),
        yaxis=style.axis("", span, **ticks),
        shapes=[box(corner, edges.tolist(), (span, span))],
    )


def tail_curves(copulas: Sequence[PairCopula], corner: str) -> list[Spec]:
    """For each, the chance that the second is as extreme as the first, out to its λ."""
    traces = []
    for copula in copulas:
        given = extremes.chance(copula, corner, np.c_[_FAR, _FAR]) / _FAR
        colour, limit = _COLOURS[copula.family], extremes.tail_dependence(copula, corner)
        traces += [
            style.line(_FAR, given, colour, name=f"{copula.title}, λ = {limit:.2f}"),
            style.dots(np.array([[_LIMIT, limit]]), colour, 9, 1, showlegend=False),
        ]
    return traces


def toward_lambda(traces: Sequence[Spec], share: float | None = None) -> go.Figure:
    ticks = [0.5, 0.1, 0.01, 0.001, _LIMIT]
    line = {"color": style.HIGHLIGHT, "width": 1.5}
    marks = [{"type": "line", "x0": share, "x1": share, "y0": 0, "y1": 1, "line": line}]
    return style.figure(
        traces,
        xaxis=style.axis(
            "how extreme the first is",
            np.log10([0.55, 0.7 * _LIMIT]),
            type="log",
            tickvals=ticks,
            ticktext=[*map(percent, ticks[:-1]), "λ"],
        ),
        yaxis=style.axis("the second is too", (-0.04, 1.04), tickformat=".0%"),
        shapes=marks if share else [],
        **style.LEGEND,
    )


def chances(values: Mapping[str, float], colours: Sequence[str], doubt: Matrix) -> go.Figure:
    """The first is the counted one, and `doubt` its interval."""
    numbers = list(values.values())
    most = max(*numbers, doubt[1])
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": numbers,
        "y": [name.replace(" turned", "") for name in values],
        "marker": {"color": list(colours)},
        "hoverinfo": "skip",
    }
    words = [f"{percent(p)}, {extremes.once_in(p)}" if p > 1e-9 else "0%" for p in numbers]
    side: Spec = {
        "overlaying": "y",
        "side": "right",
        "showgrid": False,
        "tickfont": {"color": style.INK},
    }
    side |= {"tickvals": list(range(len(words))), "ticktext": words}
    rows = (len(words) - 0.5, -0.5)
    band = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    band |= {"x0": float(doubt[0]), "x1": float(doubt[1]), "fillcolor": style.GRID}
    return style.figure(
        [bars, style.dots(np.zeros((1, 2)), opacity=0, yaxis="y2")],
        "The chance of both",
        xaxis=style.axis("", (0, 1.03 * most), visible=False),
        yaxis=style.axis("", rows, showgrid=False, type="category"),
        yaxis2=style.axis("", rows, **side),
        shapes=[band | {"line": {"width": 0}}],
    )


def joint_thresholds(fit: PairFit, corner: str) -> Board:
    pair, falling = fit.pair, SHARES[::-1]
    counts = extremes.Counts.at_shares(pair.columns, corner, falling)
    best = {own.copula.family: own for own in reversed(fit.families.values())}
    copulas = [own.copula for own in sorted(best.values(), key=lambda own: own.aic)]
    expected = [counts.expected(copula) for copula in copulas]
    points = pair.columns[pair.shown]
    spans = [grids.span(np.r_[points[:, a], counts.thresholds[:, a]], 2) for a in (0, 1)]
    sliders = [
        Slider(
            f"{name} {'≥' if sign > 0 else '≤'}",
            SHARES,
            [f"{x:.4g} ({percent(s)})".replace("-", "−") for x, s in zip(at, own, strict=True)],
            0.05,
        )
        for name, sign, at, own in zip(
            pair.names,
            CORNERS[corner],
            counts.thresholds[::-1].T,
            counts.shares[::-1].T,
            strict=True,
        )
    ]
    # Counted only where ten rows reach the first threshold, and ties leave the shares equal.
    alone = counts.shares[:, 0]
    steady = (alone * counts.rows >= 10) & (np.abs(np.log(alone / counts.shares[:, 1])) < 0.2)
    seen = np.c_[alone, np.diagonal(counts.both) / counts.rows / alone][steady]
    shown = [own for at, own in enumerate(copulas) if at < 3 or own.family == "gaussian"]
    traces = [*tail_curves(shown, corner), style.dots(seen, style.INK, 7, 1, name="counted")]
    curves = cache(lambda share: toward_lambda(traces, share))
    dots = style.dots(points, size=4)

    def draw(*shares: float) -> list[go.Figure]:
        first, second = map(falling.index, shares)
        both = int(counts.both[first, second])
        values = {"Counted": both / counts.rows}
        values |= {c.title: float(e[first, second]) for c, e in zip(copulas, expected, strict=True)}
        colours = [style.INK, *(_COLOURS[copula.family] for copula in copulas)]
        x, y = (style.axis(style.text(n), s) for n, s in zip(pair.names, spans, strict=True))
        at = counts.thresholds[first, 0], counts.thresholds[second, 1]
        title = f"{both:,} of {counts.rows:,} rows pass both"
        return [
            style.figure([dots], title, xaxis=x, yaxis=y, shapes=[box(corner, at, spans)]),
            chances(values, colours, counts.interval(first, second)),
            curves(float(alone[first])),
        ]

    panels = zip(
        ("passed", "chances", "lambda"), frames(draw, *sliders), (4, 4.6, 3.6), strict=True
    )
    return Board(
        sliders,
        [[Panel(name, figure, 370, width) for name, figure, width in panels]],
        "The grey band is the count's 95% interval, for independent rows. A family outside it"
        " misjudges this risk. On the right, both thresholds move out together, toward the tail"
        " dependence λ.",
    )
