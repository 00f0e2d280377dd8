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

BELOW = 228  # the height of the charts under the photo
_PATCHES = 16


def overview(photo: Photo, selection: Selection) -> Pair:
    """The photo, and beside it what the chosen pair says of it."""
    aspect = photo.pixels.shape[1] / photo.pixels.shape[0]
    width = min(max(3.1 * aspect, 2.5), 6.4)
    left, right = st.columns([width, 12 - width], gap="medium")
    with right:
        sentence = st.container()
        with st.container(horizontal=True):
            pair = pairs.selectors(photo.names, photo.telling_pair, photo.preset.extractor)
        with sentence:
            words.headline(photo.sentence(pair))
        _patches(photo, pair, selection)
    with left:
        shaded = view.Image.shade.among(("", "x", "y"))
        charts.chart(
            _keypoints(photo, pair["xy".index(shaded)] if shaded else None),
            "keypoints",
            295,
            link="points",
            selection=selection.message,
            on_event=selection.on_event,
        )
    return pair


def tools(photo: Photo, pair: Pair, selection: Selection) -> None:
    """Call it in a horizontal container."""
    ways = {f"Tail: {name}": partial(photo.select, pair, name) for name in CORNERS}
    ways |= {f"Photo: {name}": partial(photo.select, pair, name) for name in AREAS}
    selection.menu("Select points", ways | {"Nothing": lambda: None}, "select-points")
    with controls.popover("Colour", "shade-panel") as opened:
        if opened:
            shades = {"": "Nothing"} | dict(zip("xy", photo.named(pair), strict=True))
            controls.segments("Colour the photo's points by", view.Image.shade, shades)


@remembered
def _keypoints(photo: Photo, dimension: int | None) -> str:
    shown = photo.descriptors[photo.shown]
    title = words.count(len(photo.descriptors), photo.preset.extractor.point_name)
    title += f", {len(shown)} drawn" if len(shown) < len(photo.descriptors) else ""
    title += (
        ": draw around some" if dimension is None else f", coloured by {photo.names[dimension]}"
    )
    shades = None if dimension is None else photo.columns[photo.shown, dimension]
    return charts.pack([photo_plots.keypoints(photo.pixels, shown.spots, title, shades)])


def _patches(photo: Photo, pair: Pair, selection: Selection) -> None:
    if selection.points:
        rows = photo.shown[selection.points]
        words.note(f"{len(rows)} selected, and lit up in every chart. Double-click one to clear.")
        gallery.patches(
            photo.patches(rows[:: -(-len(rows) // (2 * _PATCHES))]), "selected-patches", 40
        )
        return
    for dimension, name in zip(pair, ("first", "second"), strict=True):
        own = photo.dimensions[dimension]
        words.note(f"Its patches, from {own.less} to {own.more}:")
        gallery.patches(photo.patches(photo.ladder(dimension, 10)), f"{name}-ladder", 0)


def path(photo: Photo, pair: Pair, selection: Selection) -> None:
    with st.container(key="path"):
        *columns, last = st.columns(4, gap="medium")
    sample.scatters(photo, pair, selection, columns, BELOW)
    with last:
        sample.density(photo.copula(pair), BELOW)


def marginal_views(photo: Photo, pair: Pair) -> None:
    *columns, last = st.columns(3)
    sample.marginal_views(photo, pair, columns, BELOW + 15)
    with last:
        charts.chart(
            matrices.meda(photo.meda, f"All {len(photo.meda)} marginals"),
            "meda",
            BELOW + 15,
            "Each column is one histogram. Click one to see it.",
            on_event=lambda event: pairs.choose((event["cell"][1], pair[1])),
        )


def all_pairs(photo: Photo, pair: Pair) -> None:
    left, right = st.columns([3.4, 8.6], gap="medium")
    with left:
        figure = matrices.correlations(
            photo.correlation, "The copula: ρ of every pair", chosen=pair
        )
        caption = "Click a cell for its pair."
        charts.chart(figure, "correlations", BELOW + 15, caption, on_event=pairs.choose_cell)
    with right:
        words.note(
            "The pairs that go together most strongly, among the dimensions that have names:"
        )
        for own in photo.named_pairs[:4]:
            st.button(
                words.literal(photo.sentence(own)),
                type="tertiary",
                on_click=pairs.choose,
                args=(own,),
            )
        with st.container(horizontal=True):
            st.button("Most dependent pair", on_click=pairs.choose, args=(photo.most_dependent,))
            words.download("All descriptors", "descriptors.csv", lambda: to_csv(photo.rows()))
