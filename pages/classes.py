"""How do these classes differ?"""

from coms_viz.analysis.comparison.classes import describe_classes
from coms_viz.ui import context, jobs, shell, words
from coms_viz.ui.views import classes as views

shell.ensure()
tabs = {
    "figure": "Side by side",
    "signature": "A class's signature",
    "difference": "Two classes",
    "distances": "All distances",
    "image": "One image",
    "fit": "Is it Gaussian?",
}
view = shell.heading("Classes", "compare", tabs)
dataset, preset = context.dataset(), context.preset()
classes = jobs.result(
    "classes", dataset, preset, lambda progress: describe_classes(dataset, preset, progress)
)
context.report_skipped(classes.corpus.dataset)
if len(classes.names) == 1:
    words.warn("There is only one class, so there is nothing to compare it with. Add another.")

match view:
    case "figure":
        views.side_by_side(classes)
    case "signature":
        views.signature(classes)
    case "difference":
        views.difference(classes)
    case "distances":
        views.distances(classes)
    case "image":
        views.against_class(classes)
    case "fit":
        views.family_fit(classes)
