"""Work on all cores, in processes that may die without harm."""

import contextlib
import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import loky

_NICE, _BELOW_NORMAL = 6, 0x4000  # at 6, a worker gets a quarter of what a rival does
_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    "OPENCV_FOR_THREADS_NUM": "1",
    # Otherwise glibc hands every large temporary array back to the system and faults it in again.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**28),
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e9",  # a network that a worker loads late is no leak
}


_polite, _lock = threading.Event(), threading.Lock()
# Nothing is ever sent. The system closes our end however we die, which is what workers wait for.
_lifeline = multiprocessing.Pipe(duplex=False)


def lower_priority() -> None:
    """From now on, workers yield to the controls, but not so far that a busy machine stops them."""
    _polite.set()


def warm_up(module: str) -> None:
    """Start the workers now, and have them import what they will need."""
    for _ in range(loky.cpu_count()):
        with contextlib.suppress(BrokenExecutor):  # the next task gets a new pool
            _share(_load, [module])


def _load(modules: Sequence[str]) -> list[str]:
    return [import_module(name).__name__ for name in modules]


def map_chunks[T, R](
    work: Callable[[Sequence[T]], list[R]],
    tasks: Sequence[T],
    chunk: int,
    crashed: Callable[[T], R],
) -> Iterator[list[R]]:
    """Yield `work`'s results chunk by chunk, in any order.

    When a worker dies, the tasks in flight are tried again alone; one that kills its worker twice
    more is answered by `crashed`.
    """
    waiting = deque(tasks[start : start + chunk] for start in range(0, len(tasks), chunk))
    running: dict[Future, Sequence[T]] = {}
    try:
        while waiting or running:
            try:
                # Few chunks are queued at a time, so that several jobs take turns and stop soon.
                while waiting and len(running) <= loky.cpu_count() + 1:
                    running[_share(work, waiting[0])] = waiting[0]
                    waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    results = future.result()
                    del running[future]
                    yield results
            except BrokenExecutor:
                suspects = [task for chunk_tasks in running.values() for task in chunk_tasks]
                running.clear()
                for task in suspects:
                    yield _alone(work, task) or _alone(work, task) or [crashed(task)]
    finally:
        for future in running:
            future.cancel()


def _share[T, R](work: Callable[[Sequence[T]], list[R]], tasks: Sequence[T]) -> Future:
    """All threads use one pool. loky's reusable one would start new workers for each thread."""
    with _lock:
        try:
            return _shared_pool(_polite.is_set()).submit(work, tasks)
        except BrokenExecutor:
            _shared_pool.cache_clear()
            raise


@lru_cache(maxsize=1)
def _shared_pool(polite: bool) -> loky.ProcessPoolExecutor:
    return loky.ProcessPoolExecutor(loky.cpu_count(), **_settings(polite))


def _alone[T, R](work: Callable[[Sequence[T]], list[R]], task: T) -> list[R] | None:
    """In a worker of this thread's own, so that another job's crash is not blamed on `task`."""
    own = loky.get_reusable_executor(1, **_settings(_polite.is_set()))
    try:
        return own.submit(work, [task]).result()
    except BrokenExecutor:
        return None


def _settings(polite: bool) -> dict[str, Any]:
    return {
        "timeout": 120,
        "initializer": _start_worker,
        "initargs": (polite, _lifeline[0]),
        "env": _ENVIRONMENT,
    }


def _end_with_parent(lifeline: Any) -> None:
    with contextlib.suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(0)


def _start_worker(polite: bool, lifeline: Any) -> None:
    threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process decides what Ctrl-C does
    if polite and sys.platform == "win32":
        system = ctypes.windll.kernel32
        system.SetPriorityClass(ctypes.c_void_p(system.GetCurrentProcess()), _BELOW_NORMAL)
    elif polite:
        os.nice(_NICE)
        # Linux shares time among sessions first, so the session must be nice too.
        with contextlib.suppress(OSError):
            os.setsid()
            Path("/proc/self/autogroup").write_text(str(_NICE))
