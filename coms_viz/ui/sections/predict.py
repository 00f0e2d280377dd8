"""The part of the Classify page that says why a picture gets its class."""

import numpy as np
import streamlit as st

from coms_viz.analysis.evaluation.experiment import Experiment
from coms_viz.analysis.evaluation.explanation import Explanation, Reading, evidence_map
from coms_viz.analysis.evaluation.models import Model, Setup, train
from coms_viz.arrays import Pixels
from coms_viz.plots import photo as photo_plots
from coms_viz.plots import scores, style
from coms_viz.signatures.encoder import SUMMARY
from coms_viz.ui import jobs, view
from coms_viz.ui.inputs import context, photos
from coms_viz.ui.memory import remembered
from coms_viz.ui.widgets import charts, controls, words


def _model(experiment: Experiment, setup: Setup, split: int | None) -> Model:
    corpus, rows = experiment.corpus, experiment.training_rows(split)
    return jobs.result(
        "model",
        (experiment, setup, split),
        lambda progress: train(corpus, setup, rows, progress),
    )


@remembered
def _reading(model: Model, pick: photos.Pick) -> Reading:
    return Reading(model, pick.pixels)


def why(experiment: Experiment, setup: Setup) -> None:
    with (top := st.container(horizontal=True, vertical_alignment="center")):
        photos.picker()
    pick = photos.current()
    photos.companions(pick)
    splits, asked = experiment.splits_testing(pick.item), view.Classify.trial.get() - 1
    split = asked if asked in splits else next(iter(splits), None)
    model = _model(experiment, setup, split)
    reading = _reading(model, pick)
    ranked = [model.classes[label] for label in np.argsort(-reading.probabilities)]
    known = (
        f" It is labelled {pick.item.label}."
        if pick.item.label and pick.source == context.source()
        else ""
    )
    unseen = (
        ""
        if not known
        else " The model was trained without it."
        if split is not None or pick.item.path not in experiment.corpus.dataset.by_path
        else " It is a training image."
    )
    words.lead(
        f"{setup.method.title} takes this for {ranked[0]},"
        f" {words.chance(reading.probabilities.max())} sure.{known}{unseen}"
    )
    left, right = st.columns([7, 5], gap="medium")
    with right:
        figure = scores.class_bars(
            model.classes,
            reading.probabilities,
            experiment.corpus.classes,
            "How likely is each class?",
            "probability",
            most=6,
            number=".0%",
            say=words.chance,
        )
        caption = "Of pictures given 80%, about 80% are right. Large classes get no head start."
        charts.chart(figure, "class-scores", 230, caption)
    if not reading.explainable:
        with left:
            caption = "To see which patches speak for a class, choose COMS with the RBF kernel."
            charts.chart(photo_plots.over_photo(pick.pixels), "original", 400, caption)
        return
    with top:
        name = controls.select(
            "Class to explain",
            view.Classify.evidence,
            {name: f"Why {name}?" for name in ranked},
            label_visibility="collapsed",
            width=230,
        )
        part = controls.segments(
            "Evidence from",
            view.Classify.part,
            {"both": "All evidence"} | {name: name.capitalize() for name in reading.part_names},
            label_visibility="collapsed",
        )
    found = reading.explain(model.classes.index(name))
    with left:
        _evidence(pick.pixels, found, part)
    with right:
        _score_split(found, name)


def _evidence(pixels: Pixels, found: Explanation, part: str) -> None:
    aspect = pixels.shape[0] / pixels.shape[1]
    whole, shown = (
        evidence_map(evidence, found.spots, aspect)
        for evidence in (found.evidence, found.evidence_from.get(part, found.evidence))
    )
    charts.chart(
        photo_plots.evidence(pixels, shown, float(np.quantile(np.abs(whole), 0.98))),
        "evidence",
        400 if aspect > 0.6 else 330,
        photo_plots.EVIDENCE_KEY,
    )


def _score_split(found: Explanation, name: str) -> None:
    effects = found.effects.values()
    figure = scores.bars(
        ["an average image", *(f"its {part}" for part in found.effects)],
        [found.baseline, *effects],
        f"What speaks for {style.text(name)}",
        "score",
        [style.MUTED, *(style.ORANGE if effect > 0 else style.BLUE for effect in effects)],
    )
    caption = "They add up to the score that its probability is made from."
    if SUMMARY in found.effects:
        caption += " The summary is the network's view of the whole picture."
    charts.chart(figure, "score-split", 130 + 20 * len(effects), caption)
