"""What is a copula?"""

import streamlit as st

from coms_viz.ui import shell, view
from coms_viz.ui.sections.course import LESSONS, SECOND_PART
from coms_viz.ui.sections.lab import lab
from coms_viz.ui.widgets import words

shell.ensure()
tabs = {str(number): f"{number} {lesson.name}" for number, lesson in enumerate(LESSONS, 1)}
chosen = shell.heading("Learn", view.Learn.lesson, tabs | {"lab": "Lab"})
if chosen == "lab":
    lab()
else:
    lesson = LESSONS[int(chosen) - 1]
    if lesson is LESSONS[-1] and view.Learn.part.text == "coms":
        lesson = SECOND_PART
    prose, pictures = st.columns([3.6, 8.4], gap="medium")
    with prose, st.container(key="lesson"):
        st.header(lesson.title, anchor=False)
        st.markdown(lesson.text)
        st.latex(lesson.formula)
        words.note(lesson.symbols)
        with st.expander(lesson.question, key=f"question-{chosen}"):
            st.markdown(lesson.answer)
        following = int(chosen) + 1 if int(chosen) < len(LESSONS) else "lab"
        st.button(
            "Next",
            icon=":material/arrow_forward:",
            on_click=view.Learn.lesson.set,
            args=(str(following),),
        )
    with pictures:
        lesson.draw()
