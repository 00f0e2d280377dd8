"""The Inspect page's summary, findings and downloads."""

from collections.abc import Sequence

import streamlit as st

from coms_viz.analysis.curation.inspection import Finding, Inspection, finding_rows
from coms_viz.analysis.curation.survey import survey
from coms_viz.data.dataset import Dataset
from coms_viz.data.exports import item_rows, to_csv
from coms_viz.pipeline.export import signatures_file
from coms_viz.pipeline.presets import Preset
from coms_viz.plots import scores, style
from coms_viz.progress import Progress
from coms_viz.ui import charts, gallery, jobs, state, words

_MOST_BARS = 20


def headline(inspection: Inspection) -> None:
    corpus = inspection.corpus
    counts = (
        words.count(len(inspection.duplicates), "group") + " of copies",
        words.count(len(inspection.label_issues), "doubtful label"),
        words.count(len(inspection.outliers), "outlier"),
        words.count(len(inspection.flawed), "poor picture"),
    )
    words.lead(
        f"{words.count(len(corpus), 'image')} in {words.count(len(corpus.classes), 'class')}:"
        f" {', '.join(counts)}."
    )


def _card(finding: Finding) -> gallery.Card:
    item, group = finding.item, finding.details.get("group")
    lines = (gallery.label_of(item), item.name, finding.evidence)
    return gallery.Card(item, lines, tinted=isinstance(group, int) and group % 2 == 1)


def _show(
    inspection: Inspection, findings: Sequence[Finding], name: str, caption: str, per_page: int = 24
) -> None:
    words.note(caption if findings else "None found.")
    cards = gallery.Cards(
        findings,
        _card,
    )
    gallery.gallery(
        inspection.listed,
        cards,
        name,
        per_page=per_page,
        width=120,
        export=lambda: finding_rows(findings),
    )


def copies(inspection: Inspection) -> None:
    findings = inspection.by_kind["Copies"]
    caption = (
        "Pictures with one number are copies: their fine detail agrees once aligned."
        " Those that cross classes or leak into the test set come first."
    )
    _show(inspection, findings, "copies", caption)


def doubtful_labels(inspection: Inspection) -> None:
    caption = (
        "A model that had not seen the image scored another class above its label; both scores"
        " are shown. A wide gap and a low score for the label rank first."
        " To mend some, download the CSV, edit its label column, and load it under Labels."
    )
    _show(inspection, inspection.label_issues, "doubtful-labels", caption)


def outliers(inspection: Inspection) -> None:
    options = {"": "All classes"} | {f"={name}": name for name in inspection.corpus.classes}
    chosen = (
        state.select("Class", "among", options, label_visibility="collapsed", width=240)
        if inspection.corpus.classes
        else ""
    )
    odd, typical = inspection.extremes(chosen[1:] or None, 8)
    if chosen:
        _show(inspection, odd, "outliers", "The least like their classmates.")
    else:
        _show(
            inspection,
            inspection.outliers,
            "outliers",
            "Far from all their classmates, compared with how near those lie to each other.",
            8,
        )
    _show(inspection, typical, "typical", "The most typical.")


def poor_pictures(inspection: Inspection) -> None:
    _show(
        inspection,
        inspection.flawed,
        "poor-pictures",
        "Dark, near-blank, blown-out and blurred pictures, the worst of each first.",
    )


def summary(inspection: Inspection) -> None:
    counts = inspection.corpus.dataset.class_counts
    left, middle, right = st.columns([5, 3.5, 3.5], gap="medium")
    with left:
        names = sorted(counts, key=lambda name: -counts[name])[:_MOST_BARS]
        if names:
            colours = [style.class_colour(name, inspection.corpus.classes) for name in names]
            title = (
                "Class sizes" if len(names) == len(counts) else f"The {len(names)} largest classes"
            )
            figure = scores.bars(
                names, [counts[name] for name in names], title, "images", colours, ","
            )
            charts.chart(
                figure,
                "class-sizes",
                min(110 + 32 * len(names), 480),
                "Accuracy here counts every class alike, whatever its size.",
            )
    with middle:
        if counts:
            words.table(
                [{"class": name, "images": count} for name, count in counts.items()], "classes"
            )
    with right:
        words.table(
            [
                {"size in pixels": f"{w} × {h}", "images": n}
                for (w, h), n in inspection.sizes.most_common()
            ],
            "sizes",
        )


def downloads(inspection: Inspection, preset: Preset) -> None:
    """Call it in a horizontal container."""
    corpus, dataset = inspection.corpus, inspection.listed
    with (
        panel := st.popover(
            "Download", icon=":material/download:", key="downloads", on_change="rerun"
        )
    ):
        if not panel.open:
            return
        words.download(
            "All files and labels (CSV)",
            "labels.csv",
            lambda: to_csv([row for item in dataset.items for row in item_rows(item)]),
        )
        words.download(
            "Signatures (NumPy)", "signatures.npz", lambda: signatures_file(corpus, [preset])
        )
        with st.container(width=320):
            if page := jobs.peek(
                "report", dataset, preset, lambda progress: _report(dataset, preset, progress)
            ):
                words.download("Report (HTML)", "report.html", lambda: page)


def _report(dataset: Dataset, preset: Preset, progress: Progress) -> str:
    from coms_viz.plots.report import report

    return report(survey(dataset, preset, progress))
