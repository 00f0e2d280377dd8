"""Scatters of a pair of dimensions."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from coms_viz.copula.sample import Cloud
from coms_viz.plots import style

_TITLES = {"raw": "Raw values", "uniform": "Uniforms", "normal": "Normal scores"}
_SPANS = {"raw": None, "uniform": (-0.02, 1.02), "normal": (-3.5, 3.5)}


def cloud(points: Cloud, names: Sequence[str], rho: float) -> go.Figure:
    gap = np.full((1, 2), np.nan)
    rings = np.vstack([part for ring in points.contours for part in (ring, gap)])
    span = _SPANS[points.form]
    return style.figure(
        [style.linked(style.dots(points.points)), style.path(rings, style.ORANGE)],
        _TITLES[points.form] + (f", ρ = {style.signed(rho)}" if points.form == "normal" else ""),
        xaxis=style.axis(style.text(names[0]), span, nticks=6, automargin=False),
        yaxis=style.axis(style.text(names[1]), span, nticks=6, automargin=False),
        margin={"l": 50, "r": 6, "t": 30, "b": 40},  # finding them would take a second pass
        dragmode="lasso",
    )
