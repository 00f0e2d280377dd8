"""Each lesson's slider and charts. Every stop is drawn beforehand, so dragging needs no server."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from coms_viz.analysis.teaching import lessons
from coms_viz.analysis.teaching.photo import Pair, Photo
from coms_viz.analysis.teaching.viewpoints import viewpoints
from coms_viz.copula import grids
from coms_viz.copula.families import FAMILIES
from coms_viz.copula.gaussian import GaussianCopula
from coms_viz.plots import lessons as plots
from coms_viz.plots import matrices, scores, style, surfaces
from coms_viz.plots import photo as photo_plots
from coms_viz.plots import viewpoints as viewpoint_plots
from coms_viz.ui.inputs import context, photos
from coms_viz.ui.memory import remembered
from coms_viz.ui.parameters import Number
from coms_viz.ui.view import Learn
from coms_viz.ui.widgets import charts, controls, words

_TALL = 490


def seed() -> int:
    return Learn.seed.get()


def stops(low: float, high: float, step: float) -> tuple[float, ...]:
    return tuple(round(value, 3) + 0 for value in np.arange(low, high + step / 2, step).tolist())


@remembered
def frames(
    draw: Callable[..., Sequence[go.Figure]], at: tuple[float, ...], *fixed: Any
) -> list[str]:
    """`draw` gives the charts for one stop; this gives each chart for all stops."""
    return [charts.pack(own) for own in zip(*(draw(stop, *fixed) for stop in at), strict=True)]


def _row(
    packed: Sequence[str],
    names: Sequence[str],
    slider: Number[float],
    height: int,
    widths: Sequence[float] = (),
    **options: Any,
) -> None:
    for column, figure, name in zip(st.columns(widths or len(names)), packed, names, strict=True):
        with column:
            charts.chart(figure, name, height, slider=slider, **options)


def _photo() -> Photo:
    with st.container(horizontal=True):
        photos.picker()
    return photos.current().photo(context.preset())


def _names(photo: Photo, pair: Pair) -> list[str]:
    return [photo.names[dimension] for dimension in pair]


def _counts(photo: Photo, least: int) -> tuple[float, ...]:
    total = len(photo.shown)
    return tuple(np.unique(np.geomspace(min(least, total), total, 20).round()).tolist())


def cloud() -> None:
    photo = _photo()
    at = _counts(photo, 1)
    charts.scrubber(
        "Patches", Learn.patches, at, [f"{count:g}" for count in at], at[len(at) * 3 // 4]
    )
    _row(
        frames(_cloud, at, photo),
        ("lesson-photo", "lesson-cloud"),
        Learn.patches,
        380,
        (7, 5),
        link=f"lesson-{id(photo)}",
    )
    words.note("One disc on the left is one dot on the right.")


def _cloud(count: float, photo: Photo) -> list[go.Figure]:
    pair, rows = photo.most_dependent, photo.shown[: int(count)]
    values = photo.values(pair)
    return [
        photo_plots.keypoints(photo.pixels, photo.descriptors.spots[rows], "The photo"),
        plots.scatter(
            values[rows],
            "Its cloud",
            _names(photo, pair),
            lessons.spans_of(values),
            dragmode="lasso",
        ),
    ]


def shuffle() -> None:
    photo, at = _photo(), stops(0, 1, 0.05)
    charts.scrubber("Shuffled", Learn.shuffled, at, [f"{share:.0%}" for share in at])
    _row(frames(_shuffle, at, photo, seed()), ("original", "shuffled"), Learn.shuffled, _TALL - 30)
    words.note("The photo's most dependent pair of dimensions.")


def _shuffle(share: float, photo: Photo, seed: int) -> list[go.Figure]:
    pair = photo.most_dependent
    clouds = (lessons.shuffled(photo, pair, amount, seed) for amount in (0, share))
    return [
        plots.with_margins(points, f"{title}: ρ = {style.signed(rho)}", _names(photo, pair))
        for (points, rho), title in zip(clouds, ("The photo", "Shuffled"), strict=True)
    ]


def transform() -> None:
    photo, at = _photo(), stops(0, 2, 0.05)
    labels = [
        {0.0: "raw values", 1.0: "uniforms", 2.0: "normal scores"}.get(stage, "on the way")
        for stage in at
    ]
    charts.scrubber("Raw → uniform → normal", Learn.stage, at, labels)
    with st.columns([1, 5, 1])[1]:
        charts.chart(
            frames(_transform, at, photo)[0],
            "glide",
            _TALL,
            (
                "This pair was chosen for its lumpy histograms. Watch them turn flat,"
                " then bell-shaped."
            ),
            slider=Learn.stage,
        )


def _transform(stage: float, photo: Photo) -> list[go.Figure]:
    pair = photo.lumpy_pair
    ticks = [
        plots.glide_ticks(span, stage) for span in lessons.spans_of(photo.values(pair)[photo.shown])
    ]
    order = style.compact(lessons.glide(photo, pair, 1).points[:, 0])
    figure = plots.with_margins(
        lessons.glide(photo, pair, stage),
        "",
        _names(photo, pair),
        tallest=0.2,
        ticks=ticks,
        colours=order,
    )
    return [figure.update_layout(margin={"l": 60, "b": 45})]


def sklar() -> None:
    rho = controls.segments(
        "The copula",
        Learn.tie,
        {"0": "No dependence", "0.5": "Moderate", "0.9": "Strong"},
        "0.9",
        label_visibility="collapsed",
    )
    at = stops(0, 0.8, 0.05)
    charts.scrubber("Skew of the marginals", Learn.skew, at, [f"{skew:.2f}" for skew in at])
    joint, copula, measures = frames(_sklar, at, float(rho), seed())
    _row((joint, copula), ("skewed", "unchanged"), Learn.skew, 370)
    charts.chart(
        measures,
        "measures",
        110,
        "Only the buttons above change the copula; only the slider changes the marginals.",
        slider=Learn.skew,
    )


def _sklar(skew: float, rho: float, seed: int) -> list[go.Figure]:
    points, u, pearson, kendall = lessons.skewed(rho, skew, seed)
    measures = scores.bars(
        ["Pearson's r", "Kendall's τ"], [pearson, kendall], "", "", [style.ORANGE, style.BLUE]
    )
    return [
        plots.with_margins(points, "The data", "xy"),
        plots.scatter(u, "Its copula", ("u = F₁(x)", "v = F₂(y)")),
        measures.update_xaxes(range=[-0.15, 1]),
    ]


def gaussian() -> None:
    at = stops(-0.95, 0.95, 0.05)
    charts.scrubber("ρ", Learn.rho, at, [style.signed(rho) for rho in at])
    packed = frames(_gaussian, at, seed())
    _row(packed[:2], ("gaussian-pdf", "gaussian-cdf"), Learn.rho, 320, camera="lesson")
    _row(packed[2:], ("gaussian-sample", "gaussian-slice"), Learn.rho, 235)
    words.note(f"Drag a surface to turn it. The PDF is cut off at {_PEAK}.")


_PEAK = 4


def copula_surfaces(copula: grids.Bivariate) -> list[go.Figure]:
    return [
        surfaces.surface(grids.pdf_grid(copula), "PDF", "uv", (0, _PEAK)),
        surfaces.surface(grids.cdf_grid(copula), "CDF", "uv", (0, 1)),
    ]


def _gaussian(rho: float, seed: int) -> list[go.Figure]:
    copula = GaussianCopula.bivariate(rho)
    sample = plots.sample_with_slice(copula.sample(lessons.POINTS, seed=seed))
    return [*copula_surfaces(copula), sample, plots.conditional(lessons.conditional_slice(rho))]


def tails() -> None:
    at = stops(0, 0.85, 0.05)
    charts.scrubber("Kendall's τ", Learn.tau, at, [f"{tau:.2f}" for tau in at])
    _row(
        frames(_tails, at, seed()),
        ("gaussian-tail", "student-tail", "clayton-tail"),
        Learn.tau,
        360,
    )
    words.note(
        "Drawn as normal scores, which spread the corners out."
        " The t copula has a second dial, ν, for its tails; here it is 3."
    )


def _tails(tau: float, seed: int) -> list[go.Figure]:
    samples = {
        family: lessons.joint_tail(family, tau, seed)
        for family in ("gaussian", "student", "clayton")
    }
    return [
        plots.tail(points, FAMILIES[family].title, chance)
        for family, (points, chance) in samples.items()
    ]


def fit() -> None:
    photo, at = _photo(), stops(1, 20, 1)
    charts.scrubber("Draw", Learn.draw, at, [f"number {draw:g}" for draw in at])
    _row(frames(_fit, at, photo, seed()), ("observed", "simulated"), Learn.draw, _TALL - 30)
    words.note(
        "The photo's most dependent pair of dimensions. The Image page tries other families on it."
    )


def _fit(draw: float, photo: Photo, seed: int) -> list[go.Figure]:
    pair = photo.most_dependent
    own, rho = lessons.shuffled(photo, pair, 0, seed)
    clouds = {
        "The photo": own,
        f"Simulated with ρ = {style.signed(rho)}": lessons.simulate(
            photo, pair, 100 * seed + int(draw)
        ),
    }
    return [
        plots.with_margins(points, title, _names(photo, pair), tallest=0.25)
        for title, points in clouds.items()
    ]


def signature() -> None:
    with st.container(horizontal=True):
        photo = _photo()
        part = controls.segments(
            "Part",
            Learn.part,
            {"six": "Six ways to see a cloud", "coms": "COMS being built"},
            label_visibility="collapsed",
        )
    if part == "six":
        at = stops(-0.9, 0.9, 0.1)
        charts.scrubber("Lean, ρ", Learn.lean, at, [style.signed(rho, 1) for rho in at])
        charts.chart(
            frames(_six_ways, at, photo)[0],
            "six-ways",
            _TALL,
            "The dots are the same in all six. Blue is what the method keeps; orange is fixed.",
            slider=Learn.lean,
        )
        return
    at = _counts(photo, 10)
    charts.scrubber("Patches", Learn.patches, at, [f"{count:g}" for count in at], at[-1])
    packed = frames(_built, at, photo)
    _row(packed[:2], ("built-photo", "built-meda"), Learn.patches, 230)
    _row(packed[2:], ("built-comeda", "built-coms"), Learn.patches, 260)
    words.note("With few patches the signature is mostly noise; it settles as they are added.")


def _six_ways(rho: float, photo: Photo) -> list[go.Figure]:
    return [
        viewpoint_plots.viewpoints(viewpoints(photo.values(photo.most_dependent)[photo.shown], rho))
    ]


def _built(count: float, photo: Photo) -> list[go.Figure]:
    rows = photo.shown[: int(count)]
    shares, matrix = lessons.signature_of_first(photo, rows)
    return [
        photo_plots.keypoints(photo.pixels, photo.descriptors.spots[rows], "1. Descriptors"),
        matrices.meda(shares, "2. Marginals: MEDA", limit=0.3),
        matrices.correlations(matrix, "3. Copula: CoMEDA", limit=0.6),
        plots.signature(shares, matrix),
    ]
