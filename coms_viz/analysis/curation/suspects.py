"""Items that sit badly in their class: probable wrong labels, and outliers."""

import numpy as np

from coms_viz.analysis.search.neighbours import nearest
from coms_viz.arrays import Array, Indices
from coms_viz.pipeline.corpus import Corpus
from coms_viz.signatures.kernels import KERNELS
from coms_viz.signatures.machine import Machine, Tuning

_SMOOTH = 2.0  # a low C, so that the machine does not bend to wrong labels
_NEIGHBOURS, _LEAST_CLASS = 5, 5


def label_doubts(corpus: Corpus) -> dict[str, Array]:
    """Each row's best other class and its lead over the given one, had the row been unseen."""
    suggested, own = np.full(len(corpus), -1), np.zeros(len(corpus))
    lead = np.full(len(corpus), -np.inf)
    sizes = np.bincount(corpus.labels + 1)
    rows = corpus.by_content[
        ((corpus.labels >= 0) & (sizes[corpus.labels + 1] > 2))[corpus.by_content]
    ]
    classes, labels = np.unique(corpus.labels[rows], return_inverse=True)
    if len(classes) > 1:
        total = sum(part.weight for part in corpus.parts)
        tuning = Tuning(tuple(part.weight / total for part in corpus.parts), c=_SMOOTH)
        members = labels[:, None] == np.arange(len(classes))
        machine = Machine(
            corpus.vectors[rows], members, corpus.parts, KERNELS["rbf"], tuning=tuning
        )
        others = np.where(members, -np.inf, machine.held_out_scores)
        suggested[rows] = classes[others.argmax(axis=1)]
        own[rows] = machine.held_out_scores[members]
        lead[rows] = others.max(axis=1) - own[rows]
    return {"suggested": suggested, "lead": lead, "own_score": own}


def oddness(corpus: Corpus, group: Indices) -> dict[str, Array]:
    """How far each row lies from its nearest classmates, over what is usual in the class.

    Copies count once, or they would vouch for each other. Unlabelled rows form one class.
    """
    ratio, surprise = np.ones(len(corpus)), np.zeros(len(corpus))
    for label in np.unique(corpus.labels):
        rows = corpus.by_content[corpus.labels[corpus.by_content] == label]
        _, first, picture = np.unique(group[rows], return_index=True, return_inverse=True)
        if len(first) >= _LEAST_CLASS:
            gaps = nearest(corpus.vectors[rows[first]], min(_NEIGHBOURS, len(first) // 2))[1]
            reach = np.log(
                np.sqrt(np.where(np.isfinite(gaps), gaps, gaps[:, :1])).mean(axis=1) + 1e-6
            )
            reach -= np.median(reach)
            ratio[rows] = np.exp(reach)[picture]
            surprise[rows] = reach[picture] / max(1.4826 * np.median(np.abs(reach)), 0.05)
    return {"ratio": ratio, "surprise": surprise}
