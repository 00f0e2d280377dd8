"""The COMS paper's Figure 2."""

import numpy as np
import plotly.graph_objects as go

from coms_viz.analysis.teaching.viewpoints import (
    EDGES,
    FINE,
    GAUSSIAN_VARIANCE,
    GAUSSIANS,
    REACH,
    WORDS,
    Viewpoints,
)
from coms_viz.arrays import Matrix, Vector
from coms_viz.copula.grids import ellipse
from coms_viz.plots import matrices, style
from coms_viz.plots.style import Spec


def viewpoints(seen: Viewpoints) -> list[go.Figure]:
    centres = style.compact((EDGES[:-1] + EDGES[1:]) / 2)

    def shaded(values: Matrix, at: Vector, high: float, **options: object) -> Spec:
        return matrices.heat(
            values,
            0,
            high,
            x=style.compact(at),
            y=style.compact(at),
            showscale=False,
            hoverinfo="skip",
            **options,
        )

    bar = {
        "type": "bar",
        "base": -REACH,
        "width": 0.9,
        "marker": {"color": style.BLUE, "opacity": 0.6},
        "hoverinfo": "skip",
    }
    first, second = (style.compact(3.5 * shares) for shares in seen.marginals)
    arrows = np.stack([GAUSSIANS, seen.pulls, np.full_like(seen.pulls, np.nan)], axis=1).reshape(
        -1, 2
    )
    heads = {"symbol": "arrow", "angleref": "previous", "size": [0, 12, 0] * len(GAUSSIANS)}
    panels = {
        "MEDA: two histograms": [
            bar | {"x": centres, "y": first},
            bar | {"y": centres, "x": second, "orientation": "h"},
        ],
        "Multi-MEDA: their product": [shaded(seen.product, centres, 0.2)],
        "COMS: marginals × copula": [
            shaded(seen.joint, FINE, float(seen.joint.max()), zsmooth="fast")
        ],
        "Lattice: counts in cells": [shaded(seen.lattice, centres, 0.2, xgap=1, ygap=1)],
        "Bag of words: counts": [
            shaded(seen.words, FINE, 0.45),
            style.dots(WORDS, style.ORANGE, 9, 1),
        ],
        "Fisher: pulls on bells": [
            *(
                style.path(ellipse(mean, GAUSSIAN_VARIANCE * np.eye(2), 0.6), style.ORANGE)
                for mean in GAUSSIANS
            ),
            style.path(arrows, style.BLUE, 3, mode="lines+markers", marker=heads),
        ],
    }
    frame = {
        "range": [-REACH, REACH],
        "showticklabels": False,
        "showgrid": False,
        "showline": True,
        "mirror": True,
    }
    dots = style.dots(seen.points[:150], style.INK, 3, 0.5)
    return [
        style.figure([dots, *own], title, xaxis=frame, yaxis=frame, barmode="overlay")
        for title, own in panels.items()
    ]
