"""Choosing the pair of dimensions that charts show."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from coms_viz.analysis.teaching.photo import Pair
from coms_viz.ui import view
from coms_viz.ui.widgets import controls


def current(count: int) -> Pair:
    """The URL numbers dimensions from 1."""
    first, second = view.App.x.get(high=count) - 1, view.App.y.get(high=count) - 1
    return first, second if second != first else (first + 1) % count


def choose(pair: Sequence[int]) -> None:
    if pair[0] != pair[1]:
        view.App.x.set(pair[0] + 1)
        view.App.y.set(pair[1] + 1)


def choose_cell(event: dict[str, Any]) -> None:
    choose(event["cell"][::-1])


def selectors(names: Sequence[str]) -> Pair:
    """Two drop-down lists. Picking the other one's dimension swaps the two."""
    pair = current(len(names))
    options = {str(number): name for number, name in enumerate(names, 1)}
    for place, key in enumerate("xy"):

        def changed(new: str, place: int = place) -> None:
            chosen = int(new) - 1
            choose(
                pair[::-1]
                if chosen == pair[1 - place]
                else (chosen, pair[1])
                if place == 0
                else (pair[0], chosen)
            )

        label = f"{('First', 'Second')[place]} dimension"
        arguments = controls.bound(key, str(pair[place] + 1), changed, options)
        st.selectbox(
            label,
            list(options),
            format_func=options.__getitem__,
            label_visibility="collapsed",
            width=150,
            **arguments,
        )
    return pair
