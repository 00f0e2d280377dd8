"""The protocol, method and kernel that the visitor has chosen, and the results that follow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from coms_viz.analysis.evaluation.experiment import Experiment
from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.evaluation.results import Result
from coms_viz.analysis.evaluation.splits import Protocol
from coms_viz.pipeline.corpus import Corpus
from coms_viz.pipeline.presets import Preset
from coms_viz.progress import Progress
from coms_viz.signatures.kernels import KERNELS
from coms_viz.signatures.methods import METHODS
from coms_viz.ui import jobs, state

METHOD_TITLES = {name: method.title for name, method in METHODS.items()}
_PROTOCOLS = {
    "auto": "Own train/test folders, or else 5 folds",
    "folds": "k-fold cross-validation",
    "train": "N training images a class",
    "test": "N test images a class",
}
_MOST_SEEDS = 9999


@dataclass(frozen=True)
class Choices:
    protocol: Protocol
    kernel: str
    refit: bool

    def setup(self, presets: Sequence[Preset], method: str) -> Setup:
        return Setup(tuple(presets), method, self.kernel, self.refit)


def choices() -> Choices:
    """A button that opens the settings."""
    with st.popover("Protocol", icon=":material/tune:"):
        kind = state.select("Split", "protocol", _PROTOCOLS, width=300)
        amounts = {}
        if kind == "folds":
            amounts["folds"] = state.integer("Folds", "folds", 2, 20, 5)
        elif kind != "auto":
            amounts[f"{kind}_per_class"] = state.integer("Images a class", "n", 1, 100_000, 5)
            amounts["splits"] = state.integer("Random splits", "splits", 1, 20, 3)
        seed = state.integer("Seed", "seed", 0, _MOST_SEEDS, 0)
        kernel = state.select(
            "Kernel", "kernel", {name: kernel.title for name, kernel in KERNELS.items()}
        )
        refit = state.toggle("Fit the basis to the training images", "refit")
    return Choices(Protocol(**amounts, seed=seed), kernel, refit)


def experiment(corpus: Corpus, protocol: Protocol, *, concepts: bool = False) -> Experiment:
    return jobs.result(
        "splits",
        corpus.dataset,
        (corpus.key, protocol, concepts),
        lambda progress: Experiment.of(corpus, protocol, progress, concepts=concepts),
    )


def result(of: Experiment, setup: Setup, name: str = "result") -> Result:
    return jobs.result(
        name, of.corpus.dataset, (of, setup), lambda progress: of.run(setup, progress)
    )


def results(of: Experiment, setups: Sequence[Setup]) -> list[Result]:
    """Those that have finished."""

    def in_turn(progress: Progress) -> Iterator[Result]:
        for number, setup in enumerate(setups, 1):
            run = f"{number} of {len(setups)}: {setup.method.title}, {setup.preset_name}"
            yield of.run(setup, partial(_within, run, progress))

    return jobs.stream("comparison", of.corpus.dataset, (of, tuple(setups)), in_turn)


def _within(run: str, progress: Progress, stage: str, done: int, total: int) -> None:
    progress(f"{run}. {stage}", done, total)
