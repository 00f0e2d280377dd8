"""What a lesson runs on: a photo or a table, which it always names."""

from html import escape

import streamlit as st

from coms_viz.analysis.tables.pairs import BOTH
from coms_viz.analysis.tables.shipped import SHIPPED
from coms_viz.analysis.teaching import material
from coms_viz.analysis.teaching.material import Pictured, Tabled
from coms_viz.analysis.teaching.photo import Photo
from coms_viz.copula.sample import Pair, Sample
from coms_viz.data import images
from coms_viz.plots.style import data_uri
from coms_viz.ui import view
from coms_viz.ui.inputs import pairs, photos, presets, sources, tables
from coms_viz.ui.inputs.photos import Pick
from coms_viz.ui.view.learn import LENDER, Learn
from coms_viz.ui.widgets import controls, words


def resume_own_photo() -> None:
    """A link that names no photo opens on the visitor's latest upload, if there is one."""
    if not st.session_state.get("resumed") and not view.PHOTO.reference.text:
        own = [upload for upload in sources.own_uploads() if upload.kind == "photos"]
        if own and not view.App.data.text and (items := sources.listing(own[-1].id).items):
            view.PHOTO.reference.set(f"{own[-1].id}/{items[0].path}")
    st.session_state["resumed"] = True


def noun() -> str:
    return Learn.on.among(("photo", "table"))


def pictured(pick: Pick) -> Pictured:
    shipped = pick.source == sources.SAMPLE
    return Pictured(pick.pixels, material.credited(pick.item.path) if shipped else pick.item.name)


def tabled() -> Tabled:
    choice = tables.current()
    source = SHIPPED[choice.source].credit if choice.source in SHIPPED else choice.whole.name
    return Tabled(choice.sample(), f"{choice.group} only. {source}" if choice.group else source)


def lender() -> Pick:
    return photos.current(LENDER, f"{sources.SAMPLE}/{material.LENDER}")


def name(pick: Pick) -> None:
    caption = pictured(pick).caption
    source = data_uri(images.jpeg(images.within(pick.pixels, 160)))
    st.html(
        f'<div class="coms-subject"><img src="{source}" alt="">'
        f'<p class="coms-note">{escape(caption)}</p></div>'
    )


def pick(default: str = "") -> Pick:
    """With its picker and its name. Call this, and those below, in a horizontal container."""
    photos.picker()
    name(chosen := photos.current(default=default))
    return chosen


def photo() -> tuple[Photo, Pair]:
    """With the pair that the Image page shows."""
    presets.for_photo()
    described = pick().photo(presets.current())
    return described, pairs.current(len(described.names), described.telling_pair)


def sample() -> tuple[Sample, Pair]:
    options = {"photo": "Photo", "table": "Table"}
    if controls.segments("Run on", Learn.on, options, label_visibility="collapsed") == "photo":
        return photo()
    tables.picker()
    chosen = tabled()
    words.note(f"{chosen.caption} The Table page sets the columns.")
    return chosen.pair, BOTH
