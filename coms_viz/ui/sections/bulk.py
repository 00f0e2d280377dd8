"""Many decisions at once, each after a preview; and renaming and merging classes."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from coms_viz.analysis.curation import answers
from coms_viz.analysis.curation.queue import UNLABELLED, Question
from coms_viz.pipeline.review import Review
from coms_viz.ui import view
from coms_viz.ui.inputs import reviews
from coms_viz.ui.widgets import controls, gallery, words

_WAYS = {
    "copies": "Keep one of each group of copies",
    "leaks": "Drop the training side of each leak",
    "labels": "Accept all labels above a probability",
    "suggestions": "Accept all suggestions for unlabelled pictures",
}


def actions(questions: Sequence[Question], review: Review) -> None:
    with controls.popover("In bulk", "bulk-panel") as opened:
        if opened:
            with st.container(width=620):
                _preview(_proposal(questions, review), review)


def _proposal(questions: Sequence[Question], review: Review) -> answers.Proposal:
    unlabelled = any(question.kind == UNLABELLED for question in questions)
    ways = {way: title for way, title in _WAYS.items() if unlabelled or way != "suggestions"}
    first = "suggestions" if unlabelled else None
    match controls.select("Action", view.Inspect.bulk, ways, first, label_visibility="collapsed"):
        case "copies":
            return answers.one_of_each(questions, review.outcome)
        case "leaks":
            return answers.without_leaks(questions, review.outcome)
        case "labels":
            controls.slider("The least probability that a label is wrong", view.Inspect.least, 0.01)
            return answers.likely_labels(questions, review.outcome, view.Inspect.least.get())
    return answers.suggested_labels(questions, review.outcome)


def _preview(proposal: answers.Proposal, review: Review) -> None:
    if not proposal.decided:
        words.note("That would change nothing.")
        return
    dataset = review.dataset

    def card(path: str) -> gallery.Card:
        item, decided = dataset.by_path[path], proposal.decided[path]
        change = decided.get("drop") or f"{gallery.label_of(item)} → {decided['labels'][0]}"
        return gallery.Card(item, (item.name, change))

    def apply() -> None:
        st.session_state["bulk-panel"] = False
        reviews.attempt(partial(proposal.apply, review))

    st.button(proposal.title, "bulk-confirm", type="primary", on_click=apply)
    cards = gallery.Cards([*proposal.decided], card)
    gallery.gallery(dataset, cards, "bulk-preview", per_page=10, width=105, ticks=False)


def classes(review: Review) -> None:
    if not (counts := review.dataset.class_counts):
        return
    with controls.popover("Rename or merge", "rename-panel") as opened:
        if not opened:
            return
        old = st.multiselect("Classes", list(counts), key="renamed", width=340)
        new = st.text_input("Their new name", key="new-name", width=340).strip()
        joined = [name for name in dict.fromkeys([*old, new]) if name in counts]
        if old and new:
            pictures = words.count(sum(counts[name] for name in joined), "picture")
            words.note(f"{new} will hold the {pictures} of {', '.join(joined)}.")

        def apply() -> None:
            typed = st.session_state["new-name"]  # a click may arrive together with the name
            st.session_state.update({"rename-panel": False, "renamed": [], "new-name": ""})
            reviews.attempt(partial(review.rename, old, typed))

        title = "Merge" if len(joined) > 1 else "Rename"
        st.button(title, "rename-confirm", type="primary", disabled=not old, on_click=apply)
