"""Bivariate copula families, through pyvinecopulib."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coms_viz.arrays import Array, Matrix
from coms_viz.copula.marginals import as_uniforms, uniform_noise
from coms_viz.copula.ranks import Ranks
from coms_viz.errors import InputError, lookup

LEAST_POINTS = 10


@dataclass(frozen=True)
class Family:
    title: str
    symbol: str
    rotates: bool = False  # it is lopsided, and has no negative dependence of its own


FAMILIES = {
    "gaussian": Family("Gaussian", "ρ"),
    "student": Family("Student t", "ρ"),
    "clayton": Family("Clayton", "θ", rotates=True),
    "gumbel": Family("Gumbel", "θ", rotates=True),
    "frank": Family("Frank", "θ"),
    "joe": Family("Joe", "θ", rotates=True),
    "indep": Family("Independence", ""),
}


@dataclass(frozen=True)
class PairCopula:
    """A copula of two dimensions.

    Parameters
    ----------
    family : {"gaussian", "student", "clayton", "gumbel", "frank", "joe", "indep"}
    parameters : tuple of float
        One; or for "student" ρ and the degrees of freedom; or for "indep" none.
    rotation : {0, 90, 180, 270}
        Of "clayton", "gumbel" or "joe".
    """

    family: str
    parameters: tuple[float, ...] = ()
    rotation: int = 0

    def __post_init__(self) -> None:
        title = lookup(FAMILIES, self.family, "family").title
        needed = {"indep": 0, "student": 2}.get(self.family, 1)
        if np.shape(self.parameters) != (needed,) or not np.isfinite(self.parameters).all():
            raise InputError(f"{title} takes {needed} finite parameters, not {self.parameters}.")
        object.__setattr__(self, "parameters", tuple(map(float, self.parameters)))
        _bicop(self.family, self.rotation, self.parameters)  # which checks their range

    @classmethod
    def with_tau(
        cls, family: str, tau: float, *, rotation: int = 0, freedom: float = 4
    ) -> PairCopula:
        """The member with Kendall's tau. A lopsided family turns by 90° if the sign needs it.

        "indep" has one member, whatever `tau` is. `freedom` is the t copula's.
        """
        if not lookup(FAMILIES, family, "family").rotates:
            rotation = 0
        elif (tau < 0) != (rotation in (90, 270)):
            rotation = (rotation + 90) % 360
        if not -1 < tau < 1:
            raise InputError("Kendall's tau lies between -1 and 1.")
        if family == "indep":
            return cls(family)
        if family == "student":
            return cls(family, (float(np.sin(np.pi * tau / 2)), freedom))
        blank = _bicop(family, rotation)
        low, high = (
            _bicop(family, rotation, tuple(bound.ravel())).tau
            for bound in (blank.parameters_lower_bounds, blank.parameters_upper_bounds)
        )
        if abs(tau) > (most := max(abs(low), abs(high))):
            raise InputError(f"{FAMILIES[family].title} reaches a τ of ±{most:.3f}, not {tau}.")
        value = blank.tau_to_parameters(np.copysign(max(abs(tau), 1e-5), tau + 1e-12))
        value = np.clip(value, blank.parameters_lower_bounds, blank.parameters_upper_bounds)
        return cls(family, (float(value[0, 0]),), rotation)

    @classmethod
    def fit(cls, family: str, u: ArrayLike) -> PairCopula:
        """Maximum likelihood on (m, 2) uniforms, with the best rotation. m is 10 or more."""
        from coms_viz.copula.estimation import candidates, log_densities

        lookup(FAMILIES, family, "family")
        u = as_uniforms(u, 2)
        if u.ndim != 2 or len(u) < LEAST_POINTS:
            raise InputError(
                f"A fit needs {LEAST_POINTS} or more rows of two, not the shape {u.shape}."
            )
        if not np.ptp(u, axis=0).all():
            raise InputError("One of the two columns is constant, so there is nothing to fit.")
        exact = Ranks(u, u, np.zeros(u.shape, bool))
        return max(candidates(family, exact), key=lambda own: log_densities(own, exact).sum())

    @property
    def bounds(self) -> Matrix:
        """(2, parameters): the least and the most that the family allows."""
        blank = _bicop(self.family, self.rotation)
        return np.c_[blank.parameters_lower_bounds, blank.parameters_upper_bounds].T

    @property
    def title(self) -> str:
        return FAMILIES[self.family].title + (f" turned {self.rotation}°" if self.rotation else "")

    @property
    def setting(self) -> str:
        pairs = zip((FAMILIES[self.family].symbol, "ν"), self.parameters, strict=False)
        return ", ".join(f"{symbol} = {round(value, 2) + 0:g}" for symbol, value in pairs)

    @property
    def tau(self) -> float:
        return float(self._model.tau)

    @property
    def spearman(self) -> float:
        """Twelve times the mean of C, less three."""
        nodes, weights = np.polynomial.legendre.leggauss(24)
        grid = np.stack(np.meshgrid(*[(nodes + 1) / 2] * 2), axis=-1)
        return float(3 * weights @ self.cdf(grid) @ weights - 3)

    @property
    def tails(self) -> Matrix:
        """Tail dependence in each corner: [low or high first][low or high second]."""
        return np.array(self._model.taildep)

    def pdf(self, u: ArrayLike) -> Array:
        """The density at points along the last axis."""
        return self._model.pdf(_columns(u)).reshape(np.shape(u)[:-1])

    def cdf(self, u: ArrayLike) -> Array:
        """The chance that both uniforms lie below each point along the last axis."""
        return self._model.cdf(_columns(u)).reshape(np.shape(u)[:-1])

    def between(self, low: ArrayLike, high: ArrayLike) -> Array:
        """The chance of the rectangle between two corners, given along the last axis."""
        low, high = np.broadcast_arrays(low, high)
        mixed = [np.where(first, low, high) for first in ([True, False], [False, True])]
        outer, inner, *sides = self.cdf(np.array([high, low, *mixed]))
        return np.maximum(outer + inner - sum(sides), 0)

    def conditional(self, u: ArrayLike, given: int = 0) -> Array:
        """The chance that the other uniform lies below its value, at the `given` one's."""
        function = self._model.hfunc2 if given else self._model.hfunc1
        return function(_columns(u)).reshape(np.shape(u)[:-1])

    def sample(self, count: int, *, seed: int | None = None) -> Matrix:
        """With one seed, the points move smoothly as the parameter does."""
        u = uniform_noise(count, 2, seed)
        if self.family == "frank" and (theta := self.parameters[0]):
            # The library searches for this inverse, which takes twenty times as long.
            rest = (1 - u[:, 1]) * np.exp(-theta * u[:, 0])
            second = np.log((rest + u[:, 1]) / (rest + u[:, 1] * np.exp(-theta))) / theta
        else:
            second = self._model.hinv1(_columns(u))
        return np.c_[u[:, 0], second].clip(1e-9, 1 - 1e-9)

    @property
    def _model(self) -> Any:
        return _bicop(self.family, self.rotation, self.parameters)


@lru_cache(maxsize=64)
def _bicop(family: str, rotation: int, parameters: tuple[float, ...] = ()) -> Any:
    import pyvinecopulib as vine

    values = np.array(parameters, np.float64).reshape(len(parameters), min(len(parameters), 1))
    try:
        return vine.Bicop.from_family(getattr(vine.BicopFamily, family), rotation, values)
    except RuntimeError as error:
        raise InputError(f"{FAMILIES[family].title} cannot be set so: {error}") from error


def _columns(u: ArrayLike) -> Matrix:
    return np.asfortranarray(as_uniforms(u, 2).reshape(-1, 2))
