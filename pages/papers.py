"""How do the COMS paper's methods compare on this dataset?"""

import streamlit as st

from coms_viz.ui import shell, view
from coms_viz.ui.inputs import context, experiments, presets
from coms_viz.ui.sections import papers

shell.ensure()
tabs = {
    "methods": ("All methods", papers.comparison),
    "rivals": ("Where they disagree", papers.disagreements),
    "fusion": ("Fusion weight", papers.fusion),
    "precision": ("Average precision", papers.precision),
}
with st.container(horizontal=True, vertical_alignment="center"):
    titles = {name: title for name, (title, _) in tabs.items()}
    tab = shell.heading("COMS, 2013", view.Papers.experiment, titles)
    choices = experiments.choices(view.PAPERS_PROTOCOL, dataset := context.dataset())
preset = presets.current()
first = choices.setup([preset], "coms")
experiment = experiments.experiment(dataset, choices, first, concepts=tab == "precision")
tabs[tab][1](experiment, preset, choices)
