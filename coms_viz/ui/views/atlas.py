"""The Inspect page's map, and the gallery that its lasso fills."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from coms_viz.analysis.curation.inspection import Inspection
from coms_viz.analysis.search.atlas import Atlas, make_atlas
from coms_viz.arrays import Indices
from coms_viz.pipeline.corpus import thumbnails
from coms_viz.plots import atlas as atlas_plots
from coms_viz.plots import style
from coms_viz.ui import charts, gallery, jobs, state, words
from coms_viz.ui.memory import remembered
from coms_viz.ui.selection import Selection

_GREY, _RED = "#999999", "#d55e00"


def dataset_map(inspection: Inspection) -> None:
    corpus = inspection.corpus
    atlas = jobs.peek(
        "map", corpus.dataset, corpus.key, lambda progress: make_atlas(corpus, progress)
    )
    selection = Selection.of("map", corpus.key, len(corpus))
    left, right = st.columns([7.4, 4.6], gap="medium")
    if atlas:
        with left:
            ways = {"class": "Class", "error": "Doubtful labels"} if corpus.classes else {}
            with st.container(horizontal=True, vertical_alignment="center"):
                colour = state.segments(
                    "Colour by",
                    "colour",
                    ways | {"cluster": "Cluster"},
                    label_visibility="collapsed",
                )
                pictures = state.toggle("Thumbnails", "thumbnails", True)
                groups, names, _ = _grouping(inspection, atlas, colour)
                menu = {name: partial(_rows_in, groups, group) for group, name in enumerate(names)}
                selection.menu(
                    "Select a group", menu | {"Everything": lambda: None}, "select-group"
                )

            def on_event(event: dict[str, Any]) -> None:
                if "open" in event:
                    gallery.show_on_image_page(corpus.items[event["open"]])
                else:
                    selection.on_event(event)

            caption = (
                "Alike images lie together. Draw around some to list them; click one to open it."
            )
            charts.chart(
                _figure(inspection, atlas, colour, pictures),
                "map",
                470,
                caption,
                link="map",
                selection=selection.message,
                opens=True,
                on_event=on_event,
            )
    with right:
        items = (
            corpus.items
            if selection.points is None
            else [corpus.items[row] for row in selection.points]
        )
        words.note(
            f"{words.count(len(items), 'image')}"
            f" {'in all' if selection.points is None else 'selected'}"
        )
        gallery.gallery(
            corpus.dataset,
            gallery.Cards(items, gallery.labelled),
            "selection",
            per_page=12,
            width=108,
            export=True,
        )


def _rows_in(groups: Indices, group: int) -> list[int]:
    return np.flatnonzero(groups == group).tolist()


@remembered(8)
def _grouping(
    inspection: Inspection, atlas: Atlas, colour: str
) -> tuple[Indices, list[str], list[str]]:
    """Each row's group, and the groups' names and colours."""
    corpus = inspection.corpus
    if colour == "error":
        return (
            (inspection.lead > 0).astype(int),
            ["fits its label", "looks like another class"],
            [_GREY, _RED],
        )
    if colour == "cluster":
        names = [f"cluster {number + 1}" for number in range(atlas.clusters.max() + 1)]
        return atlas.clusters, names, [style.class_colour(name, names) for name in names]
    names, colours = (
        list(corpus.classes),
        [style.class_colour(name, corpus.classes) for name in corpus.classes],
    )
    if (corpus.labels < 0).any():
        names, colours = [*names, "no single class"], [*colours, _GREY]
    return corpus.labels % len(names), names, colours


@remembered(8)
def _figure(inspection: Inspection, atlas: Atlas, colour: str, pictures: bool) -> str:
    corpus = inspection.corpus
    rows = atlas.spaced(*atlas_plots.TILES).tolist() if pictures else []
    small = dict(
        zip(rows, thumbnails(corpus.dataset, [corpus.items[row] for row in rows]), strict=True)
    )
    return charts.pack(
        [atlas_plots.atlas(atlas.places, *_grouping(inspection, atlas, colour), small)]
    )
