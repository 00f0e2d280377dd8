"""Waiting for long work, which tabs share and which outlives page switches and reloads."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from weakref import WeakValueDictionary

import streamlit as st

from coms_viz.pipeline import workers
from coms_viz.pipeline.jobs import Work
from coms_viz.progress import Progress
from coms_viz.ui import memory
from coms_viz.ui.widgets import components, words

_PATIENCE = 0.25  # seconds that a page waits before it shows a progress bar
_PAUSE, _PAUSE_IN_PREVIEW = 250, 1500  # milliseconds between runs of a page that shows one

workers.lower_priority()  # controls must answer while a dataset is described


class Waiting(Exception):
    """Ends a page's run early, because the rest needs something that is not there yet."""


def stream[T](name: str, reads: Hashable, work: Work[T], *, quiet: bool = False) -> list[T]:
    """What `work` has yielded so far. Until it ends, this shows progress and refreshes.

    `reads` must cover all that the work reads, and no more. A visitor has one job of each name,
    so asking for another cancels the last.
    """
    run, key = memory.current.get(), (name, reads)
    assert run
    run.keys.add(key)
    if run.mode == "probe":
        with suppress(KeyError):
            return memory.store[key]
        return []
    name, quiet = name + run.lane, quiet or run.mode == "quiet"
    # The session refers to jobs weakly: they hold whole datasets, which must be free to go.
    watched = st.session_state.setdefault("watched", WeakValueDictionary())
    cancelled = st.session_state.setdefault("cancelled", {})
    if cancelled.get(name) == hash(key):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Resume", key=f"resume-{name}", on_click=cancelled.pop, args=(name, None))
            words.note("Cancelled. What was finished is kept.")
        return []
    job = memory.scheduler.watch(run.visitor, key, work, run.uploads)
    before, watched[name] = watched.get(name), job
    if before and before is not job:
        before.leave(run.visitor)
    patience = 0 if before is job else _PATIENCE / 5 if quiet else _PATIENCE
    finished, results = job.finished.wait(patience), list(job.results)
    if job.error:
        job.leave(run.visitor)  # so that the next visit tries again
        raise job.error
    if not finished:
        look_again()
    if not finished and not quiet:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.progress(*job.status)
            arguments = name, hash(key), run.visitor
            st.button("Cancel", key=f"cancel-{name}", on_click=_cancel, args=arguments)
    return results


def peek[T](
    name: str, reads: Hashable, work: Callable[[Progress], T], *, quiet: bool = False
) -> T | None:
    """The result of `work`, or None while it runs."""
    results = stream(name, reads, lambda progress: [work(progress)], quiet=quiet)
    return results[0] if results else None


def result[T](name: str, reads: Hashable, work: Callable[[Progress], T]) -> T:
    """The result of `work`. While it runs, the page ends here, with a progress bar."""
    found = peek(name, reads, work)
    if found is None:
        raise Waiting
    return found


@contextmanager
def lane(name: str, mode: memory.Mode) -> Iterator[None]:
    run = memory.current.get()
    assert run
    before = run.lane, run.mode
    run.lane, run.mode = name, mode
    try:
        yield
    finally:
        run.lane, run.mode = before


def abandon(lane: str) -> None:
    run = memory.current.get()
    assert run
    for name, job in list(st.session_state["watched"].items()):
        if name.endswith(lane):
            job.leave(run.visitor)


def look_again() -> None:
    st.session_state["busy"] = True


def refresh_while_busy(*, preview: bool) -> None:
    """Run the page again soon if it is waiting for a job.

    A timed fragment would be cheaper, but its runs race with the visitor's: they can undo a page
    switch, or write to a place that is gone, which blanks the window.
    """
    if st.session_state.pop("busy", False):
        components.mount("refresh", "refresh", {"pause": _PAUSE_IN_PREVIEW if preview else _PAUSE})


def _cancel(name: str, identity: int, visitor: str) -> None:
    if job := st.session_state["watched"].get(name):
        st.session_state["cancelled"][name] = identity
        job.leave(visitor)
