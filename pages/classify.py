"""How well can the classes be told apart, by which method, and why this answer?"""

import streamlit as st

from coms_viz.ui import context, experiments, shell, state
from coms_viz.ui.views import classify, offer, predict

shell.ensure()
tabs = {
    "confusion": "Confusions",
    "methods": "Compare methods",
    "classes": "By class",
    "mistakes": "Mistakes",
    "fusion": "Fusion weight",
    "why": "Why this class?",
    "batch": "Label new images",
}
view = shell.heading("Classify", "results", tabs)
with st.container(horizontal=True, vertical_alignment="center"):
    summary = st.container(gap=None)
    method = {"fusion": "posterior", "methods": "coms"}.get(view) or state.select(
        "Method", "method", experiments.METHOD_TITLES, label_visibility="collapsed", width=230
    )
    choices = experiments.choices()
preset = context.preset()
experiment = experiments.experiment(context.corpus(context.dataset(), preset), choices.protocol)
setup = choices.setup([preset], method)
result = experiments.result(experiment, setup)
with summary:
    classify.headline(experiment, result)
    offer.dino(experiment.corpus, result)

match view:
    case "confusion":
        classify.confusion(experiment, result)
    case "methods":
        classify.comparison(experiment, preset, choices)
    case "classes":
        classify.per_class(experiment, result)
    case "mistakes":
        classify.mistakes(experiment, result, choices)
    case "fusion":
        classify.fusion(result)
    case "why":
        predict.why(experiment, setup)
    case "batch":
        predict.batch(experiment, setup)
