"""A lesson on the page: its words, its controls and its board."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from coms_viz.analysis.teaching import material
from coms_viz.analysis.teaching.course import LESSONS, SECOND_PART
from coms_viz.analysis.teaching.recolouring import Colours
from coms_viz.plots.boards import Board
from coms_viz.plots.course import colours, lessons
from coms_viz.ui.inputs import photos, sources, subjects
from coms_viz.ui.inputs.photos import Pick
from coms_viz.ui.memory import remembered
from coms_viz.ui.parameters import Number, Text
from coms_viz.ui.sections import boards
from coms_viz.ui.view.learn import LENDER, Learn
from coms_viz.ui.widgets import components, controls, words

_Shown = tuple[Board, *tuple[Number[float], ...]]


def lesson(number: int) -> None:
    second = number == 8 and Learn.part.text == "coms"
    own = (SECOND_PART if second else LESSONS[number]).about(
        subjects.noun() if number in (2, 3, 7, 8) else "photo"
    )
    prose, pictures = st.columns([3.6, 8.4], gap="medium")
    with prose, st.container(key="lesson"):
        st.header(own.title, anchor=False)
        st.markdown(own.text)
        st.latex(own.formula)
        words.note(own.symbols)
    # On a phone, the question and the way on come after the pictures.
    with st.container() if components.narrow() else prose, st.container(key="question"):
        with st.expander(own.question, key=f"question-{number}"):
            st.markdown(own.answer)
        following = str(number + 1) if number + 1 < len(LESSONS) else "lab"
        icon = ":material/arrow_forward:"
        st.button("Next", icon=icon, on_click=Learn.lesson.set, args=(following,))
    with pictures:
        with st.container(horizontal=True, vertical_alignment="center"):
            shown = _board(number)
        boards.show(*shown)


@remembered
def drawn(make: Callable[..., Board], *arguments: Any) -> Board:
    return make(*arguments)


def _board(number: int) -> _Shown:
    """Draw the lesson's controls, and give its board with each slider's parameter."""
    seed = Learn.seed.get()
    match number:
        case 0:
            return _recolouring()
        case 1:
            return drawn(lessons.cloud, *subjects.photo()), Learn.patches
        case 2:
            return drawn(lessons.shuffle, *subjects.sample(), seed), Learn.shuffled
        case 3:
            return drawn(lessons.transform, subjects.sample()[0]), Learn.stage
        case 4:
            rho = _choice("The copula", Learn.tie, lessons.STRENGTHS)
            return drawn(lessons.sklar, float(rho), seed), Learn.skew
        case 5:
            return drawn(lessons.gaussian, seed), Learn.rho
        case 6:
            corner = _choice("The tail", Learn.corner, lessons.TAILS)
            return drawn(lessons.tails, corner, seed), Learn.tau, Learn.box
        case 7:
            return drawn(lessons.fit, *subjects.sample(), seed), Learn.draw
    if _choice("Part", Learn.part, lessons.PARTS) == "six":
        return drawn(lessons.six_ways, *subjects.sample()), Learn.lean
    return drawn(lessons.built, subjects.photo()[0]), Learn.patches


def _recolouring() -> _Shown:
    change = _choice("Change", Learn.change, colours.CHANGES)
    own = _colours(subjects.pick(f"{sources.SAMPLE}/{material.STRIKING}"))
    if change == "copula":
        return drawn(colours.other_copula, own), Learn.colour_rho
    photos.browser(LENDER, "the other photo")
    subjects.name(lender := subjects.lender())
    return drawn(colours.other_marginals, own, _colours(lender)), Learn.borrowed


@remembered
def _colours(pick: Pick) -> Colours:
    return Colours(pick.pixels)


def _choice(label: str, parameter: Text, options: Mapping[str, str]) -> str:
    return controls.segments(label, parameter, options, label_visibility="collapsed")
