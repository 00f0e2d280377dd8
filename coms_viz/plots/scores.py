"""Accuracies, class scores and precision-recall curves."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from coms_viz.analysis.evaluation.results import Result
from coms_viz.arrays import Vector
from coms_viz.plots import style
from coms_viz.plots.style import Spec
from coms_viz.signatures.fusion import WEIGHTS

_CURVE_POINTS = 200


def bars(
    names: Sequence[str],
    values: Any,
    title: str,
    unit: str,
    colours: Any = style.BLUE,
    number: str = ".2f",
    **options: Any,
) -> go.Figure:
    """Horizontal bars, the first on top."""
    trace: Spec = {
        "type": "bar",
        "orientation": "h",
        "y": [style.text(name) for name in names],
        "x": np.asarray(values, float).tolist(),
    }
    trace |= {
        "marker": {"color": colours},
        "texttemplate": f"%{{x:{number}}}",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "textangle": 0,
        "textposition": "outside",
    }
    low, high = min(*trace["x"], 0), max(*trace["x"], 0)
    room = 0.2 * (high - low) or 1  # for the numbers
    return style.figure(
        [trace | options],
        title,
        xaxis=style.axis(
            unit,
            (low - room * (low < 0), high + room),
            zeroline=True,
            zerolinecolor=style.MUTED,
            tickformat=".0%" if "%" in number else None,
        ),
        yaxis=style.axis(type="category", autorange="reversed", showgrid=False, ticksuffix=" "),
        bargap=0.3,
    )


def class_bars(
    names: Sequence[str],
    values: Vector,
    classes: Sequence[str],
    title: str,
    unit: str,
    *,
    most: int = 8,
    lowest: bool = False,
    number: str = ".2f",
    say: Callable[[float], str] | None = None,
) -> go.Figure:
    order = np.argsort(values if lowest else -values, kind="stable")[:most]
    shown = [names[index] for index in order]
    return bars(
        shown,
        values[order],
        title,
        unit,
        [style.class_colour(name, classes) for name in shown],
        number,
        **({"texttemplate": list(map(say, values[order]))} if say else {}),
    )


def accuracies(results: Sequence[Result]) -> go.Figure:
    """The paper's Figure 4(b): each method and preset, with its 95% interval."""
    presets = list(dict.fromkeys(result.setup.preset_name for result in results))
    methods = list(
        dict.fromkeys(r.setup.method.title for r in sorted(results, key=lambda r: -r.accuracy))
    )
    traces = []
    for number, preset in enumerate(presets):
        own = [result for result in results if result.setup.preset_name == preset]
        shift = 0.22 * (number - (len(presets) - 1) / 2)
        places = np.array(
            [[100 * r.accuracy, methods.index(r.setup.method.title) + shift] for r in own]
        )
        colour = (style.BLUE, style.ORANGE, style.GREEN, style.INK)[number % 4]
        below, above = np.abs(100 * np.array([r.interval for r in own]) - places[:, :1]).T.tolist()
        spread = {"array": above, "arrayminus": below, "width": 0, "color": colour}
        traces.append(
            style.dots(
                places,
                colour,
                10,
                1,
                name=preset,
                error_x=spread,
                hoverinfo="x",
                xhoverformat=".1f",
            )
        )
    return style.figure(
        traces,
        xaxis=style.axis("mean per-class accuracy, %"),
        yaxis=style.axis(
            "",
            (len(methods) - 0.5, -0.5),
            tickvals=list(range(len(methods))),
            ticktext=methods,
            tickfont={"size": 13, "color": style.INK},
        ),
        **style.LEGEND,
    )


def precision_recall(result: Result, labels: Sequence[int], classes: Sequence[str]) -> go.Figure:
    traces = []
    for label in labels:
        curve = np.array(result.curve(label))
        recall, precision = curve[
            :,
            np.unique(
                np.linspace(0, curve.shape[1] - 1, _CURVE_POINTS).astype(int) ** 2
                // max(curve.shape[1] - 1, 1)
            ),
        ]
        name = result.classes[label]
        traces.append(
            style.line(
                recall,
                precision,
                style.class_colour(name, classes),
                name=style.text(name),
                hoverinfo="name+x+y",
            )
        )
    return style.figure(
        traces,
        "Precision against recall",
        xaxis=style.axis("recall", (0, 1.01)),
        yaxis=style.axis("precision", (0, 1.02)),
        showlegend=True,
    )


def weight_curve(result: Result, stop: int) -> go.Figure:
    """Accuracy against the posterior weight, with one weight marked."""
    curve, learned = 100 * result.weight_curve, float(result.weights.mean())
    return style.figure(
        [
            style.line(WEIGHTS, curve, style.BLUE),
            style.dots(
                np.array([[WEIGHTS[stop], curve[stop]]]), style.HIGHLIGHT, 13, 1, cliponaxis=False
            ),
        ],
        f"{curve[stop]:.1f}% with a weight of {WEIGHTS[stop]:.2f} on the marginals",
        xaxis=style.axis("weight: 0 is the copula alone, 1 the marginals alone", (-0.02, 1.02)),
        yaxis=style.axis("accuracy, %", (curve.min() - 2, min(curve.max() + 3, 102))),
        shapes=[
            {
                "type": "line",
                "x0": learned,
                "x1": learned,
                "y0": 0,
                "y1": 1,
                "yref": "paper",
                "line": {"color": style.MUTED, "dash": "dot"},
            }
        ],
        annotations=[
            style.note(
                "chosen on the training images",
                learned,
                0.04,
                xref="x",
                xanchor="left" if learned < 0.6 else "right",
            )
        ],
    )
