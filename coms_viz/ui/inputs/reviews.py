"""Whose review this is, and the sidebar's panel for it."""

import hashlib
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit
from weakref import ref

import streamlit as st

from coms_viz.data.dataset import Dataset
from coms_viz.data.reviews import log
from coms_viz.errors import InputError
from coms_viz.pipeline.review import Review
from coms_viz.ui import parameters
from coms_viz.ui.inputs import sources
from coms_viz.ui.memory import remembered
from coms_viz.ui.widgets import controls, words

_THIS_MACHINE = {"localhost", "127.0.0.1", "::1"}
_FROM_A_PROXY = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip", "Via")
_RECENT = 5
_review = remembered(Review)


def is_local() -> bool:
    """Whether only this machine can be calling. On any sign of others, everyone is a visitor."""
    headers = st.context.headers
    names = {st.get_option("server.address"), *st.get_option("server.allowedHosts")}
    names |= {urlsplit(headers.get("Origin") or "//localhost").hostname}
    asked = os.environ.get("COMS_VIZ_VISITORS", "") not in ("", "0")
    return names <= _THIS_MACHINE and not asked and not any(map(headers.get, _FROM_A_PROXY))


def folder() -> Path:
    """A visitor's is named after the secret in their cookie, which no link holds."""
    visitor = hashlib.sha256(f"review {sources.secret()}".encode()).hexdigest()[:32]
    return log.folder_of(log.LOCAL if is_local() else f"visitor-{visitor}")


def of(dataset: Dataset) -> Review:
    return _review(dataset, folder())


def hold(review: Review | None) -> None:
    """Weakly, as it holds a dataset, which must be free to go."""
    st.session_state["review"] = review and ref(review)


def held() -> Review | None:
    """The review of the dataset that this page shows."""
    known = st.session_state.get("review")
    return known() if known else None


def attempt(change: Callable[[], object]) -> None:
    """For callbacks, where an error would end in a traceback."""
    parameters.touch()
    try:
        change()
    except InputError as error:
        st.session_state["review-refusal"] = str(error)


def panel(review: Review) -> None:
    steps, undone = review.steps, review.undone
    title = f"Your review ({words.count(len(steps), 'step')})" if steps else "Your review"
    with controls.popover(title, "review-panel", width="stretch") as opened:
        if opened:
            with st.container(width=380):
                _details(review)
    if steps or undone:
        with st.container(horizontal=True):
            for verb, act, own in (("Undo", review.undo, steps), ("Redo", review.redo, undone)):
                hint = words.literal(own[-1].title) if own else None
                st.button(
                    verb,
                    help=hint,
                    disabled=not own,
                    on_click=attempt,
                    args=(act,),
                    width="stretch",
                )
    if refusal := st.session_state.pop("review-refusal", None):
        st.toast(words.literal(refusal), duration="infinite")


def _details(review: Review) -> None:
    steps, content = review.steps, review.content
    words.note(
        "Each decision is saved at once, and never expires. The files themselves are not changed. "
        + (
            "Commands apply it with --review mine."
            if is_local()
            else "Only this browser can open it, so download it before you clear your cookies."
        )
    )
    for step in steps[: -_RECENT - 1 : -1]:
        words.note(f"• {step.title}")
    if review.path:
        with st.container(horizontal=True, vertical_alignment="center"):
            words.download("Download the review", "review.jsonl", lambda: content)
            _deleter("Delete the review", review.path)

    def load(files: list[tuple[str, bytes]]) -> None:
        review.load(files[0][1], files[0][0])

    sources.uploader("Load a review, as one step", "review", load, accept_multiple_files=False)
    for path in log.logs_in(folder()):
        if path != review.path and (heading := log.heading_of(path)):
            with st.container(horizontal=True, vertical_alignment="center"):
                words.note(f"Your review of {heading.dataset}")
                words.download("Download", f"review-{path.name}", path.read_bytes)
                _deleter("Delete it", path)


def _deleter(title: str, path: Path) -> None:
    """It cannot be undone, so it takes a second click."""
    state = st.session_state
    if state.get("deleting") == path.name:
        st.button(
            "Yes, delete it for good",
            type="primary",
            on_click=attempt,
            args=(partial(log.delete, path),),
        )
        st.button("No", on_click=state.pop, args=("deleting", None))
    else:
        asking = {"deleting": path.name}
        st.button(title, f"ask-{path.stem}", type="tertiary", on_click=state.update, args=(asking,))
