"""Settings for a process of our own: the app's or a command's, never that of the API's caller."""

import gc
import os

_GC_THRESHOLD = 50_000  # at Python's own, collecting takes half the time of listing a large folder
# Idle thread pools would spin, on the cores that the workers and the browser need.
_SLEEPING_POOLS = {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "12"}


def tune() -> None:
    """Call it before NumPy is imported. The user's own settings win."""
    gc.set_threshold(_GC_THRESHOLD)
    for name, value in _SLEEPING_POOLS.items():
        os.environ.setdefault(name, value)
