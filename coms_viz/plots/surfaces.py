"""Densities and distribution functions, as 3-D surfaces or from above."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from coms_viz.copula.grids import Grid
from coms_viz.plots import style
from coms_viz.plots.style import Spec

PEAK = 6.0  # a copula's density is cut off here, or its corners would flatten the rest
_CAMERA = {"eye": {"x": 0.9, "y": -1.65, "z": 0.8}, "center": {"x": 0, "y": 0, "z": -0.2}}


def heights(grids: Sequence[Grid], *, cap: float = np.inf) -> tuple[float, float]:
    """One scale for several surfaces."""
    low, high = min(grid.z.min() for grid in grids), min(max(grid.z.max() for grid in grids), cap)
    margin = max(0.1 * high - (high - low), 0)  # a flat surface needs some room too
    return float(max(low - margin, 0)), float(high + margin) or 1.0


def copula_shades(grids: Sequence[Grid]) -> tuple[float, float]:
    """Colours that leave out the corners' extremes, so that the rest shows its shape."""
    low, high = np.quantile([grid.z for grid in grids], [0.01, 0.99]).tolist()
    return min(low, 0.9), max(high, 1.1)


def copula_heights(grids: Sequence[Grid]) -> tuple[float, float]:
    """From zero, so that weak dependence looks as flat as it is."""
    return 0.0, float(np.clip(max(grid.z.max() for grid in grids), 2, PEAK))


def surface_trace(
    grid: Grid, span: tuple[float, float], shades: tuple[float, float] | None = None
) -> Spec:
    """Heights are cut off at `span`. Colours run over `shades`, or else over the same.

    It is a mesh: Plotly resamples a surface trace finely, and redraws it five times as slowly.
    """
    low, high = shades or span
    x, y = (style.compact(side.ravel()) for side in np.meshgrid(grid.x, grid.y))
    z = style.compact(np.clip(grid.z, *span).ravel())
    width = len(grid.x)
    corner = np.arange(grid.z.size, dtype=np.uint16).reshape(grid.z.shape)[:-1, :-1].ravel()
    return {
        "type": "mesh3d",
        "x": x,
        "y": y,
        "z": z,
        "intensity": z,
        "i": np.r_[corner, corner],
        "j": np.r_[corner + 1, corner + width + 1],
        "k": np.r_[corner + width + 1, corner + width],
        "colorscale": style.SEQUENTIAL,
        "cmin": low,
        "cmax": high,
        "showscale": False,
        "lighting": {
            "ambient": 0.8,
            "diffuse": 0.45,
            "specular": 0.05,
            "facenormalsepsilon": 0,
            "vertexnormalsepsilon": 0,
        },
        "hovertemplate": "%{z:.2f} at (%{x:.2f}, %{y:.2f})<extra></extra>",
    }


def scene(names: Sequence[str], span: tuple[float, float], *, unit: bool) -> Spec:
    """`unit` says that the floor is the unit square."""

    def side(name: str, **options: object) -> Spec:
        fonts = {
            "title": {"text": name, "font": {"size": 12}},
            "tickfont": {"size": 11, "color": style.MUTED},
        }
        return {
            **fonts,
            "gridcolor": style.GRID,
            "zeroline": False,
            "showspikes": False,
            "nticks": 4,
            "tickangle": 0,
            **options,
        }

    floor = {"range": [0, 1], "tickvals": [0, 0.5, 1]} if unit else {}
    return {
        "xaxis": side(names[0], **floor),
        "yaxis": side(names[1], **floor),
        "zaxis": side("", range=[span[0], span[1] + 0.01 * (span[1] - span[0])]),
        "aspectratio": {"x": 1, "y": 1, "z": 0.7},
        "camera": _CAMERA,
        "dragmode": "turntable",
    }


def surface(
    grid: Grid,
    title: str,
    names: Sequence[str],
    span: tuple[float, float],
    *,
    unit: bool = True,
    shades: tuple[float, float] | None = None,
) -> go.Figure:
    margin = {"l": 0, "r": 0, "t": 24, "b": 0}
    return style.figure(
        [surface_trace(grid, span, shades)],
        title,
        scene=scene(names, span, unit=unit),
        margin=margin,
    )


def contour_trace(grid: Grid, span: tuple[float, float], levels: int = 10) -> Spec:
    step = (span[1] - span[0]) / levels
    return {
        "type": "contour",
        "x": style.compact(grid.x),
        "y": style.compact(grid.y),
        "z": style.compact(grid.z),
        "contours": {"start": span[0] + step, "end": span[1] - step / 2, "size": step},
        "autocontour": False,
        "colorscale": style.SEQUENTIAL,
        "line": {"width": 0},
        "colorbar": style.colour_bar() | {"tickformat": ".2~r"},
        "hovertemplate": "%{z:.2f}<extra></extra>",
    }


def contours(
    grid: Grid, title: str, names: Sequence[str], span: tuple[float, float], *, unit: bool = True
) -> go.Figure:
    ticks = {"tickvals": [0.25, 0.5, 0.75]} if unit else {}
    x, y = (style.axis(name, at, **ticks) for name, at in zip(names, (grid.x, grid.y), strict=True))
    return style.figure([contour_trace(grid, span)], title, xaxis=x, yaxis=y)
