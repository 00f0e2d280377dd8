"""What is in my dataset, and what is wrong with it?"""

import streamlit as st

from coms_viz.analysis.curation.inspection import inspect
from coms_viz.ui import jobs, shell, view
from coms_viz.ui.inputs import columns, context
from coms_viz.ui.sections import atlas, findings

shell.ensure()
views = {
    "map": ("Map", atlas.dataset_map),
    "copies": ("Copies", findings.copies),
    "lookalikes": ("Look-alikes", findings.lookalikes),
    "labels": ("Doubtful labels", findings.label_issues),
    "outliers": ("Outliers", findings.outliers),
    "quality": ("Poor pictures", findings.poor_pictures),
    "summary": ("Summary", findings.summary),
}
titles = {name: title for name, (title, _) in views.items()}
tab = shell.heading("Inspect", view.Inspect.findings, titles)
dataset, preset = context.dataset(), context.preset()
corpus = context.corpus(dataset, preset)
inspection = jobs.result("inspection", corpus, lambda progress: inspect(dataset, corpus, progress))
with st.container(horizontal=True, vertical_alignment="center"):
    findings.headline(inspection)
    columns.chooser(dataset)
    findings.downloads(inspection, preset)
views[tab][1](inspection)
