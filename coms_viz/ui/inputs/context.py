"""What every page starts from: the chosen dataset and preset, and the signatures of the two."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from coms_viz.data.dataset import Dataset
from coms_viz.data.exports import outcome_rows
from coms_viz.data.text import some
from coms_viz.errors import InputError
from coms_viz.features.detectors import DETECTORS
from coms_viz.features.keypoints import DESCRIPTORS, Keypoints
from coms_viz.pipeline.corpus import Corpus, coms_recipe
from coms_viz.pipeline.matrix import Recipe, SignatureMatrix, signature_matrices
from coms_viz.pipeline.presets import PRESETS, Preset
from coms_viz.progress import Progress
from coms_viz.signatures.meda import BINNINGS
from coms_viz.ui import jobs
from coms_viz.ui.inputs import labels, sources
from coms_viz.ui.memory import remembered
from coms_viz.ui.view import App
from coms_viz.ui.widgets import words


def source() -> str:
    return App.data.text or next(iter(sources.served()), sources.SAMPLE)


def dataset() -> Dataset:
    """The chosen dataset with the chosen labels."""
    return labels.applied(sources.with_shots(source()))


def preset_name() -> str:
    return App.preset.among(PRESETS, st.session_state.get("page-preset"))


def preset() -> Preset:
    """The chosen preset with the visitor's adjustments, ready for use."""
    return ready(adjusted(PRESETS[preset_name()]))


def adjusted(base: Preset) -> Preset:
    extractor, coms = base.extractor, base.coms
    if isinstance(extractor, Keypoints):
        extractor = Keypoints.of(
            App.detector.among(DETECTORS, extractor.detector),
            App.descriptor.among(DESCRIPTORS, extractor.descriptor),
            App.keypoints.get(extractor.count),
        )
    coms = replace(
        coms,
        bins=App.bins.get(coms.bins),
        binning=App.binning.among(BINNINGS, coms.binning),  # type: ignore[arg-type]
        margins=App.margins.among(("kde", "rank"), coms.margins),  # type: ignore[arg-type]
    )
    return replace(base, extractor=extractor, coms=coms)


def drop_adjustments() -> None:
    for parameter in (
        App.detector,
        App.descriptor,
        App.keypoints,
        App.bins,
        App.binning,
        App.margins,
    ):
        parameter.set(None)


def ready(chosen: Preset) -> Preset:
    """If the preset has something to announce, such as a download, wait for the visitor's word."""
    notice = chosen.extractor.notice()
    agreed = st.session_state.setdefault("agreed", set())
    if notice and chosen.name not in agreed:
        st.info(words.literal(notice))
        st.button("Go ahead", type="primary", on_click=agreed.add, args=(chosen.name,))
        raise jobs.Waiting
    if notice:

        def prepare(progress: Progress) -> bool:
            chosen.extractor.prepare(progress)
            return True

        try:
            jobs.result(f"prepare-{chosen.name}", chosen.extractor, prepare)
        except InputError:
            agreed.discard(chosen.name)
            raise
    return chosen


def matrix(
    chosen: Dataset, recipe: Recipe, name: str = "signatures", along: Recipe = ()
) -> SignatureMatrix:
    """It is keyed by the files alone, so new labels find it ready."""
    work = partial(signature_matrices, chosen, [recipe], along=along)
    return jobs.result(name, (chosen.files_fingerprint, recipe), work)[0]


_laid_over = remembered(Corpus.of)


def corpus(chosen: Dataset, using: Preset) -> Corpus:
    found = _laid_over(chosen, matrix(chosen, coms_recipe([using])))
    report_skipped(found.dataset)
    return found


def report_skipped(usable: Dataset, name: str = "skipped") -> None:
    """In one folded line: how it was read, what a sheet did, and the files that were skipped.

    Two such reports on one page need different names.
    """
    report, parts = usable.label_report, []
    if report:
        parts += [
            f"Your sheet changed {words.count(len(report.changes), 'label')}",
            f"{words.count(len(report.unmatched_rows), 'row')} matched no file",
            f"{words.count(len(report.files_without_row), 'file')} had no row",
        ]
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
