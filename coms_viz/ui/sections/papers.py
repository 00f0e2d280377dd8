"""The COMS paper's own experiments, on the chosen dataset."""

from collections.abc import Sequence
from itertools import combinations

import streamlit as st

from coms_viz.analysis.evaluation.experiment import Experiment
from coms_viz.analysis.evaluation.results import Result, comparison_rows, precision_rows
from coms_viz.pipeline.presets import PRESETS, Preset
from coms_viz.plots import scores
from coms_viz.signatures.fusion import WEIGHTS
from coms_viz.ui import view
from coms_viz.ui.inputs import experiments, presets
from coms_viz.ui.inputs.experiments import METHOD_TITLES, Choices
from coms_viz.ui.memory import remembered
from coms_viz.ui.widgets import charts, controls, gallery, words

_PAPER_METHODS = ("coms", "meda", "comeda", "posterior", "mvn", "bow", "fisher")


def comparison(experiment: Experiment, preset: Preset, choices: Choices) -> None:
    mixes = [*PRESETS, *("+".join(pair[::-1]) for pair in combinations(PRESETS, 2))]
    left, right = st.columns([9.2, 2.8])
    with left:
        methods = controls.several(
            "Methods", view.Papers.methods, METHOD_TITLES, _PAPER_METHODS, wrap=False
        )
    with right:
        usual = tuple(dict.fromkeys((preset.name, "paper", "dense")))
        names = controls.several(
            "Presets", view.Papers.presets, {mix: mix for mix in mixes}, usual, wrap=False
        )
    ready = {
        name: presets.ready(presets.adjusted(PRESETS[name]))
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
    best = max(results, key=lambda result: result.accuracy)
    close = sum(result is not best and result.within_noise_of(best) for result in results)
    with body:
        said = f"{best.setup.method.title} with {best.setup.preset_name} leads,"
        said += f" at {best.accuracy:.1%}."
        rest = f" Within noise of it: {close} of {words.count(len(results) - 1, 'other')}."
        words.lead(words.provisional(said + rest * (len(results) > 1)))
    left, right = body.columns([4.3, 7.7], gap="medium")
    with left:
        caption = f"By {experiment.plan.description}; the lines are 95% intervals."
        charts.chart(scores.accuracies(results), "accuracies", 445, caption)
    with right:
        words.table(_rows(tuple(results)), "methods", 445)
        words.note(
            "Within noise: too near the best to tell apart. Size counts a signature's numbers."
        )


@remembered
def _rows(results: Sequence[Result]) -> list:
    return comparison_rows(results)


def fusion(experiment: Experiment, preset: Preset, choices: Choices) -> None:
    result = experiments.result(experiment, choices.setup([preset], "posterior"))
    alone = result.weight_curve[[-1, 0]]
    words.lead(
        f"MEDA (the marginals) alone gets {alone[0]:.1%} right, CoMEDA (the copula) {alone[1]:.1%},"
        f" and their vote {result.accuracy:.1%}."
    )
    with st.container():
        labels = [f"{weight:.2f}" for weight in WEIGHTS]
        charts.scrubber(
            "Weight on the marginals",
            view.Papers.weight,
            WEIGHTS.tolist(),
            labels,
            float(result.weights.mean()),
        )
        caption = (
            "Two classifiers vote, one on MEDA and one on CoMEDA. This curve is on test images,"
            " so its peak flatters: the reported accuracy uses the weight chosen in training."
        )
        charts.chart(
            _weight_frames(result), "weight-curve", 460, caption, slider=view.Papers.weight
        )


@remembered
def _weight_frames(result: Result) -> str:
    return charts.pack([scores.weight_curve(result, stop) for stop in range(len(WEIGHTS))])


def precision(experiment: Experiment, preset: Preset, choices: Choices) -> None:
    usual = ("coms", "meda", "comeda", "posterior", "mvn")
    methods = controls.several("Methods", view.Papers.rankers, METHOD_TITLES, usual, wrap=False)
    body = st.container()
    if results := experiments.results(
        experiment, [choices.setup([preset], method) for method in methods]
    ):
        left, right = body.columns([4.5, 7.5], gap="medium")
        with left:
            names, values = (
                [r.setup.method.title for r in results],
                [r.mean_average_precision for r in results],
            )
            figure = scores.bars(names, values, "Mean average precision", "MAP", number=".3f")
            charts.chart(
                figure,
                "map-scores",
                min(160 + 60 * len(results), 470),
                (
                    f"On held-out items, by {experiment.plan.description}. At 1,"
                    " every item with a concept ranks above all without it."
                ),
            )
        with right:
            words.table(precision_rows(results), "average-precision")


def disagreements(experiment: Experiment, preset: Preset, choices: Choices) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        sentence = st.container()
        names = [
            controls.select(
                label, parameter, METHOD_TITLES, usual, label_visibility="collapsed", width=220
            )
            for label, parameter, usual in (
                ("Method", view.Papers.method, "comeda"),
                ("Other method", view.Papers.rival, "meda"),
            )
        ]
    one, other = (
        experiments.result(experiment, choices.setup([preset], name), job)
        for name, job in zip(names, ("result", "rival"), strict=True)
    )
    pairs = one.disagreements(other)
    right = [
        sum(own.predicted[t] == own.truth[t] for t in trials)
        for own, trials in ((one, dict(pairs)), (other, dict(pairs).values()))
    ]
    with sentence:
        words.lead(
            f"They disagree on {words.count(len(pairs), 'image')}:"
            f" {one.setup.method.title} is right"
            f" on {right[0]}, and {other.setup.method.title} on {right[1]}."
        )
    cards = [
        gallery.Card(
            one.items[mine],
            (
                gallery.label_of(one.items[mine]),
                f"{one.classes[one.predicted[mine]]} or {other.classes[other.predicted[theirs]]}",
            ),
        )
        for mine, theirs in pairs
    ]
    gallery.gallery(experiment.corpus.dataset, cards, "disagreements", export=True)
