"""Where is this object in that scene?"""

import streamlit as st

from coms_viz.ui import shell, view
from coms_viz.ui.sections import objects

shell.ensure()
views = {
    "find": ("Find it in a scene", objects.find),
    "inside": ("Inside the model", objects.inside),
    "recognise": ("Recognise a dataset", objects.recognise),
    "tables": ("The paper's tables", objects.tables),
}
with st.container(horizontal=True, vertical_alignment="center"):
    tab = shell.heading(
        "Objects", view.Objects.task, {name: title for name, (title, _) in views.items()}
    )
    model = objects.settings()
views[tab][1](model)
