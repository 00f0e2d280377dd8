"""What the visitor leaves the Inspect page with."""

import io

import streamlit as st

from coms_viz.analysis.curation.api import cleaning_of
from coms_viz.analysis.curation.survey import survey
from coms_viz.data import limits
from coms_viz.data.exports import item_rows, to_csv
from coms_viz.data.reviews.outcome import Outcome
from coms_viz.pipeline.corpus import Corpus, coms_recipe
from coms_viz.pipeline.export import signatures_file
from coms_viz.pipeline.presets import Preset
from coms_viz.pipeline.review import Review
from coms_viz.pipeline.subsets import subset
from coms_viz.progress import Progress
from coms_viz.ui import jobs
from coms_viz.ui.inputs import context
from coms_viz.ui.memory import is_preview
from coms_viz.ui.widgets import controls, words


def menu(review: Review, preset: Preset) -> None:
    """Call it in a horizontal container. Nothing is made until it is asked for."""
    with controls.popover("Download", "downloads", icon=":material/download:") as opened:
        if opened and is_preview():
            words.note("Downloads wait until the page shows the whole dataset.")
        elif opened:
            with st.container(width=340):
                _cleaned(review.outcome)
                _lists(review, preset)
                _report(review, preset)


def _cleaned(outcome: Outcome) -> None:
    def archive() -> bytes:
        cleaning_of(outcome).write_zip(buffer := io.BytesIO())
        return buffer.getvalue()

    size = sum(file.size for file in {item.file for item in outcome.dataset.items})
    if size <= limits.MAX_DOWNLOAD_BYTES:
        words.download(
            f"Cleaned dataset (zip, {max(size / 1e6, 1):,.0f} MB)", "cleaned.zip", archive
        )
    else:
        words.note(
            f"At {size / limits.GB:.1f} GB, the cleaned dataset is too large for a browser."
            " Download your review, and run: coms-viz clean DATASET -o FOLDER --review review.jsonl"
        )
    words.download("Only its sheet (CSV)", "cleaned.csv", lambda: cleaning_of(outcome).sheet())


def _lists(review: Review, preset: Preset) -> None:
    dataset, matrix = review.dataset, context.matrix(review.original, coms_recipe([preset]))
    words.download(
        "All files and labels (CSV)",
        "labels.csv",
        lambda: to_csv([row for item in dataset.items for row in item_rows(item)]),
    )
    if (size := 4 * matrix.vectors.size) > limits.MAX_DOWNLOAD_BYTES:
        words.note(
            f"At {size / limits.GB:.1f} GB, the signatures are too large for a browser."
            " Run: coms-viz signatures DATASET -o signatures.npz"
        )
        return
    words.download(
        "Signatures (NumPy)",
        "signatures.npz",
        lambda: signatures_file(Corpus.of(dataset, subset(matrix, dataset)), [preset]),
    )


def _report(review: Review, preset: Preset) -> None:
    def work(progress: Progress) -> str:
        from coms_viz.plots.report import report

        return report(survey(review.since_labelled(), preset, progress))

    reads = (review.outcome, preset)
    if st.session_state.get("report-of") != hash(reads):
        asked = {"report-of": hash(reads)}
        st.button("Make a report", on_click=st.session_state.update, args=(asked,))
    elif page := jobs.peek("report", reads, work):
        words.download("Report (HTML)", "report.html", lambda: page)
