"""Why this class? Each descriptor's evidence, and the score's split into marginals and copula."""

from dataclasses import dataclass

import numpy as np

from coms_viz.analysis.evaluation.models import Model
from coms_viz.arrays import Matrix, Pixels, Vector
from coms_viz.features.descriptors import Descriptors, Spots
from coms_viz.features.detectors import blur
from coms_viz.pipeline.corpus import parts_of
from coms_viz.signatures.coms import ComsEncoder
from coms_viz.signatures.encoder import MARGINALS

_MAP_WIDTH = 96


@dataclass(frozen=True, eq=False)
class Explanation:
    baseline: float  # the score of the average training signature
    from_marginals: float
    from_copula: float
    marginal_evidence: Vector  # by descriptor
    copula_evidence: Vector
    spots: Spots

    @property
    def evidence(self) -> Vector:
        return self.marginal_evidence + self.copula_evidence


class Reading:
    """One picture as a COMS model with a Euclidean kernel reads it."""

    def __init__(self, model: Model, pixels: Pixels) -> None:
        self.model = model
        self.descriptors = [step.extractor.describe(pixels) for step in model.recipe]
        self._blocks = self._encode(self.descriptors)
        self.scores: Vector = self.scores_of(self.descriptors)
        self.probabilities = model.classifier.predict_proba(np.concatenate(self._blocks)[None])[0]

    def scores_of(self, descriptors: list[Descriptors]) -> Vector:
        return self.model.classifier.scores(np.concatenate(self._encode(descriptors))[None])[0]

    def explain(self, label: int) -> Explanation:
        (svm,) = self.model.classifier.svms_
        vector = np.concatenate(self._blocks)
        ends = np.cumsum([len(block) for block in self._blocks])[:-1]
        slopes = np.split(svm.gradient(vector, label), ends)
        shares = [
            step.encoder.influence(descriptors, slope)
            for step, descriptors, slope in zip(
                self.model.recipe, self.descriptors, slopes, strict=True
            )
            if isinstance(step.encoder, ComsEncoder)
        ]
        # Shapley's split: each half's effect, averaged over the other being present and absent.
        parts = parts_of(self.model.recipe)
        is_marginal = np.repeat([p.name == MARGINALS for p in parts], [p.size for p in parts])
        average = svm.similarity.centre
        mixes = [
            average,
            np.where(is_marginal, vector, average),
            np.where(is_marginal, average, vector),
            vector,
        ]
        neither, marginals, copula, both = svm.scores(np.array(mixes))[:, label].tolist()
        from_marginals = (marginals - neither + both - copula) / 2
        places = np.hstack([[d.spots.x, d.spots.y, d.spots.radius] for d in self.descriptors])
        marginal_evidence, copula_evidence = np.hstack(shares)
        return Explanation(
            neither,
            from_marginals,
            both - neither - from_marginals,
            marginal_evidence,
            copula_evidence,
            Spots(*places),
        )

    def _encode(self, descriptors: list[Descriptors]) -> list[Vector]:
        pairs = zip(self.model.recipe, descriptors, strict=True)
        return [step.encoder.encode(found) for step, found in pairs]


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
