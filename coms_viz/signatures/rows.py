"""Some rows of a large matrix, read block by block, so that they are never all in memory."""

import mmap
from dataclasses import dataclass
from typing import Any

import numpy as np

from coms_viz.arrays import Indices, Matrix

_LARGE = 2**28  # bytes


@dataclass(frozen=True, eq=False)
class Rows:
    """Indexing it gives an array, as it would of `matrix[rows]`."""

    matrix: Matrix
    rows: Indices
    spans: tuple[slice, ...] = (slice(None),)  # of the columns that are kept

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), sum(self.matrix[:0, span].shape[1] for span in self.spans)

    def __getitem__(self, some: Indices | slice) -> Matrix:
        blocks = [take(self.matrix[:, span], self.rows[some]) for span in self.spans]
        return blocks[0] if len(blocks) == 1 else np.hstack(blocks)


type Signatures = Matrix | Rows


def take(matrix: Matrix, rows: Indices) -> Matrix:
    """A copy of some rows. The pages of a large mapped file go back to the system afterwards."""
    taken = np.empty((len(rows), matrix.shape[1]), matrix.dtype)
    for start in range(0, len(rows), 1024):
        taken[start : start + 1024] = matrix[rows[start : start + 1024]]
        release(matrix)
    return taken


def release(matrix: Matrix) -> None:
    source: Any = matrix
    while isinstance(source, np.ndarray):
        source = source.base
    if isinstance(source, mmap.mmap) and len(source) > _LARGE and hasattr(source, "madvise"):
        source.madvise(mmap.MADV_DONTNEED)
