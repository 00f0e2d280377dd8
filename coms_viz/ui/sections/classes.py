"""The parts of the Classes page."""

from collections.abc import Sequence

import streamlit as st

from coms_viz.analysis.comparison.classes import Classes, Profile
from coms_viz.analysis.teaching.photo import Pair
from coms_viz.copula.goodness import compare_families
from coms_viz.pipeline.corpus import thumbnails
from coms_viz.plots import figure_one, matrices, scores
from coms_viz.ui import jobs, view
from coms_viz.ui.inputs import context, pairs, photos
from coms_viz.ui.memory import remembered
from coms_viz.ui.parameters import Text
from coms_viz.ui.sections import fit
from coms_viz.ui.widgets import charts, controls, gallery, words

_HALF = 225


def pair_controls(classes: Classes) -> Pair:
    """Call it in a horizontal container."""
    shortcuts = {(0, 1): "Paper's: 1 & 2"}
    for rank, (a, b) in enumerate(classes.telling_pairs[:3] if len(classes.names) > 1 else ()):
        shortcuts.setdefault((a, b), f"{'' if rank else 'Most telling: '}{a + 1} & {b + 1}")
    by_title = {title: pair for pair, title in shortcuts.items()}
    chosen = shortcuts.get(pairs.current(len(classes.dimensions)))
    arguments = controls.bound(
        "shortcut", chosen, lambda title: pairs.choose(by_title[title]), by_title
    )
    st.segmented_control("Pair", list(by_title), label_visibility="collapsed", **arguments)
    return pairs.selectors(classes.dimensions)


def side_by_side(classes: Classes) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        pair = pair_controls(classes)
        joint = controls.toggle(
            "Joint density",
            view.Classes.joint,
            help="Draw the copula times the marginals.",
        )
    canvas = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        labels = tuple(range(len(classes.names)))[
            controls.page_of("classes", len(classes.names), figure_one.MOST_PANELS, classes.names)
        ]
        flat = " The paper's pair is nearly flat: try the most telling." * (
            pair == (0, 1) and not joint
        )
        words.note(
            "Scales are shared. Drag a surface to turn them all; the camera button saves a slide."
            + flat
        )
    with canvas:
        charts.chart(
            _figure_one(classes, labels, pair, joint), "figure-1", figure_one.height(len(labels))
        )


@remembered
def _figure_one(classes: Classes, labels: tuple[int, ...], pair: Pair, joint: bool) -> str:
    names = [classes.dimensions[dimension] for dimension in pair]
    panels = classes.panels(list(labels), pair)
    return charts.pack(
        [
            figure_one.figure_one(
                panels, _examples(classes, labels), names, classes.names, joint=joint
            )
        ]
    )


@remembered
def _examples(classes: Classes, labels: tuple[int, ...]) -> list[list[bytes | None]]:
    return [thumbnails(classes.corpus.dataset, classes.examples(label, 4)) for label in labels]


def class_picker(classes: Classes, label: str, parameter: Text, default: int = 0) -> int:
    options = {name: name for name in classes.names}
    return classes.names.index(
        controls.select(
            label,
            parameter,
            options,
            classes.names[default],
            width=220,
            label_visibility="collapsed",
        )
    )


def signature(classes: Classes) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        label = class_picker(classes, "Class", view.Classes.first)
        count = len(classes.rows[label])
        words.note(
            f"{words.count(count, 'image')}, the most typical first."
            + (" One image has no spread." if count == 1 else "")
        )
    left, middle, right = st.columns([4.4, 3.6, 4])
    mean, spread = classes.mean(label), classes.spread(label)
    with left:
        charts.chart(
            matrices.meda(mean.meda, "Mean MEDA", limit=classes.limits[0]),
            "mean-meda",
            _HALF,
            "Where each dimension's values fall, on average.",
        )
        charts.chart(
            matrices.meda(spread.meda, "Its spread"),
            "spread-meda",
            _HALF,
            "The standard deviation among the class's images.",
        )
    with middle:
        charts.chart(
            matrices.correlations(mean.correlation, "Mean CoMEDA", limit=classes.limits[1]),
            "mean-comeda",
            _HALF,
            "Which dimensions move together.",
        )
        charts.chart(
            matrices.correlations(spread.correlation, "Its spread", signed=False),
            "spread-comeda",
            _HALF,
            "Blue cells vary from image to image.",
        )
    with right:
        cards = [gallery.Card(item) for item in classes.examples(label, count)]
        gallery.gallery(classes.corpus.dataset, cards, "members", per_page=15, width=96)


