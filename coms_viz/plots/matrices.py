"""Heat maps: correlations, MEDA, distances and confusions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from coms_viz.arrays import Matrix
from coms_viz.plots import style
from coms_viz.plots.style import Spec

_LABELLED_CELLS = 12
_NAMED_CLASSES = 60  # past this, few names fit, they shrink the matrix, and fitting them is slow


def heat(values: Matrix, low: float, high: float, **options: Any) -> Spec:
    """A scale from below zero diverges around it."""
    scale = {"colorscale": style.DIVERGING if low < 0 else style.AMOUNT, "zmin": low, "zmax": high}
    return {
        "type": "heatmap",
        "z": style.compact(values),
        **scale,
        "colorbar": style.colour_bar(),
    } | options


def reach(*matrices: Matrix) -> float:
    """The largest size off the diagonal, for a scale that several matrices share."""
    return (
        max(float(np.abs(matrix - np.diag(np.diagonal(matrix))).max()) for matrix in matrices)
        or 1.0
    )


def _by_dimension(kind: str, plain: str, faces: bool) -> Spec:
    """The browser makes the tooltip of such cells, with each dimension's name and picture."""
    return (
        {"meta": kind, "hoverinfo": "none"}
        if faces
        else {"hovertemplate": f"{plain}<extra></extra>"}
    )


def _ring(column: float, row: float, radius: float) -> Spec:
    corners = {"x0": column - radius, "x1": column + radius, "y0": row - radius, "y1": row + radius}
    return {"type": "rect", **corners, "line": {"color": style.HIGHLIGHT, "width": 2}}


def correlations(
    matrix: Matrix,
    title: str,
    *,
    limit: float | None = None,
    chosen: tuple[int, int] | None = None,
    signed: bool = True,
    faces: bool = True,
) -> go.Figure:
    """The diagonal, always 1, is left blank. `faces` says that these are the page's dimensions."""
    limit = limit or reach(matrix)
    values = np.where(np.eye(len(matrix), dtype=bool), np.nan, matrix)
    cells = heat(values, -limit if signed else 0, limit, x0=1, y0=1, hoverongaps=False)
    span, square = (
        (0.5, len(matrix) + 0.5),
        {"showgrid": False, "constrain": "domain", "nticks": 5},
    )
    return style.figure(
        [cells | _by_dimension("pairs", "dimensions %{x} and %{y}: %{z:.2f}", faces)],
        title,
        xaxis=style.axis("dimension", span, **square),
        yaxis=style.axis("dimension", span[::-1], scaleanchor="x", **square),
        shapes=[_ring(chosen[0] + 1, chosen[1] + 1, max(0.5, len(matrix) / 45))] if chosen else [],
    )


def meda(
    shares: Matrix, title: str, *, limit: float | None = None, signed: bool = False
) -> go.Figure:
    """A column for each dimension, with its lowest bin at the bottom."""
    limit = limit or float(np.abs(shares).max()) or 1.0
    cells = heat(shares.T, -limit if signed else 0, limit, x0=1, y0=1)
    return style.figure(
        [
            cells
            | _by_dimension("bins", "", True)
            | {
                "colorbar": style.colour_bar() | {"tickformat": ".0%"},
            }
        ],
        title,
        xaxis=style.axis("dimension", showgrid=False),
        yaxis=style.axis("bin, low to high", showgrid=False),
    )


def _by_class(
    cells: Spec, names: Sequence[str], title: str, x: str, y: str, **layout: Any
) -> go.Figure:
    labels = [style.text(name) for name in names]
    categories: Spec = {
        "type": "category",
        "showgrid": False,
        "fixedrange": len(names) <= 2 * _LABELLED_CELLS,
        "showticklabels": len(names) <= _NAMED_CLASSES,
    }
    return style.figure(
        [
            cells
            | {"x": labels, "y": labels, "xgap": int(len(names) < 30), "ygap": int(len(names) < 30)}
        ],
        title,
        xaxis=style.axis(x, **categories, autotickangles=[0, -35, -90]),
        yaxis=style.axis(y, autorange="reversed", **categories),
        **layout,
    )


def class_distances(distances: Matrix, names: Sequence[str]) -> go.Figure:
    apart = np.where(np.eye(len(names), dtype=bool), np.nan, distances)
    low = float(np.nanmin(apart)) if len(names) > 1 else 0
    cells = heat(
        apart,
        low,
        float(distances.max()) + 1e-6,
        hoverongaps=False,
        hovertemplate="%{y} to %{x}: %{z:.2f}<extra></extra>",
    )
    if len(names) <= _LABELLED_CELLS:
        cells["texttemplate"] = "%{z:.1f}"
    return _by_class(cells, names, "Distance between the classes' mean signatures", "", "")


def confusion(
    counts: Matrix, names: Sequence[str], chosen: tuple[int, int] | None = None
) -> go.Figure:
    """Shaded by the share of each true class. `chosen` is (true, predicted)."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    cells = heat(shares, 0, 1, hovertemplate="%{y} taken for %{x}: %{z:.0%}<extra></extra>")
    cells["colorbar"] |= {"tickformat": ".0%"}
    if len(names) <= 2 * _LABELLED_CELLS:
        cells |= {
            "text": [[str(n or "") for n in row] for row in counts.tolist()],
            "texttemplate": "%{text}",
        }
    shapes = [_ring(chosen[1], chosen[0], 0.5)] if chosen else []
    return _by_class(
        cells, names, "Confusion matrix", "predicted class", "true class", shapes=shapes
    )
