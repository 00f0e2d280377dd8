"""One-vs-all SVMs on signatures, and the scores that they give to items left out of training."""

from dataclasses import dataclass

import numpy as np

from coms_viz.arrays import Indices, Mask, Matrix, Vector
from coms_viz.signatures.least_squares import BLOCK, inverse_root, solve_features, solve_kernel
from coms_viz.signatures.rows import Signatures
from coms_viz.signatures.similarity import Similarity

EXACT_LIMIT = 12_000  # items: a kernel of 0.6 GB, which takes as long as the approximation does
HINGE_LIMIT = 4000
_LANDMARKS = 3000  # beside the first-order features


@dataclass(frozen=True, eq=False)
class Svm:
    """A score for each class: near 1 for its members, and near 0 for others."""

    similarity: Similarity
    anchors: Matrix  # training signatures
    weights: Matrix  # (anchors, classes)
    bias: Vector
    slopes: Matrix | None = None  # weights of the first-order features, in an approximation

    def scores(self, vectors: Signatures) -> Matrix:
        similarity, scores = self.similarity, np.tile(self.bias, (len(vectors), 1))
        for rows in _blocks(len(vectors)):
            own = vectors[rows]
            for some in _blocks(len(self.anchors)):
                scores[rows] += similarity(own, self.anchors[some]) @ self.weights[some]
            if self.slopes is not None:
                scores[rows] += similarity.first_order(similarity.scaled(own)) @ self.slopes
        return scores

    def gradient(self, vector: Vector, label: int) -> Vector:
        """The slope of one class's score at a signature, for a Euclidean kernel."""
        similarity, row = self.similarity, vector[None]
        here, pull = similarity.scaled(row)[0], self.weights[:, label]
        slope = np.zeros_like(here)
        if not similarity.linear:
            pull = 2 * pull * similarity(row, self.anchors)[0]
            slope -= pull.sum() * here
        for some in _blocks(len(self.anchors)):
            slope += pull[some] @ similarity.scaled(self.anchors[some])
        if self.slopes is not None:
            features, own = similarity.first_order(here[None])[0], self.slopes[:, label]
            bent = 2**0.5 * features[0] * own[1:] - 2 * (features @ own) * here
            slope += own[1:] if similarity.linear else bent
        return slope * similarity.stretch


def fit_svm(
    similarity: Similarity,
    signatures: Signatures,
    members: Mask,
    groups: Indices,
    c: float,
    *,
    hinge: bool = False,
    exact_limit: int = EXACT_LIMIT,
    judged: Mask | None = None,
) -> tuple[Svm, Matrix]:
    """The classical SVM with `hinge`, else least squares; and each item's scores when left out.

    Where those are dear, only the `judged` items get them, and the others get NaN.
    """
    if len(signatures) > exact_limit:
        return _approximate(similarity, signatures, members, groups, c, exact_limit, judged)
    vectors, targets = signatures[:], members.astype(np.float32)
    gram = similarity.lower_gram(vectors)
    if hinge and len(vectors) <= HINGE_LIMIT:
        weights, bias, held_out = _hinge(gram, targets, groups, c)
        return Svm(similarity, vectors, weights, bias), held_out
    weights, held_out = solve_kernel(gram, targets, ridge_of(c), groups)
    return Svm(similarity, vectors, weights, np.zeros_like(targets[0])), held_out


def ridge_of(c: float) -> float:
    return 0.5 / c


def first_classes(members: Mask) -> Indices:
    """Each item's first class, counted from 1; 0 if it has none."""
    return np.where(members.any(axis=1), members.argmax(axis=1) + 1, 0)


def balanced_sample(labels: Indices, count: int) -> Indices:
    """At most `count` items, shared out among the classes as equally as their sizes allow."""
    order = np.argsort(labels, kind="stable")
    places = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    return np.sort(order[np.argsort(places, kind="stable")[:count]])


def _hinge(
    lower: Matrix, targets: Matrix, groups: Indices, c: float
) -> tuple[Matrix, Vector, Matrix]:
    """Left-out scores follow the span rule (Vapnik and Chapelle): support vectors stay the same."""
    from sklearn.svm import SVC

    gram = (np.tril(lower) + np.tril(lower, -1).T).astype(np.float64)
    weights, bias, held_out = np.zeros_like(targets), targets[0].copy(), targets.copy()
    for label in np.flatnonzero(np.ptp(targets, axis=0)):
        svm = SVC(C=c, kernel="precomputed").fit(gram, targets[:, label])
        weights[svm.support_, label] = svm.dual_coef_[0] / 2
        bias[label] = (svm.intercept_[0] + 1) / 2
        held_out[:, label] = gram @ weights[:, label] + bias[label]
        rows = np.flatnonzero(np.isin(groups, groups[svm.support_]))
        span, fitted = lower[np.ix_(rows, rows)] + 1, held_out[rows, label, None]
        held_out[rows, label] = solve_kernel(span, fitted, ridge_of(c), groups[rows])[1][:, 0]
    return weights, bias, held_out


def _approximate(
    similarity: Similarity,
    vectors: Signatures,
    members: Mask,
    groups: Indices,
    c: float,
    most: int,
    judged: Mask | None,
) -> tuple[Svm, Matrix]:
    """Keep the kernel's first order whole, and take the rest from landmarks (Nystrom's method).

    In thousands of dimensions the first order is nearly all that tells classes apart, and
    landmarks alone would need to outnumber the dimensions to span it.
    """
    from scipy.linalg import blas

    expanded = similarity.euclidean and vectors.shape[1] <= EXACT_LIMIT
    count = min(_LANDMARKS, most) if expanded else most // 2
    anchors = vectors[balanced_sample(first_classes(members), count)]
    landmarks = similarity.scaled(anchors) if expanded else anchors
    beyond = similarity.beyond_first_order if expanded else similarity
    whiten = inverse_root(beyond(landmarks, landmarks), 1e-3)

    def features(rows: Indices) -> tuple[Matrix, Matrix]:
        some = vectors[rows]
        own = similarity.scaled(some) if expanded else some
        values = blas.strmm(1, whiten, beyond(own, landmarks).T, trans_a=True, overwrite_b=True).T
        if expanded:
            values, rest = similarity.first_order(own, len(anchors)), values
            values[:, -len(anchors) :] = rest
        return values, similarity.diagonal(some) - np.vecdot(values, values)[:, None]

    solved, held_out = solve_features(features, members, ridge_of(c), groups, judged)
    weights, slopes = whiten @ solved[-len(anchors) :], None
    if expanded:
        slopes = solved[: -len(anchors)] - similarity.first_order(landmarks).T @ weights
    return Svm(similarity, anchors, weights, np.zeros_like(weights[0]), slopes), held_out


def _blocks(count: int) -> list[slice]:
    return [slice(start, start + BLOCK) for start in range(0, count, BLOCK)]
