"""A pair's ranks, in which tied values share an interval."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coms_viz.arrays import Indices, Mask, Matrix

_WIDE = 0.01  # a tie of fewer rows than this share is as good as a point


@dataclass(frozen=True, eq=False)
class Ranks:
    """Each value's uniform is known to lie between `low` and `high`. All are (m, k)."""

    low: Matrix
    high: Matrix
    tied: Mask

    @classmethod
    def of(cls, values: Matrix) -> Ranks:
        below, equal = np.empty((2, *values.shape))
        for axis, column in enumerate(values.T):
            _, which, counts = np.unique(column, return_inverse=True, return_counts=True)
            below[:, axis], equal[:, axis] = (counts.cumsum() - counts)[which], counts[which]
        m = len(values)
        tied = equal > max(1, _WIDE * m)
        return cls((below + 0.5) / (m + 1), (below + equal + 0.5) / (m + 1), tied)

    def __len__(self) -> int:
        return len(self.low)

    @cached_property
    def middle(self) -> Matrix:
        """Mid-ranks over m + 1."""
        return (self.low + self.high) / 2

    @cached_property
    def boxes(self) -> tuple[Indices, Indices]:
        """Of the rows tied in both columns: one of each kind, and each row's kind."""
        rows = np.flatnonzero(self.tied.all(axis=1))
        corners = self.low[rows, 0] + 1j * self.low[rows, 1]
        _, first, kind = np.unique(corners, return_index=True, return_inverse=True)
        return rows[first], kind

    @cached_property
    def _order(self) -> Indices:
        return self.low.argsort(axis=0)

    def like(self, draws: Matrix) -> Ranks:
        """The ranks of as many continuous draws, tied just as these are (Kojadinovic, 2017)."""
        rows = np.empty_like(self._order)
        np.put_along_axis(rows, draws.argsort(axis=0), self._order, axis=0)
        low, high, tied = (
            np.take_along_axis(own, rows, axis=0) for own in (self.low, self.high, self.tied)
        )
        return Ranks(low, high, tied)
