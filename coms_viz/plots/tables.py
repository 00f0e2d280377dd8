"""A table's pairs: all at a glance, and one by its groups."""

from collections.abc import Mapping
from textwrap import wrap

import numpy as np
import plotly.graph_objects as go

from coms_viz.analysis.tables.pairs import Overview, TablePair
from coms_viz.arrays import Indices
from coms_viz.copula.sample import Pair
from coms_viz.plots import matrices, style
from coms_viz.plots.style import Spec

_REACH = 3.6  # the normal score at a cell's edge


def pairs(overview: Overview, chosen: Pair, groups: Mapping[str, Indices]) -> go.Figure:
    """Normal scores below the diagonal and τ above it, all on one heat map that takes clicks."""
    k = len(overview.names)
    upper = np.triu(np.ones((k, k), bool), 1)
    taus = overview.taus
    text = [
        [style.signed(tau) if above and tau == tau else "" for tau, above in zip(*row, strict=True)]
        for row in zip(taus.tolist(), upper, strict=True)
    ]
    cells = matrices.heat(np.nan_to_num(taus) * upper, -1, 1, xgap=2, ygap=2, showscale=False)
    cells |= {"text": text, "texttemplate": "%{text}", "hoverinfo": "none"}
    places = [
        pair + (scores / _REACH).clip(-1, 1) * [0.48, -0.48]
        for pair, (_, scores) in overview.clouds.items()
    ]
    rows = np.concatenate([np.empty(0, int), *(own for own, _ in overview.clouds.values())])
    dots = style.dots(np.vstack([np.empty((0, 2)), *places]), size=2 + 6 / k, opacity=0.5)
    ring = {"type": "rect", "line": {"color": style.HIGHLIGHT, "width": 2}}
    x, y = sorted(chosen)
    side = {"visible": False, "range": [-0.5, k - 0.5]}
    names = [
        {"text": _stacked(name, k), "x": at, "y": at, "showarrow": False, "font": {"size": 12}}
        for at, name in enumerate(overview.names)
    ]
    return style.figure(
        [cells, style.linked(_by_group(dots, rows, groups)) | {"hoverinfo": "skip"}],
        "Each pair's normal scores, and its τ",
        xaxis=side,
        yaxis=side | {"range": [k - 0.5, -0.5]},
        annotations=names,
        shapes=[ring | {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}],
        dragmode="lasso",
    )


def opened(pair: TablePair, groups: Mapping[str, Indices], taus: Mapping[str, float]) -> go.Figure:
    dots = style.dots(pair.columns[pair.shown], size=6 if len(pair.shown) < 600 else 4, opacity=0.7)
    keys = [
        style.dots(np.full((1, 2), np.nan), colour, 9, 1, mode="lines+markers")
        | {"name": style.text(name) + (f", τ = {style.signed(tau)}" if tau == tau else "")}
        | {"line": {"width": 0}}
        for (name, tau), colour in zip(taus.items(), style.group_colours([*taus]), strict=True)
    ]
    x, y = (style.axis(style.text(name)) for name in pair.names)
    dots = _by_group(dots, pair.rows[pair.shown], groups) | {"showlegend": False}
    legend = style.LEGEND if groups else {}
    return style.figure([style.linked(dots), *keys], xaxis=x, yaxis=y, dragmode="lasso", **legend)


def _by_group(dots: Spec, rows: Indices, groups: Mapping[str, Indices]) -> Spec:
    if not groups:
        return dots
    colours = np.full(len(rows), style.MUTED, object)
    for own, colour in zip(groups.values(), style.group_colours([*groups]), strict=True):
        colours[np.isin(rows, own)] = colour
    return dots | {"marker": dots["marker"] | {"color": colours.tolist()}}


def _stacked(name: str, columns: int) -> str:
    lines = wrap(name.replace("_", " "), max(50 // columns, 6), max_lines=3, placeholder="…")
    return "<br>".join(map(style.text, lines))
