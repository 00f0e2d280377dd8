"""Labelling from nothing: clusters to name, and a class suggested for each other picture."""

import numpy as np

from coms_viz.analysis.curation.queue import UNLABELLED, Question, typical
from coms_viz.analysis.search.geometry import Geometry
from coms_viz.arrays import Indices, Matrix
from coms_viz.pipeline.corpus import Corpus
from coms_viz.progress import Progress, silent
from coms_viz.signatures.kernels import squared_distances
from coms_viz.signatures.svm import balanced_sample

EXAMPLES = 6  # of a cluster, which take its name
_DIMENSIONS, _GAMMA, _RIDGE, _MOST_TAUGHT = 128, 0.5, 0.1, 2000


def points_of(corpus: Corpus, progress: Progress = silent) -> Matrix:
    """Signatures short enough to learn from anew after each answer."""
    progress("Compressing signatures", 0, 1)
    return Geometry(corpus).compressed(_DIMENSIONS)


def cluster_examples(points: Matrix, clusters: Indices) -> dict[int, Indices]:
    """The rows nearest to each cluster's centre."""
    found = {}
    for cluster in np.unique(clusters).tolist():
        rows = np.flatnonzero(clusters == cluster)
        found[cluster] = rows[np.argsort(-points[rows] @ points[rows].mean(axis=0))[:EXAMPLES]]
    return found


def class_scores(points: Matrix, labels: Indices) -> Matrix:
    """(rows, classes), by kernel ridge regression on the rows whose label is not -1."""
    taught = np.flatnonzero(labels >= 0)
    taught = taught[balanced_sample(labels[taught], _MOST_TAUGHT)]

    def kernel(some: Matrix) -> Matrix:
        return np.exp(-_GAMMA * squared_distances(some, points[taught]))

    targets = labels[taught, None] == np.arange(labels.max() + 1)
    gram = kernel(points[taught]) + _RIDGE * np.eye(len(taught))
    weights = np.linalg.solve(gram, targets.astype(float))
    return np.vstack([kernel(b) @ weights for b in np.array_split(points, len(points) // 4096 + 1)])


def least_sure_first(scores: Matrix, rows: Indices) -> Indices:
    """By the margin between each row's two best classes."""
    second, best = np.sort(scores[rows], axis=1)[:, -2:].T
    return rows[np.argsort(best - second, kind="stable")]


def suggestions(corpus: Corpus, points: Matrix, *, wanted: bool = True) -> list[Question]:
    """A question for each picture without a label. It takes two classes.

    A dataset that came with classes may leave some pictures unlabelled on purpose: not `wanted`.
    """
    if len(np.unique(corpus.labels[corpus.labels >= 0])) < 2:
        return []
    scores, found = class_scores(points, corpus.labels), []
    own = scores[np.arange(len(corpus)), corpus.labels]
    examples = typical(corpus, own, np.ones(len(corpus), bool))
    for row in least_sure_first(scores, np.flatnonzero(~corpus.members.any(axis=1))).tolist():
        best, second = (corpus.classes[label] for label in np.argsort(-scores[row])[:2])
        found.append(
            Question(
                UNLABELLED,
                (corpus.items[row].path,),
                0.0,
                f"It looks most like {best}, and next like {second}.",
                suggested=best,
                beside=(examples[second], examples[best]),
                fault=wanted,
            )
        )
    return found
