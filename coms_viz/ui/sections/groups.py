"""The part of the Classes page that compares any two groups."""

import json
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from coms_viz.analysis.comparison.comparison import Comparison, compare_by, compare_sides
from coms_viz.analysis.comparison.difference import Sentence
from coms_viz.analysis.comparison.evidence import exhibits, extremes
from coms_viz.analysis.comparison.grouping import group_by
from coms_viz.analysis.comparison.sides import REST, Sides
from coms_viz.data import images
from coms_viz.data.dataset import Dataset, Item
from coms_viz.errors import InputError
from coms_viz.pipeline.columns import column_names, column_of
from coms_viz.pipeline.corpus import Corpus, coms_recipe
from coms_viz.pipeline.matrix import SignatureMatrix
from coms_viz.pipeline.presets import Preset
from coms_viz.plots import differences, markup
from coms_viz.progress import Progress
from coms_viz.ui import internals, jobs, view
from coms_viz.ui.inputs import context, sources
from coms_viz.ui.memory import remembered
from coms_viz.ui.parameters import Text
from coms_viz.ui.sections import classes
from coms_viz.ui.widgets import charts, components, controls, gallery, words
from coms_viz.ui.widgets.selection import Selection

# A column may have any name, so these begin with a mark.
SELECTION, DATASET, _REST, _ANY = ":selection", ":dataset", ":rest", ":any"
_PHOTOS = 4


@dataclass(frozen=True)
class _Question:
    reads: Hashable
    answer: Callable[[Progress], Comparison]
    on_open: Callable[[Item], None] = gallery.show_on_image_page


def show_groups(by: str) -> None:
    """Go to the comparison by a column, or by SELECTION."""
    view.Classes.by.set(by)
    view.Classes.first.set(None)
    view.Classes.versus.set(None)
    view.Classes.compare.set("difference")
    st.session_state["go-to"] = "classes"


def compare(corpus: Corpus, preset: Preset) -> None:
    ways = {name: f"By {name}" for name in column_names(corpus.dataset)}
    ways |= {"label": "Two classes"} if corpus.classes else {}
    ways |= {SELECTION: "The map's selection", DATASET: "Another dataset"}
    usual = "label" if len(corpus.classes) > 1 else "split" if "split" in ways else DATASET
    headline = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        by = _menu("Groups", view.Classes.by, ways, usual)
        ask = {"label": _classes, SELECTION: _selection, DATASET: _datasets}.get(by)
        question = ask(corpus, preset) if ask else _column(corpus, by)
    if question:
        found = jobs.result("groups", question.reads, partial(_worked_out, question))
        with headline:
            words.headline(found.verdict)
        _show(found, question.on_open)
        if by == SELECTION:
            words.note("The map puts alike pictures together, so a selection is bound to differ.")


def _worked_out(question: _Question, progress: Progress) -> Comparison:
    found = question.answer(progress)
    found.tables()  # its slow parts are done here, where they can be cancelled
    return found


def _menu(label: str, parameter: Text, options: dict[str, str], default: str | None = None) -> str:
    return controls.select(
        label, parameter, options, default, width=210, label_visibility="collapsed"
    )


def _classes(corpus: Corpus, preset: Preset) -> _Question:
    """It opens on the two classes that Figure 1 sets furthest apart."""
    names = {name: name for name in corpus.classes}
    ends = list(names)
    if view.Classes.first.text not in names or not view.Classes.versus.text:
        known = classes.of_corpus(corpus, preset)
        ends = [corpus.classes[label] for label in known.ends(known.telling_pairs[0])]
    own = _menu("Group", view.Classes.first, names, ends[0])
    st.text("against", width="content")
    others = {_REST: REST} | {name: name for name in names if name != own}
    other = _menu("Against", view.Classes.versus, others, next((n for n in ends if n != own), None))
    place = corpus.classes.index
    sides = Sides.of_classes(corpus, None if other == _REST else place(other), place(own))
    return _Question((corpus, "label", own, other), partial(compare_sides, sides))


def _column(corpus: Corpus, name: str) -> _Question:
    grouping = jobs.result(
        "grouping", (corpus, name), lambda p: group_by(column_of(corpus.dataset, name, p))
    )
    if len(grouping.names) < 2:
        raise InputError(f"All pictures have the same {name}: {grouping.names[0]}.")
    names, pair = {value: value for value in grouping.names}, grouping.natural_pair
    options = names if pair else {_ANY: "The one that stands out"} | names
    own = _menu("Group", view.Classes.first, options, pair[1] if pair else None)
    st.text("against", width="content")
    others = {_REST: REST} | {value: value for value in names if own not in (value, _ANY)}
    other = _menu("Against", view.Classes.versus, others, next((n for n in pair if n != own), None))
    values = tuple(value for value in (other, own) if value not in (_REST, _ANY))
    return _Question((corpus, name, values), partial(compare_by, corpus, name, values))


def _selection(corpus: Corpus, preset: Preset) -> _Question | None:
    points = Selection.of("map", corpus.key, len(corpus)).points
    if not points:
        st.button("Open the map", on_click=st.session_state.update, args=({"go-to": "inspect"},))
        words.note("Draw around some pictures there, and they are set against the rest here.")
        return None
    words.note(f"{words.count(len(points), 'picture')} against the rest")
    sides = Sides.of_selection(corpus, np.array(points))
    return _Question((corpus, tuple(points)), partial(compare_sides, sides))


