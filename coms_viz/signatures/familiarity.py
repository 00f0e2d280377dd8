"""Whether a picture fits the class that it is given, or is unlike all that was learned."""

from dataclasses import dataclass

import numpy as np

from coms_viz.arrays import Indices, Mask, Matrix, Vector
from coms_viz.signatures.least_squares import solve_kernel
from coms_viz.signatures.rows import Signatures
from coms_viz.signatures.similarity import Similarity
from coms_viz.signatures.svm import Svm, ridge_of
from coms_viz.signatures.tuning import Tuning

FALSE_ALARMS = 0.05
TUNING = Tuning(gamma=2)


@dataclass(frozen=True, eq=False)
class Familiarity:
    """A classifier's score says that a picture is more like one class than like the others. A
    one-class machine says whether it lies among that class's pictures. It takes both."""

    machines: Svm  # a one-class least-squares machine for each class
    usual: Vector  # the fit of each class's own pictures, when left out
    threshold: float

    @classmethod
    def fit(
        cls,
        similarity: Similarity,
        vectors: Matrix,
        labels: Indices,
        groups: Indices,
        scores: Matrix,
        guesses: Indices,
    ) -> Familiarity:
        """`scores` and `guesses` are the classifier's for these rows, when left out."""
        weights, among = np.zeros(scores.shape, np.float32), np.zeros(len(labels), np.float32)
        for label in np.unique(labels):
            rows = np.flatnonzero(labels == label)
            gram, ones = similarity.lower_gram(vectors[rows]), np.ones((len(rows), 1), np.float32)
            solved, held_out = solve_kernel(gram, ones, ridge_of(TUNING.c), groups[rows])
            weights[rows, label], among[rows] = solved[:, 0], held_out[:, 0]
        machines = Svm(similarity, vectors, weights, np.zeros_like(weights[0]))
        if (wrong := guesses != labels).any():
            among[wrong] = _at(machines.scores(vectors[wrong]), guesses[wrong])
        first = np.unique(groups * scores.shape[1] + labels, return_index=True)[1]
        fits, guesses = _fit(among, _at(scores, guesses))[first], guesses[first]
        # A class counts one average picture more, which serves one that has hardly any.
        sums = np.bincount(guesses, fits, scores.shape[1]) + fits.mean() + 1e-6
        counts = np.bincount(guesses, minlength=scores.shape[1]) + 1
        relative = np.sort(fits * (counts[guesses] - 1) / (sums[guesses] - fits))
        threshold = relative[max(round(FALSE_ALARMS * (len(fits) + 1)) - 1, 0)]
        return cls(machines, (sums / counts).astype(np.float32), float(threshold))

    def unfamiliar(self, vectors: Signatures, scores: Matrix, guesses: Indices) -> Mask:
        fits = _fit(_at(self.machines.scores(vectors), guesses), _at(scores, guesses))
        return fits < self.threshold * self.usual[guesses]


def _fit(among: Vector, score: Vector) -> Vector:
    return np.cbrt(np.maximum(among, 0) ** 2 * np.maximum(score, 0.01))


def _at(values: Matrix, columns: Indices) -> Vector:
    return values[np.arange(len(values)), columns]
