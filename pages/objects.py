"""Where is this object in that scene?"""

import streamlit as st

from coms_viz.ui import shell
from coms_viz.ui.views import objects

shell.ensure()
views = {
    "find": ("Find it in a scene", objects.find),
    "inside": ("Inside the model", objects.inside),
    "recognise": ("Recognise a dataset", objects.recognise),
    "tables": ("The paper's tables", objects.tables),
}
with st.container(horizontal=True, vertical_alignment="center"):
    view = shell.heading("Objects", "task", {name: title for name, (title, _) in views.items()})
    model = objects.settings()
views[view][1](model)
