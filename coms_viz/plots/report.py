"""A dataset's report as one HTML file that opens offline."""

from collections.abc import Sequence
from html import escape

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from coms_viz.analysis.curation.inspection import Finding
from coms_viz.analysis.curation.survey import Survey
from coms_viz.analysis.evaluation.results import comparison_rows
from coms_viz.data.cleaning import Cleaning
from coms_viz.data.exports import Row
from coms_viz.plots import figure_one, markup, matrices, scores, style
from coms_viz.plots.differences import report_section

_STYLE = f"""
body {{ font: 16px/1.5 system-ui, sans-serif; color: {style.INK}; }}
body {{ max-width: 1100px; margin: 2rem auto; padding: 0 1rem; }}
h2 {{ margin-top: 2.5rem; border-bottom: 1px solid {style.GRID}; }}
p, figcaption {{ color: {style.MUTED}; }}
p.verdict {{ color: inherit; font-size: 1.15rem; }}
summary {{ cursor: pointer; margin: .6rem 0; }}
.pair {{ display: grid; grid-template-columns: repeat(auto-fit, minmax(420px, 1fr)); gap: 1.5rem; }}
.pictures {{ display: grid; grid-template-columns: repeat(auto-fill, 165px); gap: 1rem; }}
figure {{ margin: 0; font-size: 13px; overflow-wrap: anywhere; }}
.beside img {{ width: 52px; height: 52px; margin-right: 2px; object-fit: cover; }}
{markup.TABLE_STYLE}"""
_OFFLINE = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline';"
    " img-src data: blob:"
)


def report(survey: Survey) -> str:
    dataset = survey.inspection.corpus.dataset
    counts = [{"class": name, "images": count} for name, count in dataset.class_counts.items()]
    body = [
        f"<h1>{escape(dataset.name)}</h1>",
        *(f'<p class="verdict">{escape(sentence)}</p>' for sentence in survey.verdict),
        _say(
            f"What follows is of {len(dataset.items):,} images in {len(counts)} classes,"
            f" described with the {survey.preset.name} preset."
            + " Labels are those of a loaded table."
            * bool(dataset.label_report)
        ),
        "<h2>Findings</h2>",
        *(
            _findings(survey, title, findings)
            for title, findings in survey.inspection.by_kind.items()
        ),
        *_decisions(survey),
        f"<h2>Does test differ from train?</h2>{report_section(survey.splits)}"
        if survey.splits
        else "",
        *_classifiers(survey),
        *map(_say, survey.notes),
        *_classes(survey),
        "<h2>Files</h2>",
        markup.table(counts) if counts else "",
        "<h3>Skipped</h3>"
        + markup.table([{"file": s.path, "reason": s.reason} for s in dataset.skipped])
        if dataset.skipped
        else "",
    ]
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8"><meta name="viewport"'
        ' content="width=device-width">'
        '<meta http-equiv="Content-Security-Policy"'
        f' content="{_OFFLINE}"><title>{escape(dataset.name)}</title>'
        f"<style>{_STYLE}</style><script>{get_plotlyjs()}</script></head><body>{''.join(body)}</body></html>"
    )


def _classes(survey: Survey) -> list[str]:
    if not (classes := survey.classes):
        return []
    labels, pair = survey.shown_classes, classes.telling_pairs[0]
    examples = [
        [survey.thumbnails[item] for item in classes.examples(label, 4)] for label in labels
    ]
    names = [classes.dimensions[dimension] for dimension in pair]
    parts = [
        "<h2>How the classes differ</h2>",
        _chart(
            figure_one.figure_one(classes.panels(labels, pair), examples, names, classes.names),
            figure_one.height(len(labels)),
        ),
        _say(
            f"{classes.sentence(pair)} It shows {len(labels)} of {len(classes.names)} classes."
            " Drag a surface to turn it."
        ),
    ]
    if len(classes.names) > 1:
        parts.append(_chart(matrices.class_distances(classes.distances, classes.names), 420))
    if nearest := survey.nearest:
        title = f"The nearest classes: {' and '.join(nearest.names)}"
        parts += [f"<h3>{escape(title)}</h3>", report_section(nearest)]
    return parts


def _classifiers(survey: Survey) -> list[str]:
    if not survey.results:
        return []
    coms = survey.results[0]
    charts = _chart(scores.accuracies(survey.results), 300) + _chart(
        matrices.confusion(coms.confusion, coms.classes), 420
    )
    return [
        "<h2>How well they can be told apart</h2>",
        f'<div class="pair">{charts}</div>',
        _say(
            f"Scored on held-out images, by {survey.protocol}."
            " The confusion matrix is that of COMS."
        ),
        markup.table(comparison_rows(survey.results)),
    ]


def _findings(survey: Survey, title: str, findings: Sequence[Finding]) -> str:
    shown, rest = findings[: survey.most_findings], findings[survey.most_findings :]
    note = f"{survey.inspection.notes.get(title, '')} {'' if findings else 'None is listed.'}"
    cards = "".join(_card(survey, finding) for finding in shown)
    rows = [
        {"file": f.item.path, "label": ", ".join(f.item.labels), "evidence": f.evidence}
        for f in rest
    ]
    return (
        f'<h3>{title}</h3>{_say(note.strip())}<div class="pictures">{cards}</div>'
        f"{_folded(f'The other {len(rest):,}', rows)}"
    )


def _decisions(survey: Survey) -> list[str]:
    changes = Cleaning(survey.outcome)
    lists = {"Dropped": changes.dropped, "Relabelled": changes.relabelled}
    folded = [_folded(f"{name}: {len(rows):,}", rows) for name, rows in lists.items() if rows]
    return ["<h2>Decisions</h2>", *folded] if folded else []


def _folded(title: str, rows: Sequence[Row]) -> str:
    return f"<details><summary>{title}</summary>{markup.table(rows)}</details>" if rows else ""


def _card(survey: Survey, finding: Finding) -> str:
    picture, *beside = (
        f'<img alt="" src="{style.data_uri(survey.thumbnails[item] or b"")}">'
        for item in (finding.item, *finding.beside)
    )
    classmates = f'<div class="beside">{"".join(beside)}</div>its nearest classmates' * bool(beside)
    return (
        f"<figure>{picture}<figcaption><b>{escape(', '.join(finding.item.labels))}</b><br>"
        f"{escape(finding.item.path)}<br>{escape(finding.evidence)}{classmates}</figcaption></figure>"
    )


def _chart(figure: go.Figure, height: int) -> str:
    config = {"displaylogo": False, "showSendToCloud": False, "responsive": True}
    return figure.to_html(
        config,
        include_plotlyjs=False,
        full_html=False,
        default_height=f"{height}px",
        validate=False,
    )


def _say(words: str) -> str:
    return f"<p>{escape(words)}</p>"
