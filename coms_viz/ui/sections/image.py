"""The parts of the Image page."""

from functools import partial

import streamlit as st

from coms_viz.analysis.teaching.photo import AREAS, Photo
from coms_viz.copula.sample import CORNERS, Pair
from coms_viz.data.exports import to_csv
from coms_viz.plots import matrices
from coms_viz.plots import photo as photo_plots
from coms_viz.ui import view
from coms_viz.ui.inputs import pairs
from coms_viz.ui.memory import remembered
from coms_viz.ui.sections import sample
from coms_viz.ui.widgets import charts, controls, gallery, words
from coms_viz.ui.widgets.selection import Selection

_BELOW = 235


def overview(photo: Photo, pair: Pair, selection: Selection) -> None:
    upright = photo.pixels.shape[0] > 0.7 * photo.pixels.shape[1]
    height, widths = (305, [4.3, 4.1, 3.8]) if upright else (250, [5.2, 3.6, 3.4])
    left, middle, right = st.columns(widths)
    with left:
        shaded = view.Image.shade.among(("", "x", "y"))
        figure = _keypoints(photo, pair["xy".index(shaded)] if shaded else None)
        caption = "A disc is one descriptor, sized by its scale. Draw around some."
        charts.chart(
            figure,
            "keypoints",
            height,
            caption,
            link="points",
            selection=selection.message,
            on_event=selection.on_event,
        )
    with middle:
        sample.density(photo.copula(pair), height)
    with right:
        figure = matrices.correlations(photo.correlation, "Correlations of all pairs", chosen=pair)
        charts.chart(
            figure,
            "correlations",
            height,
            "This matrix is CoMEDA. Click a cell for its pair.",
            on_event=pairs.choose_cell,
        )


@remembered
def _keypoints(photo: Photo, dimension: int | None) -> str:
    shown = photo.descriptors[photo.shown]
    title = words.count(len(photo.descriptors), photo.preset.extractor.point_name)
    title += f", {len(shown)} drawn" if len(shown) < len(photo.descriptors) else ""
    title += "" if dimension is None else f", coloured by {photo.names[dimension]}"
    shades = None if dimension is None else shown.values[:, dimension]
    return charts.pack([photo_plots.keypoints(photo.pixels, shown.spots, title, shades)])


def points(photo: Photo, pair: Pair, selection: Selection) -> None:
    names = photo.named(pair)
    *columns, side = st.columns([3, 3, 3, 3.2])
    sample.scatters(photo, pair, selection, columns, _BELOW)
    with side:
        ways = {f"Tail: {name}": partial(photo.select, pair, name) for name in CORNERS}
        ways |= {f"Photo: {name}": partial(photo.select, pair, name) for name in AREAS}
        with st.container(horizontal=True, wrap=False):
            selection.menu("Select points", ways | {"Nothing": lambda: None}, "select-points")
            with controls.popover("Colour", "shade-panel") as opened:
                if opened:
                    shades = {"": "Nothing", "x": names[0], "y": names[1]}
                    controls.segments("Colour the photo's points by", view.Image.shade, shades)
        if selection.points:
            rows = photo.shown[selection.points]
            words.note(f"{len(rows)} selected. Their patches:")
            gallery.patches(photo.patches(rows[:: -(-len(rows) // 15)]), "selected-patches")
        else:
            words.note(
                "Draw around points in the photo or in a scatter: they light up everywhere,"
                " and their patches appear here. Double-click to clear."
            )


def marginal_views(photo: Photo, pair: Pair) -> None:
    *columns, last = st.columns(3)
    sample.marginal_views(photo, pair, columns, _BELOW + 10)
    with last:
        figure = matrices.meda(photo.meda, f"All {len(photo.names)} marginals: MEDA")
        caption = "Each column is one histogram. Click one to see it."
        charts.chart(
            figure,
            "meda",
            _BELOW + 10,
            caption,
            on_event=lambda event: pairs.choose((event["cell"][1], pair[1])),
        )


def surface_views(photo: Photo, pair: Pair) -> None:
    sample.surface_views(photo, pair, _BELOW + 10)


def meaning(photo: Photo, pair: Pair) -> None:
    for column, dimension, name in zip(
        st.columns(2, gap="large"), pair, ("first", "second"), strict=True
    ):
        with column:
            for end, rows in zip(("Low", "High"), photo.ends(dimension, 8), strict=True):
                words.lead(f"{end} in {photo.names[dimension]}")
                gallery.patches(photo.patches(rows), f"{name}-{end.lower()}", 54)
    with st.container(horizontal=True, vertical_alignment="center"):
        words.note(
            "What the patches at one end share, and those at the other lack,"
            " is what the dimension measures."
        )
        words.download("All descriptors", "descriptors.csv", lambda: to_csv(photo.rows()))
