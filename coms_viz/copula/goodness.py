"""Every family fitted to a pair, and ranked. The test of a fit is in `bootstrap`."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from coms_viz.arrays import Matrix, Vector
from coms_viz.copula import estimation
from coms_viz.copula.families import FAMILIES, LEAST_POINTS, PairCopula
from coms_viz.copula.grids import mesh
from coms_viz.copula.ranks import Ranks
from coms_viz.errors import InputError

AXIS = np.arange(1, 25) / 25


@dataclass(frozen=True, eq=False)
class Fit:
    """One family, in one rotation, at its likeliest."""

    copula: PairCopula
    log_likelihood: float
    ranks: Ranks = field(repr=False)

    @property
    def name(self) -> str:
        """As "gumbel", or "gumbel-180" when it is turned."""
        return f"{self.copula.family}-{self.copula.rotation}".removesuffix("-0")

    @property
    def aic(self) -> float:
        return 2 * len(self.copula.parameters) - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        # A half turn counts as a parameter. Clayton and a turned Joe are near twins, as are Joe
        # and a turned Clayton, and chance would otherwise pick between them.
        free = len(self.copula.parameters) + (self.copula.rotation == 180)
        return free * float(np.log(len(self.ranks))) - 2 * self.log_likelihood

    @cached_property
    def intervals(self) -> list[tuple[float, float]]:
        """95%, for each parameter. They hold for independent rows."""
        return estimation.intervals(self.copula, self.ranks)

    @cached_property
    def cdf(self) -> Matrix:
        """On AXIS."""
        return self.copula.cdf(mesh(AXIS))


@dataclass(frozen=True, eq=False)
class Comparison:
    """It describes and never tests, so it suits patches too, which are not independent."""

    count: int
    fits: tuple[Fit, ...]  # each family in its best rotation, best BIC first
    empirical: Matrix
    tied: float  # the largest share of a dimension that has one value

    def of(self, family: str) -> Fit:
        return next(fit for fit in self.fits if fit.copula.family == family)

    def largest_gap(self, fit: Fit) -> float:
        return float(np.abs(self.empirical - fit.cdf).max())

    @property
    def verdict(self) -> str:
        if self.tied > 0.2:
            return (
                f"{self.tied:.0%} of these points share one value,"
                " which no continuous copula can match."
            )
        best, gaussian = self.fits[0], self.of("gaussian")
        gap = self.largest_gap(gaussian)
        # Independent draws from the fitted model itself stray by about 0.6 / sqrt(m).
        noise = 0.6 / np.sqrt(self.count)
        quality = (
            "well"
            if gap < max(0.015, noise)
            else "roughly"
            if gap < max(0.04, 2 * noise)
            else "poorly"
        )
        text = (
            f"The Gaussian copula fits {quality}: its probabilities are off by at most {gap:.3f}."
        )
        if best.copula.family == "indep":
            return text + " The pair is so weakly dependent that independence does as well."
        if gaussian.bic - best.bic < 10:
            return text + " No other family does clearly better."
        corners = " It expects more joint extremes." * bool(best.copula.tails.max() > 0.01)
        return (
            f"{text} {best.copula.title} ranks first (off by at most"
            f" {self.largest_gap(best):.3f}).{corners}"
        )


def ranks_of(pair: Matrix, most: int) -> Ranks:
    """Of an (m, 2) sample, or of `most` of its rows, chosen at random."""
    if len(pair) < LEAST_POINTS:
        raise InputError(f"There are {len(pair)} points, and a fit needs {LEAST_POINTS} or more.")
    return Ranks.of(pair[np.sort(np.random.default_rng(0).permutation(len(pair))[:most])])


def fit_families(ranks: Ranks) -> list[Fit]:
    """Every family, in each rotation that leans the right way, best AIC first."""
    fits = [
        Fit(copula, float(estimation.log_densities(copula, ranks).sum()), ranks)
        for family in FAMILIES
        for copula in estimation.candidates(family, ranks)
    ]
    return sorted(fits, key=lambda fit: fit.aic)


def compare_families(pair: Matrix) -> Comparison:
    """Fit every family to an (m, 2) sample by its ranks."""
    ranks = ranks_of(pair, 2000)
    best = {fit.copula.family: fit for fit in reversed(fit_families(ranks))}
    fits = sorted(best.values(), key=lambda fit: fit.bic)
    tied = float((ranks.high - ranks.low).max())
    return Comparison(len(ranks), tuple(fits), empirical_copula(ranks.middle, AXIS), tied)


def empirical_copula(u: Matrix, axis: Vector) -> Matrix:
    """The share of points below and to the left of each grid point; rows follow the second."""
    first, second = (column[:, None] <= axis for column in u.T)
    return second.T.astype(np.float64) @ first / len(u)
