"""The families fitted to two of a table's columns, tested and put to use."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from coms_viz.analysis.tables.pairs import TablePair
from coms_viz.arrays import Vector
from coms_viz.copula import bootstrap, estimation, extremes, simulation
from coms_viz.copula.families import FAMILIES
from coms_viz.copula.goodness import Fit, fit_families, ranks_of
from coms_viz.copula.sample import CORNERS
from coms_viz.errors import InputError, lookup
from coms_viz.progress import Progress, silent

MOST_FITTED, MOST_TESTED = 20_000, 2500
LEVEL = 0.05


class PairFit:
    """Every family fitted to a pair of columns by their ranks. `Table.fit` makes one.

    Attributes
    ----------
    rows : int
        Those that have both values.
    tau : float
        Kendall's τ-b.
    families : dict of str to Fit
        Best AIC first, under names such as "student" and "gumbel-180". Each has a `copula`, its
        parameters' 95% `intervals`, a `log_likelihood` and an `aic`.
    notes : list of str
        Of missing values, ties, and rows that are not independent.
    """

    def __init__(self, pair: TablePair) -> None:
        self.pair, self.rows, self.tau = pair, len(pair.rows), pair.tau
        fits = fit_families(ranks_of(pair.columns, MOST_FITTED))
        self.families = {fit.name: fit for fit in fits}
        self.best = fits[0]
        self._facts = [_facts(fit) for fit in fits]
        self.notes = pair.notes + [
            f"The {what} {most:,} of the {self.rows:,} rows, chosen at random."
            for what, most in (("fits use", MOST_FITTED), ("tests use", MOST_TESTED))
            if self.rows > most
        ]

    def test(self, progress: Progress = silent) -> dict[str, float]:
        """Each family's p-value, by a parametric bootstrap. A small one rejects the family."""
        return dict(self.tests(progress))

    def tests(self, progress: Progress = silent) -> Iterator[tuple[str, float]]:
        ranks = ranks_of(self.pair.columns, MOST_TESTED)
        for done, (name, fit) in enumerate(self.families.items()):
            progress("Testing each family", done, len(self.families))
            copula = fit.copula
            if self.rows > MOST_TESTED:
                copula = estimation.likeliest(copula.family, copula.rotation, ranks)
            yield name, bootstrap.p_value(copula, ranks)

    def summary(self, p_values: Mapping[str, float] | None = None) -> list[dict[str, Any]]:
        """One row for each family, best first, as `coms-viz table --json` lists them."""
        return [
            facts | {"p_value": (p_values or {}).get(name)}
            for name, facts in zip(self.families, self._facts, strict=True)
        ]

    def readable(self, p_values: Mapping[str, float]) -> list[dict[str, object]]:
        """The summary for a person."""
        rows: list[dict[str, object]] = []
        for name, fit in self.families.items():
            symbols = (FAMILIES[fit.copula.family].symbol, "ν")
            own = zip(symbols, fit.copula.parameters, fit.intervals, strict=False)
            setting = ", ".join(f"{s} = {x:.3g} ({a:.3g} to {b:.3g})" for s, x, (a, b) in own)
            tails = [extremes.tail_dependence(fit.copula, corner) for corner in self.corners]
            rows.append(
                {"family": fit.copula.title, "AIC": round(fit.aic, 1), "p": p_values.get(name)}
                | {"parameters (95%)": setting.replace("-", "−")}
                | {f"λ {c}": round(tail, 2) for c, tail in zip(self.corners, tails, strict=True)}
            )
        return rows

    @property
    def corners(self) -> list[str]:
        """The two that the pair leans into."""
        return list(CORNERS)[:2] if self.tau >= 0 else list(CORNERS)[2:]

    def verdict(self, p_values: Mapping[str, float]) -> str:
        best = self.best.copula.title
        if abs(self.tau) > 0.99:
            return "One column fixes the order of the other, which is more than any family can do."
        if self.pair.serial:
            return f"{best} ranks first, but the rows are not independent, so no test holds."
        passed = [
            fit.copula.title for name, fit in self.families.items() if p_values.get(name, 0) > LEVEL
        ]
        if len(p_values) < len(self.families):
            return f"{best} ranks first. Whether it fits is still being tested."
        if not passed:
            return f"None of these families fits: the test rejects them all. {best} comes nearest."
        if passed[0] != best:
            return f"{best} ranks first, but the test rejects it. It does not reject {passed[0]}."
        others = " or ".join(passed[1:]) if len(passed) < 4 else f"{len(passed) - 1} of the others"
        rest = f"Nor does it reject {others}." if others else "It rejects all others."
        return f"{best} ranks first, and the test does not reject it. {rest}"

    def chance(self, first: float, second: float, corner: str = "both low") -> dict[str, float]:
        """The chance that a row reaches both thresholds: "counted", and under each family.

        `corner` is "both low", "both high", "low, high" or "high, low".
        """
        if not np.isfinite([first, second]).all():
            raise InputError("Thresholds must be finite numbers.")
        counts = extremes.Counts.of(self.pair.columns, corner, np.array([[first, second]], float))
        return {"counted": float(counts.both[0, 0] / self.rows)} | {
            name: float(counts.expected(fit.copula)[0, 0]) for name, fit in self.families.items()
        }

    def at_shares(self, corner: str, first: float, second: float) -> str:
        """In words, for thresholds that cut off these shares of the rows."""
        at = (extremes.Counts.at_shares(self.pair.columns, corner, [s]) for s in (first, second))
        x, y = (own.thresholds[0, axis] for axis, own in enumerate(at))
        found = self.chance(x, y, corner)
        seen = extremes.once_in(found["counted"]) if found["counted"] else "in no row"
        expected = extremes.once_in(found[self.best.name]).removesuffix(" rows")
        return f"Both pass {seen}. {self.best.copula.title} expects {expected}."

    def simulate(
        self, count: int, family: str | None = None, *, seed: int | None = None
    ) -> dict[str, Vector]:
        """New rows with the pair's own marginals, on the best family or on the one named."""
        copula = lookup(self.families, family or self.best.name, "fitted family").copula
        drawn = simulation.with_marginals(copula.sample(count, seed=seed), self.pair.columns)
        return dict(zip(self.pair.names, drawn.T, strict=True))


def _facts(fit: Fit) -> dict[str, Any]:
    return {
        "family": fit.copula.family,
        "rotation": fit.copula.rotation,
        "parameters": list(fit.copula.parameters),
        "intervals": [list(own) for own in fit.intervals],
        "tail_dependence": {c: extremes.tail_dependence(fit.copula, c) for c in CORNERS},
        "log_likelihood": fit.log_likelihood,
        "aic": fit.aic,
    }
