"""What the pages keep between runs: one store for all visitors, under one budget."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Literal

from coms_viz.data import limits
from coms_viz.pipeline.jobs import Scheduler
from coms_viz.pipeline.store import Store

# Jobs show their progress; or do not; or are not started.
type Mode = Literal["open", "quiet", "probe"]

store = Store(limits.memory_bytes())
scheduler = Scheduler(store)


@dataclass
class Run:
    """One run of a page, with the jobs that it starts."""

    visitor: str
    uploads: set[str] = field(default_factory=set)  # opened so far; they own all that is made next
    keys: set[Hashable] = field(default_factory=set)  # of the results that it shows
    lane: str = ""  # added to the names of jobs, so that a sample's and the whole's can coexist
    mode: Mode = "open"
    preview: bool = False


current: ContextVar[Run | None] = ContextVar("run", default=None)


@contextmanager
def running(visitor: str) -> Iterator[None]:
    token = current.set(run := Run(visitor))
    store.spare(f"{visitor}, so far", run.keys)
    try:
        yield
    finally:
        store.spare(visitor, run.keys)
        current.reset(token)


def begin_preview(lane: str) -> None:
    """The rest of the run asks in the sample's lane, or it would cancel the whole's jobs."""
    if run := current.get():
        run.preview, run.lane = True, lane


def is_preview() -> bool:
    """Whether this run shows a sample's results, which must not be saved or acted on."""
    return bool((run := current.get()) and run.preview)


def opening(upload: str) -> None:
    """Whatever this run keeps from now on is dropped when the upload is deleted."""
    if run := current.get():
        run.uploads.add(upload)


def remembered[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Arguments are compared as they hash, so large ones must compare by identity."""

    @wraps(function)
    def recall(*arguments: P.args, **options: P.kwargs) -> T:
        key, run = (function, arguments, tuple(options.items())), current.get()
        try:
            value = store[key]
        except KeyError:
            value = function(*arguments, **options)
            if run:  # before a run begins, in a callback, nobody knows what owns the value
                store.put(key, value, run.uploads)
        if run:
            run.keys.add(key)
        return value

    return recall
