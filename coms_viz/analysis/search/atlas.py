"""A two-dimensional map of a dataset's signatures, with clusters."""

from dataclasses import dataclass

import numpy as np

from coms_viz.analysis.search.geometry import Geometry
from coms_viz.arrays import Array, Indices, Matrix
from coms_viz.pipeline.cache import Cache
from coms_viz.pipeline.corpus import Corpus
from coms_viz.progress import Progress, silent
from coms_viz.signatures.codebooks import kmeans_centres
from coms_viz.signatures.kernels import squared_distances

_LANDMARKS = 2000  # laid out by t-SNE; the rest are placed among their nearest landmarks
_CLUSTER_COUNTS = (4, 6, 8, 10, 12)


@dataclass(frozen=True, eq=False)
class Atlas:
    places: Matrix  # (items, 2), from 0 to 1
    clusters: Indices


def make_atlas(corpus: Corpus, progress: Progress = silent) -> Atlas:
    def draw() -> dict[str, Array]:
        progress("Compressing signatures", 0, 3)
        points = Geometry(corpus).compressed()
        landmarks = points[corpus.by_content[:_LANDMARKS]]
        progress("Laying out the map", 1, 3)
        layout = _layout(landmarks)
        progress("Placing images", 2, 3)
        places = np.vstack(
            [
                _place(block, landmarks, layout)
                for block in np.array_split(points, -(-len(points) // 4096))
            ]
        )
        places[corpus.by_content[:_LANDMARKS]] = layout
        places -= places.min(axis=0)
        return {
            "places": places / np.maximum(places.max(axis=0), 1e-9),
            "clusters": _clusters(points, landmarks),
        }

    return Atlas(**Cache(corpus.dataset).remember(("atlas", corpus.key), draw))


def _layout(points: Matrix) -> Matrix:
    if len(np.unique(points, axis=0)) < 8:
        return np.pad(points, ((0, 0), (0, 1)))[:, :2]
    from sklearn.manifold import TSNE

    perplexity = min(30, len(points) / 6)
    return TSNE(perplexity=perplexity, max_iter=500, angle=0.7, random_state=0).fit_transform(
        points
    )


def _place(points: Matrix, landmarks: Matrix, layout: Matrix) -> Matrix:
    distances = squared_distances(points, landmarks)
    count = min(5, len(landmarks))
    near = np.argpartition(distances, count - 1, axis=1)[:, :count]
    # The median keeps an item among most of its neighbours, not in the gap between two groups.
    middle = np.median(layout[near], axis=1)
    return 0.7 * middle + 0.3 * layout[distances.argmin(axis=1)]


def _clusters(points: Matrix, sample: Matrix) -> Indices:
    """k-means, with the number of clusters chosen by silhouette and the largest first."""
    from sklearn.metrics import silhouette_score

    distinct = len(np.unique(sample, axis=0))
    counts = [count for count in _CLUSTER_COUNTS if 4 * count <= distinct] or [2] * (distinct > 4)
    if not counts:
        return np.zeros(len(points), int)

    def assign(rows: Matrix, centres: Matrix) -> Indices:
        return squared_distances(rows, centres).argmin(axis=1)

    options = [kmeans_centres(sample, count, seed=0) for count in counts]
    labels = assign(points, max(options, key=lambda c: silhouette_score(sample, assign(sample, c))))
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
