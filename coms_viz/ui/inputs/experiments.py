"""The protocol, method and kernel that the visitor has chosen, and the results that follow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from coms_viz.analysis.evaluation.experiment import Experiment
from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.evaluation.results import Result
from coms_viz.analysis.evaluation.splits import Protocol
from coms_viz.data.dataset import Dataset
from coms_viz.errors import InputError
from coms_viz.pipeline.columns import column_names
from coms_viz.pipeline.corpus import Corpus
from coms_viz.pipeline.presets import Preset
from coms_viz.progress import Progress
from coms_viz.signatures.kernels import KERNELS
from coms_viz.signatures.methods import METHODS
from coms_viz.ui import jobs, view
from coms_viz.ui.inputs import columns, context, previews
from coms_viz.ui.memory import remembered
from coms_viz.ui.widgets import controls

METHOD_TITLES = {name: method.title for name, method in METHODS.items()}
_PROTOCOLS = {
    "auto": "Its own split, or else held-out fifths",
    "folds": "k-fold cross-validation",
    "groups": "Whole groups of a column",
    "train": "N training images a class",
    "test": "N test images a class",
}


@dataclass(frozen=True)
class Choices:
    protocol: Protocol
    kernel: str
    refit: bool
    split_by: str | None

    def setup(self, presets: Sequence[Preset], method: str) -> Setup:
        return Setup(tuple(presets), method, self.kernel, self.refit)


def method_menu(width: int) -> str:
    return controls.select(
        "Method", view.Classify.method, METHOD_TITLES, label_visibility="collapsed", width=width
    )


def choices(of: view.Protocol, dataset: Dataset) -> Choices:
    """A button that opens the settings."""
    kind = of.protocol.among(_PROTOCOLS)
    amounts = {"folds": ("Folds", of.folds)} if kind == "folds" else {}
    if kind in ("train", "test"):
        amounts = {
            f"{kind}_per_class": ("Images a class", of.n),
            "splits": ("Random splits", of.splits),
        }
    amounts["seed"] = "Seed", of.seed
    groups = {name: name for name in column_names(dataset) if name != "label"}
    with controls.popover("Protocol", "protocol-panel", icon=":material/tune:") as opened:
        if opened:
            controls.select("Split", of.protocol, _PROTOCOLS, width=300)
            if kind == "groups":
                controls.select("Column", of.split_by, groups)
            for label, parameter in amounts.values():
                controls.integer(label, parameter)
            controls.select("Kernel", of.kernel, {name: k.title for name, k in KERNELS.items()})
            controls.toggle("Fit the basis to the training images", of.refit)
    protocol = Protocol(**{name: parameter.get() for name, (_, parameter) in amounts.items()})
    return Choices(
        protocol,
        of.kernel.among(KERNELS),
        of.refit.get(),
        of.split_by.among(groups) if kind == "groups" else None,
    )


def experiment(
    dataset: Dataset, chosen: Choices, setup: Setup, *, concepts: bool = False
) -> Experiment:
    """On the most images for which `setup` has its result."""
    (preset,) = setup.presets

    def analyse(stage: Dataset) -> Experiment:
        found = _planned(context.described(stage, preset), chosen, concepts)
        result(found, setup)
        return found

    found = previews.best(dataset, preset, analyse)
    context.report_skipped(found.corpus.dataset)
    return found


def _planned(corpus: Corpus, chosen: Choices, concepts: bool) -> Experiment:
    work = partial(
        Experiment.of, corpus, chosen.protocol, concepts=concepts, split_by=chosen.split_by
    )
    return jobs.result("splits", (corpus, chosen.protocol, chosen.split_by, concepts), work)


def result(of: Experiment, setup: Setup, name: str = "result") -> Result:
    return _filtered(
        jobs.result(name, (of, setup), partial(of.run, setup)), columns.current(), columns.only()
    )


def results(of: Experiment, setups: Sequence[Setup]) -> list[Result]:
    """Those that have finished."""

    def in_turn(progress: Progress) -> Iterator[Result]:
        for number, setup in enumerate(setups, 1):
            run = f"{number} of {len(setups)}: {setup.method.title}, {setup.preset_name}"
            yield of.run(setup, partial(_within, run, progress))

    finished = jobs.stream("comparison", (of, tuple(setups)), in_turn)
    return [_filtered(own, columns.current(), columns.only()) for own in finished]


@remembered
def _filtered(whole: Result, tags: columns.Tags | None, only: str) -> Result:
    """The filter narrows what is scored, and never what is trained on."""
    if not (passed := columns.kept(whole.items)).any():
        raise InputError(f"No image was tested{columns.in_words()}.")
    return whole.among(passed) if only else whole


def _within(run: str, progress: Progress, stage: str, done: int, total: int) -> None:
    progress(f"{run}. {stage}", done, total)
