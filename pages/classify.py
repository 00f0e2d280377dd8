"""How well can the classes be told apart, and why this answer?"""

import streamlit as st

from coms_viz.ui import shell, view
from coms_viz.ui.inputs import columns, context, experiments
from coms_viz.ui.sections import classify, labelling, offer, predict

shell.ensure()
tabs = {
    "confusion": "Confusions",
    "classes": "By class",
    "why": "Why this class?",
    "batch": "Label new images",
}
with (top := st.container(horizontal=True, vertical_alignment="center")):
    tab = shell.heading("Classify", view.Classify.results, tabs)
if tab == "batch":  # it needs no cross-validation, and waits for none
    labelling.label_new_images()
else:
    with top:
        method = experiments.method_menu(150)
        choices = experiments.choices(view.CLASSIFY_PROTOCOL, dataset := context.dataset())
        columns.chooser(dataset)
    setup = choices.setup([context.preset()], method)
    experiment = experiments.experiment(dataset, choices, setup)
    result = experiments.result(experiment, setup)
    with st.container(gap=None):
        classify.headline(experiment, result)
        offer.dino(experiment.corpus, result)

    match tab:
        case "confusion":
            classify.confusion(experiment, result)
        case "classes":
            classify.per_class(experiment, result)
        case "why":
            predict.why(experiment, setup)
