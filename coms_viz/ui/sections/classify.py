"""The parts of the Classify page that score methods on held-out images."""

from functools import partial

import numpy as np
import streamlit as st

from coms_viz.analysis.evaluation.experiment import Experiment
from coms_viz.analysis.evaluation.results import Result
from coms_viz.data.text import some
from coms_viz.plots import matrices, scores, style
from coms_viz.ui import view
from coms_viz.ui.inputs import columns, context
from coms_viz.ui.memory import is_preview, remembered
from coms_viz.ui.sections.classes import show_difference
from coms_viz.ui.widgets import charts, controls, gallery, words

_MOST_CURVES = 10


def _card(result: Result, trial: int) -> gallery.Card:
    """It opens the explanation of this very answer: by this method, and in this split."""

    def explain() -> None:
        view.Dataset.photo.set(f"{source}/{result.items[trial].path}")
        view.Classify.trial.set(split + 1)
        view.Classify.results.set("why")

    source, split = context.source(), int(result.split[trial])
    again = (f"split {split + 1}",) if result.repeats else ()
    said = f"{result.classes[result.predicted[trial]]}, {words.chance(result.confidence[trial])}"
    lines = gallery.label_of(result.items[trial]), f"→ {said}"
    return gallery.Card(result.items[trial], (*lines, *again), variant=split, on_open=explain)


def headline(experiment: Experiment, result: Result) -> None:
    plan = experiment.plan
    low, high = result.interval
    words.lead(
        words.provisional(f"{result.accuracy:.1%} right ")
        + f"with {result.setup.method.title}{columns.in_words()}"
        f" (95% interval: {100 * low:.1f} to {100 * high:.1f}), by {plan.description}."
        + "".join(
            f" The commonest mistake takes {result.classes[true]} for {result.classes[taken]}."
            for true, taken in result.worst_confusions[:1]
        )
    )
    notes = list(plan.notes)
    if missed := [name for name, share in result.recall.items() if not share]:
        notes.insert(0, f"Never recognised: {some(missed)}.")
    if is_preview():
        notes.insert(0, "It learned from a sample: the whole may score far outside this interval.")
    if notes:
        words.note(" ".join(notes))


def confusion(experiment: Experiment, result: Result) -> None:
    names, (true, taken) = result.classes, (view.Classify.true, view.Classify.taken)
    options = {"": "Any class"} | {name: name for name in names}
    left, right = st.columns([5.8, 6.2], gap="medium")
    with right:
        _worst_pairs(result)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = (
                controls.select("True class", true, options),
                controls.select("Taken for", taken, options),
            )
        row, column = (names.index(name) if name else None for name in chosen)
        cards = gallery.Cards(result.trials(row, column).tolist(), partial(_card, result))
        with st.container(horizontal=True, vertical_alignment="center"):
            noun = "answer" if result.repeats else "image"
            wrong = "" if all(chosen) and row == column else " taken for another class"
            words.note(
                f"{words.count(len(cards), noun)}{wrong}, the surest first. Click one to see why."
            )
            if all(chosen) and row != column:
                arrow = ":material/arrow_forward:"
                st.button(
                    "How do these two differ?",
                    type="tertiary",
                    icon=arrow,
                    on_click=_compare_classes,
                    args=chosen,
                )
        gallery.gallery(experiment.corpus.dataset, cards, "cell", verb="Explain", export=True)
    with left:
        order = result.confusion_order
        shown = [names[label] for label in order]
        ring = None if row is None or column is None else (order.index(row), order.index(column))
        charts.chart(
            matrices.confusion(result.confusion[np.ix_(order, order)], shown, ring),
            "confusion",
            490,
            "The diagonal is right, and classes that are confused lie"
            " together. Click a cell for its images.",
            on_event=lambda event: _open_cell(*(shown[index] for index in event["cell"])),
        )
        if (tags := columns.current()) and not columns.only():
            _by_value(result, tags)


def _worst_pairs(result: Result) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for true, taken in result.worst_confusions[:3]:
            pair = result.classes[true], result.classes[taken]
            title = words.literal(f"{pair[0]} as {pair[1]} ({result.confusion[true, taken]})")
            st.button(title, key=f"pair-{true}-{taken}", on_click=_open_cell, args=pair)


def _by_value(result: Result, tags: columns.Tags) -> None:
    """Whether some site, camera or date is harder than the rest."""
    names, accuracies, colours = zip(*_accuracies_by_value(result, tags), strict=True)
    title = f"Accuracy by {style.text(tags.grouping.column)}"
    figure = scores.bars(names, accuracies, title, "", list(colours), ".0%")
    charts.chart(
        figure, "by-value", 70 + 26 * len(names), "The lowest first, with how many were tested."
    )


@remembered
def _accuracies_by_value(result: Result, tags: columns.Tags) -> list[tuple[str, float, str]]:
    codes = np.array([tags.code(item) for item in result.items])
    parts = {code: result.among(codes == code) for code in np.unique(codes).tolist()}
    bars = [
        (f"{tags.grouping.names[code]} ({len(own.items):,})", own.accuracy, tags.colours[code])
        for code, own in parts.items()
    ]
    return sorted(bars, key=lambda bar: bar[1])[:_MOST_CURVES]


def _open_cell(true: str, taken: str) -> None:
    view.Classify.true.set(true)
    view.Classify.taken.set(taken)


def _compare_classes(first: str, second: str) -> None:
    show_difference(first, second)
    st.session_state["go-to"] = "classes"


def per_class(experiment: Experiment, result: Result) -> None:
    left, right = st.columns([5, 7], gap="medium")
    with left:
        words.table(result.class_rows(), "per-class", 470)
        words.note(
            "Precision: of the images given this class, the share that have it. Recall:"
            " of those that have it, the share found."
        )
    with right:
        hardest = np.sort(np.argsort(result.average_precisions)[:_MOST_CURVES]).tolist()
        some = (
            f" These are the {_MOST_CURVES} hardest classes."
            if len(result.classes) > _MOST_CURVES
            else ""
        )
        figure = scores.precision_recall(result, hardest, experiment.corpus.classes)
        charts.chart(
            figure,
            "precision-recall",
            490,
            "The nearer to the top right corner, the easier the class." + some,
        )
