"""The map of a dataset."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
import plotly.graph_objects as go

from coms_viz.arrays import Indices, Matrix
from coms_viz.data import images
from coms_viz.plots import style

TILES = (13, 8)  # thumbnails across and down
_WEBGL_FROM, _LEGEND_MOST = 3000, 12


def tile(thumbnail: bytes, colour: str) -> str:
    """A square thumbnail framed in its group's colour."""
    pixels = images.decode(thumbnail).pixels
    side = min(pixels.shape[:2])
    square = images.resize(
        cv2.getRectSubPix(
            pixels, (side, side), ((pixels.shape[1] - 1) / 2, (pixels.shape[0] - 1) / 2)
        ),
        56,
        56,
    )
    framed = cv2.copyMakeBorder(
        square, 4, 4, 4, 4, cv2.BORDER_CONSTANT, value=tuple(bytes.fromhex(colour[1:]))
    )
    return style.data_uri(images.jpeg(framed))


def atlas(
    places: Matrix,
    groups: Indices,
    names: Sequence[str],
    colours: Sequence[str],
    pictures: Mapping[int, bytes | None],
) -> go.Figure:
    """One trace holds every item, so that a point's number is its row."""
    steps = [
        [edge / len(colours), colour]
        for index, colour in enumerate(colours)
        for edge in (index, index + 1)
    ]
    marker = {
        "color": groups.astype(np.int16),
        "colorscale": steps,
        "cmin": -0.5,
        "cmax": len(colours) - 0.5,
    }
    size = float(np.clip(300 / np.sqrt(len(places)), 3, 9))
    points = style.linked(style.dots(places, size=size, opacity=0.8, marker=marker))
    keys = [
        style.dots(np.full((1, 2), np.nan), colour, 10, 1, name=style.text(name))
        for name, colour in zip(names, colours, strict=True)
        if len(names) <= _LEGEND_MOST
    ]
    tiles = [
        {
            "name": str(row),
            "source": tile(picture, colours[groups[row]]),
            "x": float(places[row, 0]),
            "y": float(places[row, 1]),
        }
        | {
            "sizex": 0.85 / TILES[0],
            "sizey": 0.85 / TILES[1],
            "xref": "x",
            "yref": "y",
            "xanchor": "center",
            "yanchor": "middle",
        }
        for row, picture in pictures.items()
        if picture
    ]
    hidden = {"visible": False, "range": [-0.06, 1.06], "fixedrange": False}
    kind = "scattergl" if len(places) > _WEBGL_FROM else "scatter"
    legend = style.LEGEND["legend"] | {"itemclick": False, "itemdoubleclick": False}
    return style.figure(
        [points | {"type": kind, "showlegend": False}, *keys],
        images=tiles,
        xaxis=hidden,
        yaxis=hidden,
        dragmode="lasso",
        showlegend=True,
        legend=legend,
    )
