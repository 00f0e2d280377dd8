"""The Inspect page's map, and the gallery that its lasso fills."""

from dataclasses import replace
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
from coms_viz.ui import jobs, view
from coms_viz.ui.inputs import columns
from coms_viz.ui.inputs.columns import Tags
from coms_viz.ui.memory import remembered
from coms_viz.ui.widgets import charts, controls, gallery, words
from coms_viz.ui.widgets.selection import Selection

_GREY, _RED = "#999999", "#d55e00"


def dataset_map(inspection: Inspection) -> None:
    corpus = inspection.corpus
    atlas = jobs.peek("map", corpus.key, partial(make_atlas, corpus))
    selection = Selection.of("map", corpus.key, len(corpus))
    tags, passed = columns.current(), columns.kept(corpus.items)
    left, right = st.columns([7.4, 4.6], gap="medium")
    if atlas:
        with left:
            ways = {"class": "Class", "error": "Doubtful labels"} if corpus.classes else {}
            if tags:
                ways = {"column": words.literal(tags.grouping.column)} | ways
            with st.container(horizontal=True, vertical_alignment="center"):
                colour = controls.segments(
                    "Colour by",
                    view.Inspect.colour,
                    ways | {"cluster": "Cluster"},
                    label_visibility="collapsed",
                )
                pictures = controls.toggle("Thumbnails", view.Inspect.thumbnails)
                groups, names, _ = _grouping(inspection, atlas, colour, tags)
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
                _figure(inspection, atlas, colour, pictures, tags, columns.only()),
                "map",
                470,
                caption,
                link="map",
                selection=selection.message,
                opens=True,
                on_event=on_event,
            )
    with right:
        rows = (
            np.arange(len(corpus)) if selection.points is None else np.array(selection.points, int)
        )
        rows = rows[passed[rows]]
        scope = "selected" if selection.points is not None else "" if columns.only() else "in all"
        words.note(f"{words.count(len(rows), 'image')} {scope}{columns.in_words()}")
        gallery.gallery(
            corpus.dataset,
            gallery.Cards(rows.tolist(), lambda row: gallery.labelled(corpus.items[row])),
            "selection",
            per_page=12,
            width=108,
            export=True,
        )


def _rows_in(groups: Indices, group: int) -> list[int]:
    return np.flatnonzero(groups == group).tolist()


@remembered
def _grouping(
    inspection: Inspection, atlas: Atlas, colour: str, tags: Tags | None
) -> tuple[Indices, list[str], list[str]]:
    """Each row's group, and the groups' names and colours."""
    corpus = inspection.corpus
    if tags and colour == "column":
        codes = np.array([tags.code(item) for item in corpus.items])
        return codes, list(tags.grouping.names), tags.colours
    if colour == "error":
        return (
            inspection.has_label_issue.astype(int),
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


@remembered
def _figure(
    inspection: Inspection, atlas: Atlas, colour: str, pictures: bool, tags: Tags | None, only: str
) -> str:
    """Items that the filter leaves out have no place."""
    corpus = inspection.corpus
    places = np.where(columns.kept(corpus.items)[:, None], atlas.places, np.nan)
    passed = np.flatnonzero(np.isfinite(places[:, 0]))
    some = replace(atlas, places=places[passed])
    rows = passed[some.spaced(*atlas_plots.TILES)].tolist() if pictures and len(passed) else []
    small = dict(
        zip(rows, thumbnails(corpus.dataset, [corpus.items[row] for row in rows]), strict=True)
    )
    return charts.pack(
        [atlas_plots.atlas(places, *_grouping(inspection, atlas, colour, tags), small)]
    )
