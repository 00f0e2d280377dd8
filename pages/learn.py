"""What is a copula?"""

import streamlit as st

from coms_viz.analysis.teaching.course import LESSONS
from coms_viz.ui import shell, view
from coms_viz.ui.inputs import subjects
from coms_viz.ui.sections import homework, lab, lessons

shell.ensure()
subjects.resume_own_photo()
tabs = {str(number): f"{number} {lesson.name}" for number, lesson in enumerate(LESSONS)}
match shell.heading("Learn", view.Learn.lesson, tabs | {"lab": "Lab", "homework": "Homework"}):
    case "lab":
        lab.lab()
    case "homework":
        left, right = st.columns([7, 5], gap="large")
        with left:
            homework.mysteries()
        with right:
            homework.course_file()
    case number:
        lessons.lesson(int(number))
