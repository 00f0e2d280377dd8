"""Each lesson's sliders and charts."""

from functools import cache

import numpy as np
import plotly.graph_objects as go

from coms_viz.analysis.teaching import lessons
from coms_viz.analysis.teaching.photo import Photo
from coms_viz.analysis.teaching.viewpoints import viewpoints
from coms_viz.arrays import Matrix
from coms_viz.copula import grids
from coms_viz.copula.families import PairCopula
from coms_viz.copula.gaussian import GaussianCopula
from coms_viz.copula.sample import Pair, Sample
from coms_viz.plots import extremes, matrices, scores, style, surfaces
from coms_viz.plots import lessons as plots
from coms_viz.plots import photo as photo_plots
from coms_viz.plots import viewpoints as viewpoint_plots
from coms_viz.plots.boards import Board, Panel, Slider, frames, stops

STRENGTHS = {"0.9": "Strong", "0.5": "Moderate", "0": "No dependence"}
TAILS = {"both low": "Both low", "both high": "Both high"}
PARTS = {"six": "Six ways to see a cloud", "coms": "A signature being built"}
_TALL, _PEAK = 440, 4


def cloud(photo: Photo, pair: Pair) -> Board:
    slider, order, values = _patches(photo, 1, 0.75), lessons.arrivals(photo), photo.values(pair)

    def draw(count: float) -> list[go.Figure]:
        rows, spans = order[: int(count)], lessons.spans_of(values)
        return [
            photo_plots.keypoints(photo.pixels, photo.descriptors.spots[rows], "The photo"),
            plots.scatter(values[rows], "Its cloud", photo.named(pair), spans, dragmode="lasso"),
        ]

    picture, dots = frames(draw, slider)
    row = [
        Panel("lesson-photo", picture, 380, 7, "patches"),
        Panel("lesson-cloud", dots, 380, 5, "patches"),
    ]
    return Board([slider], [row], "One disc in the photo is one dot in the cloud.")


def shuffle(sample: Sample, pair: Pair, seed: int) -> Board:
    slider = Slider.of("Shuffled", stops(0, 1, 0.05), "{:.0%}".format, 0)

    @cache
    def figure(share: float, title: str) -> go.Figure:
        points, rho = lessons.shuffled(sample, pair, share, seed)
        return plots.with_margins(points, f"{title}: ρ = {style.signed(rho)}", sample.named(pair))

    packed = frames(lambda s: [figure(0, f"The {sample.noun}"), figure(s, "Shuffled")], slider)
    names = ("original", "shuffled")
    row = [Panel(*own, _TALL, link="dots") for own in zip(names, packed, strict=True)]
    return Board([slider], [row], "Draw around some dots, and see where the shuffle takes them.")


def transform(sample: Sample) -> Board:
    forms, pair = {0.0: "raw values", 1.0: "uniforms", 2.0: "normal scores"}, sample.lumpy_pair
    at = stops(0, 2, 0.05)
    slider = Slider.of("Raw → uniform → normal", at, lambda s: forms.get(s, "on the way"), 0)
    spans = lessons.spans_of(sample.values(pair)[sample.shown])
    order = style.compact(lessons.glide(sample, pair, 1).points[:, 0])

    def draw(stage: float) -> list[go.Figure]:
        ticks = [plots.glide_ticks(span, stage) for span in spans]
        points, names = lessons.glide(sample, pair, stage), sample.named(pair)
        figure = plots.with_margins(
            points, "", names, tallest=0.2, ticks=ticks, colours=order, lasso=False
        )
        return [figure.update_layout(margin={"l": 60, "r": 6, "t": 6, "b": 45})]

    note = "The first axis has the lumpiest histogram. Watch it turn flat, then bell-shaped."
    return Board([slider], [[Panel("glide", frames(draw, slider)[0], _TALL)]], note)


def sklar(rho: float, seed: int) -> Board:
    slider = Slider.of("Skew of the marginals", stops(0, 0.8, 0.05), "{:.2f}".format, 0)

    def draw(skew: float) -> list[go.Figure]:
        points, u, *values = lessons.skewed(rho, skew, seed)
        names, colours = ["Pearson's r", "Kendall's τ"], [style.ORANGE, style.BLUE]
        return [
            plots.with_margins(points, "The data", "xy"),
            plots.scatter(u, "Its copula", ("u = F₁(x)", "v = F₂(y)"), dragmode="lasso"),
            scores.bars(names, values, "", "", colours).update_xaxes(range=[-0.15, 1]),
        ]

    joint, copula, measures = frames(draw, slider)
    return Board(
        [slider],
        [
            [
                Panel("skewed", joint, 350, link="dots"),
                Panel("unchanged", copula, 350, link="dots"),
            ],
            [Panel("measures", measures, 100)],
        ],
        "Only the buttons above change the copula; only the slider changes the marginals.",
    )


def gaussian(seed: int) -> Board:
    slider = Slider.of("ρ", stops(-0.95, 0.95, 0.05), style.signed, 0.6)

    def draw(rho: float) -> list[go.Figure]:
        copula = GaussianCopula.bivariate(rho)
        dots = plots.sample_with_slice(copula.sample(lessons.POINTS, seed=seed))
        return [*_surfaces(copula), dots, plots.conditional(lessons.conditional_slice(rho))]

    names = (f"gaussian-{name}" for name in ("pdf", "cdf", "sample", "slice"))
    figures = list(zip(names, frames(draw, slider), strict=True))
    rows = [
        [Panel(*own, 300, camera="lesson") for own in figures[:2]],
        [Panel(*own, 220) for own in figures[2:]],
    ]
    return Board([slider], rows, f"Drag a surface to turn it. The PDF is cut off at {_PEAK}.")


