"""A large dataset's pages show a sample's result first, and better ones as they become ready."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import streamlit as st

from coms_viz.data.dataset import Dataset
from coms_viz.errors import InputError
from coms_viz.pipeline.corpus import coms_recipe
from coms_viz.pipeline.matrix import Recipe
from coms_viz.pipeline.presets import Preset
from coms_viz.pipeline.samples import QUICK
from coms_viz.ui import jobs, memory, parameters
from coms_viz.ui.inputs import context
from coms_viz.ui.widgets import words


@dataclass
class _Seen:
    """What a visitor has had of one dataset on one page. Stages are numbered, the whole last."""

    passed: set[int] = field(default_factory=set)  # too small for the analysis, or outdone
    stage: int | None = None
    choices: int = 0  # that they had made when it appeared


def best[T](dataset: Dataset, preset: Preset, analyse: Callable[[Dataset], T]) -> T:
    """`analyse` of the dataset or, until that is ready, of a sample. It may only wait for jobs.

    A better result replaces the last by itself, unless the visitor is at work on that one.
    """
    recipe, files = coms_recipe([preset]), (dataset.whole or dataset).files_fingerprint
    stages = [*context.samples_of(dataset, recipe), dataset]
    key, last = hash((parameters.page(), files, recipe, len(stages))), len(stages) - 1
    seen = st.session_state.setdefault("previews", {}).setdefault(key, _Seen())

    def attempt(stage: int, mode: memory.Mode) -> T:
        try:
            with jobs.lane(_lane(stage) * (stage < last), mode):
                return analyse(stages[stage])
        except InputError:
            seen.passed |= {stage} if stage < last else set(range(last))
            if stage == last:
                raise
            st.rerun()

    left = [stage for stage in range(last) if stage not in seen.passed]
    ready: dict[int, T] = {}
    for stage in (*left, last) if left else ():
        with suppress(jobs.Waiting):
            ready[stage] = attempt(stage, "probe")
    if not ready:
        stage = min(left, default=last)
        ready[stage] = attempt(stage, "open")
    newest = max(ready)
    if seen.stage not in ready or seen.choices == parameters.choices():
        seen.stage, seen.choices = newest, parameters.choices()
    if seen.stage == last:
        seen.passed = set(range(last))
        return ready[last]
    with st.bottom, st.container(horizontal=True, vertical_alignment="center", key="preview"):
        _basis(stages, seen, newest)
        if newest < last:
            _go_on(stages, recipe, min(n for n in (*left, last) if n > newest), attempt)
    memory.begin_preview(_lane(seen.stage))
    return ready[seen.stage]


def _basis(stages: Sequence[Dataset], seen: _Seen, newest: int) -> None:
    shown, whole = stages[seen.stage or 0], stages[-1]
    own, every = len(shown.class_counts), len(whole.class_counts)
    words.note(
        f"A preview from {len(shown.items):,} of {len(whole.items):,} images"
        + f", in {own:,} of {every:,} classes" * (own < every)
        + ". Downloads and decisions wait for the whole."
    )
    if newest != seen.stage:
        more = f"{'all ' * (stages[newest] is whole)}{len(stages[newest].items):,}"
        st.button(f"Show {more}", type="primary", on_click=setattr, args=(seen, "stage", None))


def _go_on(
    stages: Sequence[Dataset],
    recipe: Recipe,
    stage: int,
    attempt: Callable[[int, memory.Mode], object],
) -> None:
    """One progress bar: of the describing, and after that of the next analysis."""
    last = len(stages) - 1
    described = len(context.describing(stages[last].whole or stages[last], recipe))
    if described == last > stage and len(stages[stage].items) > QUICK:
        jobs.abandon(_lane(stage))  # it would only hold up the whole
        stage = last
    if described >= stage:
        with suppress(jobs.Waiting):
            attempt(stage, "open" if described == last else "quiet")
            jobs.look_again()


def _lane(stage: int) -> str:
    return f"-of-sample-{stage}"
