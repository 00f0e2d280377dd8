"""The Inspect page's map, and the gallery that its lasso fills."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from coms_viz.analysis.curation.inspection import Inspection
from coms_viz.analysis.search.atlas import Atlas, make_atlas
from coms_viz.arrays import Indices
from coms_viz.data.dataset import Dataset
from coms_viz.pipeline.corpus import Corpus, thumbnails
from coms_viz.pipeline.presets import Preset
from coms_viz.pipeline.review import Review
from coms_viz.pipeline.subsets import whole_of
from coms_viz.plots import atlas as atlas_plots
from coms_viz.plots import style
from coms_viz.progress import Progress
from coms_viz.ui import internals, jobs, memory, view
from coms_viz.ui.inputs import columns, context, inspections, previews
from coms_viz.ui.inputs.columns import Tags
from coms_viz.ui.inputs.inspections import Found
from coms_viz.ui.memory import remembered
from coms_viz.ui.sections import groups
from coms_viz.ui.widgets import charts, controls, deciding, gallery, words
from coms_viz.ui.widgets.selection import Selection

_GREY, _RED = "#999999", "#d55e00"
_MOST_TILES = 3072  # past this, those within the zoomed window are sent
_WHOLE_MAP = (0, 1, 0, 1)


def inspected(review: Review, preset: Preset) -> tuple[Found, Atlas]:
    """The findings and the map, of a sample at first. Each map grows from the one before."""
    run = memory.current.get()
    assert run
    run.keys.add(last := ("last map", run.visitor, review.original))
    try:
        earlier = memory.store[last]
    except KeyError:
        earlier = None

    def analyse(stage: Dataset) -> tuple[Found, Atlas]:
        whole = whole_of(context.described(stage, preset))[0]  # a drop moves none of the others
        work = partial(make_atlas, whole, after=earlier)
        jobs.peek("map", whole.key, work, quiet=True)  # side by side with the inspection
        found = (
            inspections.current(review, preset, wait=True)
            if stage is review.dataset
            else inspections.of_sample(stage, preset)
        )
        return found, jobs.result("map", whole.key, work)

    found, atlas = previews.best(review.dataset, preset, analyse)
    if memory.is_preview():
        memory.store.put(last, (found.inspection.corpus, atlas), run.uploads)
    else:
        memory.store.discard(last)
    return found, atlas


def dataset_map(inspection: Inspection, atlas: Atlas) -> None:
    corpus = inspection.corpus
    selection = Selection.of("map", corpus.key, len(corpus))
    left, right = st.columns([8.6, 3.4], gap="medium")
    with left:
        _map(inspection, _of_kept(atlas, corpus), selection)
    rows = np.arange(len(corpus)) if selection.points is None else np.array(selection.points, int)
    rows = rows[columns.kept(corpus.items)[rows]]
    with right:
        scope = "selected" if selection.points is not None else "" if columns.only() else "in all"
        with st.container(horizontal=True, vertical_alignment="center"):
            words.note(f"{words.count(len(rows), 'image')} {scope}{columns.in_words()}")
            if selection.points and not memory.is_preview():
                deciding.actions(
                    [corpus.items[row] for row in rows], "map", partial(selection.set, None)
                )
                st.button(
                    "Compare with the rest", on_click=groups.show_groups, args=(groups.SELECTION,)
                )
        cards = gallery.Cards(rows.tolist(), lambda row: gallery.labelled(corpus.items[row]))
        gallery.gallery(corpus.dataset, cards, "selection", width=78, export=True)


@remembered
def _of_kept(atlas: Atlas, corpus: Corpus) -> Atlas:
    rows = whole_of(corpus)[1]
    return replace(atlas, places=atlas.places[rows], clusters=atlas.clusters[rows])


def _map(inspection: Inspection, atlas: Atlas, selection: Selection) -> None:
    corpus, tags = inspection.corpus, columns.current()
    ways = {"column": words.literal(tags.grouping.column)} if tags else {}
    ways |= {"class": "Class", "error": "Doubtful labels"} if corpus.classes else {}
    with st.container(horizontal=True, vertical_alignment="center"):
        ways["cluster"] = "Cluster"
        colour = controls.segments(
            "Colour by", view.Inspect.colour, ways, label_visibility="collapsed"
        )
        pictures = controls.toggle("Thumbnails", view.Inspect.thumbnails)
        codes, names, _ = _grouping(inspection, atlas, colour, tags)
        menu = {name: partial(_rows_in, codes, group) for group, name in enumerate(names)}
        selection.menu("Select a group", menu | {"Everything": lambda: None}, "select-group")

    def on_event(event: dict[str, Any]) -> None:
        if "open" in event:
            gallery.show_on_image_page(corpus.items[event["open"]])
        elif "view" in event:
            st.session_state["map-window"] = tuple(round(edge, 2) for edge in event["view"])
        else:
            selection.on_event(event)

    window = st.session_state.get("map-window", _WHOLE_MAP)
    tiled, partly = _tiled(corpus, atlas, tags, columns.only(), window)
    reads = corpus.key, tiled.tobytes()
    sheets = jobs.peek("tiles", reads, partial(_sheets, corpus, tiled), quiet=True)
    charts.chart(
        _figure(
            inspection, atlas, colour, tags, columns.only(), tuple(tiled.tolist()) if sheets else ()
        ),
        "map",
        505,
        "Alike pictures lie together. Scroll to zoom, draw around some"
        " to list them, or click one to open it.",
        link="map",
        selection=selection.message,
        opens=True,
        extra={
            "sheets": [
                internals.serve_picture(own, f"tiles-{n}") for n, own in enumerate(sheets or ())
            ],
            "thumbnails": pictures,
            "partial": partly,
        },
        on_event=on_event,
    )


@remembered
def _tiled(
    corpus: Corpus, atlas: Atlas, tags: Tags | None, only: str, window: tuple[float, ...]
) -> tuple[Indices, bool]:
    """The rows whose thumbnails are sent, and whether those are only some."""
    passed = columns.kept(corpus.items)
    if partly := bool(passed.sum() > _MOST_TILES):
        passed &= ((atlas.places >= window[::2]) & (atlas.places <= window[1::2])).all(axis=1)
    return corpus.by_content[passed[corpus.by_content]][:_MOST_TILES], partly


def _sheets(corpus: Corpus, rows: Indices, progress: Progress) -> list[bytes]:
    return atlas_plots.sheets(thumbnails(corpus.dataset, [corpus.items[row] for row in rows]))


def _rows_in(codes: Indices, group: int) -> list[int]:
    return np.flatnonzero(codes == group).tolist()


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
    inspection: Inspection,
    atlas: Atlas,
    colour: str,
    tags: Tags | None,
    only: str,
    tiled: tuple[int, ...],
) -> str:
    """Items that the filter leaves out have no place."""
    places = np.where(columns.kept(inspection.corpus.items)[:, None], atlas.places, np.nan)
    grouping = _grouping(inspection, atlas, colour, tags)
    named = colour in ("class", "cluster")
    return charts.pack([atlas_plots.atlas(places, *grouping, np.array(tiled, int), named=named)])
