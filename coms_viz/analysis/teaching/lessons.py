"""The numbers behind each lesson, for every stop of its slider."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from coms_viz.analysis.teaching.photo import Pair, Photo
from coms_viz.arrays import Matrix, Vector
from coms_viz.copula import grids
from coms_viz.copula.families import PairCopula
from coms_viz.copula.gaussian import GaussianCopula, correlation
from coms_viz.copula.marginals import normal_scores
from coms_viz.copula.shapes import SHAPES
from coms_viz.signatures.meda import bin_shares
from coms_viz.signatures.other_copulas import kendall_matrix

POINTS = 500
SLICE_AT = 0.9
TAIL = 0.05


@dataclass(frozen=True, eq=False)
class Scatter:
    """Points with a histogram of each coordinate over the same spans."""

    points: Matrix
    spans: tuple[Vector, Vector]  # each axis's bin edges

    @property
    def shares(self) -> list[Vector]:
        pairs = zip(self.points.T, self.spans, strict=True)
        return [np.histogram(column, edges)[0] / len(column) for column, edges in pairs]


def spans_of(points: Matrix) -> tuple[Vector, Vector]:
    return grids.span(points[:, 0], 21), grids.span(points[:, 1], 21)


def signature_of_first(photo: Photo, rows: Vector) -> tuple[Matrix, Matrix]:
    """MEDA and R, had only these descriptors been found."""
    values = photo.descriptors.values[rows]
    shares = bin_shares(values, photo.edges, [np.ones(len(values), bool)])[0]
    return shares, correlation(normal_scores(values, margins=photo.preset.coms.margins))


def shuffled(photo: Photo, pair: Pair, share: float, seed: int) -> tuple[Scatter, float]:
    """The pair with a share of its second column shuffled, and its correlation then."""
    points = photo.values(pair)[photo.shown]
    moved = np.random.default_rng(seed).permutation(len(points))[: round(share * len(points))]
    points[moved, 1] = points[np.roll(moved, 1), 1]
    return Scatter(points, spans_of(points)), float(GaussianCopula.fit(points).correlation[0, 1])


def glide(photo: Photo, pair: Pair, stage: float) -> Scatter:
    """Raw values at 0, uniforms at 1 and normal scores at 2, each within the unit square."""
    raw = photo.values(pair)[photo.shown]
    scores = normal_scores(raw, margins="rank")  # exactly flat on the way
    low, high = np.array([span[[0, -1]] for span in spans_of(raw)]).T
    forms = ((raw - low) / (high - low), ndtr(scores), scores / 7 + 0.5)
    start = min(int(stage), 1)
    edges = np.linspace(0, 1, 21)
    return Scatter(
        forms[start] + (stage - start) * (forms[start + 1] - forms[start]), (edges, edges)
    )


def skewed(rho: float, skew: float, seed: int) -> tuple[Scatter, Matrix, float, float]:
    """A Gaussian copula under lopsided marginals: points, uniforms, Pearson and Kendall."""
    u = GaussianCopula.bivariate(rho).sample(POINTS, seed=seed)
    bends = np.array([1, -1]) * max(skew, 1e-6)
    points = np.expm1(bends * ndtri(u)) / bends
    pearson, kendall = np.corrcoef(points.T)[0, 1], kendall_matrix(points, pairs=POINTS**2)[0, 1]
    return Scatter(points, spans_of(points)), u, float(pearson), float(kendall)


def conditional_slice(rho: float) -> grids.Curve:
    """The density of the second uniform where the first is SLICE_AT."""
    at = np.linspace(0.005, 0.995, 100)
    density = GaussianCopula.bivariate(rho).pdf(np.c_[np.full_like(at, SLICE_AT), at])
    return grids.Curve(at, density, np.cumsum(density) / density.sum())


def joint_tail(family: str, tau: float, seed: int) -> tuple[Matrix, float]:
    """A sample as normal scores, and the chance that one is in its lowest 5% if the other is."""
    copula = PairCopula.with_tau(family, tau, freedom=3)
    return ndtri(copula.sample(2 * POINTS, seed=seed)), float(
        copula.cdf(np.array([TAIL, TAIL]))
    ) / TAIL


def simulate(photo: Photo, pair: Pair, seed: int) -> Scatter:
    """As many points as are shown of the photo, from its fitted copula and marginals."""
    u = photo.copula(pair).sample(len(photo.shown), seed=seed)
    columns = [
        np.quantile(values, own) for values, own in zip(photo.values(pair).T, u.T, strict=True)
    ]
    return Scatter(np.column_stack(columns), spans_of(photo.values(pair)[photo.shown]))


@dataclass(frozen=True, eq=False)
class Specimen:
    """One copula in the lab, under chosen marginals."""

    copula: PairCopula
    joint: grids.Grid
    uniforms: Matrix
    points: Matrix


def specimen(copula: PairCopula, marginals: tuple[str, str], seed: int) -> Specimen:
    shapes = [SHAPES[name] for name in marginals]
    u = copula.sample(POINTS, seed=seed)
    points = np.column_stack([shape.quantile(own) for shape, own in zip(shapes, u.T, strict=True)])
    return Specimen(
        copula, grids.joint_grid(copula, shapes[0].curve(), shapes[1].curve()), u, points
    )
