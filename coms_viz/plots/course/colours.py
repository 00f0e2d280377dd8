"""The first lesson: a photo recoloured, with its copula and its three marginals."""

from collections.abc import Callable

import numpy as np
import plotly.graph_objects as go

from coms_viz.analysis.teaching.recolouring import CHANNELS, Colours, as_rgb, edges_for, histograms
from coms_viz.arrays import Matrix, Vector
from coms_viz.copula.marginals import normal_scores
from coms_viz.plots import photo as photo_plots
from coms_viz.plots import style
from coms_viz.plots.boards import Board, Panel, Slider, frames, stops

CHANGES = {"copula": "Change the copula", "marginals": "Change the marginals"}
_NAMES = ("recoloured", "colour-copula", "lightness", "green-red", "blue-yellow")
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
        tints = [f"rgb({r},{g},{b})" for r, g, b in picture.reshape(-1, 3)[colours.shown].tolist()]
        x, y = (style.axis(name, (-3.4, 3.4), showticklabels=False) for name in CHANNELS[::2])
        return [
            photo_plots.over_photo(picture, title=title),
            style.figure([style.dots(places, tints, 7, 0.9)], "The copula", xaxis=x, yaxis=y),
            *map(_histogram, range(3), histograms(lab, edges), edges),
        ]

    figures = list(zip(_NAMES, frames(draw, slider), strict=True))
    above = [Panel(*figures[0], 335, 7.8), Panel(*figures[1], 300, 4.2)]
    return Board([slider], [above, [Panel(*own, 125) for own in figures[2:]]], note)


def _histogram(channel: int, shares: Vector, edges: Vector) -> go.Figure:
    """Each bar has the colour that it counts."""
    centres = (edges[:-1] + edges[1:]) / 2
    lab = np.tile([62.0, 0, 0], (len(centres), 1))
    lab[:, channel] = 15 + 0.7 * centres if channel == 0 else 1.5 * centres
    tints = [f"rgb({r},{g},{b})" for r, g, b in as_rgb(lab[None])[0].tolist()]
    bars = {"type": "bar", "x": style.compact(centres), "y": style.compact(shares)}
    return style.figure(
        [bars | {"marker": {"color": tints}, "hoverinfo": "skip"}],
        xaxis=style.axis(CHANNELS[channel], edges, showticklabels=False, showgrid=False),
        yaxis={"visible": False},
        bargap=0.05,
    )
