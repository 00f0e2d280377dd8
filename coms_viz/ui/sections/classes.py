"""The parts of the Classes page."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from coms_viz.analysis.comparison.classes import (
    Classes,
    Profile,
    check_classes,
    classes_of,
    gathered,
)
from coms_viz.copula.goodness import compare_families
from coms_viz.copula.sample import Pair
from coms_viz.data.dataset import Dataset
from coms_viz.pipeline.corpus import Corpus, thumbnails
from coms_viz.pipeline.presets import Preset
from coms_viz.plots import figure_one, matrices, scores
from coms_viz.ui import jobs, view
from coms_viz.ui.inputs import context, pairs, presets, previews
from coms_viz.ui.memory import is_preview, remembered
from coms_viz.ui.parameters import Text
from coms_viz.ui.sections import fit
from coms_viz.ui.widgets import charts, components, controls, gallery, words

_HALF = 205


def described(dataset: Dataset, preset: Preset) -> Classes:
    check_classes(dataset)

    def analyse(stage: Dataset) -> Classes:
        return of_corpus(context.described(stage, preset, gathered(stage, preset)), preset)

    classes = previews.best(dataset, preset, analyse)
    context.report_skipped(classes.corpus.dataset)
    if len(classes.names) == 1:
        words.warn("There is only one class, so there is nothing to compare it with. Add another.")
    return classes


def of_corpus(corpus: Corpus, preset: Preset) -> Classes:
    return jobs.result("classes", corpus, partial(classes_of, corpus, preset))


def pair_controls(classes: Classes) -> Pair:
    """Call it in a horizontal container."""
    extractor = classes.preset.extractor
    pair = pairs.selectors(classes.dimensions, classes.telling_pairs[0], extractor)
    if is_preview():  # more images may favour another pair
        view.DATASET_SETTINGS.x.pin(pair[0] + 1)
        view.DATASET_SETTINGS.y.pin(pair[1] + 1)
    return pair


def _as_in_the_paper(wanted: bool) -> None:
    settings = view.DATASET_SETTINGS
    presets.drop_adjustments()
    settings.preset.set("paper" if wanted else None)
    settings.x.set(1 if wanted else None)
    settings.y.set(2 if wanted else None)


def side_by_side(classes: Classes) -> None:
    headline = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        pair = pair_controls(classes)
        joint = controls.toggle(
            "Joint density", view.Classes.joint, help="Draw the copula times the marginals."
        )
        paper = classes.preset.name == "paper" and pair == (0, 1)
        st.toggle(
            "As in the paper",
            help="The paper's descriptors, on every page, and its first two dimensions.",
            **controls.bound("paper", paper, _as_in_the_paper),
        )
    with headline:
        words.headline(classes.sentence(pair))
    canvas, count, most = st.container(), len(classes.names), figure_one.MOST_PANELS
    with st.container(horizontal=True, vertical_alignment="center"):
        order = tuple(classes.in_pages(pair, most))
        labels = order[controls.page_of("classes", count, most, (classes.names, order))]
        words.note(
            f"{len(labels)} of {count:,} classes. " * (count > most)
            + "A surface is high where the two values go together."
            + f" Each rests on up to {classes.sampled} images." * bool(classes.sampled)
            + " Drag to turn them."
        )
    with canvas:
        narrow = components.narrow()
        figure = _figure_one(classes, labels, pair, joint, narrow)
        height = figure_one.height(len(labels), narrow) - (40 if count > most else 15)  # the footer
        charts.chart(figure, "figure-1", height, tall=True)


@remembered
def _figure_one(
    classes: Classes, labels: tuple[int, ...], pair: Pair, joint: bool, narrow: bool
) -> str:
    names = [classes.dimensions[dimension] for dimension in pair]
    panels, examples = classes.panels(list(labels), pair), _examples(classes, labels)
    return charts.pack(
        [figure_one.figure_one(panels, examples, names, classes.names, joint=joint, narrow=narrow)]
    )


@remembered
def _examples(classes: Classes, labels: tuple[int, ...]) -> list[list[bytes | None]]:
    return [thumbnails(classes.corpus.dataset, classes.examples(label, 3)) for label in labels]


def in_detail(classes: Classes, shown: str) -> None:
    arguments = controls.bound("detail", shown, view.Classes.compare.set, DETAILS)
    st.segmented_control(
        "Detail",
        list(DETAILS),
        format_func=lambda name: DETAILS[name][0],
        label_visibility="collapsed",
        required=True,
        **arguments,
    )
    DETAILS[shown][1](classes)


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
            matrices.meda(mean.meda, "Mean marginals", limit=classes.limits[0]),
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
            matrices.correlations(mean.correlation, "Mean copula", limit=classes.limits[1]),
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


def subtracted(classes: Classes) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        first = class_picker(classes, "First class", view.Classes.first, classes.nearest_pair[0])
        st.text("minus", width="content")
        second = class_picker(
            classes, "Second class", view.Classes.versus, classes.runner_up(first)
        )
    if first == second:
        words.warn("Choose two different classes. A difference needs two.")
        return
    left, right = st.columns([8, 4])
    with left:
        gap = classes.mean(first) - classes.mean(second)
        caption = "Orange is higher in the first class, blue in the second."
        _profile_charts(gap, "difference", caption, 420)
    with right:
        words.lead("The entries that differ most")
        words.table(classes.differences(first, second, 6), "differences")
        words.note(
            "A gap is in standard deviations. Below about 2 the classes overlap, and only many"
            " entries together tell them apart."
        )


def _profile_charts(gap: Profile, name: str, caption: str, height: int = 250) -> None:
    left, right = st.columns(2)
    with left:
        figure = matrices.meda(gap.meda, "Difference in the marginals", signed=True)
        charts.chart(figure, f"{name}-meda", height)
    with right:
        figure = matrices.correlations(gap.correlation, "Difference in the copula")
        charts.chart(figure, f"{name}-comeda", height)
    words.note(caption)


def show_difference(first: str, second: str) -> None:
    view.Classes.by.set(None)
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
            490,
            caption,
            on_event=compare,
        )


_image = remembered(Classes.image)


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
            _image(classes, row) - classes.mean(label),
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


DETAILS = {
    "signature": ("A class's signature", signature),
    "minus": ("One minus another", subtracted),
    "distances": ("All distances", distances),
    "image": ("One image", against_class),
    "fit": ("Is it Gaussian?", family_fit),
}
