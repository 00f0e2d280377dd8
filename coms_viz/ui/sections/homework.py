"""What students take home: a mystery sample each, and the course as a file."""

import secrets

import streamlit as st

from coms_viz.analysis.teaching import homework
from coms_viz.analysis.teaching.lessons import Scatter, spans_of
from coms_viz.analysis.teaching.material import Material
from coms_viz.plots import lessons as plots
from coms_viz.plots.course import offline
from coms_viz.ui import view
from coms_viz.ui.inputs import photos, presets, subjects, tables
from coms_viz.ui.view.learn import Learn
from coms_viz.ui.widgets import charts, controls, words


def mysteries() -> None:
    st.header("A mystery sample for each student", anchor=False)
    words.note(
        f"Each gets {homework.ROWS:,} rows from a hidden copula, and finds it on the Table page."
        " Your phrase and a student's number make that student's seed. Write the phrase down and"
        " keep it to yourself: it brings back the key, and it is not in this page's link."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        phrase = st.session_state.setdefault("phrase", secrets.token_hex(4))
        typed = controls.bound("phrase", phrase, lambda new: st.session_state.update(phrase=new))
        st.text_input("Your secret phrase", width=190, **typed)
        with st.container(width=140):
            controls.integer("Students", Learn.students)
        students = Learn.students.get()
        words.download("All samples", "mysteries.zip", lambda: homework.handouts(phrase, students))
        words.download("Answer key", "key.csv", lambda: homework.answer_key(phrase, students))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=140):
            controls.integer("Show student", Learn.student)
        one = homework.Mystery.of(phrase, Learn.student.get())
        words.download("This sample", one.file, one.csv)
    figure = plots.with_margins(Scatter(one.points, spans_of(one.points)), "", "xy", lasso=False)
    charts.chart(figure, "mystery", 250)
    with st.expander("Its answer", key=f"answer-{one.student}"):
        words.note("; ".join(f"{key}: {value}" for key, value in one.answer.items() if value))


def course_file() -> None:
    st.header("The course, to take home", anchor=False)
    words.note(
        "The lessons and the lab in one file, with their sliders and lassos. It opens in any"
        " browser, with no network, and can be put on a course page. It holds your photo, and the"
        " two columns that you teach on."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        photos.picker()
        chosen = bool(view.PHOTO.reference.text)
        pick = photos.current()
        if chosen:
            subjects.name(pick)
        else:
            words.note("With none chosen, it uses sample photos.")
    with st.container(horizontal=True, vertical_alignment="center"):
        options = {"photo": "Teach on the photo", "table": "On a table"}
        on = controls.segments("Run on", Learn.on, options, label_visibility="collapsed")
        if on == "table":
            tables.picker()
    table = subjects.tabled() if on == "table" else None
    if table:
        words.note(f"{table.caption} The Table page sets the columns.")
    picture, preset = subjects.pictured(pick) if chosen else None, presets.current()
    if picture:
        pick.photo(preset)  # a photo that cannot be described is refused here, not in a download
    lender = subjects.pictured(subjects.lender())
    words.download(
        "The course (it takes some seconds)",
        "course.html",
        lambda: offline.course(Material.of(picture, table, preset, lender)),
    )
