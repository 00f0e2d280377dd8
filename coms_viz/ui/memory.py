"""Small results kept between reruns, and dropped when an upload is deleted."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")
_caches: list[Any] = []


def remembered(size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Arguments are compared as they hash, so large ones must compare by identity."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        _caches.append(lru_cache(size)(function))
        return cast(Callable[P, T], _caches[-1])

    return decorate


def clear() -> None:
    for cache in _caches:
        cache.cache_clear()
