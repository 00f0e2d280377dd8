"""The review queue: one finding at a time, answered by mouse or by single keys."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from coms_viz.analysis.curation import answers
from coms_viz.analysis.curation.queue import KINDS, LABELS, UNLABELLED, Question
from coms_viz.data.reviews.outcome import Outcome
from coms_viz.errors import InputError
from coms_viz.pipeline.review import Review
from coms_viz.ui import view
from coms_viz.ui.inputs import columns, inspections, reviews
from coms_viz.ui.inputs.inspections import Found
from coms_viz.ui.sections import bulk, cards, clusters, findings
from coms_viz.ui.widgets import components, controls, words

_AHEAD = 6  # cards that the browser holds, so that the next one needs no server
_CLUSTERS = "clusters"


@dataclass
class Desk:
    """One tab's place in the queue."""

    subject: str
    ahead: list[Question] = field(default_factory=list)  # as the browser has them
    met: dict[str, Question] = field(default_factory=dict)  # all that it was ever given
    answered: dict[str, Question] = field(default_factory=dict)  # an undo reopens them at once
    skipped: list[str] = field(default_factory=list)
    sent: set[str] = field(default_factory=set)  # the names of pictures
    turn: int = 0  # changes when the card in view is meant to
    choice: object = None

    def arrange(self, fresh: Sequence[Question], outcome: Outcome) -> list[Question]:
        """New findings go behind those that the browser holds. The one in view stays as it is."""
        held = [question for question in self.ahead if question.is_open(outcome)]
        newer = {question.id: question for question in fresh}
        held[1:] = [newer.get(question.id, question) for question in held[1:]]
        known = {question.id for question in held}
        places = {name: place for place, name in enumerate(self.skipped, 1)}
        rest = [question for question in fresh if question.id not in known]
        queue = sorted(held + rest, key=lambda question: places.get(question.id, 0))
        self.ahead = queue[:_AHEAD]
        self.met |= {question.id: question for question in self.ahead}
        return queue

    def bring(self, question: Question) -> None:
        self.ahead = [question, *(other for other in self.ahead if other.id != question.id)]
        self.skipped = [name for name in self.skipped if name != question.id]
        self.turn += 1


def review_tab(found: Found, review: Review, bar: DeltaGenerator) -> None:
    """Its controls go into `bar`."""
    outcome = review.outcome
    standing = found.standing(outcome)
    stage, below = st.container(), st.container()
    with bar:
        kind = _choose_kind(review)
        bulk.actions(_passing(standing, outcome), review)
        bulk.classes(review)
    if kind == _CLUSTERS:
        with stage:
            clusters.name_them(found.inspection.corpus, review)
        return
    unlikely = kind == LABELS and view.Inspect.unlikely.get()

    def wanted(question: Question) -> bool:
        if not kind:
            return question.fault
        return question.kind == kind and (question.fault or unlikely or kind != LABELS)

    desk = _desk(review.original.files_fingerprint)
    choice = (kind, unlikely, columns.in_words(), hash(found.inspection.corpus.recipe))
    if desk.choice != choice:
        desk.ahead, desk.choice, desk.turn = [], choice, desk.turn + 1
    reopened = [one for one in desk.answered.values() if one.is_open(outcome)]
    fresh = {question.id: question for question in (*reopened, *standing) if wanted(question)}
    queue = desk.arrange(_passing([*fresh.values()], outcome), outcome)
    with stage:
        _mount(desk, queue, found, review)
    with below:
        findings.listing(found.inspection, outcome.dataset, kind, queue, desk.bring)


def _desk(subject: str) -> Desk:
    if (desk := st.session_state.get("desk")) is None or desk.subject != subject:
        desk = st.session_state["desk"] = Desk(subject)
    return desk


def _passing(questions: list[Question], outcome: Outcome) -> list[Question]:
    """Those with a file that the column's filter lets through."""
    if not columns.only():
        return questions
    dataset = outcome.dataset
    passed = dict(zip(dataset.by_path, columns.kept(dataset.items).tolist(), strict=True))
    return [question for question in questions if any(map(passed.get, question.paths))]


def _choose_kind(review: Review) -> str:
    options = {"all": "All findings"} | KINDS
    if all(item.labels for item in review.dataset.items):
        del options[UNLABELLED]
    if naming := inspections.is_from_nothing(review):
        options[_CLUSTERS] = "Clusters to name"
    first = _CLUSTERS if naming and len(review.dataset.class_counts) < 2 else "all"
    kind = controls.select(
        "Show", view.Inspect.kind, options, first, label_visibility="collapsed", width=190
    )
    return "" if kind == "all" else kind


def _mount(desk: Desk, queue: Sequence[Question], found: Found, review: Review) -> None:
    drawn, heats = cards.Cards(review.outcome, desk.sent), cards.heats(found.inspection, desk.ahead)
    steps, undone = review.steps, review.undone
    data = {
        "name": desk.subject[:12],
        "cards": [drawn.of(question, heats.get(question.id)) for question in desk.ahead],
        "pictures": drawn.pictures,
        "left": len(queue),
        "turn": desk.turn,
        "classes": list(review.dataset.class_counts),
        "undo": steps[-1].title if steps else None,
        "redo": undone[-1].title if undone else None,
        "end": _ending(found, review),
    }
    handle = partial(_handle, desk, queue, review)
    components.mount(
        "queue",
        f"queue-{data['name']}",
        data,
        lambda event: reviews.attempt(partial(handle, event)),
    )
    desk.sent = drawn.named


def _ending(found: Found, review: Review) -> str:
    if found.inspection.listed is not review.dataset:
        return "Looking again, after your decisions…"
    if not review.steps:
        return "Nothing here needs a decision."
    outcome = review.outcome
    return (
        f"Nothing is left to decide here. {words.count(len(outcome.dropped), 'file')} dropped and"
        f" {len(outcome.relabelled):,} relabelled: the cleaned dataset is under Download."
    )


def _handle(desk: Desk, queue: Sequence[Question], review: Review, event: dict[str, Any]) -> None:
    """An event names its own card, since the browser may be several ahead of the server."""
    action = event["action"]
    if action == "pictures":
        desk.sent = set()
    elif action == "undo":
        step = review.undo()
        known = desk.met | {question.id: question for question in queue}
        if step and step.finding in known:
            desk.bring(known[step.finding])
    elif action == "redo":
        review.redo()
    elif action == "skip":
        desk.skipped = [*(name for name in desk.skipped if name != event["id"]), event["id"]]
    elif action in ("label", "drop", "keep"):
        question = desk.met.get(event["id"]) or next(
            (q for q in queue if q.id == event["id"]), None
        )
        if not question:
            raise InputError("That finding no longer stands, so nothing was changed.")
        outcome, marked = review.outcome, event["marked"]
        if action == "label":
            paths = [p for p in question.left(outcome) if p in marked or not question.is_group]
            proposal = answers.relabel(paths, str(event["label"]))
        elif action == "drop":
            proposal = answers.drop(question, outcome, marked if question.is_group else ())
        else:
            proposal = answers.keep(question, outcome)
        proposal.apply(review, question.id)
        desk.answered[question.id] = question
