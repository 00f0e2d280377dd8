"""Which parts of a picture speak for another class than its label."""

import numpy as np

from coms_viz.analysis.curation.inspection import UNLIKELY, Inspection
from coms_viz.analysis.curation.label_issues import held_out_classifier
from coms_viz.analysis.evaluation.explanation import Reading, evidence_map
from coms_viz.analysis.evaluation.models import Model
from coms_viz.arrays import Matrix, Pixels
from coms_viz.errors import InputError
from coms_viz.signatures.svm import balanced_sample

_MOST_TAUGHT = 1000


def trusting_model(inspection: Inspection) -> Model | None:
    """It learns only from groups with no label in doubt, so has not seen what it explains."""
    corpus, groups = inspection.corpus, inspection.copies.group
    trusted = (corpus.labels >= 0) & ~np.isin(groups, groups[inspection.probability >= UNLIKELY])
    rows = corpus.by_content[trusted[corpus.by_content]]
    rows = rows[balanced_sample(corpus.labels[rows], _MOST_TAUGHT)]
    if len(np.unique(corpus.labels[rows])) < 2:
        return None
    classifier = held_out_classifier(corpus.parts)
    classifier.fit(corpus.vectors[rows], corpus.labels[rows], groups[rows])
    return Model(
        tuple(corpus.classes[n] for n in classifier.classes_), corpus.recipe, classifier, ()
    )


def contrast(model: Model, pixels: Pixels, given: str, suggested: str) -> Matrix | None:
    """A map from -1, for the given class, to 1, for the suggested one."""
    if not {given, suggested} <= {*model.classes}:
        return None
    try:
        reading = Reading(model, pixels)
    except InputError:
        return None
    if not reading.explainable:
        return None
    old, new = (reading.explain(model.classes.index(name)) for name in (given, suggested))
    heat = evidence_map(new.evidence - old.evidence, new.spots, pixels.shape[0] / pixels.shape[1])
    return np.clip(heat / max(np.quantile(np.abs(heat), 0.98), 1e-12), -1, 1)
