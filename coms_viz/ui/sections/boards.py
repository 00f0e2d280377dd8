"""A board on a page, with its sliders' stops in the URL."""

import streamlit as st

from coms_viz.plots.boards import Board
from coms_viz.ui.parameters import Number
from coms_viz.ui.widgets import charts, words


def show(board: Board, *parameters: Number[float], prefix: str = "") -> None:
    """There is one parameter for each slider. `prefix` tells two boards' charts apart."""
    with st.container(key=f"sliders-{prefix}"):
        for slider, parameter in zip(board.sliders, parameters, strict=True):
            charts.scrubber(slider.label, parameter, slider.stops, slider.labels, slider.start)
    joined = Number(0.0, 0.0, 0.0)  # slider.js steps through every pair of two sliders' stops
    joined.key = "+".join(parameter.key for parameter in parameters)
    for row in board.rows:
        for column, panel in zip(st.columns([panel.width for panel in row]), row, strict=True):
            with column:
                charts.chart(
                    panel.figure,
                    prefix + panel.name,
                    panel.height,
                    slider=joined,
                    link=panel.link and f"{panel.link}-{id(board)}",
                    camera=panel.camera,
                )
    if board.note:
        words.note(board.note)
