"""Two of a table's columns as a sample, and all of its pairs at a glance."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from coms_viz.arrays import Indices, Matrix, Vector
from coms_viz.copula.bootstrap import serial_dependence
from coms_viz.copula.families import LEAST_POINTS
from coms_viz.copula.marginals import normal_scores
from coms_viz.copula.sample import Pair, Sample
from coms_viz.errors import InputError

BOTH: Pair = (0, 1)
MOST_DRAWN = 3000
MOST_GLANCED = 20_000
_DOTS = 7000  # in the whole of a pairs plot


def kendall(values: Matrix) -> float:
    """τ-b, which allows for ties, of the rows that have both values. NaN if there is none."""
    from scipy.stats import kendalltau

    known = values[~np.isnan(values).any(axis=1)]
    varied = len(known) >= LEAST_POINTS and np.ptp(known, axis=0).all()
    return float(kendalltau(*known.T).statistic) if varied else np.nan


class TablePair(Sample):
    """The rows that have both values. `rows` gives their places in the table."""

    def __init__(
        self, names: Sequence[str], values: Matrix, shuffled: Indices, change: str = ""
    ) -> None:
        known = np.isfinite(values[:, 0]) & np.isfinite(values[:, 1])
        self.rows, self.missing, self.change = np.flatnonzero(known), int((~known).sum()), change
        if len(self.rows) < LEAST_POINTS:
            raise InputError(
                f"Only {len(self.rows)} rows have both '{names[0]}' and '{names[1]}',"
                f" and a copula needs {LEAST_POINTS} or more."
            )
        for name, spread in zip(names, np.ptp(values[known], axis=0), strict=True):
            if not spread:
                raise InputError(f"'{name}' has one value in all these rows, so nothing to fit.")
        super().__init__(names, values[known])
        self.shown = np.searchsorted(self.rows, np.sort(shuffled[known[shuffled]][:MOST_DRAWN]))

    @cached_property
    def tau(self) -> float:
        return kendall(self.columns)

    @cached_property
    def serial(self) -> float:
        return serial_dependence(self.columns[:MOST_GLANCED])

    @property
    def sentence(self) -> str:
        m, (first, second) = len(self.rows), self.names
        subject = f"The {self.change} of {first}" if self.change else first
        figures = f"(τ = {self.tau:.2f}, {m:,} rows)".replace("-", "−")
        if abs(self.tau) < 1.96 * np.sqrt((4 * m + 10) / (9 * m * (m - 1))):
            return f"{subject} and {second} show no clear trend together {figures}."
        how = "rise and fall together" if self.tau > 0 else "move in opposite directions"
        degree = "tend to " if abs(self.tau) < 0.5 else ""
        return f"{subject} and {second} {degree}{how} {figures}."

    @cached_property
    def notes(self) -> list[str]:
        notes = []
        if self.missing:
            lack = "row lacks" if self.missing == 1 else "rows lack"
            notes.append(f"{self.missing:,} {lack} one of the two values; the rest are used.")
        for name, column in zip(self.names, self.columns.T, strict=True):
            values, counts = np.unique(column, return_counts=True)
            if (share := counts.max() / len(column)) > 0.1 and counts.max() > 2:
                notes.append(
                    f"{share:.0%} of '{name}' is tied at {values[counts.argmax()]:g}."
                    " Fits take a tie as a range of ranks, and say nothing of the order within it."
                )
        if self.serial:
            advice = "For a series such as prices, take returns or differences; for a table sorted"
            notes.append(
                f"The rows are not independent: neighbours correlate by {self.serial:.2f}. The"
                " test of fit and the intervals then do not hold, and the ranking only describes."
                + ("" if self.change else f" {advice} by groups, split it.")
            )
        return notes


class Overview:
    """Each pair's τ, and some of its rows as normal scores. A long table gives a random part."""

    def __init__(self, numbers: Mapping[str, Vector], shuffled: Indices) -> None:
        self.names, some = list(numbers), shuffled[:MOST_GLANCED]
        values = np.column_stack([own[some] for own in numbers.values()])
        pairs = list(combinations(range(len(self.names)), 2))
        self.taus = np.full((len(self.names),) * 2, np.nan)
        self.clouds: dict[Pair, tuple[Indices, Matrix]] = {}  # the table's rows, and their scores
        for pair in pairs:
            self.taus[pair] = self.taus[pair[::-1]] = kendall(values[:, pair])
            known = ~np.isnan(values[:, pair]).any(axis=1)
            if known.any():
                scores = normal_scores(values[known][:, pair], margins="rank")
                count = min(_DOTS // len(pairs), MOST_DRAWN)
                self.clouds[pair] = some[known][:count], scores[:count]

    @property
    def strongest(self) -> Pair:
        sizes = np.nan_to_num(np.abs(self.taus), nan=-1) - 2 * np.tri(len(self.taus))
        first, second = np.unravel_index(sizes.argmax(), sizes.shape)
        return int(first), int(second)

    def circled(self, dots: Sequence[int]) -> tuple[Pair, Indices]:
        """The pair that holds most of these dots, and their rows in the table."""
        rows = [own for own, _ in self.clouds.values()]
        cells = np.repeat(np.arange(len(rows)), [len(own) for own in rows])
        chosen = np.isin(np.arange(len(cells)), dots)
        cell = int(np.bincount(cells[chosen], minlength=1).argmax())
        return list(self.clouds)[cell], np.concatenate(rows)[chosen & (cells == cell)]


def group_taus(pair: TablePair, groups: Mapping[str, Indices]) -> dict[str, float]:
    return {name: kendall(pair.columns[np.isin(pair.rows, rows)]) for name, rows in groups.items()}


def within_groups(pair: TablePair, taus: Mapping[str, float]) -> str:
    known = [tau for tau in taus.values() if tau == tau]
    if not known:
        return "No group has enough rows for a τ of its own."
    span = f"τ is {min(known):.2f} to {max(known):.2f}".replace("-", "−")
    reverses = all(tau * np.sign(pair.tau) < -0.1 for tau in known) and abs(pair.tau) > 0.1
    return f"Within each group it reverses: {span}." if reverses else f"Within groups, {span}."
