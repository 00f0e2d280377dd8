"""A kernel with its widths set, between whole signatures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coms_viz.arrays import Matrix, Vector
from coms_viz.signatures.encoder import Part, columns
from coms_viz.signatures.kernels import KERNELS, widen
from coms_viz.signatures.least_squares import BLOCK


@dataclass(frozen=True, eq=False)
class Similarity:
    """exp(-d), where d sums each part's distance times its rate; or the linear kernel of d."""

    kernel: str
    parts: tuple[Part, ...]
    rates: Vector
    centre: Vector  # the average training signature

    def __call__(self, a: Matrix, b: Matrix) -> Matrix:
        return self.of_distances(self.distances(a, b), a, b)

    def distances(self, a: Matrix, b: Matrix) -> list[Matrix]:
        found = []
        for part, span in zip(self.parts, columns(self.parts), strict=True):
            left = a[:, span]
            found.append(KERNELS[self.kernel].distances(left, left if a is b else b[:, span], part))
        return found

    def of_distances(self, distances: Sequence[Matrix], a: Matrix, b: Matrix) -> Matrix:
        mixed = np.zeros_like(distances[0])
        for rate, part in zip(self.rates.astype(np.float32), distances, strict=True):
            mixed -= rate * part
        if not self.linear:
            return np.exp(np.maximum(mixed, -30), out=mixed)  # below, slow denormal numbers arise
        return (mixed + _lengths(self.scaled(a)) + _lengths(self.scaled(b)).T) / 2 + 1

    def lower_gram(self, vectors: Matrix) -> Matrix:
        """The kernel among all rows, filled in only as far as the diagonal."""
        gram = np.zeros((len(vectors), len(vectors)), np.float32)
        blocks = [slice(start, start + BLOCK) for start in range(0, len(vectors), BLOCK)]
        for number, rows in enumerate(blocks):
            own = vectors[rows]
            for others in blocks[: number + 1]:
                gram[rows, others] = self(own, own if others is rows else vectors[others])
        return gram

    @property
    def linear(self) -> bool:
        return KERNELS[self.kernel].linear

    @property
    def euclidean(self) -> bool:
        return all(KERNELS[self.kernel].own_distance(part) is None for part in self.parts)

    @property
    def stretch(self) -> Vector:
        """What each column is multiplied by, for d to be the squared Euclidean distance."""
        return np.repeat(np.sqrt(self.rates), [part.size for part in self.parts]).astype(np.float32)

    def scaled(self, vectors: Matrix) -> Matrix:
        rows = widen(vectors)
        rows -= self.centre
        return np.multiply(rows, self.stretch, out=rows)

    def first_order(self, vectors: Matrix) -> Matrix:
        """Features whose inner product is a Euclidean kernel's Taylor series, to first order."""
        rows = self.scaled(vectors)
        features = np.ones((len(rows), rows.shape[1] + 1), np.float32)
        np.multiply(rows, np.float32(1 if self.linear else 2**0.5), out=features[:, 1:])
        if not self.linear:
            features *= np.exp(-np.minimum(_lengths(rows), 30))
        return features

    def diagonal(self, vectors: Matrix) -> Matrix:
        """Each row's kernel with itself, as a column."""
        if self.linear:
            return 1 + _lengths(self.scaled(vectors))
        return np.ones((len(vectors), 1), np.float32)


def _lengths(rows: Matrix) -> Matrix:
    return np.vecdot(rows, rows)[:, None]
