"""What every page starts from: the chosen dataset and preset, and the signatures of the two."""

from collections.abc import Iterator, Sequence
from typing import Any

import streamlit as st

from coms_viz.data.dataset import Dataset
from coms_viz.data.exports import outcome_rows
from coms_viz.data.text import some
from coms_viz.pipeline.corpus import Corpus, coms_recipe
from coms_viz.pipeline.matrix import Recipe, SignatureMatrix, signature_matrices
from coms_viz.pipeline.presets import Preset
from coms_viz.pipeline.products import Product
from coms_viz.pipeline.review import Review
from coms_viz.pipeline.samples import samples
from coms_viz.pipeline.subsets import subset
from coms_viz.progress import Progress
from coms_viz.ui import jobs
from coms_viz.ui.inputs import labels, presets, sources
from coms_viz.ui.memory import remembered
from coms_viz.ui.view import App
from coms_viz.ui.widgets import words


def source() -> str:
    return App.data.text or next(iter(sources.served()), sources.SAMPLE)


def review() -> Review:
    return labels.review_of(sources.with_shots(source()))


def dataset() -> Dataset:
    """The chosen dataset with the chosen labels, as the visitor's review leaves it."""
    return review().dataset


def preset() -> Preset:
    return presets.current()


samples_of = remembered(samples)


def describing(
    whole: Dataset, recipe: Recipe, name: str = "signatures", along: Sequence[Product] = ()
) -> list[SignatureMatrix | None]:
    """What is described so far: None for each sample after the first, and then the whole."""

    def work(progress: Progress) -> Iterator[SignatureMatrix | None]:
        def of_all(stage: str, done: int, total: int) -> None:
            progress(stage, done, total + ahead)

        for sample in samples_of(whole, recipe)[1:]:
            ahead = len(whole.items) - len(sample.items)
            signature_matrices(sample, [recipe], of_all)
            yield None
        yield signature_matrices(whole, [recipe], progress, along=along)[0]

    return jobs.stream(name, (whole.files_fingerprint, recipe), work)


def matrix(
    chosen: Dataset, recipe: Recipe, name: str = "signatures", along: Sequence[Product] = ()
) -> SignatureMatrix:
    """It is keyed by the files alone, dropped ones too, so a review's decisions find it ready."""
    found = next(filter(None, describing(chosen.whole or chosen, recipe, name, along)), None)
    if not found:
        raise jobs.Waiting
    if not chosen.whole:
        return found
    reads = (chosen.files_fingerprint, found)
    return jobs.result(f"{name}-kept", reads, lambda progress: subset(found, chosen))


_laid_over = remembered(Corpus.of)


def described(chosen: Dataset, using: Preset, along: Sequence[Product] = ()) -> Corpus:
    return _laid_over(chosen, matrix(chosen, coms_recipe([using]), along=along))


def corpus(chosen: Dataset, using: Preset) -> Corpus:
    """As `described`, with a line on what was skipped."""
    found = described(chosen, using)
    report_skipped(found.dataset)
    return found


def report_skipped(usable: Dataset, name: str = "skipped") -> None:
    """In one folded line: how it was read, what a sheet did, and the files that were skipped.

    Two such reports on one page need different names.
    """
    report, parts = usable.label_report, []
    if report:
        parts.append(f"Your sheet changed {words.count(len(report.changes), 'label')}")
        if report.unmatched_rows:
            parts.append(f"{words.count(len(report.unmatched_rows), 'row')} matched no file")
        if report.files_without_row:
            parts.append(f"{words.count(len(report.files_without_row), 'file')} had no row")
    if usable.skipped:
        parts.append(f"{words.count(len(usable.skipped), 'file')} skipped")
    if usable.notes:
        parts.append(f"{words.count(len(usable.notes), 'note')} on how the files were read")
    if not parts:
        return
    lazily: dict[str, Any] = {"key": f"{name}-report", "on_change": "rerun"} if report else {}
    with (panel := st.expander("; ".join(parts), **lazily)):
        for note in usable.notes:
            words.note(note)
        if usable.skipped:
            rows = [{"file": entry.path, "reason": entry.reason} for entry in usable.skipped]
            words.table(rows, name, 200)
        if report and panel.open:
            words.table(
                outcome_rows(usable),
                "label-changes" if name == "skipped" else f"{name}-labels",
                240,
            )
    if report and (new := report.new_classes):
        words.note(f"It adds {words.count(len(new), 'class')}: {some(new, 8)}. Check the spelling.")