def tails(corner: str, seed: int) -> Board:
    families = ("gaussian", "student", "clayton")
    sliders = [
        Slider.of("Kendall's τ", stops(0, 0.85, 0.05), "{:.2f}".format, 0.5),
        Slider.of("The box's side", (0.005, 0.01, 0.02, 0.05, 0.1, 0.2), extremes.percent, 0.05),
    ]

    @cache
    def members(tau: float) -> tuple[list[tuple[PairCopula, Matrix]], list[style.Spec]]:
        copulas = [PairCopula.with_tau(family, tau, freedom=3) for family in families]
        drawn = [(own, own.sample(2 * lessons.POINTS, seed=seed)) for own in copulas]
        return drawn, extremes.tail_curves(copulas, corner)

    def draw(tau: float, share: float) -> list[go.Figure]:
        drawn, curves = members(tau)
        boxes = [extremes.boxed(copula, u, corner, share) for copula, u in drawn]
        return [*boxes, extremes.toward_lambda(curves, share)]

    *boxes, curves = frames(draw, *sliders)
    row = [Panel(f"{name}-tail", own, 250) for name, own in zip(families, boxes, strict=True)]
    return Board(
        sliders,
        [row, [Panel("toward-lambda", curves, 205)]],
        "The dots are normal scores, which spread the corners out."
        " The t copula has a second dial, ν, for its tails; here it is 3.",
    )


def fit(sample: Sample, pair: Pair, seed: int) -> Board:
    slider = Slider.of("Draw", stops(1, 20, 1), "number {:g}".format, 1)
    names, title = (
        sample.named(pair),
        f"Simulated with ρ = {style.signed(sample.correlation[pair])}",
    )
    own = lessons.shuffled(sample, pair, 0, seed)[0]
    tallest = 1.3 * float(np.max(own.shares))
    observed = plots.with_margins(own, f"The {sample.noun}", names, tallest=tallest, lasso=False)

    def draw(number: float) -> list[go.Figure]:
        drawn = lessons.simulate(sample, pair, 100 * seed + int(number))
        return [observed, plots.with_margins(drawn, title, names, tallest=tallest, lasso=False)]

    figures = zip(("observed", "simulated"), frames(draw, slider), strict=True)
    page = "Image" if isinstance(sample, Photo) else "Table"
    note = f"The {page} page tries other families on this same pair."
    return Board([slider], [[Panel(*own, _TALL) for own in figures]], note)


def six_ways(sample: Sample, pair: Pair) -> Board:
    slider = Slider.of("Lean, ρ", stops(-0.9, 0.9, 0.1), lambda rho: style.signed(rho, 1), 0.6)
    points = sample.values(pair)[lessons.arrivals(sample)]
    packed = frames(lambda rho: viewpoint_plots.viewpoints(viewpoints(points, rho)), slider)
    panels = [Panel(f"way-{number}", own, 220) for number, own in enumerate(packed, 1)]
    note = "The dots are the same in all six. Blue is what the method keeps; orange is fixed."
    return Board([slider], [panels[:3], panels[3:]], note)


def built(photo: Photo) -> Board:
    slider, order = _patches(photo, 10, 1), lessons.arrivals(photo)

    def draw(count: float) -> list[go.Figure]:
        rows = order[: int(count)]
        shares, matrix = lessons.signature_of_first(photo, rows)
        return [
            photo_plots.keypoints(photo.pixels, photo.descriptors.spots[rows], "1. Descriptors"),
            matrices.meda(shares, "2. Marginals: MEDA", limit=0.3),
            matrices.correlations(matrix, "3. Copula: CoMEDA", limit=0.6),
            plots.signature(shares, matrix),
        ]

    names = (f"built-{name}" for name in ("photo", "meda", "comeda", "coms"))
    panels = [Panel(*own, 225) for own in zip(names, frames(draw, slider), strict=True)]
    note = "With few patches the signature is mostly noise; it settles as they are added."
    return Board([slider], [panels[:2], panels[2:]], note)


def bench(
    family: str,
    rotation: int,
    freedom: int,
    marginals: tuple[str, str],
    seed: int,
    at: tuple[float, ...],
) -> Board:
    """One side of the lab."""
    slider = Slider.of("τ", at if family != "indep" else (0.0,), style.signed, 0.5)

    def draw(tau: float) -> list[go.Figure]:
        copula = PairCopula.with_tau(family, tau, rotation=rotation, freedom=freedom)
        return [*_surfaces(copula), plots.specimen(lessons.specimen(copula, marginals, seed), "xy")]

    pdf, cdf, dots = frames(draw, slider)
    above = [Panel("pdf", pdf, 205, camera="lab"), Panel("cdf", cdf, 205, camera="lab")]
    return Board([slider], [above, [Panel("sample", dots, 245)]])


def _surfaces(copula: grids.Bivariate) -> list[go.Figure]:
    return [
        surfaces.surface(grids.pdf_grid(copula), "PDF", "uv", (0, _PEAK)),
        surfaces.surface(grids.cdf_grid(copula), "CDF", "uv", (0, 1)),
    ]


def _patches(photo: Photo, least: int, start: float) -> Slider:
    """It starts at a share of its length."""
    total = len(photo.shown)
    at = np.unique(np.geomspace(min(least, total), total, 20).round()).tolist()
    return Slider.of("Patches", at, "{:g}".format, at[min(int(len(at) * start), len(at) - 1)])
