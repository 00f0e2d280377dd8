"""Typed choices that last for the session and are mirrored in the URL. `view` declares them.

Streamlit's own binding covers widgets alone and forgets a choice that equals a page's default,
but here clicks on charts choose too, and defaults differ between pages.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import streamlit as st

type Rectangle = tuple[float, ...]  # left, top, right and bottom, as shares of a picture
_Slot = tuple[str, str]  # the pages that share it, or "" for all; and a key

DECLARED: dict[_Slot, Parameter] = {}


@dataclass
class _Session:
    values: dict[_Slot, str] = field(default_factory=dict)
    shown: set[_Slot] = field(default_factory=set)  # those of all pages that this page has used
    published: dict[str, str] = field(default_factory=dict)
    page: str = ""
    touched: bool = False  # since the URL was last written
    linked: bool = False
    choices: int = 0


def _session() -> _Session:
    return st.session_state.setdefault("view", _Session())


class Parameter[T]:
    """It returns to its default whenever one of `reset_by` changes."""

    def __init__(self, *, key: str = "", reset_by: Iterable[Parameter] = ()) -> None:
        self.key, self.page, self.reset_by = key, "", tuple(reset_by)

    @property
    def text(self) -> str:
        """As the URL has it, unchecked."""
        _session().shown.add((self.page, self.key))
        return _session().values.get((self.page, self.key), "")

    def set(self, value: T | None) -> None:
        """None returns it to its default."""
        touch()
        self.pin(value)

    def pin(self, value: T | None) -> None:
        """Like `set`, but it is the page's doing and no choice of the visitor's."""
        self._write("" if value is None else self._format(value))

    def _format(self, value: T) -> str:
        return str(value)

    def _write(self, text: str) -> None:
        values, slot = _session().values, (self.page, self.key)
        if text != values.get(slot, ""):
            values[slot] = text
            for other in DECLARED.values():
                if self in other.reset_by:
                    other._write("")


class Scope:
    """Its attributes are parameters: of the pages that it names, and otherwise of all."""

    def __init_subclass__(cls, page: str = "", reset_by: Iterable[Parameter] = ()) -> None:
        for name, parameter in vars(cls).items():
            if isinstance(parameter, Parameter):
                parameter.key, parameter.page = parameter.key or name.replace("_", "-"), page
                parameter.reset_by += tuple(reset_by)
                if (page, parameter.key) in DECLARED:
                    raise TypeError(f"The parameter {parameter.key} is declared twice.")
                DECLARED[page, parameter.key] = parameter


class Text(Parameter[str]):
    def among(self, options: Collection[str], default: str | None = None) -> str:
        """Itself if it is on offer; else the default; else the first option."""
        return next(text for text in (self.text or None, default, *options) if text in options)  # type: ignore[return-value]


class Several(Parameter[Iterable[str]]):
    def among(self, options: Collection[str], default: Iterable[str] = ()) -> list[str]:
        return [name for name in self.names if name in options] or list(default)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(filter(None, self.text.replace(".", ",").split(","))))

    def _format(self, value: Iterable[str]) -> str:
        return ",".join(value)


class Number[N: (int, float)](Parameter[N]):
    def __init__(self, low: N, high: N, default: N, *, reset_by: Iterable[Parameter] = ()) -> None:
        super().__init__(reset_by=reset_by)
        self.low: N = low
        self.high: N = high
        self.default: N = default

    def _format(self, value: N) -> str:
        return str(value).removesuffix(".0")

    def get(self, default: N | None = None, high: N | None = None) -> N:
        """The arguments are for a default or a limit that depends on the data."""
        fallback = self.default if default is None else default
        try:
            value = type(self.default)(self.text)
        except ValueError:
            return fallback
        return value if self.low <= value <= (self.high if high is None else high) else fallback


class Flag(Parameter[bool]):
    def __init__(self, default: bool = False) -> None:
        super().__init__()
        self.default = default

    def get(self) -> bool:
        return {"0": False, "1": True}.get(self.text, self.default)

    def _format(self, value: bool) -> str:
        return str(int(value))


class Region(Parameter[Rectangle]):
    def get(self) -> Rectangle | None:
        try:
            box = left, top, right, bottom = tuple(map(float, self.text.split(",")))
        except ValueError:
            return None
        return box if 0 <= left < right <= 1 and 0 <= top < bottom <= 1 else None

    def _format(self, value: Rectangle) -> str:
        return ",".join(f"{min(max(edge, 0), 1):.3f}" for edge in value)


def touch() -> None:
    """Note a choice of the visitor's, be it in the URL or not."""
    _session().touched, _session().linked = True, False
    _session().choices += 1


def choices() -> int:
    """How many the visitor has made."""
    return _session().choices


def pager(name: str) -> Number[int]:
    """The page number of a long list. Any list may have one, on any page."""
    number = Number(1, 10**6, 1)
    number.key, number.page = f"{name}-page", _session().page
    return number


def begin(page: str) -> None:
    """Take in what the URL says: on arrival, and after the browser's Back or Forward."""
    session, url = _session(), st.query_params.to_dict()
    before = session.published if page == session.page else {}
    if page != session.page:
        session.page, session.shown = page, set()
    if session.touched:  # after a choice, the browser's URL is merely behind
        return
    given = {key: known for key in {*before, *url} if (known := _declared(key))}
    for key, parameter in given.items():
        if url.get(key) != before.get(key):
            session.linked = True
            parameter._write(url.get(key, ""))
    for key in given.keys() & url.keys():  # the URL outranks what the changes above have reset
        session.values[given[key].page, key] = url[key]
        session.shown.add((given[key].page, key))


def publish() -> None:
    """A link holds no choice that its page does not use, which may name a private upload."""
    session = _session()
    session.published = {
        key: text
        for (page, key), text in session.values.items()
        if text and _applies(page, key) and (page == session.page or (page, key) in session.shown)
    }
    session.touched = False
    if session.published != st.query_params.to_dict():
        st.query_params.from_dict(session.published)


def by_link() -> bool:
    """Whether the view is as a link or the browser's Back left it, with no choice made since."""
    return _session().linked


def forget(name: str) -> None:
    """Drop every choice that refers to `name`."""
    for slot, text in list(_session().values.items()):
        if name in text and slot in DECLARED:
            DECLARED[slot].set(None)


def page() -> str:
    return _session().page


def carry(target: str) -> None:
    """Hand the URL's choices to another page, for an address that has moved there."""
    for key, text in st.query_params.to_dict().items():
        if parameter := _declared(key, target):
            parameter._write(text)
    touch()


def _declared(key: str, on: str = "") -> Parameter | None:
    """A page's own parameter hides one of all pages that has its key."""
    if key.endswith("-page"):
        return pager(key.removesuffix("-page"))
    own = (
        p
        for (pages, name), p in DECLARED.items()
        if name == key and (on or page()) in pages.split()
    )
    return next(own, DECLARED.get(("", key)))


def _applies(pages: str, key: str) -> bool:
    return (found := _declared(key)) is not None and found.page == pages