def difference(classes: Classes) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        first = class_picker(classes, "First class", view.Classes.first, classes.nearest_pair[0])
        st.text("minus", width="content")
        second = class_picker(
            classes, "Second class", view.Classes.versus, classes.runner_up(first)
        )
    if first == second:
        words.warn("Choose two different classes. A difference needs two.")
        return
    left, right = st.columns([7, 5])
    with left:
        _profile_charts(
            classes.mean(first) - classes.mean(second),
            "difference",
            (
                "MEDA is each dimension's histogram, and CoMEDA each pair's correlation."
                " Orange is higher in the first class, blue in the second."
            ),
        )
        for label, name in ((first, "first"), (second, "second")):
            words.lead(classes.names[label])
            gallery.gallery(
                classes.corpus.dataset,
                [gallery.Card(item) for item in classes.examples(label, 6)],
                f"{name}-examples",
                width=88,
            )
    with right:
        words.lead("The entries that differ most")
        words.table(classes.differences(first, second, 6), "differences")
        words.note(
            "A gap is in standard deviations. Below about 2 the classes overlap, and only many"
            " entries together tell them apart."
        )
        _telling_patches(classes, first, second)


def _telling_patches(classes: Classes, first: int, second: int) -> None:
    dimension = classes.telling_dimension(first, second)
    dataset, preset = classes.corpus.dataset, context.preset()
    typical = [
        photos.Pick(context.source(), dataset, classes.examples(label, 1)[0]).photo(preset)
        for label in (first, second)
    ]
    words.lead(f"Their histograms differ most in {classes.dimensions[dimension]}")
    for end, name in enumerate(("low", "high")):
        words.note(f"Patches that are {name} in it:")
        pictures = [p for one in typical for p in one.patches(one.ends(dimension, 4)[end])]
        gallery.patches(pictures, f"{name}-patches", 46)


def _profile_charts(gap: Profile, name: str, caption: str) -> None:
    left, right = st.columns(2)
    with left:
        charts.chart(
            matrices.meda(gap.meda, "Difference in MEDA", signed=True), f"{name}-meda", 250
        )
    with right:
        charts.chart(
            matrices.correlations(gap.correlation, "Difference in CoMEDA"), f"{name}-comeda", 250
        )
    words.note(caption)


def show_difference(first: str, second: str) -> None:
    view.Classes.first.set(first)
    view.Classes.versus.set(second)
    view.Classes.compare.set("difference")


def distances(classes: Classes) -> None:
    def compare(event: dict[str, Sequence[int]]) -> None:
        show_difference(*(classes.names[index] for index in event["cell"]))

    with st.columns([8, 4])[0]:
        caption = (
            "Fainter cells are classes that look more alike. Click one to see how the two differ."
        )
        charts.chart(
            matrices.class_distances(classes.distances, classes.names),
            "distances",
            520,
            caption,
            on_event=compare,
        )


def against_class(classes: Classes) -> None:
    left, right = st.columns([4, 8])
    with left:
        label = class_picker(classes, "Class", view.Classes.first)
        rows = {classes.corpus.items[row].path: row for row in classes.rows[label][::-1].tolist()}
        row = rows[view.Classes.member.among(rows)]
        words.note("The least typical first. Choose one.")
        cards = [gallery.Card(classes.corpus.items[own]) for own in rows.values()]
        gallery.gallery(
            classes.corpus.dataset,
            cards,
            "candidates",
            per_page=15,
            width=96,
            chosen=classes.corpus.items[row],
            verb="Choose",
            on_open=lambda item: view.Classes.member.set(item.path),
        )
    with right:
        _profile_charts(
            classes.image(row) - classes.mean(label),
            "image",
            "Orange is higher in this image than in its class, blue lower.",
        )
        figure = scores.class_bars(
            classes.names,
            classes.distances_of(row),
            classes.names,
            "Nearest classes",
            "distance to the class's mean",
            most=6,
            lowest=True,
        )
        charts.chart(figure, "nearest", 230, "A typical image lies nearest to its own class.")


def family_fit(classes: Classes) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        label = class_picker(classes, "Class", view.Classes.first)
        pair = pair_controls(classes)
    comparison = jobs.result(
        "families",
        (classes, label, pair),
        lambda _: compare_families(classes.uniforms(label, pair)),
    )
    fit.goodness(comparison, [classes.dimensions[dimension] for dimension in pair], 380)
