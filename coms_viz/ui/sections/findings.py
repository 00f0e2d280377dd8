"""The Inspect page's headline, its list of findings and its summary."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from coms_viz.analysis.comparison.hazards import Hazard
from coms_viz.analysis.curation.inspection import Finding, Inspection
from coms_viz.analysis.curation.queue import KINDS, LABELS, OUTLIERS, QUALITY, UNLABELLED, Question
from coms_viz.analysis.curation.verdict import faults_in_words
from coms_viz.data.dataset import Dataset
from coms_viz.data.exports import Row, item_rows
from coms_viz.pipeline.review import Review
from coms_viz.plots import scores, style
from coms_viz.ui import view
from coms_viz.ui.inputs.inspections import Found, is_from_nothing
from coms_viz.ui.memory import is_preview
from coms_viz.ui.sections.groups import show_groups
from coms_viz.ui.widgets import charts, controls, gallery, words

_MOST_BARS = 20
_LISTS = {"": "findings", LABELS: "doubtful-labels", QUALITY: "poor-pictures"}


def follow_address() -> None:
    """A link such as findings=copies leads to that kind in the queue."""
    if (kind := view.Inspect.findings.text) in KINDS:
        view.Inspect.findings.set("review")
        view.Inspect.kind.set(kind)


def headline(found: Found, review: Review, hazards: Sequence[Hazard]) -> None:
    inspection = found.inspection
    dataset = inspection.listed if is_preview() else review.dataset
    standing = found.standing(review.outcome)
    failed = {entry.path for entry in inspection.corpus.dataset.skipped}
    images = words.count(
        len(dataset.items) - sum(path in dataset.by_path for path in failed), "image"
    )
    classes = f" in {words.count(len(dataset.class_counts), 'class')}" * bool(dataset.class_counts)
    nothing = "nothing is left to decide" if review.steps else "nothing wrong was found"
    nothing = "no fault so far" if is_preview() else nothing
    unchecked = inspection.corpus.classes and inspection.estimated_wrong_labels is None
    titles = (
        "test differs from train" if one.kind == "shift" else f"'{one.column}' gives the class away"
        for one in hazards[:2]
    )
    wrong = "; ".join(filter(None, (faults_in_words(standing), *titles)))
    words.headline(
        f"{images}{classes}: {wrong or nothing}."
        + " The labels could not be checked." * bool(unchecked and not is_preview())
    )


def invite(found: Found, review: Review) -> None:
    unnamed = is_from_nothing(review) and len(review.dataset.class_counts) < 2
    if unnamed or any(question.fault for question in found.standing(review.outcome)):
        title = "Name its classes" if unnamed else "Review the findings"
        st.button(title, type="primary", on_click=_open_queue)


def explain(hazards: Sequence[Hazard]) -> None:
    for hazard in hazards:
        with st.container(horizontal=True, vertical_alignment="center"):
            words.note(hazard.text)
            key = f"hazard-{hazard.kind}-{hazard.column}"
            st.button(
                "Compare them",
                key,
                type="tertiary",
                icon=":material/arrow_forward:",
                on_click=show_groups,
                args=(hazard.column,),
            )


def _open_queue() -> None:
    view.Inspect.findings.set("review")
    view.Inspect.kind.set(None)


def listing(
    inspection: Inspection,
    dataset: Dataset,
    kind: str,
    queue: Sequence[Question],
    bring: Callable[[Question], None],
) -> None:
    """All that is in the queue. A click brings a finding to the front."""
    for title, note in inspection.notes.items():
        if title == KINDS.get(kind or LABELS):
            words.note(note)
    if kind == LABELS and (unlikely := inspection.unlikely_label_issues):
        title = f"{words.count(len(unlikely), 'label')} less likely to be wrong"
        controls.toggle(f"Include {title}", view.Inspect.unlikely)
    known = dataset.by_path
    entries = [(n, one, path) for n, one in enumerate(queue) for path in one.paths if path in known]

    def card(entry: tuple[int, Question, str]) -> gallery.Card:
        number, question, path = entry
        lines = (gallery.label_of(known[path]), known[path].name, question.evidence)
        tinted = question.is_group and number % 2 == 1
        return gallery.Card(known[path], lines, tinted, number, partial(bring, question))

    def rows() -> list[Row]:
        """Each file once, so that one edit corrects its label."""
        details = {f.item.path: f.details for f in _findings_of(inspection, kind)}
        found: dict[str, list[str]] = {}
        for _, question, path in entries:
            found.setdefault(path, []).append(question.evidence)
        return [
            row
            for path, own in found.items()
            for row in item_rows(known[path], **details.get(path, {}), evidence=" ".join(own))
        ]

    name, cards = _LISTS.get(kind, kind), gallery.Cards(entries, card)
    gallery.gallery(dataset, cards, name, per_page=16, width=120, verb="Decide on", export=rows)
    if kind == OUTLIERS:
        _extremes(inspection)


def _findings_of(inspection: Inspection, kind: str) -> list[Finding]:
    if kind in ("", UNLABELLED):
        return []
    return inspection.by_kind[KINDS[kind]] + inspection.unlikely_label_issues * (kind == LABELS)


def _extremes(inspection: Inspection) -> None:
    label = None
    if classes := inspection.corpus.classes:
        options = {"": "All classes"} | {f"={name}": name for name in classes}
        label = controls.select("Typical or not, in", view.Inspect.among, options, width=240)[1:]
    titles = {
        "least-typical": "The least typical of the rest. Every class has some.",
        "typical": "The most typical.",
    }
    for name, found in zip(titles, inspection.extremes(label or None, 8), strict=True):
        if found:
            words.note(titles[name])
            cards = [
                gallery.Card(f.item, (gallery.label_of(f.item), f.item.name, f.evidence))
                for f in found
            ]
            gallery.gallery(inspection.listed, cards, name, width=120)


def summary(inspection: Inspection) -> None:
    counts = inspection.corpus.dataset.class_counts
    left, middle, right = st.columns([5, 3.5, 3.5], gap="medium")
    with left:
        names = sorted(counts, key=lambda name: -counts[name])[:_MOST_BARS]
        if names:
            colours = [style.class_colour(name, inspection.corpus.classes) for name in names]
            title = (
                "Class sizes" if len(names) == len(counts) else f"The {len(names)} largest classes"
            )
            figure = scores.bars(
                names, [counts[name] for name in names], title, "images", colours, ","
            )
            charts.chart(
                figure,
                "class-sizes",
                min(110 + 32 * len(names), 480),
                "Accuracy here counts every class alike, whatever its size.",
            )
    with middle:
        if counts:
            words.table(
                [{"class": name, "images": count} for name, count in counts.items()], "classes"
            )
    with right:
        words.table(
            [
                {"size in pixels": f"{w} × {h}", "images": n}
                for (w, h), n in inspection.sizes.most_common()
            ],
            "sizes",
        )
