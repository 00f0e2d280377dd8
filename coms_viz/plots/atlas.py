"""The map of a dataset. The browser lays thumbnails and names on it, as many as fit."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from coms_viz.arrays import Indices, Matrix, Pixels
from coms_viz.data import images
from coms_viz.plots import style
from coms_viz.signatures.kernels import squared_distances

_WEBGL_FROM, _LEGEND_MOST = 3000, 12
_TILE, _SHEET = 96, 16  # a tile's side in pixels, and a sheet's in tiles


def sheets(thumbnails: Sequence[bytes | None]) -> list[bytes]:
    """The thumbnails as square tiles, row by row, on as many JPEGs as they need."""
    found = []
    for start in range(0, len(thumbnails), _SHEET**2):
        some = thumbnails[start : start + _SHEET**2]
        tiles = np.zeros((-(-len(some) // _SHEET), _SHEET, _TILE, _TILE, 3), np.uint8)
        for slot, thumbnail in enumerate(some):
            tiles[divmod(slot, _SHEET)] = (
                _square(images.decode(thumbnail).pixels) if thumbnail else 128
            )
        found.append(images.jpeg(tiles.swapaxes(1, 2).reshape(-1, _SHEET * _TILE, 3), 80))
    return found


def atlas(
    places: Matrix,
    groups: Indices,
    names: Sequence[str],
    colours: Sequence[str],
    tiled: Indices,
    *,
    named: bool,
) -> go.Figure:
    """One trace holds every item, so that a point's number is its row.

    `tiled` are the rows on the sheets. With `named`, each group is named where it is densest.
    """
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
    labels = [
        {
            "text": style.text(names[group]),
            "x": x,
            "y": y,
            "bordercolor": colours[group],
            "bgcolor": style.PAPER,
        }
        for group, x, y in (_hearts(places, groups) if named else ())
    ]
    x, y = places[tiled].astype(float).round(4).T.tolist()
    furniture = {"rows": tiled.tolist(), "x": x, "y": y, "groups": groups[tiled].tolist()}
    furniture |= {
        "names": names,
        "colours": colours,
        "labels": labels,
        "highlight": style.HIGHLIGHT,
    }
    hidden = {"visible": False, "range": [-0.06, 1.06], "fixedrange": False}
    kind = "scattergl" if len(places) > _WEBGL_FROM else "scatter"
    legend = style.LEGEND["legend"] | {"itemclick": False, "itemdoubleclick": False}
    return style.figure(
        [points | {"type": kind, "showlegend": False}, *keys],
        meta=furniture,
        xaxis=hidden,
        yaxis=hidden,
        dragmode="lasso",
        hoverdistance=40,
        showlegend=True,
        legend=legend,
    )


def _hearts(places: Matrix, groups: Indices) -> list[tuple[int, float, float]]:
    """The place of the member with the nearest fellows, the largest group first."""
    shown, found = np.isfinite(places[:, 0]), []
    sizes = np.bincount(groups[shown])
    for group in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist():
        own = places[shown & (groups == group)][:: -(-sizes[group] // 200)]
        reach = np.quantile(squared_distances(own, own), 0.4, axis=1)
        x, y = own[reach.argmin()].tolist()
        found.append((group, x, y))
    return found


def _square(pixels: Pixels) -> Pixels:
    side = min(pixels.shape[:2])
    top, left = ((length - side) // 2 for length in pixels.shape[:2])
    return images.resize(pixels[top : top + side, left : left + side], _TILE, _TILE)
