"""Long work on threads, shared by all who wait for it. Finished work lies in the store."""

import contextvars
import logging
import threading
import time
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from typing import Any

from coms_viz.errors import InputError
from coms_viz.pipeline.store import Store
from coms_viz.progress import Progress

type Work[T] = Callable[[Progress], Iterable[T]]
_PRESENCE = 3.0  # seconds for which one who asked after a job still counts as waiting


class _Stopped(BaseException):  # so that no handler of ordinary errors swallows it
    pass


class Job[T]:
    def __init__(self, owners: Iterable[str] = ()) -> None:
        self.owners = frozenset(owners)
        self.results: list[T] = []
        self.error: Exception | None = None
        self.finished = threading.Event()
        self.watchers: dict[str, float] = {}  # each with the time that it last asked
        self.cancelled = False  # by someone; it stops once nobody else is waiting
        self.stopped = False
        self._stage, self._done, self._total, self._since = "Starting", 0, 1, time.monotonic()

    @property
    def status(self) -> tuple[float, str]:
        """The share done of its present stage, and that in words."""
        share, spent = min(self._done / self._total, 1), time.monotonic() - self._since
        if not share or spent < 1:
            return share, f"{self._stage}…"
        left = spent * (1 - share) / share
        rough = f"{left / 60:.0f} min" if left > 90 else f"{left + 0.5:.0f} s"
        return share, f"{self._stage}: about {rough} left"

    def leave(self, watcher: str) -> None:
        """Cancel it for one watcher. If it has failed, the next to ask starts it anew."""
        self.watchers.pop(watcher, None)
        self.cancelled = True
        self.stopped |= self.error is not None

    def report(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if (
            self.cancelled
            and now - max(list(self.watchers.values()), default=-_PRESENCE) > _PRESENCE
        ):
            self.stopped = True
        if self.stopped:
            raise _Stopped
        if stage != self._stage or done < self._done:
            self._since = now
        self._stage, self._done, self._total = stage, done, max(total, 1)


class Scheduler:
    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._unfinished: dict[Hashable, Job[Any]] = {}  # or failed, until someone has been told

    def watch[T](
        self, watcher: str, key: Hashable, work: Work[T], owners: Iterable[str] = ()
    ) -> Job[T]:
        """The job for `key`, started if need be. It goes on if its watchers merely look away."""
        with self._lock:
            with suppress(KeyError):
                done: Job[T] = Job()
                done.results = self._store[key]
                done.finished.set()
                return done
            self._unfinished = {k: job for k, job in self._unfinished.items() if not job.stopped}
            if (job := self._unfinished.get(key)) is None:
                job = self._unfinished[key] = Job(owners)
                run = contextvars.copy_context().run
                threading.Thread(target=run, args=(self._run, key, job, work), daemon=True).start()
            job.watchers[watcher], job.cancelled = time.monotonic(), False
            return job

    def owners(self) -> set[str]:
        with self._lock:
            return self._store.owners().union(*(job.owners for job in self._unfinished.values()))

    def forget(self, owner: str) -> None:
        """Stop and drop all that came from something which has been deleted."""
        with self._lock:
            for key in [key for key, job in self._unfinished.items() if owner in job.owners]:
                self._unfinished.pop(key).stopped = True
            self._store.forget(owner)

    def _run[T](self, key: Hashable, job: Job[T], work: Work[T]) -> None:
        try:
            for result in work(job.report):
                job.results.append(result)
        except _Stopped:
            pass
        except InputError as error:
            job.error = InputError(str(error))  # without the traceback, which holds its data
        except MemoryError:
            job.error = InputError("There is not enough memory for this. Try fewer images.")
        except Exception as error:
            if "cannot schedule new futures" not in str(error):  # that only means the app stopped
                logging.getLogger("coms_viz").exception("A job failed")
            job.error = error
        with self._lock:
            if self._unfinished.get(key) is job and not job.error:
                del self._unfinished[key]
                if not job.stopped:
                    self._store.put(key, job.results, job.owners)
        job.finished.set()
