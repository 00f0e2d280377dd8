"""A kernel with its widths set, between whole signatures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coms_viz.arrays import Matrix, Vector
from coms_viz.signatures.encoder import Part, columns
from coms_viz.signatures.kernels import KERNELS, widen
from coms_viz.signatures.least_squares import BLOCK

_WIDEST = 12_000  # columns that are widened from float16 at once


@dataclass(frozen=True, eq=False)
class Similarity:
    """exp(-d), where d sums each part's distance times its rate; or the linear kernel of d."""

    kernel: str
    parts: tuple[Part, ...]
    rates: Vector
    centre: Vector  # the average training signature

    def __call__(self, a: Matrix, b: Matrix) -> Matrix:
        if not self.euclidean or a.shape[1] > _WIDEST:
            return self.of_distances(self.distances(a, b), a, b)
        left = self.scaled(a)
        return self.of_scaled(left, left if a is b else self.scaled(b))

    def of_scaled(self, a: Matrix, b: Matrix) -> Matrix:
        """A Euclidean kernel, between rows from `scaled`."""
        products = a @ b.T
        if self.linear:
            return np.add(products, 1, out=products)
        products *= 2
        products -= _lengths(a)
        products -= _lengths(b).T
        return np.exp(products.clip(-30, 0, out=products), out=products)

    def beyond_first_order(self, a: Matrix, b: Matrix) -> Matrix:
        """What the `first_order` features leave of the kernel, between rows from `scaled`."""
        if self.linear:
            return np.zeros((len(a), len(b)), np.float32)
        doubled = a @ b.T
        doubled *= 2
        left, right = _lengths(a), _lengths(b).T
        rest = np.exp((doubled - left - right).clip(-30, 0))
        doubled += 1
        doubled *= np.exp(-np.minimum(left, 30))
        doubled *= np.exp(-np.minimum(right, 30))
        return np.subtract(rest, doubled, out=rest)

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

    def first_order(self, rows: Matrix, spare: int = 0) -> Matrix:
        """Features whose inner product is a Euclidean kernel's Taylor series, to first order.

        `rows` are from `scaled`. After the features come `spare` columns, for the caller to fill.
        """
        features = np.empty((len(rows), 1 + rows.shape[1] + spare), np.float32)
        features[:, :1] = 1 if self.linear else np.exp(-np.minimum(_lengths(rows), 30))
        factor = features[:, :1] * np.float32(1 if self.linear else 2**0.5)
        np.multiply(rows, factor, out=features[:, 1 : 1 + rows.shape[1]])
        return features

    def diagonal(self, vectors: Matrix) -> Matrix:
        """Each row's kernel with itself, as a column."""
        if self.linear:
            return 1 + _lengths(self.scaled(vectors))
        return np.ones((len(vectors), 1), np.float32)


def _lengths(rows: Matrix) -> Matrix:
    return np.vecdot(rows, rows)[:, None]
