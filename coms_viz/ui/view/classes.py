"""The parameters of the pages that compare and classify."""

from coms_viz.ui.parameters import Flag, Number, Scope, Text
from coms_viz.ui.view.shared import LAST, App, Dataset


class Classes(Scope, page="classes"):
    compare = Text()
    joint = Flag()
    by = Text(reset_by=[App.data])  # what makes the groups: a column, or one of two keywords
    first = Text(key="class", reset_by=[App.data, by])
    versus = Text(reset_by=[App.data, by])
    sentence = Number(1, 5, 1, reset_by=[App.data, by, first, versus])
    member = Text(reset_by=[App.data, first])


class Classify(Scope, page="classify"):
    results = Text()
    method = Text()
    part = Text()
    batch = Text()
    model = Text()  # an uploaded one
    true = Text(reset_by=[App.data])
    taken = Text(reset_by=[App.data])
    evidence = Text(reset_by=[Dataset.photo])
    trial = Number(1, LAST, 1, reset_by=[Dataset.photo])  # the split whose answer is explained
