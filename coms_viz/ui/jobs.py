"""Long work in the background: shared between tabs, and alive across page switches and reloads."""

import logging
import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Generic, TypeVar

import streamlit as st

from coms_viz.data.dataset import Dataset
from coms_viz.errors import InputError
from coms_viz.pipeline import workers
from coms_viz.progress import Progress
from coms_viz.ui import components, words

T = TypeVar("T")
_KEPT = 32
_PATIENCE = 0.25  # seconds that a page waits before it shows a progress bar
_PAUSE = 250  # milliseconds between runs of a page that shows one


class Waiting(Exception):
    """Ends a page's run early, because the rest needs something that is not there yet."""


class _Cancelled(BaseException):  # so that no handler of ordinary errors swallows it
    pass


class Job(Generic[T]):
    def __init__(self, dataset: Dataset | None, work: Callable[[Progress], Iterable[T]]) -> None:
        self.folder = dataset.private_cache if dataset else None
        self.results: list[T] = []
        self.error: Exception | None = None
        self.cancelled, self.finished = False, threading.Event()
        self.watchers: set[str] = set()
        self._stage, self._done, self._total, self._since = "Starting", 0, 1, time.monotonic()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[[Progress], Iterable[T]]) -> None:
        try:
            for result in work(self._report):
                self.results.append(result)
        except _Cancelled:
            pass
        except InputError as error:
            self.error = InputError(str(error))
        except MemoryError:
            self.error = InputError("There is not enough memory for this. Try fewer images.")
        except Exception as error:
            if "cannot schedule new futures" not in str(error):  # that only means the app stopped
                logging.getLogger("coms_viz").exception("A job failed")
            self.error = error
        finally:
            self.finished.set()

    def _report(self, stage: str, done: int, total: int) -> None:
        if self.cancelled or (self.folder and not self.folder.exists()):
            self.cancelled = True
            raise _Cancelled
        if stage != self._stage or done < self._done:
            self._since = time.monotonic()
        self._stage, self._done, self._total = stage, done, max(total, 1)

    @property
    def status(self) -> tuple[float, str]:
        share, spent = min(self._done / self._total, 1), time.monotonic() - self._since
        if not share or spent < 1:
            return share, f"{self._stage}…"
        left = spent * (1 - share) / share
        return share, f"{self._stage}: about " + (
            f"{left / 60:.0f} min left" if left > 90 else f"{left + 0.5:.0f} s left"
        )


_jobs: OrderedDict[Hashable, Job[Any]] = OrderedDict()
_lock = threading.Lock()
workers.lower_priority()  # controls must answer while a dataset is extracted


def stream(
    name: str, dataset: Dataset | None, settings: Hashable, work: Callable[[Progress], Iterable[T]]
) -> list[T]:
    """What `work` has yielded so far. Until it ends, this shows progress and refreshes."""
    key = (name, dataset.fingerprint if dataset else None, settings)
    with _lock:
        fresh = key not in _jobs
        if fresh:
            _jobs[key] = Job(dataset, work)
        _jobs.move_to_end(key)
        job = _jobs[key]
        for old in [k for k, other in _jobs.items() if other.finished.is_set()][:-_KEPT]:
            del _jobs[old]
    _watch(name, key, job)
    job.finished.wait(_PATIENCE if fresh else 0)
    finished, results = job.finished.is_set(), list(job.results)
    if job.error:
        _forget(key)  # so that the next visit tries again
        raise job.error
    if job.cancelled:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Resume", key=f"resume-{name}", on_click=_forget, args=(key,))
            words.note("Cancelled. What was finished is kept.")
    elif not finished:
        _show_progress(name, job)
    return results


def peek(
    name: str, dataset: Dataset | None, settings: Hashable, work: Callable[[Progress], T]
) -> T | None:
    """The result of `work`, or None while it runs."""
    results = stream(name, dataset, settings, lambda progress: [work(progress)])
    return results[0] if results else None


def result(
    name: str, dataset: Dataset | None, settings: Hashable, work: Callable[[Progress], T]
) -> T:
    """The result of `work`. While it runs, the page ends here, with a progress bar."""
    found = peek(name, dataset, settings, work)
    if found is None:
        raise Waiting
    return found


def refresh_while_busy() -> None:
    """Run the page again soon if it showed a progress bar.

    A timed fragment would be cheaper, but its runs race with the visitor's: they can undo a page
    switch, or write to a place that is gone, which blanks the window.
    """
    if st.session_state.pop("busy", False):
        components.mount("refresh", "refresh", {"pause": _PAUSE})


def forget_deleted() -> None:
    """Let go of all that came from uploads which are gone."""
    with _lock:
        for key in [key for key, job in _jobs.items() if job.folder and not job.folder.exists()]:
            del _jobs[key]


def _forget(key: Hashable) -> None:
    with _lock:
        _jobs.pop(key, None)


def _watch(name: str, key: Hashable, job: Job[Any]) -> None:
    """Stop the job that this one replaces, unless another visitor is waiting for it."""
    me = st.session_state.setdefault("watcher", secrets.token_hex(8))
    watched = st.session_state.setdefault("watched", {})
    job.watchers.add(me)
    before, watched[name] = watched.get(name), key
    if before != key and (replaced := _jobs.get(before)):
        replaced.watchers.discard(me)
        if not replaced.watchers and not replaced.finished.is_set():
            replaced.cancelled = True
            _forget(before)


def _show_progress(name: str, job: Job[Any]) -> None:
    st.session_state["busy"] = True
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(*job.status)
        st.button("Cancel", key=f"cancel-{name}", on_click=setattr, args=(job, "cancelled", True))
