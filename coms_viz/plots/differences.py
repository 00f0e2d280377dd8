"""How two groups differ: a trait's values in each, their mix of classes, and painted photos."""

from html import escape

import numpy as np
import plotly.graph_objects as go

from coms_viz.analysis.comparison.comparison import Comparison
from coms_viz.analysis.comparison.difference import Difference, Sentence
from coms_viz.analysis.comparison.evidence import Exhibit, exhibits
from coms_viz.arrays import Pixels
from coms_viz.data import images
from coms_viz.features.traits import TRAITS
from coms_viz.plots import markup, style

_MOST_CLASSES = 12
_OUTLINE = (255, 45, 135)


def group_colours(comparison: Comparison) -> list[str]:
    """Classes keep their own colours."""
    classes = comparison.sides.corpus.classes
    if comparison.sides.column == "label":
        return [style.class_colour(name, classes) for name in comparison.names]
    return [style.MUTED, style.BLUE]


def sentence_chart(comparison: Comparison, sentence: Sentence) -> go.Figure:
    """A dot for each picture, in the order of `comparison.rows`, and each group's middle half."""
    found = comparison.difference
    assert found
    second = found.sample.second
    if sentence.of_mix:
        return _mix(found, group_colours(comparison))
    if sentence.trait is None:
        values, title = found.pictures.scores, "The classifier's score for left-out pictures"
        ends = [f"like {style.text(name)}" for name in found.names]
    else:
        trait = TRAITS[sentence.trait]
        values, title = (
            found.sample.traits[:, sentence.trait],
            trait.name[0].upper() + trait.name[1:],
        )
        ends = [
            words.format("").split(",")[0].split(maxsplit=1)[1] for words in (trait.low, trait.high)
        ]
    colours = group_colours(comparison)
    heights = second + np.random.default_rng(0).uniform(-0.28, 0.28, len(values))
    size = 9 if len(values) < 150 else 5
    traces = [style.dots(np.c_[values, heights], [colours[int(own)] for own in second], size, 0.7)]
    shapes = []
    for group, colour in enumerate(colours):
        low, middle, high = np.quantile(values[second == group], [0.25, 0.5, 0.75]).tolist()
        span = {"y0": group - 0.36, "y1": group + 0.36}
        box = {"fillcolor": colour, "opacity": 0.14, "line": {"width": 0}, "layer": "below"}
        shapes += [
            {"type": "rect", "x0": low, "x1": high, **span, **box},
            {"type": "line", "x0": middle, "x1": middle, **span, "line": {"color": style.INK}},
        ]
    names = [style.text(name if len(name) < 25 else f"{name[:23]}…") for name in found.names]
    return style.figure(
        traces,
        title,
        xaxis=style.axis(f"← {ends[0]}   ·   {ends[1]} →".replace("in the upper part", "above")),
        yaxis=style.axis("", (-0.5, 1.5), tickvals=[0, 1], ticktext=names, showgrid=False),
        shapes=shapes,
    )


def _mix(found: Difference, colours: list[str]) -> go.Figure:
    shown = np.argsort(-np.abs(np.diff(found.mix))[:, 0], kind="stable")[:_MOST_CLASSES]
    traces = [
        {
            "type": "bar",
            "name": style.text(name),
            "x": [style.text(found.class_names[label]) for label in shown],
            "y": style.compact(shares),
            "marker": {"color": colour},
        }
        for name, shares, colour in zip(found.names, found.mix[shown].T, colours, strict=True)
    ]
    return style.figure(
        traces,
        "The mix of classes",
        xaxis=style.axis(type="category"),
        yaxis=style.axis("share of the group", tickformat=".0%"),
        showlegend=True,
    )


def painted(exhibit: Exhibit, side: int = 420) -> Pixels:
    """The evidence keeps its colours, which may be the point, and is outlined. The rest fades."""
    import cv2

    small = images.within(exhibit.pixels, side)
    smooth = cv2.GaussianBlur(exhibit.evidence, (0, 0), 1)
    strength = images.resize(smooth / max(float(smooth.max()), 1e-9), *small.shape[1::-1])
    inside = strength > 0.45
    faded = (70 + 120 * images.grey(small))[..., None] * 0.65 + small * 0.35
    shown = np.where(inside[..., None], small, faded).astype(np.uint8)
    outlines = cv2.findContours(inside.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    return cv2.drawContours(shown, outlines, -1, _OUTLINE, 2, cv2.LINE_AA)


def support(found: Difference, sentence: Sentence) -> str:
    """The numbers behind a sentence."""
    if sentence.trait is None:
        return ""
    pairs = "pairs of pictures" + " of one class" * (found.strata is not None)
    share = max(sentence.auc, 1 - sentence.auc)
    return f"True of {int(100 * share)}% of {pairs}; {found.p_text(sentence.p_value)}, corrected."


def report_section(comparison: Comparison) -> str:
    """HTML with no heading. Its charts need the page to have loaded plotly.js."""
    parts = [f"<p><b>{escape(comparison.verdict)}</b></p>"]
    for sentence in comparison.difference.sentences if comparison.difference else ():
        assert comparison.difference
        chart = sentence_chart(comparison, sentence).to_html(
            {"displaylogo": False, "showSendToCloud": False, "responsive": True},
            include_plotlyjs=False,
            full_html=False,
            default_height="240px",
            validate=False,
        )
        photos = "".join(
            f"<figure>{''.join(map(_photo, own))}<figcaption>{escape(name)}</figcaption></figure>"
            for name, own in zip(
                comparison.names[::-1], exhibits(comparison, sentence, 3)[::-1], strict=False
            )
        )
        parts.append(
            f"<h4>{escape(sentence.text)}</h4><p>{escape(support(comparison.difference, sentence))}"
            f'</p><div class="pair">{chart}<div>{photos}</div></div>'
        )
    parts += [f"<p>{escape(text)}</p>" for text in (*comparison.causes, *comparison.notes)]
    parts += [
        f"<h4>{title}</h4>{markup.table(rows)}" for title, rows in comparison.tables().items()
    ]
    return "".join(parts)


def _photo(exhibit: Exhibit) -> str:
    source = style.data_uri(images.jpeg(painted(exhibit, 280)))
    look = "max-width:32%;max-height:110px;margin-right:1%"
    return f'<img alt="{escape(exhibit.item.path)}" style="{look}" src="{source}">'
