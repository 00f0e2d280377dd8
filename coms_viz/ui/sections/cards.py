"""The queue's questions as the browser draws them, with their pictures."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from coms_viz.analysis.curation import evidence
from coms_viz.analysis.curation.inspection import Inspection
from coms_viz.analysis.curation.queue import LABELS, Question
from coms_viz.analysis.evaluation.models import Model
from coms_viz.data import images
from coms_viz.data.cleaning import Splits
from coms_viz.data.dataset import Dataset, Item
from coms_viz.data.reviews.outcome import Outcome
from coms_viz.errors import InputError
from coms_viz.pipeline.corpus import picture_facts, thumbnails
from coms_viz.pipeline.subsets import whole_of
from coms_viz.plots.style import data_uri
from coms_viz.progress import Progress
from coms_viz.ui import jobs
from coms_viz.ui.inputs import reviews
from coms_viz.ui.memory import remembered
from coms_viz.ui.widgets import gallery

_LARGE, _MOST_LARGE = 720, 5  # pixels; and pictures of a group, past which they are thumbnails
_splits = remembered(Splits)


class Cards:
    """The browser keeps pictures by name, so that only those not yet `sent` travel."""

    def __init__(self, outcome: Outcome, sent: set[str]) -> None:
        self._outcome, self._sent = outcome, sent
        self._dataset = outcome.dataset
        self.pictures: dict[str, str] = {}
        self.named: set[str] = set()

    def of(self, question: Question, heat: list[list[float]] | None) -> dict[str, Any]:
        known = self._dataset.by_path
        items = [known[path] for path in question.left(self._outcome)]
        marked, large = question.marked(self._outcome), len(items) <= _MOST_LARGE
        sizes = _sizes(self._outcome.original, tuple(items))
        members = [
            {
                "path": item.path,
                "picture": self._picture(item, large),
                "label": " · ".join(
                    filter(None, (gallery.label_of(item), _splits(self._dataset).of(item)))
                ),
                "size": size,
                "keep": item.path in marked,
            }
            for item, size in zip(items, sizes, strict=True)
        ]
        beside = [
            [title, [self._picture(known[path], False) for path in paths if path in known]]
            for title, paths in question.beside
        ]
        return {
            "id": question.id,
            "kind": question.kind,
            "group": question.is_group,
            "evidence": question.evidence,
            "given": ", ".join(question.labels),
            "suggested": question.suggested,
            "members": members,
            "beside": beside,
            "heat": heat and self._send(ascii((question.id, question.suggested)), lambda: heat),
        }

    def _picture(self, item: Item, large: bool) -> str:
        name = ascii((item.file.stamp, item.path, large))
        return self._send(name, partial(_source, self._dataset, item, large))

    def _send(self, name: str, make: Callable[[], Any]) -> str:
        self.named.add(key := hashlib.sha256(name.encode()).hexdigest()[:12])
        if key not in self._sent and key not in self.pictures:
            self.pictures[key] = make()
        return key


def heats(inspection: Inspection, asked: Sequence[Question]) -> dict[str, list[list[float]]]:
    """The evidence maps that are ready, by question. One model serves a whole review."""
    known, corpus = inspection.listed.by_path, inspection.corpus
    doubted = tuple(q for q in asked if q.kind == LABELS and q.paths[0] in known)
    reads = (reviews.folder(), whole_of(corpus)[0].key, corpus.classes)

    def train(progress: Progress) -> list[Model | None]:
        return [evidence.trusting_model(inspection)]

    trained = jobs.peek("evidence-model", reads, train, quiet=True) if doubted else None
    if not trained or not (model := trained[0]):
        return {}

    def work(progress: Progress) -> Iterator[tuple[str, list[list[float]] | None]]:
        for done, one in enumerate(doubted):
            progress("Weighing the evidence", done, len(doubted))
            yield one.id, _heat(model, known[one.paths[0]], one.labels[0], str(one.suggested))

    found = jobs.stream("evidence", (model, doubted), work, quiet=True)
    return {name: heat for name, heat in found if heat}


@remembered
def _heat(model: Model, item: Item, given: str, suggested: str) -> list[list[float]] | None:
    try:
        heat = evidence.contrast(model, item.picture().pixels, given, suggested)
    except InputError:
        return None
    return None if heat is None else images.within(heat, 48).round(2).tolist()


def _source(dataset: Dataset, item: Item, large: bool) -> str:
    try:
        if large:
            return data_uri(images.jpeg(images.within(item.picture().pixels, _LARGE)))
    except InputError:
        return ""
    small = thumbnails(dataset, [item])[0]
    return data_uri(small) if small else ""


@remembered
def _sizes(dataset: Dataset, items: tuple[Item, ...]) -> list[str]:
    facts = picture_facts(dataset.only(items))
    return [
        f"{width:.0f} × {height:.0f}, " * bool(np.isfinite(width))
        + f"{max(item.file.size / 1000, 1):,.0f} kB"
        for item, width, height in zip(items, facts["width"], facts["height"], strict=True)
    ]
