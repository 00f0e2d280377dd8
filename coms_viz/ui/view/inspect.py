"""The parameters of the Inspect page."""

from coms_viz.ui.parameters import Flag, Scope, Text
from coms_viz.ui.view.shared import App


class Inspect(Scope, page="inspect"):
    findings = Text()
    colour = Text()
    thumbnails = Flag(True)
    unlikely = Flag()
    among = Text(reset_by=[App.data])
