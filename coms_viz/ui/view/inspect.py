"""The parameters of the Inspect page."""

from coms_viz.ui.parameters import Flag, Number, Scope, Text
from coms_viz.ui.view.shared import App


class Inspect(Scope, page="inspect"):
    findings = Text()
    kind = Text(reset_by=[App.data])
    bulk = Text()
    least = Number(0.5, 0.99, 0.9)
    colour = Text()
    thumbnails = Flag(True)
    unlikely = Flag()
    among = Text(reset_by=[App.data])
