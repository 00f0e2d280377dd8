"""What is in my dataset, what is wrong with it, and what shall I do about it?"""

import streamlit as st

from coms_viz.ui import shell, view
from coms_viz.ui.inputs import columns, context, inspections
from coms_viz.ui.sections import atlas, downloads, findings, queue

shell.ensure()
findings.follow_address()
tabs = {"map": "Map", "review": "Review", "summary": "Summary"}
with (heading := st.container(horizontal=True, vertical_alignment="center")):
    tab = shell.heading("Inspect", view.Inspect.findings, tabs)
review, preset = context.review(), context.preset()
top, body = st.container(), st.container()  # so that nothing above can move the queue's place
with top:
    if tab == "map":
        found, places = atlas.inspected(review, preset)
    else:
        found = inspections.current(review, preset, wait=tab != "review")
    context.report_skipped(found.inspection.corpus.dataset)
    hazards = inspections.hazards(found, review, reviewing=tab == "review")
    findings.headline(found, review, hazards)
    if tab == "review":
        bar = st.container(horizontal=True, vertical_alignment="center")
    findings.explain(hazards)
with heading:
    if tab != "review":
        findings.invite(found, review)
    columns.chooser(review.dataset)
    downloads.menu(review, preset)
with body:
    match tab:
        case "map":
            atlas.dataset_map(found.inspection, places)
        case "review":
            queue.review_tab(found, review, bar)
        case "summary":
            findings.summary(found.inspection)
