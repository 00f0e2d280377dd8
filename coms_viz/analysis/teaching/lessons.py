"""The numbers behind each lesson, for every stop of its slider."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from coms_viz.analysis.tables.pairs import kendall
from coms_viz.analysis.teaching.photo import Photo
from coms_viz.arrays import Indices, Matrix, Vector
from coms_viz.copula import grids
from coms_viz.copula.families import PairCopula
from coms_viz.copula.gaussian import GaussianCopula, correlation
from coms_viz.copula.marginals import normal_scores
from coms_viz.copula.sample import Pair, Sample
from coms_viz.copula.shapes import SHAPES
from coms_viz.copula.simulation import with_marginals
from coms_viz.signatures.meda import bin_shares

POINTS = 500
SLICE_AT = 0.9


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


def arrivals(sample: Sample) -> Indices:
    """The shown rows in random order, so that the first few come from all over a photo."""
    return np.random.default_rng(0).permutation(sample.shown)


def signature_of_first(photo: Photo, rows: Vector) -> tuple[Matrix, Matrix]:
    """MEDA and R, had only these descriptors been found."""
    values = photo.descriptors.values[rows]
    shares = bin_shares(values, photo.edges, [np.ones(len(values), bool)])[0]
    return shares, correlation(normal_scores(values, margins=photo.preset.coms.margins))


def shuffled(sample: Sample, pair: Pair, share: float, seed: int) -> tuple[Scatter, float]:
    """The shown points with a share of the second column shuffled, and the ρ of all rows then."""
    points, scores = sample.values(pair)[sample.shown], sample.scores[:, pair]
    for own in (points, scores):
        moved = np.random.default_rng(seed).permutation(len(own))[: round(share * len(own))]
        own[moved, 1] = own[np.roll(moved, 1), 1]
    return Scatter(points, spans_of(points)), float(correlation(scores)[0, 1])


def glide(sample: Sample, pair: Pair, stage: float) -> Scatter:
    """Raw values at 0, uniforms at 1 and normal scores at 2, each within the unit square."""
    raw = sample.values(pair)[sample.shown]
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
    return Scatter(points, spans_of(points)), u, float(np.corrcoef(points.T)[0, 1]), kendall(points)


def conditional_slice(rho: float) -> grids.Curve:
    """The density of the second uniform where the first is SLICE_AT."""
    at = np.linspace(0.005, 0.995, 100)
    density = GaussianCopula.bivariate(rho).pdf(np.c_[np.full_like(at, SLICE_AT), at])
    return grids.Curve(at, density, np.cumsum(density) / density.sum())


def simulate(sample: Sample, pair: Pair, seed: int) -> Scatter:
    """As many points as are shown, from the pair's Gaussian copula and its marginals."""
    own = sample.values(pair)[sample.shown]
    u = sample.copula(pair).sample(len(own), seed=seed)
    return Scatter(with_marginals(u, own), spans_of(own))


def shaped(u: Matrix, marginals: tuple[str, str]) -> Matrix:
    return np.column_stack([SHAPES[n].quantile(own) for n, own in zip(marginals, u.T, strict=True)])


@dataclass(frozen=True, eq=False)
class Specimen:
    """One copula in the lab, under chosen marginals."""

    copula: PairCopula
    joint: grids.Grid
    uniforms: Matrix
    points: Matrix
    tau: float  # the sample's own


def specimen(copula: PairCopula, marginals: tuple[str, str], seed: int) -> Specimen:
    u = copula.sample(POINTS, seed=seed)
    joint = grids.joint_grid(copula, *(SHAPES[name].curve() for name in marginals))
    return Specimen(copula, joint, u, shaped(u, marginals), kendall(u))
