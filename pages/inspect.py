"""What is in my dataset, what is wrong with it, and what shall I do about it?"""

import streamlit as st

from coms_viz.ui import shell, view
from coms_viz.ui.inputs import columns, context, inspections
from coms_viz.ui.sections import atlas, downloads, findings, queue

shell.ensure()
findings.follow_address()
tabs = {"map": "Map", "review": "Review", "summary": "Summary"}
tab = shell.heading("Inspect", view.Inspect.findings, tabs)
review, preset = context.review(), context.preset()
top, body = st.container(), st.container()  # so that nothing above can move the queue's place
with top:
    found = inspections.current(review, preset, wait=tab != "review")
    context.report_skipped(found.inspection.corpus.dataset)
    hazards = inspections.hazards(found, review, reviewing=tab == "review")
    line, bar = st.container(), st.container(horizontal=True, vertical_alignment="center")
    with bar:
        first = st.container(horizontal=True, vertical_alignment="center")
        with line if tab == "review" else first:
            findings.headline(found, review, hazards, invite=tab != "review")
        columns.chooser(review.dataset)
        downloads.menu(review, preset)
    findings.explain(hazards)
with body:
    match tab:
        case "map":
            atlas.dataset_map(found.inspection)
        case "review":
            queue.review_tab(found, review, first)
        case "summary":
            findings.summary(found.inspection)
