"""Nearest neighbours among signatures, in blocks that never hold all pairs."""

import numpy as np

from coms_viz.arrays import Indices, Matrix, Vector
from coms_viz.progress import Progress, silent
from coms_viz.signatures.codebooks import kmeans_centres
from coms_viz.signatures.kernels import squared_distances, widen

FULL_SEARCH_LIMIT = 6000
_BLOCK, _CELL, _PROBES = 1024, 200, 4
_TREES, _LEAF = 8, 256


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


def nearest_in_forest(
    points: Matrix, groups: Indices, count: int
) -> tuple[Indices, Indices, Vector]:
    """Near pairs of short vectors from different groups, and their squared distances.

    Each tree of a random projection forest offers a point the nearest in its leaf, and the point
    keeps the best `count`. A pair comes once, the lower row first. The time is about linear.
    """
    n, random = len(points), np.random.default_rng(0)
    found, gaps = np.full((n, count), -1), np.full((n, count), np.inf, np.float32)
    for _ in range(_TREES if n > 1 else 0):
        leaves = _leaves(points, random)
        for rows in np.array_split(leaves, -(-len(leaves) // 8)):
            own, group = widen(points[rows.ravel()]).reshape(*rows.shape, -1), groups[rows]
            halves = np.einsum("lij,lij->li", own, own) / 2
            closeness = own @ own.swapaxes(1, 2).copy()
            closeness -= halves[:, None, :]
            closeness[group[:, :, None] == group[:, None, :]] = -np.inf
            best = closeness.argmax(axis=2)
            gap = 2 * (halves - np.take_along_axis(closeness, best[..., None], 2)[..., 0]).ravel()
            offered, asking = np.take_along_axis(rows, best, 1).ravel(), rows.ravel()
            worst = gaps[asking].argmax(axis=1)
            better = (gap < gaps[asking, worst]) & (found[asking] != offered[:, None]).all(axis=1)
            slots = asking[better], worst[better]
            found[slots], gaps[slots] = offered[better], gap[better]
    asking, slot = np.nonzero(found >= 0)
    low, high = np.minimum(asking, found[asking, slot]), np.maximum(asking, found[asking, slot])
    once = np.unique(low * n + high, return_index=True)[1]
    return low[once], high[once], gaps[asking, slot][once]


def _leaves(points: Matrix, random: np.random.Generator) -> Indices:
    """Rows halved again and again along random directions. A few repeat, to fill the leaves."""
    depth = ((len(points) - 1) // _LEAF).bit_length()
    rows = np.resize(random.permutation(len(points)), (1, -(-len(points) >> depth) << depth))
    axes = np.linalg.qr(random.standard_normal((points.shape[1], depth), np.float32))[0]
    starts = range(0, len(points), _BLOCK)
    for heights in np.vstack([widen(points[at : at + _BLOCK]) @ axes for at in starts]).T:
        half = rows.shape[1] // 2
        rows = np.take_along_axis(rows, np.argpartition(heights[rows], half), 1).reshape(-1, half)
    return rows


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
