"""Why this class? Each descriptor's evidence, and the score's split among a signature's parts."""

from dataclasses import dataclass
from itertools import permutations, product

import numpy as np

from coms_viz.analysis.evaluation.models import Model
from coms_viz.arrays import Mask, Matrix, Pixels, Vector
from coms_viz.features.descriptors import Descriptors, Spots, check_picture
from coms_viz.features.detectors import blur
from coms_viz.pipeline.corpus import parts_of
from coms_viz.signatures.coms import ComsEncoder

_MAP_WIDTH = 96


@dataclass(frozen=True, eq=False)
class Explanation:
    baseline: float  # the score of the average training signature
    effects: dict[str, float]  # by part; with the baseline, they add up to the score
    evidence_from: dict[str, Vector]  # by part, then by descriptor
    spots: Spots

    @property
    def evidence(self) -> Vector:
        return np.sum(list(self.evidence_from.values()), axis=0)


class Reading:
    """One picture as a model reads it."""

    def __init__(self, model: Model, pixels: Pixels) -> None:
        self.model = model
        check_picture(pixels)
        self._measured = [step.extractor.measure(pixels) for step in model.recipe]
        self.descriptors = [
            step.extractor.project(measured)
            for step, measured in zip(model.recipe, self._measured, strict=True)
        ]
        self._vector = self._encode(self.descriptors)
        self.scores: Vector = model.classifier.scores(self._vector[None])[0]
        self.probabilities = model.classifier.predict_proba(self._vector[None])[0]

    def scores_of(self, descriptors: list[Descriptors]) -> Vector:
        return self.model.classifier.scores(self._encode(descriptors)[None])[0]

    @property
    def explainable(self) -> bool:
        """Evidence needs the Gaussian copula's signature, and a Euclidean kernel."""
        gaussian = all(type(step.encoder) is ComsEncoder for step in self.model.recipe)
        return gaussian and all(svm.similarity.euclidean for svm in self.model.classifier.svms_)

    @property
    def part_names(self) -> list[str]:
        """The parts that the model reads."""
        views = self.model.classifier.views
        names = dict.fromkeys(part.name for part in parts_of(self.model.recipe))
        return [name for name in names if None in views or name in views]

    def explain(self, label: int) -> Explanation:
        classifier = self.model.classifier
        gradient, average = np.zeros(len(self._vector)), self._vector.copy()
        weights = (classifier.weight_, 1 - classifier.weight_)
        for svm, view, weight in zip(classifier.svms_, classifier.views, weights, strict=False):
            read = self._columns(view)
            gradient[read] += weight * svm.gradient(self._vector[read], label)
            average[read] = svm.similarity.centre
        shares = []
        for step, found, measured in zip(
            self.model.recipe, self.descriptors, self._measured, strict=True
        ):
            assert isinstance(step.encoder, ComsEncoder)
            own, gradient = np.split(gradient, [sum(part.size for part in parts_of((step,)))])
            shares.append(step.encoder.influence(found, measured.values, own))
        evidence = {name: np.concatenate([s[name] for s in shares]) for name in self.part_names}
        places = np.hstack([[d.spots.x, d.spots.y, d.spots.radius] for d in self.descriptors])
        return Explanation(*self._shapley(average, label), evidence, Spots(*places))

    def _shapley(self, average: Vector, label: int) -> tuple[float, dict[str, float]]:
        """The average's score, and each part's effect over every order of putting the parts in."""
        names = self.part_names
        masks = np.array([self._columns(name) for name in names])
        choices = np.array(list(product((False, True), repeat=len(names))))
        mixes = np.where(choices @ masks, self._vector, average)
        scores = self.model.classifier.scores(mixes)[:, label].reshape((2,) * len(names))
        orders, effects = list(permutations(range(len(names)))), np.zeros(len(names))
        for order in orders:
            present = [0] * len(names)
            for part in order:
                effects[part] -= scores[*present]
                present[part] = 1
                effects[part] += scores[*present]
        return scores.item(0), dict(zip(names, (effects / len(orders)).tolist(), strict=True))

    def _columns(self, name: str | None) -> Mask:
        parts = parts_of(self.model.recipe)
        return np.repeat([name in (None, p.name) for p in parts], [p.size for p in parts])

    def _encode(self, descriptors: list[Descriptors]) -> Vector:
        pairs = zip(self.model.recipe, descriptors, strict=True)
        return np.concatenate([step.encoder.encode(found) for step, found in pairs])


def evidence_map(evidence: Vector, spots: Spots, aspect: float) -> Matrix:
    """Spread each descriptor's evidence over its patch. `aspect` is height over width."""
    width = min(_MAP_WIDTH, round(_MAP_WIDTH / aspect**0.5))
    shape = (max(round(width * aspect), 2), max(width, 2))
    cell = np.ravel_multi_index(
        ((spots.y * shape[0]).astype(int), (spots.x * shape[1]).astype(int)), shape, mode="clip"
    )
    sizes = np.rint(np.log2(np.maximum(spots.radius * shape[1] / 2, 1.5)) * 2)
    total = np.zeros(shape)
    for size in np.unique(sizes):
        here = sizes == size
        total += blur(
            np.bincount(cell[here], evidence[here], total.size).reshape(shape), 2 ** (size / 2)
        )
    return total
