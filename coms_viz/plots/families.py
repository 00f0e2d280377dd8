"""A fitted family against the empirical copula."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from coms_viz.copula import bootstrap
from coms_viz.copula.goodness import AXIS, Comparison, Fit
from coms_viz.copula.grids import Grid
from coms_viz.plots import matrices, style, surfaces


def residuals(comparison: Comparison, fit: Fit, names: Sequence[str]) -> go.Figure:
    """Both CDFs as contour lines, over their difference. All families share one scale."""
    limit = max(comparison.largest_gap(other) for other in comparison.fits)
    gaps = matrices.heat(
        comparison.empirical - fit.cdf,
        -limit,
        limit,
        x=style.compact(AXIS),
        y=style.compact(AXIS),
        zsmooth="best",
    )
    traces = [
        gaps
        | {
            "hovertemplate": "%{z:+.3f}<extra></extra>",
            "colorbar": style.colour_bar("empirical − fitted"),
        }
    ]
    for name, cdf, dash in (
        ("empirical copula", comparison.empirical, "solid"),
        (fit.copula.title, fit.cdf, "dot"),
    ):
        lines = surfaces.contour_trace(Grid(AXIS, AXIS, cdf), (0, 1), 7)
        lines["contours"]["coloring"] = "none"
        traces.append(
            lines
            | {
                "name": name,
                "showlegend": True,
                "showscale": False,
                "hoverinfo": "skip",
                "hovertemplate": None,
                "line": {"color": style.INK, "width": 1.3, "dash": dash},
            }
        )
    x, y = (style.axis(f"uniform of {name}", AXIS, showgrid=False) for name in names)
    return style.figure(traces, xaxis=x, yaxis=y, **style.LEGEND)


def rosenblatt(fit: Fit, names: Sequence[str]) -> go.Figure:
    """The transformed rows, over cells shaded by how far their counts are from even."""
    points = bootstrap.rosenblatt(fit.copula, fit.ranks)
    side = int(np.clip(np.sqrt(len(points) / 12), 2, 8))
    counts = np.histogram2d(points[:, 1], points[:, 0], np.linspace(0, 1, side + 1))[0]
    excess = (counts - counts.mean()) / np.sqrt(counts.mean())
    centres = style.compact((np.arange(side) + 0.5) / side)
    cells = matrices.heat(excess, -6, 6, x=centres, y=centres, hoverinfo="skip")
    some = points[:: -(-len(points) // 2000)]
    first, second = map(style.text, names)
    return style.figure(
        [
            cells | {"colorbar": style.colour_bar("excess, in standard errors")},
            style.dots(some, style.INK, 3.5, 0.5),
        ],
        f"With {fit.copula.title} taken out",
        xaxis=style.axis(f"uniform of {first}", (0, 1), showgrid=False),
        yaxis=style.axis(f"{second}, given {first}", (0, 1), showgrid=False),
    )
