"""The chance that two columns both pass a threshold: counted, and under a copula."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from coms_viz.arrays import Array, Matrix, Vector
from coms_viz.copula.families import PairCopula
from coms_viz.copula.sample import CORNERS
from coms_viz.errors import lookup


def chance(copula: PairCopula, corner: str, shares: ArrayLike) -> Array:
    """That each uniform is within its share of its end. `shares` pairs them on the last axis."""
    upper, shares = np.greater(lookup(CORNERS, corner, "corner"), 0), np.asarray(shares)
    return copula.between(np.where(upper, 1 - shares, 0), np.where(upper, 1, shares))


def tail_dependence(copula: PairCopula, corner: str) -> float:
    first, second = (int(sign > 0) for sign in CORNERS[corner])
    return float(copula.tails[first, second])


@dataclass(frozen=True, eq=False)
class Counts:
    """How often rows reach each threshold of the first column, and each of the second."""

    corner: str
    rows: int
    thresholds: Matrix  # (n, 2)
    shares: Matrix  # (n, 2): of the rows, for each column alone
    both: Matrix  # (n, n): rows, by the first's threshold and then the second's

    @classmethod
    def of(cls, values: Matrix, corner: str, thresholds: Matrix) -> Counts:
        """Thresholds run from mild to extreme. A value equal to one has reached it."""
        signs, n = np.array(lookup(CORNERS, corner, "corner")), len(thresholds)
        first, second = (
            np.searchsorted(at, own, "right")
            for at, own in zip((thresholds * signs).T, (values * signs).T, strict=True)
        )
        cells = np.bincount(first * (n + 1) + second, minlength=(n + 1) ** 2).reshape(n + 1, -1)
        beyond = cells[::-1, ::-1].cumsum(axis=0).cumsum(axis=1)[::-1, ::-1]
        shares = np.c_[beyond[1:, 0], beyond[0, 1:]] / len(values)
        return cls(corner, len(values), thresholds, shares, beyond[1:, 1:])

    @classmethod
    def at_shares(cls, values: Matrix, corner: str, shares: Sequence[float]) -> Counts:
        """At the values that cut off these falling shares, as nearly as ties allow."""
        inward = -np.array(CORNERS[corner])
        cuts = np.quantile(values * inward, shares, axis=0, method="inverted_cdf")
        return cls.of(values, corner, cuts * inward + 0.0)

    def expected(self, copula: PairCopula) -> Matrix:
        """(n, n): the chance of both, with the data's own marginals."""
        pairs = np.stack(np.meshgrid(*self.shares.T, indexing="ij"), axis=-1)
        return chance(copula, self.corner, pairs)

    def interval(self, first: int, second: int) -> Vector:
        """Clopper and Pearson's 95% for the counted chance."""
        from scipy.special import betaincinv

        count = self.both[first, second]
        low = betaincinv(count, self.rows - count + 1, 0.025) if count else 0
        high = betaincinv(count + 1, self.rows - count, 0.975) if count < self.rows else 1
        return np.array([low, high])


def once_in(probability: float) -> str:
    if probability < 1e-9:
        return "almost never"
    rows = float(f"{1 / probability:.3g}")
    return f"once in {rows:,.{int(rows < 9.95)}f} rows"
