"""What does the method see in this photo?"""

import streamlit as st

from coms_viz.copula.goodness import compare_families
from coms_viz.ui import jobs, shell, view
from coms_viz.ui.inputs import photos, presets
from coms_viz.ui.sections import fit, image, sample
from coms_viz.ui.widgets import controls, words
from coms_viz.ui.widgets.selection import Selection

shell.ensure()
with st.container(horizontal=True, vertical_alignment="center"):
    st.title("coms-viz", anchor=False, width="content")
    words.note("See how a photo becomes a probability distribution.")
    photos.drop_zone()
    photos.browser()
    presets.for_photo()
preset = presets.current()
pick = photos.current()
photos.companions(pick)
photo = pick.photo(preset)
selection = Selection.of("points", (pick.item, pick.frame, preset.extractor), len(photo.shown))
pair = image.overview(photo, selection)
tabs = {
    "points": "From photo to copula",
    "marginals": "Marginals",
    "surfaces": "Surfaces",
    "meaning": "All pairs",
    "fit": "Is it Gaussian?",
}
with st.container(horizontal=True, vertical_alignment="center"):
    tab = controls.tabs(view.Image.view, tabs)
    image.tools(photo, pair, selection)

match tab:
    case "points":
        image.path(photo, pair, selection)
    case "marginals":
        image.marginal_views(photo, pair)
    case "surfaces":
        sample.surface_views(photo, pair, image.BELOW + 15)
    case "meaning":
        image.all_pairs(photo, pair)
    case "fit":
        comparison = jobs.result(
            "families", (photo, pair), lambda _: compare_families(photo.values(pair))
        )
        fit.goodness(comparison, photo.named(pair), image.BELOW + 15)
