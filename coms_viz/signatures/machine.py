"""One-vs-all SVMs on signatures, tuned inside the training set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from coms_viz.arrays import Indices, Mask, Matrix, Vector
from coms_viz.signatures import ridge
from coms_viz.signatures.encoder import Part, columns
from coms_viz.signatures.kernels import Kernel, widen

EXACT_LIMIT, LANDMARKS = 4000, 2000
_TUNING_LIMIT = 1000
_ROWS = 2048


@dataclass(frozen=True)
class Tuning:
    weights: tuple[float, ...]  # of the parts, in the distance
    gamma: float = 1.0  # over the mean distance between training items
    c: float = 30.0

    @property
    def ridge(self) -> float:
        return 0.5 / self.c

    def alternatives(self, kernel: Kernel) -> list[list["Tuning"]]:
        """For each setting, its other values to try."""
        widths = [] if kernel.linear else [replace(self, gamma=gamma) for gamma in (0.25, 2, 4)]
        mixes = []
        for index in range(len(self.weights) if len(self.weights) > 1 else 0):
            weights = np.array(self.weights)
            weights[index] *= 2.5
            mixes.append(replace(self, weights=tuple((weights / weights.sum()).tolist())))
        return [widths, mixes, [replace(self, c=c) for c in (1, 5)]]


class Machine:
    """A score for each class, positive where the item belongs to it.

    With `hinge` it is the classical SVM, and otherwise the least-squares SVM, whose leave-one-out
    error chooses the kernel's width, the parts' weights and C for both. Past EXACT_LIMIT items
    it is always least squares, on some `landmarks` among them (Nystrom's method).
    """

    def __init__(
        self,
        vectors: Matrix,
        members: Mask,
        parts: Sequence[Part],
        kernel: Kernel,
        *,
        hinge: bool = False,
        tuning: Tuning | None = None,
        landmarks: int | None = None,
    ) -> None:
        """`members` is (items, classes): whether each item belongs to each class."""
        self.parts, self.kernel, self.hinge = tuple(parts), kernel, hinge
        self._targets = np.where(members, 1, -1).astype(np.float32)
        landmarks = landmarks or (LANDMARKS if len(vectors) > EXACT_LIMIT else len(vectors))
        self.exact = len(vectors) <= landmarks
        chosen = _spread(members, landmarks)
        self.anchors = vectors if self.exact else vectors[chosen]
        distances = self._distances(self.anchors)
        self._units = [max(float(part.mean()), 1e-12) for part in distances]
        total = sum(part.weight for part in parts)
        self.tuning = tuning or Tuning(tuple(part.weight / total for part in parts))
        if tuning is None:
            few = _spread(members[chosen], _TUNING_LIMIT)
            self._tune([part[np.ix_(few, few)] for part in distances], self._targets[chosen][few])
        self._mean_distances = self._mix(distances, self.tuning).mean(axis=0)
        self._gram = self._similarity(distances, self.tuning, self._mean_distances)
        del distances
        if not self.exact:
            self._fit_landmarks(vectors)

    def scores(self, vectors: Matrix) -> Matrix:
        weights, bias = self._solution
        return np.vstack([self._kernel_rows(block) @ weights + bias for block in _blocks(vectors)])

    @cached_property
    def centre(self) -> Vector:
        """The average training signature."""
        sums = [widen(block).sum(axis=0) for block in _blocks(self.anchors)]
        return np.sum(sums, axis=0) / len(self.anchors)

    @cached_property
    def held_out_scores(self) -> Matrix:
        """Each training item's scores, had it been left out of the least-squares machine."""
        if not self.exact:
            return self._ridge.leave_one_out()
        return ridge.leave_one_out(self._gram, self._targets, self.tuning.ridge)

    def gradient(self, vector: Vector, label: int) -> Vector:
        """The slope of one class's score at a signature, for a Euclidean kernel."""
        pull = self._solution[0][:, label]
        if self.kernel.linear:
            pull = (pull - pull.mean()) / 2
        else:
            pull = pull * self._kernel_rows(vector[None])[0] * self.tuning.gamma
        used = np.flatnonzero(pull)
        toward = pull[used].astype(np.float32) @ widen(self.anchors[used]) - pull.sum() * vector
        rates = [2 * w / unit for w, unit in zip(self.tuning.weights, self._units, strict=True)]
        return toward * np.repeat(rates, [part.size for part in self.parts])

    @cached_property
    def _solution(self) -> tuple[Matrix, Vector]:
        if not self.hinge:
            weights = ridge.fit_kernel(self._gram, self._targets, self.tuning.ridge)
            return weights, weights.sum(axis=0)
        from sklearn import config_context
        from sklearn.svm import SVC

        gram = self._gram.astype(np.float64)
        weights = np.zeros(self._targets.shape, np.float32)
        bias = self._targets[0].copy()  # right for a class that holds all items or none
        with config_context(assume_finite=True):
            for label, target in enumerate(self._targets.T):
                if np.ptp(target):
                    svm = SVC(C=self.tuning.c, kernel="precomputed").fit(gram, target)
                    weights[svm.support_, label], bias[label] = svm.dual_coef_[0], svm.intercept_[0]
        return weights, bias

    def _fit_landmarks(self, vectors: Matrix) -> None:
        whiten = ridge.whitener(self._gram)
        features = np.ones((len(vectors), whiten.shape[1] + 1), np.float32)
        for block, rows in zip(_blocks(vectors), _blocks(features), strict=True):
            rows[:, 1:] = self._kernel_rows(block) @ whiten
        self._ridge = ridge.FeatureRidge(features, self._targets, self.tuning.ridge)
        self._solution = whiten @ self._ridge.weights[1:], self._ridge.weights[0]

    def _tune(self, distances: list[Matrix], targets: Matrix) -> None:
        def losses(tuning: Tuning) -> Vector:
            gram = self._similarity(distances, tuning)
            return ranking_loss(ridge.leave_one_out(gram, targets, tuning.ridge), targets > 0)

        best = losses(self.tuning)
        for setting in range(3):
            for candidate in self.tuning.alternatives(self.kernel)[setting]:
                gain = best - (tried := losses(candidate))
                if gain.mean() > gain.std() / np.sqrt(len(gain)):  # more than its standard error
                    self.tuning, best = candidate, tried

    def _kernel_rows(self, vectors: Matrix) -> Matrix:
        return self._similarity(self._distances(vectors), self.tuning, self._mean_distances)

    def _distances(self, vectors: Matrix) -> list[Matrix]:
        distances = []
        for part, span in zip(self.parts, columns(self.parts), strict=True):
            anchors = self.anchors[:, span]
            rows = anchors if vectors is self.anchors else vectors[:, span]
            distances.append(self.kernel.distances(rows, anchors, part))
        return distances

    def _mix(self, distances: list[Matrix], tuning: Tuning) -> Matrix:
        mixed = np.zeros_like(distances[0])
        for part, weight, unit in zip(distances, tuning.weights, self._units, strict=True):
            mixed += np.float32(weight / unit) * part
        return mixed

    def _similarity(
        self, distances: list[Matrix], tuning: Tuning, means: Vector | None = None
    ) -> Matrix:
        mixed = self._mix(distances, tuning)
        if not self.kernel.linear:
            return np.exp(np.float32(-tuning.gamma) * mixed)
        means = mixed.mean(axis=0) if means is None else means
        # Double centring turns squared distances back into inner products.
        return (mixed.mean(axis=1, keepdims=True) + means - means.mean() - mixed) / 2


def ranking_loss(scores: Matrix, members: Mask) -> Vector:
    """A smooth count of each item's errors: its worst own class against the best other."""
    own = np.where(members, scores, np.inf).min(axis=1)
    other = np.where(members, -np.inf, scores).max(axis=1)
    margin = np.where(np.isinf(own), 0, own) - np.where(np.isinf(other), 0, other)
    return 1 - np.tanh(margin / (0.5 * max(float(margin.std()), 1e-6)))


def _spread(members: Mask, count: int) -> Indices:
    """At most `count` items, evenly spaced through the classes so that each keeps its share."""
    order = np.argsort(members.argmax(axis=1), kind="stable")
    return np.sort(
        order[np.linspace(0, len(order) - 1, min(count, len(order))).round().astype(int)]
    )


def _blocks(rows: Matrix) -> list[Matrix]:
    return [rows[start : start + _ROWS] for start in range(0, max(len(rows), 1), _ROWS)]
