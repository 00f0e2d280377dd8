"""One dimension at a time."""

import numpy as np
import plotly.graph_objects as go

from coms_viz.copula.sample import Marginal
from coms_viz.plots import style


def marginal(one: Marginal) -> go.Figure:
    """The histogram and kernel estimate above, the CDF below, and any bin edges through both."""
    curve, edges = one.curve, one.histogram_edges
    top, upper = style.subplot(
        1,
        (0, 1),
        (0.42, 1),
        style.axis("", curve.at, showticklabels=False, showgrid=False),
        style.axis("density", showgrid=False, nticks=4),
    )
    bottom, lower = style.subplot(
        2,
        (0, 1),
        (0, 0.35),
        style.axis(style.text(one.name), curve.at, showgrid=False),
        style.axis("CDF", (0, 1.03), tickvals=[0, 0.5, 1]),
    )
    bars: style.Spec = {
        "type": "bar",
        "x": style.compact((edges[:-1] + edges[1:]) / 2),
        "y": style.compact(one.histogram),
    }
    bars |= {
        "name": "histogram",
        "marker": {"color": style.BLUE, "opacity": 0.4},
        "hoverinfo": "skip",
    }
    posts = np.repeat(one.bin_edges, 3)
    heights = np.tile([0, 1, np.nan], len(one.bin_edges))
    traces = [
        bars | top,
        style.line(
            posts,
            heights * one.histogram.max(),
            style.ORANGE,
            1,
            "dot",
            name="bin edges",
        )
        | top,
        style.line(curve.at, curve.density, name="kernel estimate") | top,
        style.line(posts, heights, style.ORANGE, 1, "dot", showlegend=False) | bottom,
        style.line(curve.at, curve.cdf, showlegend=False) | bottom,
    ]
    return style.figure(traces, bargap=0.05, **upper, **lower, **style.LEGEND)
