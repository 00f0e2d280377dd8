"""Choosing the pair of dimensions that charts show, by name or by face."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from coms_viz.copula.sample import Pair
from coms_viz.data import images
from coms_viz.features.descriptors import Extractor
from coms_viz.pipeline.dimensions import Dimension, dimensions_of
from coms_viz.plots.style import data_uri
from coms_viz.ui import internals, view
from coms_viz.ui.memory import remembered
from coms_viz.ui.widgets import components, controls, words


def current(count: int, default: Pair = (0, 1)) -> Pair:
    """The URL numbers dimensions from 1."""
    own = view.settings()
    first, second = (
        p.get(usual + 1, count) - 1 for p, usual in zip((own.x, own.y), default, strict=True)
    )
    return first, second if second != first else (first + 1) % count


def choose(pair: Sequence[int]) -> None:
    if pair[0] != pair[1]:
        view.settings().x.set(pair[0] + 1)
        view.settings().y.set(pair[1] + 1)


def choose_cell(event: dict[str, Any]) -> None:
    choose(event["cell"][::-1])


def show_faces(extractor: Extractor | None) -> None:
    """Let the page's charts put each dimension's picture beside its name."""
    known = extractor and {
        "names": [own.name for own in dimensions_of(extractor)],
        "sprite": internals.serve_picture(_sprite(extractor), "faces"),
    }
    components.mount("extras", "dimensions", {"dimensions": known})


@remembered
def _sprite(extractor: Extractor) -> bytes:
    return images.jpeg(np.vstack([own.picture for own in dimensions_of(extractor)]))


def selectors(
    names: Sequence[str], default: Pair = (0, 1), extractor: Extractor | None = None
) -> Pair:
    """Two drop-down lists, each after its face. Picking the other one's swaps the two."""
    pair = current(len(names), default)
    dimensions = dimensions_of(extractor)[: len(names)] if extractor else ()
    # Those with a name in words come first.
    order = sorted(range(len(names)), key=lambda at: bool(dimensions) and not dimensions[at].words)
    options = {str(at + 1): names[at] for at in order}

    def pick(place: int, number: str) -> None:
        chosen = list(pair)
        chosen[place] = int(number) - 1
        choose(chosen if chosen[0] != chosen[1] else pair[::-1])
        st.session_state[f"faces-{place}"] = False

    for place, which in enumerate(("First", "Second")):
        with st.container(horizontal=True, gap="xxsmall", width="content", wrap=False):
            if dimensions:
                _by_face(
                    dimensions[pair[place]],
                    [dimensions[at] for at in order],
                    place,
                    partial(pick, place),
                )
            st.selectbox(
                f"{which} dimension",
                list(options),
                format_func=options.__getitem__,
                label_visibility="collapsed",
                width=215,
                **controls.bound("xy"[place], str(pair[place] + 1), partial(pick, place), options),
            )
    return pair


def _by_face(shown: Dimension, dimensions: Sequence[Dimension], place: int, pick: Any) -> None:
    with controls.popover(f"![{shown.name}]({data_uri(shown.face)})", f"faces-{place}") as opened:
        if opened:
            cards = [
                {
                    "id": own.number,
                    "hint": own.name,
                    "source": data_uri(own.face),
                    "lines": ["", own.name],
                    "chosen": own is shown,
                }
                for own in dimensions
            ]
            data = {
                "name": "faces",
                "cards": cards,
                "width": 96,
                "aspect": 2,
                "verb": "Choose",
                "actions": [],
            }
            with st.container(width=640):
                words.note(
                    "Each picture shows a dimension's low end on the left,"
                    " and its high end on the right."
                )
                components.mount(
                    "gallery", f"gallery-faces-{place}", data, lambda event: pick(event["id"])
                )
