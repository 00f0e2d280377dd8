"""How do these classes differ?"""

from functools import partial

from coms_viz.analysis.comparison.classes import check_classes, classes_of, plain_recipe
from coms_viz.pipeline.corpus import Corpus, coms_recipe
from coms_viz.ui import jobs, shell, view
from coms_viz.ui.inputs import context
from coms_viz.ui.sections import classes as sections
from coms_viz.ui.widgets import words

shell.ensure()
tabs = {
    "figure": "Side by side",
    "signature": "A class's signature",
    "difference": "Two classes",
    "distances": "All distances",
    "image": "One image",
    "fit": "Is it Gaussian?",
}
tab = shell.heading("Classes", view.Classes.compare, tabs)
dataset, preset = context.dataset(), context.preset()
check_classes(dataset)
plain = Corpus.of(
    dataset, context.matrix(dataset, plain_recipe(preset), "plain", coms_recipe([preset]))
)
corpus = context.corpus(dataset, preset)
classes = jobs.result("classes", corpus, partial(classes_of, corpus, plain, preset))
if len(classes.names) == 1:
    words.warn("There is only one class, so there is nothing to compare it with. Add another.")

match tab:
    case "figure":
        sections.side_by_side(classes)
    case "signature":
        sections.signature(classes)
    case "difference":
        sections.difference(classes)
    case "distances":
        sections.distances(classes)
    case "image":
        sections.against_class(classes)
    case "fit":
        sections.family_fit(classes)
