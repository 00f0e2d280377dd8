"""Relabelling and dropping a selection of pictures, from wherever they are shown."""

from collections.abc import Callable, Sequence

import streamlit as st

from coms_viz.data.dataset import Item
from coms_viz.ui.inputs import reviews
from coms_viz.ui.memory import is_preview
from coms_viz.ui.widgets import controls, words

_SHOWN = 8


def decidable(item: Item) -> bool:
    """Whether it is of the dataset under review, and not some other upload's."""
    review = reviews.held()
    known = review.original.by_path.get(item.path) if review else None
    return bool(known and known.file.stamp == item.file.stamp) and not is_preview()


def actions(items: Sequence[Item], name: str, then: Callable[[], object] = lambda: None) -> None:
    """Two buttons, each with a preview. Call it in a horizontal container."""
    from coms_viz.ui.widgets import gallery  # which offers these actions itself

    if not (review := reviews.held()) or not items or is_preview():
        return
    what = words.count(len(items), "picture")

    def preview() -> None:
        cards = gallery.Cards(items, gallery.labelled)
        gallery.gallery(
            review.original, cards, f"{name}-preview", per_page=_SHOWN, width=90, ticks=False
        )

    def confirm(title: str, panel: str, change: Callable[[], None], ready: bool = True) -> None:
        def act() -> None:
            st.session_state[panel] = False
            reviews.attempt(change)
            then()

        st.button(title, f"{panel}-confirm", type="primary", disabled=not ready, on_click=act)

    with controls.popover("Relabel", panel := f"{name}-relabel") as opened:
        if opened:
            with st.container(width=420):
                label = st.selectbox(
                    "Choose a class, or type a new one",
                    list(review.dataset.class_counts),
                    None,
                    accept_new_options=True,
                    key=f"{name}-label",
                )
                confirm(
                    f"Relabel {what}",
                    panel,
                    lambda: review.relabel(items, label or ""),
                    bool(label),
                )
                preview()
    with controls.popover("Drop", panel := f"{name}-drop") as opened:
        if opened:
            with st.container(width=420):
                confirm(f"Drop {what}", panel, lambda: review.drop(items))
                words.note(
                    "They are left out of every page and of the cleaned copy. No file is deleted."
                )
                preview()
