"""Named marginal distributions to put on a copula."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from coms_viz.arrays import Array
from coms_viz.copula.grids import Curve
from coms_viz.copula.marginals import normal_density


@dataclass(frozen=True)
class Shape:
    title: str
    low: float  # the range worth drawing
    high: float
    density: Callable[[Array], Array]
    cdf: Callable[[Array], Array]
    quantile: Callable[[Array], Array]

    def curve(self, count: int = 41) -> Curve:
        edges = np.linspace(self.low, self.high, count + 1)
        at = (edges[:-1] + edges[1:]) / 2
        return Curve(at, self.density(at), self.cdf(at))


def _two_humps(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda x: (function(x - 2) + function(x + 2)) / 2


_FINE = np.linspace(-8, 8, 4001)

SHAPES = {
    "normal": Shape("Normal", -3.2, 3.2, normal_density, special.ndtr, special.ndtri),
    "uniform": Shape("Uniform", 0, 1, np.ones_like, np.asarray, np.asarray),
    "exponential": Shape(
        "Exponential", 0, 5, lambda x: np.exp(-x), lambda x: -np.expm1(-x), lambda u: -np.log1p(-u)
    ),
    "lognormal": Shape(
        "Log-normal",
        0,
        7,
        lambda x: normal_density(np.log(x)) / x,
        lambda x: special.ndtr(np.log(x)),
        lambda u: np.exp(special.ndtri(u)),
    ),
    "heavy": Shape(
        "Heavy-tailed (t, ν = 3)",
        -6,
        6,
        lambda x: 6 * np.sqrt(3) / (np.pi * (3 + x**2) ** 2),
        lambda x: special.stdtr(3, x),
        lambda u: special.stdtrit(3, u),
    ),
    "humps": Shape(
        "Two humps",
        -5,
        5,
        _two_humps(normal_density),
        _two_humps(special.ndtr),
        lambda u: np.interp(u, _two_humps(special.ndtr)(_FINE), _FINE),
    ),
}
