"""How well each family fits a pair. It describes and never tests: patches are not independent."""

from dataclasses import dataclass

import numpy as np

from coms_viz.arrays import Matrix, Vector
from coms_viz.copula.families import FAMILIES, LEAST_POINTS, PairCopula
from coms_viz.copula.grids import mesh
from coms_viz.copula.marginals import uniforms
from coms_viz.errors import InputError

_MOST_POINTS = 2000
AXIS = np.arange(1, 25) / 25


@dataclass(frozen=True, eq=False)
class Fit:
    copula: PairCopula
    aic: float
    bic: float
    cdf: Matrix  # on AXIS


@dataclass(frozen=True, eq=False)
class Comparison:
    count: int
    fits: tuple[Fit, ...]  # best BIC first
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


def compare_families(pair: Matrix) -> Comparison:
    """Fit every family to an (m, 2) sample by its ranks."""
    if len(pair) < LEAST_POINTS:
        raise InputError(f"There are {len(pair)} points, and a fit needs {LEAST_POINTS} or more.")
    some = pair[np.random.default_rng(0).permutation(len(pair))[:_MOST_POINTS]]
    u = uniforms(some, margins="rank").astype(np.float64)
    tied = max(np.unique(column, return_counts=True)[1].max() for column in u.T) / len(u)
    fits = [_fit(family, u) for family in FAMILIES]
    fits.sort(key=lambda fit: fit.bic)
    return Comparison(len(u), tuple(fits), empirical_copula(u, AXIS), float(tied))


def empirical_copula(u: Matrix, axis: Vector) -> Matrix:
    """The share of points below and to the left of each grid point; rows follow the second."""
    first, second = (column[:, None] <= axis for column in u.T)
    return second.T.astype(np.float64) @ first / len(u)


def _fit(family: str, u: Matrix) -> Fit:
    copula = (
        PairCopula.fit(family, u) if np.ptp(u, axis=0).all() else PairCopula.with_tau(family, 0)
    )
    likelihood = float(np.log(copula.pdf(u)).sum())
    # A half turn counts as a parameter. Clayton and a turned Joe are near twins, as are Joe and
    # a turned Clayton, and chance would otherwise pick between them.
    free = len(copula.parameters) + (copula.rotation == 180)
    aic, bic = (penalty * free - 2 * likelihood for penalty in (2, float(np.log(len(u)))))
    return Fit(copula, aic, bic, copula.cdf(mesh(AXIS)))
