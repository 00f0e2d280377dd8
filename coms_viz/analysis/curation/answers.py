"""Answers to the queue's questions, one at a time and in bulk, as steps of a review."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from coms_viz.analysis.curation.queue import COPIES, UNLABELLED, Question
from coms_viz.data.reviews.outcome import Outcome
from coms_viz.data.reviews.steps import BY_SUGGESTION
from coms_viz.data.text import count
from coms_viz.pipeline.review import BY_HAND, LABELS, Review, class_names

SUREST = 0.9  # the probability from which a label is changed unasked


@dataclass(frozen=True)
class Proposal:
    """A step that can be looked at before it is taken."""

    title: str
    decided: dict[str, dict[str, Any]]  # the fields of each path's decision

    def apply(self, review: Review, finding: str = "") -> None:
        review.record(self.title, review.each(self.decided), finding)


def keep(question: Question, outcome: Outcome) -> Proposal:
    left = question.left(outcome)
    return Proposal(f"Keep {_name(left)}", {path: {"settles": question.kind} for path in left})


def drop(question: Question, outcome: Outcome, sparing: Collection[str] = ()) -> Proposal:
    left = question.left(outcome)
    spared = [path for path in left if path in sparing]
    if sparing and not spared:  # the one to keep has gone since, and the picture must not go too
        return Proposal("", {})
    gone = [path for path in left if path not in sparing]
    decided = {path: {"drop": _reason(question, path, spared)} for path in gone}
    decided |= {path: {"settles": question.kind} for path in spared}
    return Proposal(f"Drop {_name(gone)}" if gone else f"Keep {_name(spared)}", decided)


def relabel(paths: Sequence[str], label: str) -> Proposal:
    labels = class_names(label)
    decided = {path: {"labels": labels, "settles": LABELS} for path in paths}
    return Proposal(f"Relabel {_name(paths)} as {labels[0]}", decided)


def one_of_each(questions: Iterable[Question], outcome: Outcome) -> Proposal:
    decided: dict[str, dict[str, Any]] = {}
    for question in _open(questions, outcome, COPIES):
        spared = question.marked(outcome)
        spared += [path for path in question.paths if outcome.settled(path, COPIES)]
        decided |= _dropped(drop(question, outcome, spared))
    return Proposal(f"Drop {count(len(decided), 'spare copy')}", decided)


def without_leaks(questions: Iterable[Question], outcome: Outcome) -> Proposal:
    """Look-alikes are different pictures, so only copies go in bulk."""
    decided: dict[str, dict[str, Any]] = {}
    for question in _open(questions, outcome, COPIES):
        if others := [p for p in question.left(outcome) if p not in question.training_side]:
            decided |= _dropped(drop(question, outcome, others))
    return Proposal(f"Drop {count(len(decided), 'training copy')} of test images", decided)


def likely_labels(questions: Iterable[Question], outcome: Outcome, least: float) -> Proposal:
    decided = {
        question.paths[0]: {"labels": (question.suggested,), "settles": LABELS}
        for question in _open(questions, outcome, LABELS)
        if question.sureness >= least
    }
    return Proposal(f"Correct {count(len(decided), 'label')}", decided)


def suggested_labels(questions: Iterable[Question], outcome: Outcome) -> Proposal:
    decided = {
        question.paths[0]: {"labels": (question.suggested,), "by": BY_SUGGESTION}
        for question in _open(questions, outcome, UNLABELLED)
    }
    return Proposal(f"Accept {count(len(decided), 'suggestion')}", decided)


def apply_surest(questions: Sequence[Question], review: Review) -> None:
    """Copies, leaks among them, and the labels that are surely wrong. The user's word stands."""
    one_of_each(questions, review.outcome).apply(review)
    likely_labels(questions, review.outcome, SUREST).apply(review)


def _open(questions: Iterable[Question], outcome: Outcome, kind: str) -> list[Question]:
    return [one for one in questions if one.kind == kind and one.is_open(outcome)]


def _dropped(proposal: Proposal) -> dict[str, dict[str, Any]]:
    return {path: own for path, own in proposal.decided.items() if "drop" in own}


def _reason(question: Question, path: str, spared: Sequence[str]) -> str:
    if not question.is_group:
        return BY_HAND if question.suggested else question.evidence.removesuffix(".")
    if not spared:
        return BY_HAND
    leak = path in question.training_side and spared[0] not in question.training_side
    what = "copy" if question.kind == COPIES else "look-alike"
    return f"leak: {what} of the test image {spared[0]}" if leak else f"{what} of {spared[0]}"


def _name(paths: Sequence[str]) -> str:
    return paths[0].rpartition("/")[2] if len(paths) == 1 else count(len(paths), "file")
