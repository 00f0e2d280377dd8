"""The first lesson: a photo recoloured, with its copula and its three marginals."""

from collections.abc import Callable

import numpy as np
import plotly.graph_objects as go

from coms_viz.analysis.teaching.recolouring import CHANNELS, Colours, as_rgb, edges_for, histograms
from coms_viz.arrays import Matrix
from coms_viz.copula.marginals import normal_scores
from coms_viz.plots import photo as photo_plots
from coms_viz.plots import style
from coms_viz.plots.boards import Board, Panel, Slider, frames, stops

CHANGES = {"copula": "Change the copula", "marginals": "Change the marginals"}
_NAMES = ("recoloured", "colour-copula", "histograms")
_FAINT = " This photo has little blue or yellow, so little changes: try one with sky and sand."


def other_copula(colours: Colours) -> Board:
    own = round(colours.rho, 2)
    at = sorted({own, *(rho for rho in (-0.98, *stops(-0.9, 0.9, 0.1), 0.98) if rho != own)})
    slider = Slider.of("ρ", at, lambda rho: style.signed(rho) + ", as taken" * (rho == own), own)

    def title(rho: float) -> str:
        leaning = f"Bright parts get the {'yellows' if rho > 0 else 'blues'}"
        return "As it was taken" if rho == own else leaning if rho else "Brightness says nothing"

    return _board(
        colours,
        slider,
        lambda rho: (colours.lab if rho == own else colours.with_rho(rho), title(rho)),
        edges_for(colours),
        "The histograms are counted anew at every stop. A colour that no screen has is drawn as a"
        f" near one.{_FAINT * colours.is_faint}",
    )


def other_marginals(colours: Colours, other: Colours) -> Board:
    slider = Slider.of("Toward the other photo's", stops(0, 1, 0.1), "{:.0%}".format, 1)
    return _board(
        colours,
        slider,
        lambda share: (
            colours.with_marginals(other, share),
            "The same copula, other marginals" if share else "As it was taken",
        ),
        edges_for(colours, other),
        "Now the histograms move, and the dots stand still: every pixel keeps its three ranks.",
        colours.scores[colours.shown][:, ::2],
    )


def _board(
    colours: Colours,
    slider: Slider,
    changed: Callable[[float], tuple[Matrix, str]],
    edges: Matrix,
    note: str,
    scores: Matrix | None = None,
) -> Board:
    def draw(stop: float) -> list[go.Figure]:
        lab, title = changed(stop)
        picture = colours.picture(lab)
        some = lab[colours.shown][:, ::2]
        places = normal_scores(some, margins="rank") if scores is None else scores
        tints = _written(picture.reshape(-1, 3)[colours.shown])
        x, y = (style.axis(name, (-3.4, 3.4), showticklabels=False) for name in CHANNELS[::2])
        return [
            photo_plots.over_photo(picture, title=title),
            style.figure([style.dots(places, tints, 7, 0.9)], "The copula", xaxis=x, yaxis=y),
            _histograms(lab, edges),
        ]

    figures = list(zip(_NAMES, frames(draw, slider), strict=True))
    above = [Panel(*figures[0], 335, 7.8), Panel(*figures[1], 285, 4.2)]
    return Board([slider], [above, [Panel(*figures[2], 125)]], note)


def _histograms(lab: Matrix, edges: Matrix) -> go.Figure:
    """Each bar has the colour that it counts."""
    traces: list[style.Spec] = []
    layout: style.Spec = {}
    for at, (name, shares) in enumerate(zip(CHANNELS, histograms(lab, edges), strict=True)):
        centres = (edges[at, :-1] + edges[at, 1:]) / 2
        shades = np.tile([62.0, 0, 0], (len(centres), 1))
        shades[:, at] = 1.5 * centres if at else 15 + 0.7 * centres
        x = style.axis(name, edges[at], showticklabels=False, showgrid=False)
        place, axes = style.subplot(at + 1, (at / 3, at / 3 + 0.31), (0, 1), x, {"visible": False})
        bars = {"type": "bar", "x": style.compact(centres), "y": style.compact(shares)}
        marker = {"color": _written(as_rgb(shades[None])[0])}
        traces.append(bars | place | {"marker": marker, "hoverinfo": "skip"})
        layout |= axes
    return style.figure(traces, bargap=0.05, **layout)


def _written(rgb: Matrix) -> list[str]:
    return [f"rgb({r},{g},{b})" for r, g, b in rgb.tolist()]
