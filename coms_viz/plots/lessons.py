"""The charts of the lessons and the lab."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from coms_viz.analysis.teaching.lessons import SLICE_AT, Scatter, Specimen
from coms_viz.arrays import Matrix, Vector
from coms_viz.copula.grids import Curve
from coms_viz.plots import style, surfaces

_UNIT = (-0.02, 1.02)


def scatter(
    points: Matrix,
    title: str,
    names: Sequence[str],
    spans: Sequence[Any] = (_UNIT, _UNIT),
    **layout: Any,
) -> go.Figure:
    x, y = (style.axis(style.text(n), span, nticks=6) for n, span in zip(names, spans, strict=True))
    return style.figure([style.linked(style.dots(points))], title, xaxis=x, yaxis=y, **layout)


def with_margins(
    cloud: Scatter,
    title: str,
    names: Sequence[str],
    *,
    tallest: float | None = None,
    ticks: Sequence[Any] = ({}, {}),
    colours: Any = style.BLUE,
    lasso: bool = True,
) -> go.Figure:
    """A scatter with each coordinate's histogram along its edge."""
    (across, up), shares = cloud.spans, cloud.shares
    hidden = {"visible": False}
    count = hidden | {"range": [0, tallest or 1.05 * float(max(map(max, shares)))]}
    main, axes = style.subplot(
        1,
        (0, 0.83),
        (0, 0.83),
        style.axis(style.text(names[0]), across, **ticks[0]),
        style.axis(style.text(names[1]), up, **ticks[1]),
    )
    top, top_axes = style.subplot(2, (0, 0.83), (0.85, 1), style.axis("", across, **hidden), count)
    side, side_axes = style.subplot(3, (0.85, 1), (0, 0.83), count, style.axis("", up, **hidden))
    bar = {"type": "bar", "marker": {"color": style.ORANGE}, "hoverinfo": "skip"}
    bar |= {"unselected": {"marker": {"opacity": 1}}}
    centres = [style.compact((edges[:-1] + edges[1:]) / 2) for edges in cloud.spans]
    size = 6 if len(cloud.points) <= 800 else 4
    dots = style.dots(cloud.points, colours, size, 0.65, marker={"colorscale": style.SEQUENTIAL})
    traces = [
        style.linked(dots) | main,
        bar | top | {"x": centres[0], "y": style.compact(shares[0])},
        bar | side | {"y": centres[1], "x": style.compact(shares[1]), "orientation": "h"},
    ]
    layout = axes | top_axes | side_axes | {"dragmode": lasso and "lasso"}
    return style.figure(traces, title, bargap=0.08, **layout)


def glide_ticks(raw_span: Vector, stage: float) -> dict[str, Any]:
    """Ticks in the units of the form that the points are in, and none between forms."""
    places = [0.1, 0.5, 0.9] if stage < 1 else [0, 0.5, 1] if stage < 2 else [1 / 14, 0.5, 13 / 14]
    ends = {0.0: (raw_span[0], raw_span[-1]), 1.0: (0, 1), 2.0: (-3.5, 3.5)}.get(stage)
    labels = [
        f"{float(f'{np.interp(place, (0, 1), ends):.3g}'):g}" if ends else "" for place in places
    ]
    return {"tickvals": places, "ticktext": labels, "automargin": False}


def sample_with_slice(u: Matrix) -> go.Figure:
    cut = {
        "type": "line",
        "x0": SLICE_AT,
        "x1": SLICE_AT,
        "y0": 0,
        "y1": 1,
        "line": {"color": style.ORANGE, "width": 3},
    }
    return scatter(u, "A sample", "uv", shapes=[cut])


def conditional(curve: Curve) -> go.Figure:
    trace = style.line(curve.at, curve.density, style.ORANGE, 3, fill="tozeroy")
    return style.figure(
        [trace],
        f"The slice at u = {SLICE_AT}",
        xaxis=style.axis("v", (0, 1)),
        yaxis=style.axis("density", (0, 8)),
    )


def signature(shares: Matrix, matrix: Matrix) -> go.Figure:
    marginals, copula = shares.ravel(), matrix[np.triu_indices(len(matrix), 1)]
    traces = [
        style.line(np.arange(len(marginals)), marginals, style.ORANGE, 1),
        style.line(len(marginals) + np.arange(len(copula)), copula, style.BLUE, 1),
    ]
    title = f"4. Both in a row: {len(marginals) + len(copula):,} numbers"
    return style.figure(
        traces,
        title,
        xaxis=style.axis("place in the signature"),
        yaxis=style.axis("value", (-0.8, 0.8)),
    )


def specimen(one: Specimen, names: Sequence[str]) -> go.Figure:
    """The joint density's contours over a sample, with the copula's measures beside them."""
    lines = surfaces.contour_trace(one.joint, (0, float(np.quantile(one.joint.z, 0.99))), 6)
    lines["contours"]["coloring"] = "none"
    copula, tails = one.copula, one.copula.tails
    facts = [
        f"Model's τ  <b>{style.signed(copula.tau)}</b>",
        f"Sample's τ  <b>{style.signed(one.tau)}</b>",
        f"Spearman  <b>{style.signed(copula.spearman)}</b>",
        "",
        "Tail dependence",
        f"both low  <b>{tails[0, 0]:.2f}</b>",
        f"both high  <b>{tails[1, 1]:.2f}</b>",
        f"low, high  <b>{tails[0, 1]:.2f}</b>",
        f"high, low  <b>{tails[1, 0]:.2f}</b>",
    ]
    return style.figure(
        [
            style.dots(one.points, size=4, opacity=0.45),
            lines | {"showscale": False, "line": {"color": style.ORANGE, "width": 1.5}},
        ],
        f"{copula.title}  {copula.setting}",
        xaxis=style.axis(names[0], one.joint.x, domain=[0, 0.62]),
        yaxis=style.axis(names[1], one.joint.y),
        annotations=[
            style.note("<br>".join(facts), 1, 1, xanchor="right", yanchor="top", align="right")
        ],
    )
