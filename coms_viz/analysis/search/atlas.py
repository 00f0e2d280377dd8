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
_SPREAD = 50  # about the width of a finished layout
_BLOCK = 4096
_CLUSTER_COUNTS = (4, 6, 8, 10, 12)


@dataclass(frozen=True, eq=False)
class Atlas:
    places: Matrix  # (items, 2), from 0 to 1
    clusters: Indices


def make_atlas(
    corpus: Corpus, progress: Progress = silent, after: tuple[Corpus, Atlas] | None = None
) -> Atlas:
    """`after` is the map of a sample. The new one grows from it, so that its regions stay put."""

    def draw() -> dict[str, Array]:
        points = Geometry(corpus).compressed(progress=progress)
        progress("Laying out the map", 0, 1)
        ordered, start = points[corpus.by_content], None
        if after and (shared := (rows := corpus.rows_of(after[0])) >= 0).any():
            start = _place(ordered[:_LANDMARKS], points[rows[shared]], after[1].places[shared])
        return {
            "places": places_of(ordered, start)[np.argsort(corpus.by_content)],
            "clusters": _clusters(points, ordered[:_LANDMARKS]),
        }

    return Atlas(**Cache(corpus.dataset).remember(("atlas", corpus.key), draw))


def places_of(points: Matrix, start: Matrix | None = None) -> Matrix:
    """The first points are the landmarks, and `start` is where they begin."""
    landmarks = points[:_LANDMARKS]
    layout = _layout(landmarks, start)
    blocks = range(len(landmarks), len(points), _BLOCK)
    places = np.vstack(
        [layout, *(_place(points[at : at + _BLOCK], landmarks, layout) for at in blocks)]
    )
    places -= places.min(axis=0)
    return places / np.maximum(places.max(axis=0), 1e-9)


def _layout(points: Matrix, start: Matrix | None) -> Matrix:
    if len(np.unique(points, axis=0)) < 8:
        return np.pad(points, ((0, 0), (0, 1)))[:, :2]
    from sklearn.manifold import TSNE

    layout = TSNE(perplexity=min(30, len(points) / 6), max_iter=500, angle=0.7, random_state=0)
    if start is not None:
        jitter = np.random.default_rng(0).normal(0, 0.01, start.shape)
        layout.set_params(init=_SPREAD * (start + jitter), early_exaggeration=1, max_iter=300)
    return layout.fit_transform(points)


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
