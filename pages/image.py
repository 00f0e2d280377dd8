"""What does the method see in this photo?"""

import streamlit as st

from coms_viz.copula.goodness import compare_families
from coms_viz.ui import jobs, shell, view
from coms_viz.ui.inputs import context, pairs, photos
from coms_viz.ui.sections import fit, image
from coms_viz.ui.widgets import controls
from coms_viz.ui.widgets.selection import Selection

shell.ensure()
with (top := st.container(horizontal=True, vertical_alignment="center")):
    st.title("Image", anchor=False, width="stretch")
    photos.picker()
preset = context.preset()
pick = photos.current()
photos.companions(pick)
photo = pick.photo(preset)
with top:
    pair = pairs.selectors(photo.names)
    st.button("Most dependent pair", on_click=pairs.choose, args=(photo.most_dependent,))

selection = Selection.of("points", (pick.item, pick.frame, preset.extractor), len(photo.shown))
image.overview(photo, pair, selection)
views = {
    "points": "The pair's points",
    "marginals": "Marginals",
    "surfaces": "Surfaces",
    "meaning": "What the dimensions mean",
    "fit": "Is it Gaussian?",
}
match controls.tabs(view.Image.view, views):
    case "points":
        image.points(photo, pair, selection)
    case "marginals":
        image.marginal_views(photo, pair)
    case "surfaces":
        image.surface_views(photo, pair)
    case "meaning":
        image.meaning(photo, pair)
    case "fit":
        comparison = jobs.result(
            "families",
            (selection.subject, pair),
            lambda _: compare_families(photo.values(pair)),
        )
        fit.goodness(comparison, [photo.names[dimension] for dimension in pair], 245)
