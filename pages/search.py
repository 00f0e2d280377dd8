"""Which images or video shots are like this one, or show this concept?"""

from coms_viz.ui import context, shell
from coms_viz.ui.views import search

shell.ensure()
views = {
    "example": ("Like this one", search.by_example),
    "concept": ("Showing a concept", search.by_concept),
    "precision": ("How good is the ranking?", search.precision),
}
view = shell.heading("Search", "search", {name: title for name, (title, _) in views.items()})
preset = context.preset()
search.player()
views[view][1](context.corpus(context.dataset(), preset), preset)
