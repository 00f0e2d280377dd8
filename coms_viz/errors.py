"""The one error that users are meant to read."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager


class InputError(ValueError):
    """The user can mend this. The message names the cause and is shown as plain text."""


@contextmanager
def as_input_error() -> Iterator[None]:
    """A library's complaint about its arguments is one that the caller can mend."""
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from error


def lookup[T](registry: Mapping[str, T], name: str, kind: str) -> T:
    """Return a registered thing, or list the names that would have worked."""
    if name not in registry:
        raise InputError(f"There is no {kind} called '{name}'. Choose from: {', '.join(registry)}.")
    return registry[name]


def printable(text: str) -> str:
    """A file's name must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", text)
