"""The views of a pair of a sample's columns, be it a photo's or a table's."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from coms_viz.copula import grids
from coms_viz.copula.sample import Pair, Sample
from coms_viz.plots import clouds, marginals, style, surfaces
from coms_viz.ui.widgets import charts
from coms_viz.ui.widgets.selection import Selection

_FORMS = (
    "Rings: 50% and 90% of a Gaussian fit.",
    "Each axis replaced by its own CDF.",
    "Then stretched to a bell curve.",
)


def scatters(
    sample: Sample, pair: Pair, selection: Selection, places: Sequence[Any], height: int
) -> None:
    """Raw values, uniforms and normal scores in three `places`, linked as "points"."""
    for place, cloud, caption in zip(places, sample.clouds(pair), _FORMS, strict=True):
        with place:
            charts.chart(
                clouds.cloud(cloud, sample.named(pair), float(sample.correlation[pair])),
                cloud.form,
                height,
                caption,
                link="points",
                selection=selection.message,
                on_event=selection.on_event,
            )


def marginal_views(sample: Sample, pair: Pair, places: Sequence[Any], height: int) -> None:
    for place, dimension, name in zip(places, pair, ("first", "second"), strict=True):
        with place:
            charts.chart(
                marginals.marginal(sample.marginal(dimension)),
                f"{name}-marginal",
                height,
                f"How {sample.names[dimension]} is spread in this {sample.noun}.",
            )


def density(copula: grids.Bivariate, height: int) -> None:
    grid = grids.pdf_grid(copula)
    figure = surfaces.surface(
        grid,
        "Its copula",
        "uv",
        surfaces.copula_heights([grid]),
        shades=surfaces.copula_shades([grid]),
    )
    caption = "Flat at 1 would mean independence."
    charts.chart(figure, "pdf", height, caption, camera="copula")


def surface_views(
    sample: Sample, pair: Pair, height: int, copula: grids.Bivariate | None = None
) -> None:
    """Of the pair's Gaussian copula, unless another is given."""
    copula = copula or sample.copula(pair)
    grid, joint = grids.pdf_grid(copula), sample.joint(pair, copula)
    first, second, third = st.columns(3)
    with first:
        figure = surfaces.surface(grids.cdf_grid(copula), "Copula CDF", "uv", (0, 1))
        caption = "The chance that both uniforms fall below (u, v)."
        charts.chart(figure, "cdf", height, caption, camera="copula")
    with second:
        names = [f"{s}: {style.text(n)}" for s, n in zip("uv", sample.named(pair), strict=True)]
        figure = surfaces.contours(
            grid, "Copula PDF from above", names, surfaces.heights([grid], cap=3)
        )
        charts.chart(figure, "contours", height, "Bright corners are where extremes meet.")
    with third:
        figure = surfaces.surface(
            joint, "Joint density", "xy", surfaces.heights([joint]), unit=False
        )
        caption = "The copula times the two marginals: the whole model."
        charts.chart(figure, "joint", height, caption, camera="copula")