def _datasets(corpus: Corpus, preset: Preset) -> _Question | None:
    names = {source: source for source in sources.served()}
    names |= {u.id: u.name for u in sources.own_uploads() if u.kind in ("dataset", "classes")}
    if (linked := sources.find_upload(view.Classes.first.text)) and linked.kind == "dataset":
        names[linked.id] = linked.name
    names |= {sources.SAMPLE: "Sample photos"}
    others = {source: name for source, name in names.items() if source != context.source()}
    if not others:
        words.note("Add a second dataset in the sidebar, and it is set against this one.")
        return None
    source = _menu("Dataset", view.Classes.first, others)
    st.text(f"against {corpus.dataset.name}", width="content")
    dataset, own = sources.with_shots(source), context.source()
    matrix = context.matrix(dataset, coms_recipe([preset]), "other-signatures")
    sides = _joined(corpus, dataset, matrix)

    def on_open(item: Item) -> None:
        later = item.path.startswith(f"{sides.names[1]}/")
        path = item.path.removeprefix(f"{sides.names[later]}/")
        view.Dataset.photo.set(f"{source if later else own}/{path}")
        st.session_state["go-to"] = "image"

    return _Question(sides, partial(compare_sides, sides), on_open)


@remembered
def _joined(corpus: Corpus, dataset: Dataset, matrix: SignatureMatrix) -> Sides:
    return Sides.of_two(corpus, Corpus.of(dataset, matrix))


def _show(found: Comparison, on_open: Callable[[Item], None]) -> None:
    if not (difference := found.difference):
        return
    left, right = st.columns([4.2, 7.8], gap="medium")
    sentences = difference.sentences
    with left:
        sentence = Sentence("")
        if sentences:
            number = view.Classes.sentence.get(high=len(sentences))
            offered = range(1, len(sentences) + 1)
            with st.container(key="sentences"):
                st.radio(
                    "How they differ",
                    offered,
                    format_func=lambda n: words.literal(sentences[n - 1].text),
                    label_visibility="collapsed",
                    **controls.bound("sentence", number, view.Classes.sentence.set, offered),
                )
            sentence = sentences[number - 1]
        for cause in found.causes:
            words.lead(cause)
        _numbers(found)
    with right:
        charts.chart(
            _chart(found, sentence),
            "sentence",
            440 if sentence.of_mix else 215,
            differences.support(difference, sentence),
            opens=not sentence.of_mix,
            on_event=lambda event: on_open(found.items[event["open"]]) if "open" in event else None,
        )
        if not sentence.of_mix:
            _photos(found, sentence, on_open)


def _numbers(found: Comparison) -> None:
    assert found.difference
    for title, rows in found.tables().items():
        words.lead(title)
        st.html(f'<div class="coms-table coms-short" tabindex="0">{markup.table(rows)}</div>')
    first, second = found.difference.sample.counts
    words.note(
        f"{second:,} pictures against {first:,}. An AUC of 0.5 is guessing, and 1 is never wrong."
        " The marginals say which values the patches take, and the copula how they go together. "
        + " ".join(found.notes)
    )
    words.download("JSON", "comparison.json", lambda: json.dumps(found.to_dict(), indent=1))


@remembered
def _chart(found: Comparison, sentence: Sentence) -> str:
    return charts.pack([differences.sentence_chart(found, sentence)])


def _photos(found: Comparison, sentence: Sentence, on_open: Callable[[Item], None]) -> None:
    dataset, painted = found.sides.corpus.dataset, _painted(found, sentence)
    for side in (1, 0):
        items, name = extremes(found, sentence, _PHOTOS)[side], found.names[side]
        if not painted:
            words.note(f"From {name}: those least like the other group")
            cards = [gallery.Card(item) for item in items]
            gallery.gallery(dataset, cards, f"side-{side}", width=130, on_open=on_open)
            continue
        photos, patches = st.columns([6.2, 1], gap="small")
        with photos:
            end = "most" if side else "least"
            words.note(f"From {name}: those that show it {end}, with the telling parts outlined")
            data = {"cards": painted[side][0], "aspect": 4 / 3, "verb": "Open"}
            _grid(f"side-{side}", data, lambda event: on_open(dataset.by_path[event["path"]]))
        with patches:
            words.note("Patches")
            _grid(f"patches-{side}", {"cards": painted[side][1], "aspect": 1})


def _grid(name: str, data: dict[str, Any], on_event: Any = None) -> None:
    cards = [
        card | {"source": internals.serve_picture(card["source"], f"{name}-{number}")}
        for number, card in enumerate(data["cards"])
    ]
    data = {"name": name, "width": 40, "actions": []} | data | {"cards": cards}
    components.mount("gallery", f"gallery-{name}", data, on_event)


@remembered
def _painted(found: Comparison, sentence: Sentence) -> list[tuple[list[Any], list[Any]]]:
    def card(item: Item, pixels: Any) -> dict[str, Any]:
        small = images.jpeg(images.within(pixels, 420))
        return {"id": item.path, "hint": item.path, "source": small, "lines": []}

    return [
        ([card(e.item, differences.painted(e)) for e in own], [card(e.item, e.patch) for e in own])
        for own in exhibits(found, sentence, _PHOTOS)
    ]
