"""How long work reports on itself."""

from collections.abc import Callable

# Called with the stage, the steps done and their total. Raising from it cancels the work.
type Progress = Callable[[str, int, int], None]


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""
