"""How long work reports on itself."""

from collections.abc import Callable
from typing import TypeAlias

# Called with the stage, the steps done and their total. Raising from it cancels the work.
Progress: TypeAlias = Callable[[str, int, int], None]


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""
