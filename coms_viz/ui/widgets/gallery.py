"""Grids of thumbnails that lead back to the pictures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import streamlit as st

from coms_viz.arrays import Pixels
from coms_viz.data import images
from coms_viz.data.dataset import Dataset, Item
from coms_viz.data.exports import Row, item_rows, to_csv, to_zip
from coms_viz.pipeline.corpus import thumbnails
from coms_viz.plots.style import data_uri
from coms_viz.ui import internals, view
from coms_viz.ui.inputs import columns, context
from coms_viz.ui.memory import remembered
from coms_viz.ui.widgets import components, deciding, words

_MOST = 2000


@dataclass(frozen=True)
class Card:
    item: Item
    lines: tuple[str, ...] = ()
    tinted: bool = False  # sets one run of cards off from the next
    variant: int = 0  # tells apart several cards of one item
    on_open: Callable[[], None] | None = None  # in place of the gallery's

    @property
    def id(self) -> str:
        return f"{self.variant}/{self.item.path}"


class Cards[T](Sequence[Card]):
    """Cards made only when shown, since a dataset may have tens of thousands."""

    def __init__(self, entries: Sequence[T], make: Callable[[T], Card]) -> None:
        self._entries, self._make = entries, make

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, at: Any) -> Any:
        found: Any = self._entries[at]
        return (
            [self._make(entry) for entry in found] if isinstance(at, slice) else self._make(found)
        )


def labelled(item: Item) -> Card:
    return Card(item, (title_of(item),))


def title_of(item: Item) -> str:
    """A shot's video and times; an image's label, or else its name."""
    if item.shot:
        start, end = (f"{int(seconds // 60)}:{seconds % 60:04.1f}" for seconds in item.shot.seconds)
        return f"▶ {item.name} {start}–{end}"
    return label_of(item) if item.labels else item.name


def label_of(item: Item) -> str:
    return ", ".join(item.labels) or "no label"


def show_on_image_page(item: Item) -> None:
    view.Dataset.photo.set(f"{context.source()}/{item.path}")
    st.session_state["go-to"] = "image"


def gallery(
    dataset: Dataset,
    cards: Sequence[Card],
    name: str,
    *,
    per_page: int = 48,
    width: int = 118,
    chosen: Item | None = None,
    on_open: Callable[[Item], None] = show_on_image_page,
    verb: str = "Open",
    actions: Mapping[str, Callable[[Item], None]] | None = None,
    export: Callable[[], Sequence[Row]] | bool = False,
    ticks: bool = True,
) -> None:
    """It scrolls, and fetches `per_page` more cards at a time.

    `actions` are buttons under each picture. `export` marks a list of results: it obeys the
    column's filter, and has downloads, whose rows `export` may give. With `ticks`, the dataset's
    own pictures can be selected, to relabel or drop."""
    given, tags = cards, columns.current()
    if export and columns.only():
        passed = columns.kept([card.item for card in cards[:]])
        cards = Cards(np.flatnonzero(passed).tolist(), given.__getitem__)
    if len(cards) < len(given):
        words.note(f"{len(cards):,} of these {len(given):,}: those{columns.in_words()}.")

    def table() -> bytes:
        paths = {card.item.path for card in cards[:]}
        rows = export() if callable(export) else [r for c in cards[:] for r in item_rows(c.item)]
        return to_csv([row for row in rows if len(cards) == len(given) or row["file"] in paths])

    ticks = ticks and (bool(export) or on_open is show_on_image_page)
    ticked = st.session_state.setdefault("ticked", {}).setdefault((context.source(), name), set())
    grid, contents = (
        st.container(),
        hash((len(cards), *(card.item.path for card in cards[:per_page]))),
    )
    loaded = st.session_state.setdefault("loaded", {})
    count = loaded.get(name, {}).get(contents, per_page)
    shown = cards[:count]
    with st.container(horizontal=True, vertical_alignment="center") if export or ticked else grid:
        if _MOST <= count < len(cards):
            words.note(f"The first {count:,} are shown.")
        if export and cards:
            words.download("CSV", f"{name}.csv", table)
            words.download("Images", f"{name}.zip", lambda: to_zip(card.item for card in cards))
        if ticked:
            _selection(cards, ticked, name)
    handlers = {"open": on_open, **(actions or {})}

    def act(event: dict[str, Any]) -> None:
        """The card that was clicked may no longer be among those shown."""
        if event["action"] == "more":
            loaded[name] = {contents: min(count + max(per_page, count // 2), _MOST)}
            return
        card = next((card for card in shown if card.id == event["id"]), None)
        if event["action"] in ("tick", "untick"):
            (ticked.add if event["action"] == "tick" else ticked.discard)(event["path"])
        elif card and card.on_open:
            card.on_open()
        elif item := dataset.by_path.get(event["path"], card and card.item):
            handlers[event["action"]](item)

    batches = (
        tuple(card.item for card in shown[at : at + per_page])
        for at in range(0, len(shown), per_page)
    )
    sources = [
        internals.serve_picture(small, f"{name}-{number}") if small else None
        for number, small in enumerate(
            chain.from_iterable(_thumbnails(dataset, own) for own in batches)
        )
    ]
    entries = [
        {
            "id": card.id,
            "hint": card.item.path,
            "source": source,
            "lines": card.lines,
            "tag": tags and tags.of(card.item),
            "chosen": card.item == chosen,
            "tinted": card.tinted,
            "ticked": card.item.path in ticked if ticks and deciding.decidable(card.item) else None,
        }
        for card, source in zip(shown, sources, strict=True)
    ]
    data = {"name": name, "cards": entries, "width": width, "aspect": 4 / 3, "verb": verb}
    data |= {"list": str(contents), "more": count < min(len(cards), _MOST)}
    with grid:
        components.mount(
            "gallery", f"gallery-{name}", data | {"actions": [[a, a] for a in actions or ()]}, act
        )


def _selection(cards: Sequence[Card], ticked: set[str], name: str) -> None:
    """Only what is still in the list stays selected."""
    listed = {card.item.path: card.item for card in cards[:]}
    ticked &= listed.keys()
    if items := [
        item for path, item in listed.items() if path in ticked and deciding.decidable(item)
    ]:
        words.note(f"{len(items):,} selected")
        deciding.actions(items, f"ticked-{name}", ticked.clear)
        for title, change in (("All", partial(ticked.update, listed)), ("None", ticked.clear)):
            st.button(title, f"tick-{title}-{name}", type="tertiary", on_click=change)


def patches(pictures: Sequence[Pixels], name: str, width: int = 44) -> None:
    entries = [
        {"source": data_uri(images.jpeg(p)), "hint": "a patch", "lines": []} for p in pictures
    ]
    components.mount(
        "gallery",
        f"gallery-{name}",
        {"name": name, "cards": entries, "width": width, "aspect": 1, "actions": []},
    )


_thumbnails = remembered(thumbnails)
