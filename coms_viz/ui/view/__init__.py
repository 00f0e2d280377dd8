"""Every parameter of the URL: its type, its scope, and what resets it."""

from coms_viz.ui.view.classes import Classes, Classify
from coms_viz.ui.view.inspect import Inspect
from coms_viz.ui.view.learn import BENCHES, MOST_TAU, Bench, Learn
from coms_viz.ui.view.shared import (
    CLASSIFY_PROTOCOL,
    OBJECT,
    PHOTO,
    SCENE,
    SEARCH_PROTOCOL,
    App,
    Dataset,
    Image,
    Objects,
    Picture,
    Protocol,
    Search,
)

__all__ = [
    "BENCHES",
    "CLASSIFY_PROTOCOL",
    "MOST_TAU",
    "OBJECT",
    "PHOTO",
    "SCENE",
    "SEARCH_PROTOCOL",
    "App",
    "Bench",
    "Classes",
    "Classify",
    "Dataset",
    "Image",
    "Inspect",
    "Learn",
    "Objects",
    "Picture",
    "Protocol",
    "Search",
]
