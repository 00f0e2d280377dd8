"""Everything that a dataset's report shows."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from coms_viz.analysis.comparison.classes import Classes, check_classes, classes_of
from coms_viz.analysis.comparison.comparison import Comparison, compare_sides
from coms_viz.analysis.comparison.hazards import Hazard, compare_splits, giveaways, shift
from coms_viz.analysis.comparison.sides import Sides
from coms_viz.analysis.curation.inspection import Inspection, inspect
from coms_viz.analysis.curation.queue import questions
from coms_viz.analysis.curation.verdict import decided_in_words, faults_in_words, gain
from coms_viz.analysis.evaluation.experiment import Experiment
from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.evaluation.results import Result
from coms_viz.analysis.evaluation.splits import Protocol
from coms_viz.data.dataset import Item
from coms_viz.data.reviews.outcome import Outcome
from coms_viz.data.text import count
from coms_viz.errors import InputError
from coms_viz.pipeline.corpus import Corpus, corpus_of, thumbnails
from coms_viz.pipeline.presets import Preset
from coms_viz.pipeline.subsets import subset
from coms_viz.progress import Progress, silent

_METHODS = ("coms", "meda", "comeda", "posterior")
_MOST_CLASSES = 8


@dataclass(frozen=True, eq=False)
class Survey:
    preset: Preset
    inspection: Inspection
    classes: Classes | None
    results: list[Result]
    protocol: str
    notes: list[str]
    verdict: list[str]
    outcome: Outcome
    splits: Comparison | None  # test against train
    nearest: Comparison | None  # of the two nearest classes

    most_findings: ClassVar[int] = 24  # of a kind that have pictures; the rest are only named

    @property
    def shown_classes(self) -> list[int]:
        """The largest classes, in their usual order."""
        rows = self.classes.rows if self.classes else []
        return sorted(sorted(range(len(rows)), key=lambda label: -len(rows[label]))[:_MOST_CLASSES])

    @cached_property
    def thumbnails(self) -> dict[Item, bytes | None]:
        items = [
            item
            for findings in self.inspection.by_kind.values()
            for f in findings[: self.most_findings]
            for item in (f.item, *f.beside)
        ]
        if self.classes:
            items += [
                item for label in self.shown_classes for item in self.classes.examples(label, 4)
            ]
        return dict(zip(items, thumbnails(self.inspection.listed, items), strict=True))


def survey(outcome: Outcome, preset: Preset, progress: Progress = silent) -> Survey:
    """A dataset whose classes cannot be compared still gets its findings."""
    dataset, classes, results, protocol = outcome.dataset, None, [], ""
    original = corpus_of(outcome.original, [preset], progress)
    corpus = Corpus.of(dataset, subset(original.matrix, dataset))
    try:
        check_classes(dataset)
        classes = classes_of(corpus, preset, progress)
        experiment = Experiment.of(corpus, Protocol(), progress)
        results = [experiment.run(Setup((preset,), method), progress) for method in _METHODS]
        protocol, notes = experiment.plan.description, list(experiment.plan.notes)
    except InputError as error:
        notes = [str(error)]
    first = inspect(outcome.original, original, progress)
    now = first if dataset is outcome.original else inspect(dataset, corpus, progress)
    splits, nearest = compare_splits(corpus, progress), None
    if classes and len(classes.names) > 1:
        with suppress(InputError):  # a class of one picture
            nearest = compare_sides(Sides.of_classes(corpus, *classes.nearest_pair), progress)
    hazards = [*shift(splits), *giveaways(corpus, progress)]
    verdict = _found_and_decided(first, now, outcome, hazards)
    changed = outcome.dropped or outcome.relabelled
    if changed and (measured := gain(original, outcome, Setup((preset,)), progress)):
        verdict.append(measured.sentence)
    elif results:
        low, high = results[0].interval
        verdict.append(
            f"A classifier places {results[0].accuracy:.1%} of held-out images in their class"
            f" (95% interval: {low:.1%} to {high:.1%})."
        )
    verdict += [hazard.text for hazard in hazards]
    return Survey(preset, now, classes, results, protocol, notes, verdict, outcome, splits, nearest)


def _found_and_decided(
    first: Inspection, now: Inspection, outcome: Outcome, hazards: list[Hazard]
) -> list[str]:
    corpus, found = first.corpus, faults_in_words(questions(first))
    classes = f" in {count(len(corpus.classes), 'class')}" * bool(corpus.classes)
    nothing = "no faulty picture" if hazards else "nothing wrong"
    sentences = [
        f"Among {count(len(corpus), 'image')}{classes}, coms-viz found {found or nothing}."
        + " The labels could not be checked."
        * bool(classes and first.estimated_wrong_labels is None)
    ]
    if decided := decided_in_words(outcome):
        left = faults_in_words(one for one in questions(now) if one.is_open(outcome))
        sentences.append(f"The review {decided}. Still to decide: {left or 'nothing'}.")
    elif found:
        sentences.append("No decision about them is applied here.")
    return sentences
