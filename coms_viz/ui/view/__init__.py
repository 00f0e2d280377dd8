"""Every parameter of the URL: its type, its scope, and what resets it."""

from coms_viz.ui.view.classes import Classes, Classify
from coms_viz.ui.view.inspect import Inspect
from coms_viz.ui.view.learn import BENCHES, MOST_TAU, Bench, Learn
from coms_viz.ui.view.shared import (
    CLASSIFY_PROTOCOL,
    DATASET_SETTINGS,
    OBJECT,
    PAPERS_PROTOCOL,
    PHOTO,
    PHOTO_SETTINGS,
    SCENE,
    App,
    Dataset,
    Image,
    Objects,
    Papers,
    Picture,
    Protocol,
    Search,
    settings,
)

__all__ = [
    "BENCHES",
    "CLASSIFY_PROTOCOL",
    "DATASET_SETTINGS",
    "MOST_TAU",
    "OBJECT",
    "PAPERS_PROTOCOL",
    "PHOTO",
    "PHOTO_SETTINGS",
    "SCENE",
    "App",
    "Bench",
    "Classes",
    "Classify",
    "Dataset",
    "Image",
    "Inspect",
    "Learn",
    "Objects",
    "Papers",
    "Picture",
    "Protocol",
    "Search",
    "settings",
]
