"""The offer of `dino`, where `dense` tells classes apart poorly."""

from time import perf_counter

import loky
import streamlit as st

from coms_viz.analysis.evaluation.results import Result
from coms_viz.data.dataset import Item
from coms_viz.errors import InputError
from coms_viz.features.dino import Dino
from coms_viz.pipeline.corpus import Corpus
from coms_viz.ui import view
from coms_viz.ui.inputs import presets
from coms_viz.ui.memory import is_preview, remembered
from coms_viz.ui.widgets import words

_GOOD_ENOUGH = 0.9  # an accuracy whose interval reaches this brings no offer
_REST = 1.2  # signatures, thumbnails and training, as a factor on the network's time


def dino(corpus: Corpus, result: Result) -> None:
    setup = result.setup
    if (setup.preset_name, setup.method_name) != ("dense", "coms"):
        return
    if result.interval[1] >= _GOOD_ENOUGH or is_preview():
        return
    try:
        notice = Dino().notice()
        seconds = _seconds_each(corpus.items[0]) * len(corpus) / loky.cpu_count()
    except InputError:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        words.note(
            "The dense preset often confuses these classes. The dino preset, a neural network,"
            f" usually does better, above all on objects. It would take {_roughly(seconds)} here."
            f" {notice or ''}"
        )
        st.button("Use dino", on_click=_switch)


def _switch() -> None:
    st.session_state.setdefault("agreed", set()).add("dino")  # the offer told of any download
    view.DATASET_SETTINGS.preset.set("dino")
    presets.drop_adjustments()


@remembered
def _seconds_each(item: Item) -> float:
    started = perf_counter()
    pixels = item.picture().pixels
    return perf_counter() - started + _REST * Dino().seconds_for(pixels)


def _roughly(seconds: float) -> str:
    if seconds < 45:
        return f"about {max(10, round(seconds, -1)):.0f} seconds"
    if seconds < 5400:
        return f"about {words.count(round(seconds / 60), 'minute')}"
    return f"about {words.count(round(seconds / 3600), 'hour')}"
