"""An appearance model: its likelihood maps, tuples and mixtures."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from coms_viz.appearance.detection import LikelihoodMap, Sighting
from coms_viz.appearance.mixture import Mixture
from coms_viz.arrays import Indices, Matrix, Vector
from coms_viz.copula.grids import ellipse
from coms_viz.data import images
from coms_viz.plots import photo, style

_SIDE = 400


def likelihood(sighting: Sighting, found: LikelihoodMap, title: str) -> go.Figure:
    """The paper's Figure 3, with a cross at the peak and the object's outline if it was found."""
    shown = photo.heat_over(images.within(sighting.scene, _SIDE), found.relative)
    traces = [
        style.dots(
            np.array([found.peak]),
            "#000000",
            13,
            1,
            marker={"symbol": "x", "line": {"color": "#ffffff", "width": 1.5}},
        )
    ]
    if sighting.outline is not None:
        traces.append(photo.outline(sighting.outline) | {"line": {"color": "#3dffd0", "width": 2}})
    return photo.over_photo(shown, traces, title)


def above_thresholds(
    sighting: Sighting, found: LikelihoodMap, thresholds: Vector
) -> list[go.Figure]:
    """The paper's Figure 4(d): the scene, dimmed where the map is below each share of its peak."""
    small = images.within(sighting.scene, _SIDE)
    heat, dimmed = images.resize(found.relative, *small.shape[1::-1])[..., None], small // 4
    return [photo.over_photo(np.where(heat >= level, small, dimmed)) for level in thresholds]


def points_and_tuples(sighting: Sighting, tuples: Indices) -> go.Figure:
    places = (sighting.views[0].places + 0.5) / sighting.example.shape[1::-1]
    closed = np.concatenate(
        [places[tuples], places[tuples[:, :1]], np.full((len(tuples), 1, 2), np.nan)], axis=1
    )
    traces = [
        style.path(closed.reshape(-1, 2), style.HIGHLIGHT),
        style.dots(places, photo.MARK, 5, 1),
    ]
    return photo.over_photo(
        images.rescale(sighting.example, 3), traces, f"{len(places)} Harris points, and some tuples"
    )


def component(pairs: Matrix, density: object, number: int) -> go.Figure:
    """The paper's Figure 2: one component at a tuple's first two points."""
    traces = [style.dots(pairs[:500], size=4, opacity=0.35)]
    if isinstance(density, Mixture):
        traces += [
            style.path(
                ellipse(mean[:2], covariance[:2, :2], 0.7),
                style.ORANGE,
                0.8 + 2.5 * float(weight),
            )
            for weight, mean, covariance in zip(
                density.weights, density.means, density.covariances, strict=True
            )
        ]
    x, y = (style.axis(f"at the {place} point", (-4, 4)) for place in ("first", "second"))
    return style.figure(traces, f"Component {number}", xaxis=x, yaxis=y)


def description_lengths(mixtures: Mapping[int, Mixture]) -> go.Figure:
    traces = []
    for (number, mixture), colour in zip(
        mixtures.items(), (style.BLUE, style.ORANGE, style.GREEN), strict=False
    ):
        sizes, lengths = np.array(mixture.lengths).T
        traces.append(
            style.line(
                sizes, lengths - lengths.min(), colour, name=str(number), mode="lines+markers"
            )
        )
    return style.figure(
        traces,
        "Description length",
        xaxis=style.axis("Gaussians", tick0=1, dtick=2, tickangle=0),
        yaxis=style.axis("cost above the least"),
        showlegend=True,
    )
