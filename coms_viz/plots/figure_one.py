"""The COMS paper's Figure 1: each class's copula, on shared scales."""

from collections.abc import Sequence
from textwrap import wrap

import plotly.graph_objects as go

from coms_viz.analysis.comparison.classes import Panel
from coms_viz.plots import style, surfaces
from coms_viz.plots.style import Spec

MOST_PANELS = 8  # each takes one of the 16 WebGL contexts that a browser allows
ROW_HEIGHT = 262
_HEADER = 30


def shape(count: int, narrow: bool = False) -> tuple[int, int]:
    """Rows and columns."""
    if narrow:
        return count, 1
    return (1, max(count, 2)) if count <= 3 else (2, -(-count // 2))


def height(count: int, narrow: bool = False) -> int:
    return _HEADER + ROW_HEIGHT * (count if narrow else 2)


def figure_one(
    panels: Sequence[Panel],
    examples: Sequence[Sequence[bytes | None]],
    names: Sequence[str],
    classes: Sequence[str],
    *,
    joint: bool = False,
    narrow: bool = False,
) -> go.Figure:
    """`names` are the two dimensions', and `classes` all of the dataset's."""
    rows, columns = shape(len(panels), narrow)
    grids = [panel.joint if joint else panel.pdf for panel in panels]
    span = surfaces.heights(grids) if joint else surfaces.copula_heights(grids)
    shades = span if joint else surfaces.copula_shades(grids)
    tallest = 1.05 * max(curve.density.max() for panel in panels for curve in panel.marginals)
    size = (
        0.6 if rows == 1 < columns else 0.84 if columns == 4 else 1.05
    )  # what fits a panel of that shape
    letters = "xy" if joint else "uv"
    traces: list[Spec] = []
    layout: Spec = {"annotations": [], "images": []}
    for index, (panel, grid, pictures) in enumerate(zip(panels, grids, examples, strict=True)):

        def across(*shares: float, column: int = index % columns) -> list[float]:
            return [(column + share) / columns for share in shares]

        def up(*shares: float, row: int = index // columns) -> list[float]:
            return [(rows - 1 - row + share) / rows for share in shares]

        scene = f"scene{index + 1 if index else ''}"
        traces.append(surfaces.surface_trace(grid, span, shades) | {"scene": scene})
        layout[scene] = surfaces.scene(letters, span, unit=not joint) | {
            "domain": {"x": across(0, 0.72), "y": up(0.21, 0.86)}
        }
        for side in ("xaxis", "yaxis"):
            layout[scene][side]["showticklabels"] = (
                False  # there is room for the surface or for them
            )
        layout[scene]["aspectratio"] = {"x": size, "y": size, "z": 0.75 * size}
        bare = {"showticklabels": False, "showgrid": False, "automargin": False}
        place, axes = style.subplot(2 * index + 1, across(0.73, 0.94), up(0.55, 0.8), bare, bare)
        traces.append(surfaces.contour_trace(panel.cdf, (0, 1), 8) | place | {"showscale": False})
        layout |= axes
        place, axes = style.subplot(
            2 * index + 2,
            across(0.73, 0.94),
            up(0.23, 0.44),
            bare | {"showline": True},
            bare | {"range": [0, float(tallest)]},
        )
        for curve, colour in zip(panel.marginals, (style.BLUE, style.ORANGE), strict=True):
            traces.append(style.line(curve.at, curve.density, colour, 1.6) | place)
        layout |= axes
        dot = f'<span style="color:{style.class_colour(panel.name, classes)}">●</span>'
        name = "<br>".join(map(style.text, wrap(panel.name, 110 // max(columns, 3))))
        images = f"{panel.count:,} image" + "s" * (panel.count > 1)
        count = f'<span style="color:{style.MUTED}">{images}</span>'
        small: Spec = {
            "font": {"size": 11, "color": style.MUTED},
            "xanchor": "left",
            "yanchor": "bottom",
            "borderpad": 0,
        }
        layout["annotations"] += [
            style.note(
                f"{dot} <b>{name}</b><br>ρ = {style.signed(panel.rho)}  {count}",
                *across(0),
                *up(0.99),
                xanchor="left",
                yanchor="top",
                font={"size": 14},
                align="left",
            ),
            style.note("CDF", *across(0.73), *up(0.8), **small),
            style.note("marginals", *across(0.73), *up(0.44), **small),
        ]
        layout["images"] += [
            {
                "source": style.data_uri(picture),
                "x": across(0.01 + 0.315 * slot)[0],
                "y": up(0.21)[0],
            }
            | {
                "xref": "paper",
                "yref": "paper",
                "sizex": 0.3 / columns,
                "sizey": 0.185 / rows,
                "sizing": "contain",
            }
            for slot, picture in enumerate(pictures[:3])
            if picture
        ]
    x, y = (
        f'<span style="color:{colour}">{name}</span>'
        for name, colour in zip(names, (style.BLUE, style.ORANGE), strict=True)
    )
    kind = "Joint density" if joint else "Each class's copula"
    title = f"{kind}: {x} ({letters[0]}) and {y} ({letters[1]})"
    return style.figure(traces, title, margin={"l": 10, "r": 2, "t": _HEADER, "b": 4}, **layout)
