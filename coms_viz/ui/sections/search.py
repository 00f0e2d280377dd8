"""The parts of the Search page."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.search.ranking import Index, labelled_as, rank_concept
from coms_viz.analysis.search.wording import verdict
from coms_viz.analysis.teaching.photo import Photo, crop
from coms_viz.arrays import Array, Indices, Vector
from coms_viz.data import video
from coms_viz.data.dataset import Dataset, Item
from coms_viz.data.exports import Row, item_rows
from coms_viz.pipeline.corpus import Corpus, signature_of
from coms_viz.pipeline.presets import Preset
from coms_viz.plots import photo as photo_plots
from coms_viz.progress import Progress
from coms_viz.ui import jobs, view
from coms_viz.ui.inputs import columns, context, photos, previews
from coms_viz.ui.inputs.experiments import METHOD_TITLES
from coms_viz.ui.memory import remembered
from coms_viz.ui.widgets import charts, controls, gallery, words

_MATCHES = 240
_Box = tuple[float, ...] | None


@remembered
def _query(pick: photos.Pick, box: _Box, preset: Preset) -> Photo:
    return Photo(crop(pick.pixels, box), preset) if box else pick.photo(preset)


def _distances(preset: Preset, query: Photo, dataset: Dataset) -> tuple[Index, Array]:
    corpus = context.described(dataset, preset)
    index = jobs.result("index", corpus, lambda _: Index(corpus))
    work = partial(_by_part, index, query)
    return index, jobs.result("distances", (index, query), work)


def _by_part(index: Index, query: Photo, progress: Progress) -> Array:
    progress("Comparing", 0, 1)
    return index.by_part(signature_of(query.pixels, index.corpus.recipe)[None])


def by_example(dataset: Dataset, preset: Preset) -> None:
    top = st.container()
    left, right = st.columns([4.4, 7.6], gap="medium")
    with left:
        with st.container(horizontal=True):
            photos.picker(noun="query")
        pick = photos.current()
        photos.companions(pick)
        box = photos.region(
            pick, view.Dataset.region, 215, "Drag a rectangle to search by a part of it."
        )
    query = _query(pick, box, preset)
    with right:
        index, by_part = previews.best(dataset, preset, partial(_distances, preset, query))
        corpus, sentence = index.corpus, st.container()
        with top:
            context.report_skipped(corpus.dataset)
        with st.container(horizontal=True, vertical_alignment="center"):
            by = controls.segments(
                "Rank by",
                view.Search.by,
                {"both": "Both", "marginals": "Marginals", "copula": "Copula"},
                label_visibility="collapsed",
            )
            words.note(f"The nearest first{columns.in_words()}. Click one to see it large.")
        distances = index.combine(by_part, by)[0]  # type: ignore[arg-type]
        order = np.argsort(distances, kind="stable")
        order = order[columns.kept(corpus.items)[order]][:_MATCHES]
        found = {
            corpus.items[row].path: row
            for row in order.tolist()
            if box
            or corpus.items[row].file != pick.item.file
            or corpus.items[row].shot != pick.item.shot
        }
        if not found:
            words.note("The dataset holds nothing else.")
            return
        with sentence:
            words.lead(words.provisional(verdict([corpus.items[row] for row in found.values()])))
        match = corpus.items[found[view.Search.match.among(found)]]
        cards = [
            gallery.Card(
                corpus.items[row],
                (gallery.title_of(corpus.items[row]), f"distance {distances[row]:.2f}"),
            )
            for row in found.values()
        ]
        gallery.gallery(
            corpus.dataset,
            cards,
            "matches",
            chosen=match,
            verb="Compare",
            on_open=_compare,
            export=lambda: [
                r
                for row in found.values()
                for r in item_rows(corpus.items[row], distance=round(float(distances[row]), 4))
            ],
        )
    with left:
        words.note(f"The match: {match.name}")
        picture = photos.Pick(context.source(), corpus.dataset, match).pixels
        charts.chart(photo_plots.over_photo(picture), "match", 215)
        st.button(
            "Open the match",
            type="tertiary",
            icon=":material/arrow_forward:",
            on_click=gallery.show_on_image_page,
            args=(match,),
        )


def _compare(item: Item) -> None:
    view.Search.match.set(item.path)
    _play(item)


def _play(item: Item) -> None:
    if item.shot:
        st.session_state["playing"] = item


def player() -> None:
    """Plays the shot that was clicked until it is closed, whatever reruns a job asks for."""
    if item := st.session_state.get("playing"):
        _dialog(item)


def _stop() -> None:
    st.session_state.pop("playing", None)


_clip = remembered(video.clip)


@st.dialog("Shot", width="medium", on_dismiss=_stop)
def _dialog(item: Item) -> None:
    assert item.shot
    words.note(gallery.title_of(item))
    if item.shot.clip_seconds != item.shot.seconds:
        words.note(f"The {video.CLIP_SECONDS} seconds around the frame that matched.")
    with st.spinner("Cutting the shot…"):
        st.video(_clip(item.file, item.shot), "video/webm", autoplay=True, muted=True)


def by_concept(dataset: Dataset, preset: Preset) -> None:
    """Nothing above the ranking changes its height, so a mark moves no card under the pointer."""
    corpus = previews.best(dataset, preset, lambda stage: context.described(stage, preset))
    context.report_skipped(corpus.dataset)
    sides = {"yes": view.Search.yes, "no": view.Search.no}
    marks = {
        side: [corpus.row_of[mark] for mark in parameter.among(corpus.row_of)]
        for side, parameter in sides.items()
    }

    def mark(chosen: str | None, item: Item) -> None:
        own = corpus.mark(corpus.dataset.row_of[item.path])
        for side, parameter in sides.items():
            parameter.set(
                [name for name in parameter.names if name != own] + [own] * (side == chosen)
            )

    def clear() -> None:
        for parameter in sides.values():
            parameter.set(None)

    marked = [gallery.Card(corpus.items[row], (side,)) for side in sides for row in marks[side]]
    with st.container(horizontal=True, vertical_alignment="center"):
        starts = {"": "Only my marks"} | {f"={name}": f"Labelled {name}" for name in corpus.classes}
        hidden: dict[str, Any] = {"label_visibility": "collapsed", "width": 220}
        start = controls.select("Start from", view.Search.concept, starts, **hidden)
        method = controls.select("Method", view.Search.method, METHOD_TITLES, **hidden)
        st.button("Clear marks", type="tertiary", on_click=clear, disabled=not marked)
    words.note(
        "Mark a few that show what you are looking for. The likeliest of the rest come first."
    )
    canvas = st.container()
    positives, negatives = labelled_as(corpus, start[1:]) if start else ([], [])
    positives = sorted({*positives, *marks["yes"]} - {*marks["no"]})
    negatives = sorted({*negatives, *marks["no"]} - {*positives})
    ranking: tuple[Indices, Vector | None] | None = corpus.by_content, None
    with st.container():
        if positives:
            setup = Setup((preset,), method)
            work = partial(rank_concept, corpus, setup, positives, negatives)
            ranking = jobs.peek(
                "concept", (corpus.key, setup, tuple(positives), tuple(negatives)), work
            )
    last_key, last = st.session_state.get("last-ranking", (None, None))
    rows, found = ranking or (last if last_key == corpus.key else (corpus.by_content, None))
    st.session_state["last-ranking"] = corpus.key, (rows, found)
    with canvas:
        _ranking(corpus, rows, found, {"Yes": partial(mark, "yes"), "No": partial(mark, "no")})
    if marked:
        words.note(
            f"{len(marks['yes'])} marked yes, {len(marks['no'])} no. Click one to unmark it."
        )
        gallery.gallery(
            corpus.dataset,
            marked,
            "marked",
            width=58,
            verb="Unmark",
            on_open=partial(mark, None),
        )


def _ranking(
    corpus: Corpus,
    rows: Indices,
    found: Vector | None,
    actions: Mapping[str, Callable[[Item], None]],
) -> None:
    def card(rank: int) -> gallery.Card:
        item = corpus.items[rows[rank]]
        return gallery.Card(
            item,
            (gallery.title_of(item), *(() if found is None else (f"score {found[rank]:.2f}",))),
        )

    def exported() -> list[Row]:
        return [
            r
            for rank, row in enumerate(rows)
            for r in item_rows(
                corpus.items[row], score=None if found is None else round(float(found[rank]), 4)
            )
        ]

    def open_item(item: Item) -> None:
        (_play if item.shot else gallery.show_on_image_page)(item)

    gallery.gallery(
        corpus.dataset,
        gallery.Cards(range(len(rows)), card),
        "ranking",
        width=120,
        on_open=open_item,
        actions=actions,
        export=exported,
    )
