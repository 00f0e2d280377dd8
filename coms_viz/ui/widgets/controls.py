"""Widgets that show a parameter of the view, and change it."""

import math
from collections.abc import Callable, Container, Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import streamlit as st

from coms_viz.ui import parameters
from coms_viz.ui.parameters import Flag, Number, Several, Text


def bound(
    name: str, value: Any, changed: Callable[[Any], None], offered: Container[Any] | None = None
) -> dict[str, Any]:
    """The arguments that make a widget show `value` and report its changes.

    A browser that lags may send a control that has left the page, or a choice no longer `offered`.
    """
    key = f"widget-{name}"
    if st.session_state.get(key) != value:
        st.session_state[key] = value

    def report() -> None:
        if key in st.session_state and (offered is None or st.session_state[key] in offered):
            changed(st.session_state[key])

    return {"key": key, "on_change": report}


@contextmanager
def popover(label: str, name: str, **options: Any) -> Iterator[bool]:
    """Yields whether it is open. Widgets drawn in a closed one would send old values."""
    with (panel := st.popover(label, key=name, on_change="rerun", **options)):
        yield bool(panel.open)


def select(
    label: str, parameter: Text, options: Mapping[str, str], default: str | None = None, **more: Any
) -> str:
    """A drop-down list. It shows text literally, so it suits users' names too."""
    return _choice(st.selectbox, label, parameter, options, default, **more)


def segments(
    label: str, parameter: Text, options: Mapping[str, str], default: str | None = None, **more: Any
) -> str:
    return _choice(st.segmented_control, label, parameter, options, default, required=True, **more)


def several(
    label: str,
    parameter: Several,
    options: Mapping[str, str],
    default: tuple[str, ...],
    **more: Any,
) -> list[str]:
    chosen = parameter.among(options, default)
    arguments = bound(parameter.key, chosen, parameter.set)
    st.multiselect(label, list(options), format_func=options.__getitem__, **arguments, **more)
    return chosen


def slider[N: (int, float)](
    label: str, parameter: Number[N], step: N, default: N | None = None, high: N | None = None
) -> None:
    arguments = bound(parameter.key, parameter.get(default, high), parameter.set)
    st.slider(label, parameter.low, high or parameter.high, step=step, **arguments)


def integer(label: str, parameter: Number[int]) -> None:
    arguments = bound(parameter.key, parameter.get(), parameter.set)
    st.number_input(label, parameter.low, parameter.high, step=1, **arguments)


def toggle(label: str, parameter: Flag, **more: Any) -> bool:
    st.toggle(label, **bound(parameter.key, parameter.get(), parameter.set), **more)
    return parameter.get()


def tabs(parameter: Text, options: Mapping[str, str]) -> str:
    """A row of tabs. The caller draws the open one below it, so the others cost nothing."""
    value, names = parameter.among(options), {title: name for name, title in options.items()}
    st.tabs(
        list(names),
        **bound(parameter.key, options[value], lambda t: parameter.set(names[t]), names),
    )
    return value


def page_of(name: str, count: int, size: int, contents: Hashable) -> slice:
    """A pager, if `count` things need one. A choice that changes the `contents` leads to page 1."""
    parameter, pages = parameters.pager(name), math.ceil(count / size)
    seen = st.session_state.setdefault("paged", {})
    if seen.get(name, contents) != contents and not parameters.by_link():
        parameter.pin(None)
    seen[name], page = contents, parameter.get(high=pages)
    if pages > 1:
        st.pagination(pages, max_visible_pages=5, **bound(parameter.key, page, parameter.set))
    return slice((page - 1) * size, page * size)


def _choice(
    widget: Callable[..., Any],
    label: str,
    parameter: Text,
    options: Mapping[str, str],
    default: str | None,
    changed: Callable[[str], None] | None = None,
    **more: Any,
) -> str:
    value = parameter.among(options, default)
    arguments = bound(parameter.key, value, changed or parameter.set, options)
    widget(label, list(options), format_func=options.__getitem__, **arguments, **more)
    return value
