"""Nearest neighbours among signatures, in blocks that never hold all pairs."""

import numpy as np

from coms_viz.arrays import Indices, Matrix
from coms_viz.progress import Progress, silent
from coms_viz.signatures.codebooks import kmeans_centres
from coms_viz.signatures.kernels import squared_distances, widen

FULL_SEARCH_LIMIT = 6000
_BLOCK, _CELL, _PROBES = 1024, 200, 4


def nearest(
    vectors: Matrix, count: int, progress: Progress = silent, *, limit: int = FULL_SEARCH_LIMIT
) -> tuple[Indices, Matrix]:
    """Each row's nearest other rows and their squared distances, nearest first.

    Past `limit` rows, each is compared only with the rows in the few cells around it.
    """
    n = len(vectors)
    count = min(count, n - 1)
    found, gaps = np.zeros((n, count), np.intp), np.full((n, count), np.inf, np.float32)

    def offer(queries: Indices, candidates: Indices, distances: Matrix) -> None:
        distances = np.where(queries[:, None] == candidates, np.inf, distances)
        if len(candidates) > count:
            best = np.argpartition(distances, count, axis=1)[:, :count]
        else:
            best = np.broadcast_to(np.arange(len(candidates)), distances.shape)
        merged = np.hstack([gaps[queries], np.take_along_axis(distances, best, 1)])
        order = np.argsort(merged, axis=1, kind="stable")[:, :count]
        found[queries] = np.take_along_axis(np.hstack([found[queries], candidates[best]]), order, 1)
        gaps[queries] = np.take_along_axis(merged, order, 1)

    if n <= limit:
        blocks = [np.arange(start, min(start + _BLOCK, n)) for start in range(0, n, _BLOCK)]
        for number, rows in enumerate(blocks):
            progress("Finding neighbours", number, len(blocks))
            own = vectors[rows[0] : rows[-1] + 1]
            offer(rows, rows, squared_distances(own, own))
            for others in blocks[:number]:
                distances = squared_distances(own, vectors[others[0] : others[-1] + 1])
                offer(rows, others, distances)
                offer(others, rows, distances.T)
        return found, gaps
    probes = _cells(compress(vectors))
    cells = np.unique(probes[:, 0])
    for number, cell in enumerate(cells):
        progress("Finding neighbours", number, len(cells))
        members, asking = (
            np.flatnonzero(probes[:, 0] == cell),
            np.flatnonzero((probes == cell).any(1)),
        )
        for queries in np.array_split(asking, -(-len(asking) // _BLOCK)):
            offer(queries, members, squared_distances(vectors[queries], vectors[members]))
    return found, gaps


def compress(vectors: Matrix, dimensions: int = 48) -> Matrix:
    """The leading principal components, found by randomised iteration on a sample."""
    sample = widen(vectors[:: -(-len(vectors) // 1500)])
    centre = sample.mean(axis=0)
    sample -= centre
    axes = np.random.default_rng(0).standard_normal((sample.shape[1], dimensions), np.float32)
    for _ in range(2):
        axes = sample.T @ np.linalg.qr(sample @ axes)[0]
    axes = np.linalg.svd(axes, full_matrices=False)[0]
    starts = range(0, len(vectors), _BLOCK)
    return np.vstack([(widen(vectors[start : start + _BLOCK]) - centre) @ axes for start in starts])


def _cells(points: Matrix) -> Indices:
    """The k-means cells nearest to each point, nearest first."""
    centres = kmeans_centres(points, max(len(points) // _CELL, _PROBES), seed=0)
    return np.argsort(squared_distances(points, centres), axis=1)[:, :_PROBES]
