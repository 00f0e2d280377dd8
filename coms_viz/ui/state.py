"""The view: every choice that a page reads, kept for the session and mirrored in the URL.

Streamlit's own binding covers widgets alone and forgets a choice that equals a page's default,
but here clicks on charts choose too, and defaults differ between pages.
"""

import math
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

Number = TypeVar("Number", int, float)


@dataclass
class _View:
    values: dict[str, str] = field(default_factory=dict)
    read: set[str] = field(default_factory=set)  # in this run; only these go in the URL
    published: dict[str, str] = field(default_factory=dict)
    page: str = ""
    touched: bool = False


def _view() -> _View:
    return st.session_state.setdefault("view", _View())


def begin(page: str) -> None:
    """Take in what the URL says: on arrival, and after the browser's Back or Forward."""
    view, url = _view(), st.query_params.to_dict()
    if not view.touched:  # after a choice, the browser's URL is merely behind
        if page == view.page:
            for key in view.published.keys() - url.keys():
                view.values.pop(key, None)
        view.values |= {
            key: value for key, value in url.items() if value != view.published.get(key)
        }
    view.page, view.read = page, set()


def publish() -> None:
    view = _view()
    view.published = {key: value for key, value in view.values.items() if key in view.read}
    view.touched = False
    if view.published != st.query_params.to_dict():
        st.query_params.from_dict(view.published)


def put(**values: object) -> None:
    """None returns a choice to its default."""
    view = _view()
    view.touched = True
    for key, value in values.items():
        if value is None:
            view.values.pop(key, None)
        else:
            view.values[key] = str(value)


def forget(name: str) -> None:
    """Drop every choice that refers to `name`."""
    put(**{key: None for key, value in _view().values.items() if name in value})


def text(key: str, default: str = "") -> str:
    view = _view()
    view.read.add(key)
    return view.values.get(key, default)


def option(
    key: str, options: Mapping[str, str] | tuple[str, ...], default: str | None = None
) -> str:
    chosen = text(key)
    return chosen if chosen in options else default if default in options else next(iter(options))  # type: ignore[return-value]


def number(key: str, low: Number, high: Number, default: Number) -> Number:
    try:
        value = type(default)(text(key))
    except ValueError:
        return default
    return value if low <= value <= high else default


def box(key: str) -> tuple[float, ...] | None:
    """A rectangle as (left, top, right, bottom), in shares of a picture."""
    try:
        left, top, right, bottom = map(float, text(key).split(","))
    except ValueError:
        return None
    return (left, top, right, bottom) if 0 <= left < right <= 1 and 0 <= top < bottom <= 1 else None


def widget(
    key: str,
    value: Any,
    changed: Callable[[Any], None] | None = None,
    offered: Container[str] | None = None,
) -> dict[str, Any]:
    """The arguments that make a widget show `value` and store its changes.

    A browser that lags may send a control that has left the page, or a choice no longer `offered`.
    """
    name = f"widget-{key}"
    if st.session_state.get(name) != value:
        st.session_state[name] = value

    def store() -> None:
        if name in st.session_state and (offered is None or st.session_state[name] in offered):
            (changed or (lambda new: put(**{key: new})))(st.session_state[name])

    return {"key": name, "on_change": store}


def select(
    label: str, key: str, options: Mapping[str, str], default: str | None = None, **more: Any
) -> str:
    """A drop-down list. It shows text literally, so it suits users' names too."""
    value = option(key, options, default)
    changed = more.pop("changed", None)
    arguments = widget(key, value, changed, options)
    st.selectbox(label, list(options), format_func=options.__getitem__, **arguments, **more)
    return value


def segments(
    label: str, key: str, options: Mapping[str, str], default: str | None = None, **more: Any
) -> str:
    value = option(key, options, default)
    changed = more.pop("changed", None)
    st.segmented_control(
        label,
        list(options),
        format_func=options.__getitem__,
        required=True,
        **widget(key, value, changed, options),
        **more,
    )
    return value


def several(
    label: str, key: str, options: Mapping[str, str], default: tuple[str, ...], **more: Any
) -> list[str]:
    chosen = [name for name in dict.fromkeys(text(key).split(",")) if name in options] or list(
        default
    )
    arguments = widget(key, chosen, lambda new: put(**{key: ",".join(new) or None}))
    st.multiselect(label, list(options), format_func=options.__getitem__, **arguments, **more)
    return chosen


def slider(
    label: str, key: str, low: Number, high: Number, default: Number, step: Number, **more: Any
) -> Number:
    value = number(key, low, high, default)
    st.slider(label, low, high, step=step, **widget(key, value), **more)
    return value


def integer(label: str, key: str, low: int, high: int, default: int, **more: Any) -> int:
    value = number(key, low, high, default)
    st.number_input(label, low, high, step=1, **widget(key, value), **more)
    return value


def toggle(label: str, key: str, default: bool = False, **more: Any) -> bool:
    value = bool(number(key, 0, 1, int(default)))
    st.toggle(label, **widget(key, value, lambda new: put(**{key: int(new)})), **more)
    return value


def tabs(key: str, options: Mapping[str, str]) -> str:
    """A row of tabs. The caller draws the open one below it, so the others cost nothing."""
    value = option(key, options)
    names = {title: name for name, title in options.items()}
    arguments = widget(key, options[value], lambda title: put(**{key: names[title]}), names)
    st.tabs(list(names), **arguments)
    return value


def page_of(key: str, count: int, size: int) -> slice:
    """A pager, if `count` things need one."""
    pages = math.ceil(count / size)
    page = number(key, 1, pages, 1)
    if pages > 1:
        st.pagination(pages, max_visible_pages=5, **widget(key, page))
    return slice((page - 1) * size, page * size)
