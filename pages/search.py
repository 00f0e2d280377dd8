"""Which images or video shots are like this one, or show this concept?"""

import streamlit as st

from coms_viz.ui import shell, view
from coms_viz.ui.inputs import columns, context
from coms_viz.ui.sections import search

shell.ensure()
views = {
    "example": ("Like this one", search.by_example),
    "concept": ("Showing a concept", search.by_concept),
}
with st.container(horizontal=True, vertical_alignment="center"):
    tab = shell.heading(
        "Search", view.Search.search, {name: title for name, (title, _) in views.items()}
    )
    columns.chooser(context.dataset())
preset = context.preset()
search.player()
views[tab][1](context.dataset(), preset)
