"""What every page starts from: the chosen dataset and preset, and the signatures of the two."""

from dataclasses import replace

import streamlit as st

from coms_viz.data.dataset import Dataset
from coms_viz.data.exports import outcome_rows
from coms_viz.errors import InputError
from coms_viz.features.detectors import DETECTORS
from coms_viz.features.keypoints import DESCRIPTORS, Keypoints
from coms_viz.pipeline.corpus import Corpus, corpus_of
from coms_viz.pipeline.presets import PRESETS, Preset
from coms_viz.progress import Progress
from coms_viz.signatures.meda import BINNINGS
from coms_viz.ui import jobs, labels, sources, state, words

KEYPOINT_RANGE = (50, 2000)
BIN_RANGE = (2, 30)


def source() -> str:
    return state.text("data") or next(iter(sources.served()), sources.SAMPLE)


def dataset() -> Dataset:
    """The chosen dataset with the chosen labels."""
    return labels.applied(sources.with_shots(source()))


def preset_name() -> str:
    return state.option("preset", tuple(PRESETS), st.session_state.get("page-preset"))


def preset() -> Preset:
    """The chosen preset with the visitor's adjustments, ready for use."""
    return ready(adjusted(PRESETS[preset_name()]))


def adjusted(base: Preset) -> Preset:
    extractor, coms = base.extractor, base.coms
    if isinstance(extractor, Keypoints):
        extractor = Keypoints.of(
            state.option("detector", tuple(DETECTORS), extractor.detector),
            state.option("descriptor", tuple(DESCRIPTORS), extractor.descriptor),
            state.number("keypoints", *KEYPOINT_RANGE, extractor.count),
        )
    coms = replace(
        coms,
        bins=state.number("bins", *BIN_RANGE, coms.bins),
        binning=state.option("binning", BINNINGS, coms.binning),  # type: ignore[arg-type]
        margins=state.option("margins", ("kde", "rank"), coms.margins),  # type: ignore[arg-type]
    )
    return replace(base, extractor=extractor, coms=coms)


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
            jobs.result(f"prepare-{chosen.name}", None, chosen.extractor, prepare)
        except InputError:
            agreed.discard(chosen.name)
            raise
    return chosen


def corpus(chosen: Dataset, using: Preset) -> Corpus:
    found = jobs.result(
        "signatures", chosen, using, lambda progress: corpus_of(chosen, [using], progress)
    )
    report_skipped(found.dataset)
    return found


def report_skipped(usable: Dataset) -> None:
    """Name the files that were skipped, and say what a sheet of labels did."""
    if report := usable.label_report:
        parts = (
            f"Your sheet changed {words.count(len(report.changes), 'label')}",
            f"{words.count(len(report.unmatched_rows), 'row')} matched no file",
            f"{words.count(len(report.files_without_row), 'file')} had no row",
        )
        with (panel := st.expander("; ".join(parts), key="label-changes", on_change="rerun")):
            if panel.open:
                words.table(outcome_rows(usable), "label-changes", 240)
        if new := report.new_classes:
            listed = ", ".join(new[:8]) + ", …" * (len(new) > 8)
            words.note(f"It adds {words.count(len(new), 'class')}: {listed}. Check the spelling.")
    if usable.skipped:
        with st.expander(f"{words.count(len(usable.skipped), 'file')} skipped"):
            words.table(
                [{"file": entry.path, "reason": entry.reason} for entry in usable.skipped],
                "skipped",
                200,
            )
