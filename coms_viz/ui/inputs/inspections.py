"""What is found in the reviewed dataset, kept up to date behind the visitor's decisions."""

import time
from dataclasses import dataclass
from functools import partial

from coms_viz.analysis.comparison.hazards import Hazard, find_hazards
from coms_viz.analysis.curation import naming
from coms_viz.analysis.curation.inspection import Inspection, inspect
from coms_viz.analysis.curation.queue import Question, questions
from coms_viz.arrays import Matrix
from coms_viz.data.dataset import Dataset
from coms_viz.data.reviews.outcome import Outcome
from coms_viz.pipeline.corpus import Corpus, coms_recipe
from coms_viz.pipeline.presets import Preset
from coms_viz.pipeline.review import Review
from coms_viz.pipeline.subsets import subset, whole_of
from coms_viz.progress import Progress
from coms_viz.ui import jobs, memory
from coms_viz.ui.inputs import context
from coms_viz.ui.memory import is_preview, remembered

_LULL = 0.6  # seconds without a further decision, after which the work is worth starting


@dataclass(frozen=True, eq=False)
class Found:
    inspection: Inspection
    questions: list[Question]

    def standing(self, outcome: Outcome) -> list[Question]:
        return _standing(self, outcome)


@remembered
def _standing(found: Found, outcome: Outcome) -> list[Question]:
    return [question for question in found.questions if question.is_open(outcome)]


def current(review: Review, preset: Preset, *, wait: bool) -> Found:
    """Without `wait`, what was found before the last decisions stands in until the new is ready."""
    dataset, recipe, run = review.dataset, coms_recipe([preset]), memory.current.get()
    assert run
    matrix = context.matrix(review.original, recipe)
    from_nothing = is_from_nothing(review)
    run.keys.add(last := ("last found", run.visitor, review.original, recipe))
    try:
        earlier: Found | None = None if wait else memory.store[last]
    except KeyError:
        earlier = None

    def work(progress: Progress) -> Found:
        for _ in range(6 if earlier else 0):
            progress("Waiting for further decisions", 0, 1)
            time.sleep(_LULL / 6)
        corpus = Corpus.of(dataset, subset(matrix, dataset))
        inspection = inspect(dataset, corpus, progress)
        asked = questions(inspection)
        if len(corpus.classes) > 1 and not corpus.members.any(axis=1).all():
            asked += naming.suggestions(corpus, points(corpus), wanted=from_nothing)
        return Found(inspection, asked)

    found = jobs.peek("inspection", (dataset, recipe), work, quiet=bool(earlier)) or earlier
    if not found:
        raise jobs.Waiting
    if found is not earlier:
        memory.store.put(last, found, run.uploads)
    return found


def of_sample(sample: Dataset, preset: Preset) -> Found:
    corpus = context.described(sample, preset)

    def work(progress: Progress) -> Found:
        inspection = inspect(sample, corpus, progress)
        return Found(inspection, questions(inspection))

    return jobs.result("inspection", corpus, work)


def hazards(found: Found, review: Review, *, reviewing: bool) -> list[Hazard]:
    """They take seconds and need no answer, so they wait while the queue has work."""
    corpus = found.inspection.corpus
    if is_preview() or (reviewing and any(one.fault for one in found.standing(review.outcome))):
        return []
    return jobs.peek("hazards", corpus, partial(find_hazards, corpus), quiet=True) or []


def is_from_nothing(review: Review) -> bool:
    """Whether the only classes that it has, if any, are those that the visitor named."""
    return not review.original.class_counts and not review.dataset.label_report


def points(corpus: Corpus) -> Matrix:
    whole, rows = whole_of(corpus)
    run, key = memory.current.get(), ("points", whole.key)
    try:
        return memory.store[key][rows]
    except KeyError:
        memory.store.put(key, found := naming.points_of(whole), run.uploads if run else ())
        return found[rows]
