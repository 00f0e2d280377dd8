"""The parts of the Classify page that score methods on held-out images."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import streamlit as st

from coms_viz.analysis.evaluation.experiment import Experiment
from coms_viz.analysis.evaluation.results import Result, comparison_rows
from coms_viz.errors import listed
from coms_viz.pipeline.presets import PRESETS, Preset
from coms_viz.plots import matrices, scores, style
from coms_viz.signatures.fusion import WEIGHTS
from coms_viz.ui import view
from coms_viz.ui.inputs import columns, context, experiments
from coms_viz.ui.inputs.experiments import METHOD_TITLES, Choices
from coms_viz.ui.memory import remembered
from coms_viz.ui.sections.classes import show_difference
from coms_viz.ui.widgets import charts, controls, gallery, words

_PAPER_METHODS = ("coms", "meda", "comeda", "posterior", "mvn", "bow", "fisher")
_MOST_CURVES = 10


def _card(result: Result, trial: int, *lines: str) -> gallery.Card:
    """It opens the explanation of this very answer: by this method, and in this split."""

    def explain() -> None:
        view.Dataset.photo.set(f"{source}/{result.items[trial].path}")
        view.Classify.trial.set(split + 1)
        view.Classify.results.set("why")

    source, split = context.source(), int(result.split[trial])
    again = (f"split {split + 1}",) if result.repeats else ()
    return gallery.Card(result.items[trial], (*lines, *again), variant=split, on_open=explain)


def headline(experiment: Experiment, result: Result) -> None:
    plan = experiment.plan
    low, high = result.interval
    words.lead(
        f"{result.accuracy:.1%} right with {result.setup.method.title}{columns.in_words()}"
        f" (95% interval: {100 * low:.1f} to {100 * high:.1f}), by {plan.description}."
    )
    notes = list(plan.notes)
    if missed := [name for name, share in result.recall.items() if not share]:
        notes.insert(0, f"Never recognised: {listed(missed)}.")
    if notes:
        words.note(" ".join(notes))


def confusion(experiment: Experiment, result: Result) -> None:
    names = result.classes
    options = {name: name for name in names}
    left, right = st.columns([5.6, 6.4], gap="medium")
    with right:
        with st.container(horizontal=True):
            true = controls.select(
                "True class", view.Classify.true, options, names[result.worst_confusion[0]]
            )
            taken = controls.select(
                "Taken for", view.Classify.taken, options, names[result.worst_confusion[1]]
            )
        cell = names.index(true), names.index(taken)
        cards = gallery.Cards(
            result.trials(*cell).tolist(),
            lambda t: _card(
                result, t, result.items[t].name, f"{words.chance(result.confidence[t])} sure"
            ),
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            words.note(
                f"{words.count(len(cards), 'answer' if result.repeats else 'image')}."
                " Click one to see why."
            )
            if true != taken:
                st.button(
                    "How do these two differ?",
                    type="tertiary",
                    icon=":material/arrow_forward:",
                    on_click=_compare_classes,
                    args=(true, taken),
                )
        gallery.gallery(
            experiment.corpus.dataset,
            cards,
            "cell",
            per_page=12,
            verb="Explain",
            export=True,
        )
    with left:
        charts.chart(
            matrices.confusion(result.confusion, names, cell),
            "confusion",
            470,
            "The diagonal is right. Click any cell to open its images.",
            on_event=lambda event: _open_cell(*(names[index] for index in event["cell"])),
        )
    if (tags := columns.current()) and not columns.only():
        with left:
            _by_value(result, tags)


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
    view.App.preset.set(context.preset_name())
    st.session_state["go-to"] = "classes"


def per_class(experiment: Experiment, result: Result) -> None:
    left, right = st.columns([5, 7], gap="medium")
    with left:
        words.table(result.class_rows(), "per-class")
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
            440,
            "The nearer to the top right corner, the easier the class." + some,
        )


def mistakes(experiment: Experiment, result: Result, choices: Choices) -> None:
    left, right = st.columns(2, gap="medium")
    dataset = experiment.corpus.dataset

    def said(by: Result, trial: int) -> str:
        return by.classes[by.predicted[trial]]

    with left:
        with st.container(height=40, border=False, vertical_alignment="center"):
            words.lead("The most confident mistakes")
        cards: Sequence[gallery.Card] = gallery.Cards(
            result.mistakes().tolist(),
            lambda t: _card(
                result,
                t,
                gallery.label_of(result.items[t]),
                f"taken for {said(result, t)}, {words.chance(result.confidence[t])} sure",
            ),
        )
        gallery.gallery(
            dataset,
            cards,
            "mistakes",
            per_page=12,
            width=112,
            verb="Explain",
            export=True,
        )
        if not cards:
            words.note("There are none.")
    with right:
        with st.container(horizontal=True, vertical_alignment="center"):
            words.lead("Where it disagrees with")
            others = {
                name: title
                for name, title in METHOD_TITLES.items()
                if name != result.setup.method_name
            }
            rival = controls.select(
                "Other method",
                view.Classify.rival,
                others,
                "meda",
                label_visibility="collapsed",
                width=240,
            )
        other = experiments.result(experiment, choices.setup(result.setup.presets, rival), "rival")
        cards = [
            _card(
                result,
                mine,
                gallery.label_of(result.items[mine]),
                f"{said(result, mine)} or {said(other, theirs)}",
            )
            for mine, theirs in result.disagreements(other)
        ]
        gallery.gallery(
            dataset,
            cards,
            "disagreements",
            per_page=12,
            width=112,
            verb="Explain",
            export=True,
        )
        words.note(
            "Under each picture: its label, then the two methods' answers."
            if cards
            else "They agree on every image."
        )


def comparison(experiment: Experiment, preset: Preset, choices: Choices) -> None:
    mixes = [*PRESETS, *("+".join(pair[::-1]) for pair in combinations(PRESETS, 2))]
    left, right = st.columns([9.2, 2.8])
    with left:
        methods = controls.several(
            "Methods", view.Classify.methods, METHOD_TITLES, _PAPER_METHODS, wrap=False
        )
    with right:
        usual = tuple(dict.fromkeys((preset.name, "paper", "dense")))
        names = controls.several(
            "Presets", view.Classify.presets, {mix: mix for mix in mixes}, usual, wrap=False
        )
    ready = {
        name: context.ready(context.adjusted(PRESETS[name]))
        for name in dict.fromkeys("+".join(names).split("+"))
    }
    setups = [
        choices.setup([ready[name] for name in mix.split("+")], method)
        for method in methods
        for mix in names
    ]
    body = st.container()
    results = experiments.results(experiment, sorted(setups, key=lambda setup: setup.learns))
    if not results:
        return
    left, right = body.columns([4.3, 7.7], gap="medium")
    with left:
        caption = f"By {experiment.plan.description}; the lines are 95% intervals."
        charts.chart(scores.accuracies(results), "accuracies", 420, caption)
    with right:
        words.table(_rows(tuple(results)), "methods", 445)
        words.note(
            "Within noise: too near the best to tell apart. Size counts a signature's numbers."
        )


@remembered
def _rows(results: Sequence[Result]) -> list:
    return comparison_rows(results)


def fusion(result: Result) -> None:
    with st.columns([8, 4])[0]:
        labels = [f"{weight:.2f}" for weight in WEIGHTS]
        charts.scrubber(
            "Weight on the marginals",
            view.Classify.weight,
            WEIGHTS.tolist(),
            labels,
            float(result.weights.mean()),
        )
        caption = (
            "Two classifiers vote, one on MEDA and one on CoMEDA. This curve is on test images,"
            " so its peak flatters: the reported accuracy uses the weight chosen in training."
        )
        charts.chart(
            _weight_frames(result), "weight-curve", 400, caption, slider=view.Classify.weight
        )


@remembered
def _weight_frames(result: Result) -> str:
    return charts.pack([scores.weight_curve(result, stop) for stop in range(len(WEIGHTS))])
