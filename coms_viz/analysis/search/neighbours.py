"""Nearest neighbours among signatures, in blocks that never hold all pairs."""

from functools import reduce

import numpy as np

from coms_viz.arrays import Indices, Mask, Matrix, Vector
from coms_viz.progress import Progress, silent
from coms_viz.signatures.codebooks import kmeans_centres
from coms_viz.signatures.kernels import squared_distances, widen
from coms_viz.signatures.rows import Signatures

FULL_SEARCH_LIMIT = 6000
_BLOCK, _CELL, _PROBES = 1024, 200, 8
_TREES, _LEAF = 8, 256


def nearest(
    vectors: Signatures, count: int, progress: Progress = silent, *, limit: int = FULL_SEARCH_LIMIT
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
        own = vectors[members]
        for queries in np.array_split(asking, -(-len(asking) // _BLOCK)):
            offer(queries, members, squared_distances(vectors[queries], own))
    return found, gaps


def nearest_in_forest(
    points: Matrix,
    groups: Indices,
    count: int,
    within: float = np.inf,
    progress: Progress = silent,
    *,
    wanted: Mask | None = None,
) -> tuple[Indices, Indices, Vector]:
    """Near pairs of short vectors from different groups, and their squared distances.

    Each tree of a random projection forest offers a point the nearest in its leaf, and the point
    keeps the best `count`. A pair comes once, the lower row first. The time is about linear.
    With `wanted`, only the pairs that hold such a point are sought.
    """
    n, random = len(points), np.random.default_rng(0)
    wanted = np.ones(n, bool) if wanted is None else wanted
    found, gaps = np.full((n, count), -1, np.int32), np.full((n, count), np.inf, np.float32)
    for tree in range(_TREES if n > 1 and wanted.any() else 0):
        progress("Finding pictures that are alike", tree, _TREES)
        leaves = _leaves(points, random)
        leaves = leaves[wanted[leaves].any(axis=1)]
        for rows in np.array_split(leaves, -(-len(leaves) // 4)):
            asking = rows.ravel()
            own, group = widen(points.take(asking, 0)).reshape(*rows.shape, -1), groups[rows]
            halves = np.vecdot(own, own)[..., None] / 2
            # With this column, one product gives each pair's closeness.
            padded = np.concatenate([own, np.ones_like(halves)], axis=2)
            closeness = padded @ np.concatenate([own, -halves], axis=2).swapaxes(1, 2).copy()
            group = group.astype(np.int32)
            np.putmask(closeness, group[:, :, None] == group[:, None, :], -np.inf)
            best = closeness.argmax(axis=2)
            gap = 2 * (halves - np.take_along_axis(closeness, best[..., None], 2)).ravel()
            offered, known = np.take_along_axis(rows, best, 1).ravel(), gaps.take(asking, 0)
            hopeful = np.flatnonzero(gap < np.minimum(reduce(np.maximum, known.T), within))
            new = hopeful[(found[asking[hopeful]] != offered[hopeful, None]).all(axis=1)]
            slots = asking[new], known[new].argmax(axis=1)
            found[slots], gaps[slots] = offered[new], gap[new]
    asking, slot = np.nonzero((found >= 0) & (wanted[:, None] | wanted[found]))
    low, high = np.minimum(asking, found[asking, slot]), np.maximum(asking, found[asking, slot])
    once = np.unique(low * n + high, return_index=True)[1]
    return low[once], high[once], gaps[asking, slot][once]


def _leaves(points: Matrix, random: np.random.Generator) -> Indices:
    """Rows halved again and again along random directions. A few repeat, to fill the leaves."""
    depth = ((len(points) - 1) // _LEAF).bit_length()
    rows = np.resize(random.permutation(len(points)), (1, -(-len(points) >> depth) << depth))
    axes = np.linalg.qr(random.standard_normal((points.shape[1], depth), np.float32))[0]
    along = np.empty((depth, len(points)), np.float32)
    for some in (slice(at, at + 8 * _BLOCK) for at in range(0, len(points), 8 * _BLOCK)):
        along[:, some] = axes.T @ widen(points[some]).T
    for heights in along:
        half = rows.shape[1] // 2
        rows = np.take_along_axis(rows, np.argpartition(heights[rows], half), 1).reshape(-1, half)
    return rows


def compress(vectors: Signatures, dimensions: int = 48) -> Matrix:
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
    blocks = (points[start : start + _BLOCK] for start in range(0, len(points), _BLOCK))
    return np.vstack([squared_distances(b, centres).argsort()[:, :_PROBES].copy() for b in blocks])
