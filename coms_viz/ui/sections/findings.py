"""The Inspect page's summary, findings and downloads."""

from collections.abc import Sequence

import streamlit as st

from coms_viz.analysis.curation.inspection import Finding, Inspection, finding_rows
from coms_viz.analysis.curation.survey import survey
from coms_viz.data.dataset import Dataset
from coms_viz.data.exports import item_rows, to_csv, to_zip
from coms_viz.pipeline.export import signatures_file
from coms_viz.pipeline.presets import Preset
from coms_viz.plots import scores, style
from coms_viz.progress import Progress
from coms_viz.ui import jobs, view
from coms_viz.ui.widgets import charts, controls, gallery, words

_MOST_BARS, _OUTLIERS_A_PAGE = 20, 4


def headline(inspection: Inspection) -> None:
    corpus = inspection.corpus
    counts = (
        (inspection.duplicates, "group", " of copies"),
        (inspection.label_issues, "doubtful label", ""),
        (inspection.outliers, "outlier", ""),
        (inspection.poor_pictures, "poor picture", ""),
        (inspection.lookalikes, "group", " of look-alikes"),
    )
    found = ", ".join(words.count(len(own), noun) + rest for own, noun, rest in counts if own)
    classes = f" in {words.count(len(corpus.classes), 'class')}" if corpus.classes else ""
    unchecked = corpus.classes and inspection.estimated_wrong_labels is None
    words.lead(
        f"{words.count(len(corpus), 'image')}{classes}: {found or 'nothing wrong was found'}."
        + (" The labels could not be checked." if unchecked else "")
    )


def _card(finding: Finding) -> gallery.Card:
    item, group = finding.item, finding.details.get("group")
    lines = (gallery.label_of(item), item.name, finding.evidence)
    return gallery.Card(item, lines, tinted=isinstance(group, int) and group % 2 == 1)


def _show(
    inspection: Inspection, findings: Sequence[Finding], name: str, export: bool = True
) -> None:
    gallery.gallery(
        inspection.listed,
        gallery.Cards(findings, _card),
        name,
        width=120,
        export=export and (lambda: finding_rows(findings)),
    )


def _list(inspection: Inspection, kind: str, name: str, caption: str) -> None:
    findings = inspection.by_kind[kind]
    words.note(f"{inspection.notes.get(kind, '')} {caption if findings else 'None is listed.'}")
    _show(inspection, findings, name)


def copies(inspection: Inspection) -> None:
    caption = (
        "Each group is one picture, resized, recompressed, toned, cropped, mirrored or turned."
        " The first is the one to keep, and the others were each compared with it."
    )
    _list(inspection, "Copies", "copies", caption)


def lookalikes(inspection: Inspection) -> None:
    caption = (
        "Each group is different shots of one thing, such as a burst or overlapping views."
        " They are not copies, but they stay on one side of a split."
    )
    _list(inspection, "Look-alikes", "lookalikes", caption)


def label_issues(inspection: Inspection) -> None:
    caption = (
        "The labels below are more likely wrong than right. To mend some, download the CSV,"
        " edit its label column, and load it under Labels."
    )
    _list(inspection, "Doubtful labels", "doubtful-labels", caption)
    if unlikely := inspection.unlikely_label_issues:
        title = f"{words.count(len(unlikely), 'label')} less likely to be wrong"
        if controls.toggle(f"Show {title}", view.Inspect.unlikely):
            _show(inspection, unlikely, "unlikely-labels")


def outliers(inspection: Inspection) -> None:
    options = {"": "All classes"} | {f"={name}": name for name in inspection.corpus.classes}
    label = (
        controls.select(
            "Class", view.Inspect.among, options, label_visibility="collapsed", width=240
        )[1:]
        if inspection.corpus.classes
        else ""
    ) or None
    found = [finding for finding in inspection.outliers if label in (None, finding.item.label)]
    words.note(
        "Each outlined picture stands out by more than a clean class of its size would give."
        " Its nearest classmates are beside it."
        if found
        else "No picture stands out by more than a clean class of its size would give."
    )
    if found:
        _beside_classmates(inspection, found)
    least, most = inspection.extremes(label, 8)
    if least:
        words.note("The least typical of the rest. Every class has some.")
        _show(inspection, least, "least-typical", export=False)
        words.note("The most typical.")
        _show(inspection, most, "typical", export=False)


def _beside_classmates(inspection: Inspection, findings: Sequence[Finding]) -> None:
    grid = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = findings[
            controls.page_of("outliers", len(findings), _OUTLIERS_A_PAGE, findings[0].item.path)
        ]
        words.download("CSV", "outliers.csv", lambda: to_csv(finding_rows(findings)))
        words.download("Images", "outliers.zip", lambda: to_zip(f.item for f in findings))
    for number, finding in enumerate(shown):
        if number % 2 == 0:
            pair = grid.columns(2, gap="large")
        with pair[number % 2]:
            cards = [_card(finding), *(gallery.Card(i, ("", i.name)) for i in finding.beside)]
            name = f"outlier-{number}"
            gallery.gallery(inspection.listed, cards, name, width=100, chosen=finding.item)


def poor_pictures(inspection: Inspection) -> None:
    caption = "Dark, near-blank, blown-out and blurred pictures, the worst of each first."
    _list(inspection, "Poor pictures", "poor-pictures", caption)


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
    with controls.popover("Download", "downloads", icon=":material/download:") as opened:
        if not opened:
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
                "report", (dataset, preset), lambda progress: _report(dataset, preset, progress)
            ):
                words.download("Report (HTML)", "report.html", lambda: page)


def _report(dataset: Dataset, preset: Preset, progress: Progress) -> str:
    from coms_viz.plots.report import report

    return report(survey(dataset, preset, progress))
