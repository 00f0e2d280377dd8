"""Everything that a dataset's report shows."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from coms_viz.analysis.comparison.classes import Classes, describe_classes
from coms_viz.analysis.curation.inspection import Inspection, inspect
from coms_viz.analysis.evaluation.experiment import Experiment
from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.evaluation.results import Result
from coms_viz.analysis.evaluation.splits import Protocol
from coms_viz.data.dataset import Dataset, Item
from coms_viz.errors import InputError
from coms_viz.pipeline.corpus import corpus_of, thumbnails
from coms_viz.pipeline.presets import Preset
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

    most_findings: ClassVar[int] = 24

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


def survey(dataset: Dataset, preset: Preset, progress: Progress = silent) -> Survey:
    """A dataset whose classes cannot be compared still gets its findings."""
    classes, results, protocol, notes = None, [], "", []
    try:
        classes = describe_classes(dataset, preset, progress)
        experiment = Experiment.of(classes.corpus, Protocol(), progress)
        results = [experiment.run(Setup((preset,), method), progress) for method in _METHODS]
        protocol, notes = experiment.plan.description, list(experiment.plan.notes)
    except InputError as error:
        notes = [str(error)]
    corpus = classes.corpus if classes else corpus_of(dataset, [preset], progress)
    return Survey(preset, inspect(dataset, corpus, progress), classes, results, protocol, notes)
