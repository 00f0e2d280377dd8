"""Which copula fits my numbers?"""

import streamlit as st

from coms_viz.ui import shell
from coms_viz.ui.inputs import tables
from coms_viz.ui.sections import table
from coms_viz.ui.view.table import Table
from coms_viz.ui.widgets import controls

shell.ensure()
with (top := st.container(horizontal=True, vertical_alignment="center")):
    st.title("Table", anchor=False, width="content")
    tables.picker()
choice = tables.current()
with top:
    tables.preparation(choice)
views = {
    "pairs": ("All pairs", table.all_pairs),
    "pair": ("From values to copula", table.one_pair),
    "families": ("Which family?", table.ranked),
    "both": ("Both at once", table.thresholds),
    "surfaces": ("Surfaces", table.surfaces),
    "simulate": ("Simulate", table.simulated),
}
with st.container(horizontal=True, vertical_alignment="center"):
    chosen = controls.tabs(Table.view, {name: title for name, (title, _) in views.items()})
    tables.pair_selectors(choice)
views[chosen][1](choice)
table.remarks(choice)
