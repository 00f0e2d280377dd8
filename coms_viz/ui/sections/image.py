"""The parts of the Image page."""

from functools import partial

import streamlit as st

from coms_viz.analysis.teaching.photo import AREAS, CORNERS, Pair, Photo
from coms_viz.copula import grids
from coms_viz.data.exports import to_csv
from coms_viz.plots import clouds, marginals, matrices, surfaces
from coms_viz.plots import photo as photo_plots
from coms_viz.ui import view
from coms_viz.ui.inputs import pairs
from coms_viz.ui.memory import remembered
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
        density = grids.pdf_grid(photo.copula(pair))
        figure = surfaces.surface(
            density,
            "Copula PDF of the pair's uniforms, u and v",
            "uv",
            surfaces.copula_heights([density]),
            shades=surfaces.copula_shades([density]),
        )
        charts.chart(
            figure,
            "pdf",
            height,
            "Flat at 1 would mean that the two are independent.",
            camera="copula",
        )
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
    names = [photo.names[dimension] for dimension in pair]
    captions = (
        "Rings hold 50% and 90% of the fitted model.",
        "Each axis replaced by its estimated CDF.",
        "Then stretched to a bell curve.",
    )
    *columns, side = st.columns([3, 3, 3, 3.2])
    for column, cloud, caption in zip(columns, photo.clouds(pair), captions, strict=True):
        with column:
            figure = clouds.cloud(cloud, names, float(photo.correlation[pair]))
            charts.chart(
                figure, cloud.form, _BELOW, caption, link="points", on_event=selection.on_event
            )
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
    for column, dimension, name in zip(columns, pair, ("first", "second"), strict=True):
        with column:
            figure = marginals.marginal(photo.marginal(dimension))
            charts.chart(
                figure,
                f"{name}-marginal",
                _BELOW + 10,
                f"How {photo.names[dimension]} is spread in this photo.",
            )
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
    copula, names = photo.copula(pair), [photo.names[dimension] for dimension in pair]
    density, joint = grids.pdf_grid(copula), photo.joint(pair)
    first, second, third = st.columns(3)
    with first:
        figure = surfaces.surface(grids.cdf_grid(copula), "Copula CDF", "uv", (0, 1))
        charts.chart(
            figure,
            "cdf",
            _BELOW + 10,
            "The chance that both uniforms fall below (u, v).",
            camera="copula",
        )
    with second:
        figure = surfaces.contours(
            density,
            "Copula PDF from above",
            [f"{s}: {n}" for s, n in zip("uv", names, strict=True)],
            surfaces.heights([density], cap=3),
        )
        charts.chart(figure, "contours", _BELOW + 10, "Bright corners are where extremes meet.")
    with third:
        figure = surfaces.surface(
            joint, "Joint density", "xy", surfaces.heights([joint]), unit=False
        )
        charts.chart(
            figure,
            "joint",
            _BELOW + 10,
            "The copula times the two marginals: the whole model.",
            camera="copula",
        )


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
