"""How do these classes, or any other groups, differ?"""

from coms_viz.ui import shell, view
from coms_viz.ui.inputs import context
from coms_viz.ui.sections import classes, groups

shell.ensure()
detail = view.Classes.compare.among(classes.DETAILS)
tabs = {"figure": "Side by side", "difference": "Compare two groups", detail: "In detail"}
tab = shell.heading("Classes", view.Classes.compare, tabs)
dataset, preset = context.dataset(), context.preset()

match tab:
    case "figure":
        classes.side_by_side(classes.described(dataset, preset))
    case "difference":
        groups.compare(context.corpus(dataset, preset), preset)
    case _:
        classes.in_detail(classes.described(dataset, preset), detail)
