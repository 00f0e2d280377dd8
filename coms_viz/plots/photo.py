"""A picture with things drawn over it. Places are shares of its width and height."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import plotly.graph_objects as go

from coms_viz.arrays import Matrix, Pixels, Vector
from coms_viz.data import images
from coms_viz.features.descriptors import Spots
from coms_viz.plots import style
from coms_viz.plots.style import Spec

EVIDENCE_KEY = "Bright, outlined parts speak for it; hatched parts against."
MARK = "#ffe14d"  # shows on most photos, in either theme


def over_photo(
    pixels: Pixels, traces: Sequence[Spec] = (), title: str = "", **layout: Any
) -> go.Figure:
    backdrop = {
        "source": style.data_uri(images.jpeg(images.within(pixels, 720), 80)),
        "xref": "x",
        "yref": "y",
        "x": 0,
        "y": 0,
        "sizex": 1,
        "sizey": 1,
        "sizing": "stretch",
        "layer": "below",
    }
    hidden = {"visible": False, "constrain": "domain"}
    return style.figure(
        traces or [style.dots(np.zeros((1, 2)), opacity=0, hoverinfo="skip")],
        title,
        images=[backdrop],
        xaxis={"range": [0, 1], "constraintoward": "left", **hidden},
        yaxis={
            "range": [1, 0],
            "scaleanchor": "x",
            "scaleratio": pixels.shape[0] / pixels.shape[1],
            "constraintoward": "top",
            **hidden,
        },
        **layout,
    )


def keypoints(
    pixels: Pixels, spots: Spots, title: str = "", shades: Vector | None = None
) -> go.Figure:
    """Discs sized by scale; `shades`, if given, colour them."""
    marker: Spec = {"line": {"width": 1.3, "color": "#000000"}}
    if shades is not None:
        low, high = np.quantile(shades, [0.02, 0.98]).tolist()
        marker |= {
            "color": style.compact(shades),
            "colorscale": style.SEQUENTIAL,
            "cmin": low,
            "cmax": high,
            "colorbar": style.colour_bar(),
        }
    # Charts have a fixed height, so a taller picture is drawn narrower.
    largest = 30 * min(0.5 * pixels.shape[1] / pixels.shape[0], 1) ** 0.5
    sizes = style.compact(np.clip(np.sqrt(spots.radius) * largest, 4.5, 24))
    discs = style.dots(np.c_[spots.x, spots.y], MARK, sizes, 0.9, marker=marker)
    return over_photo(pixels, [style.linked(discs)], title, dragmode="lasso")


def region(pixels: Pixels, box: Sequence[float] | None, title: str = "") -> go.Figure:
    """A picture on which a rectangle can be dragged."""
    corners = style.dots(np.array([[0, 0], [1, 1]]), opacity=0, hoverinfo="none")
    traces = [corners]
    if box:
        left, top, right, bottom = box
        traces.append(
            outline(np.array([[left, top], [right, top], [right, bottom], [left, bottom]]))
        )
    return over_photo(pixels, traces, title, dragmode="select", selectdirection="d")


def outline(corners: Matrix) -> Spec:
    return style.path(np.vstack([corners, corners[:1]]), style.HIGHLIGHT, 3)


def evidence(pixels: Pixels, heat: Matrix, limit: float, title: str = "") -> go.Figure:
    """Light and hatching, not colour: the photo keeps its own, and classes theirs."""
    small = images.to_area(pixels, 600**2)
    strength = images.resize((heat / max(limit, 1e-12)).astype(np.float32), *small.shape[1::-1])
    lit = small * (0.5 + 0.5 * np.clip(2.5 * strength, 0, 1))[..., None]
    rows, columns = np.indices(strength.shape)
    lit[(strength < -0.4) & ((rows + columns) % 9 < 2)] = 20
    painted = lit.astype(np.uint8)
    outlines = cv2.findContours(
        (strength > 0.4).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE
    )[0]
    for shade, width in ((0, 4), (255, 2)):
        cv2.drawContours(painted, outlines, -1, (shade,) * 3, width, cv2.LINE_AA)
    return over_photo(painted, title=title)


def heat_over(pixels: Pixels, heat: Matrix) -> Pixels:
    """`heat` runs from 0 to 1."""
    levels = cv2.convertScaleAbs(images.resize(heat, *pixels.shape[1::-1]).clip(0, 1), alpha=255)
    colours = cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)[..., ::-1]
    return (0.62 * colours + 97 * images.grey(pixels)[..., None]).astype(np.uint8)
