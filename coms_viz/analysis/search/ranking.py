"""Search by example, and ranking by a concept learned from a few marked items."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.search.geometry import Geometry, row_blocks
from coms_viz.arrays import Array, Indices, Matrix, Vector
from coms_viz.errors import InputError, lookup
from coms_viz.pipeline.corpus import Corpus
from coms_viz.progress import Progress, silent
from coms_viz.signatures.encoder import COPULA, MARGINALS
from coms_viz.signatures.kernels import squared_distances

RankBy = Literal["both", "marginals", "copula"]
_BACKGROUND = 1000


class Index:
    """Distances from a signature to every row of a table. Between unrelated rows it is about 1."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._geometry = Geometry(corpus)

    def by_part(self, queries: Matrix) -> Array:
        """(parts, queries, rows) squared distances."""
        asked = self._geometry.directions(queries)
        blocks = [
            [squared_distances(a, b).T / 2 for a, b in zip(rows, asked, strict=True)]
            for rows in map(self._geometry.directions, row_blocks(self.corpus.signatures()))
        ]
        return np.concatenate(blocks, axis=2)

    def combine(self, by_part: Array, by: RankBy = "both") -> Matrix:
        weights = np.array(
            [part.weight * (by in ("both", part.name)) for part in self.corpus.parts]
        )
        if not weights.any():
            raise InputError(f"Rank by {MARGINALS}, {COPULA} or both.")
        return np.sqrt(np.tensordot(weights / weights.sum(), by_part, 1))

    def rank(self, query: Vector, by: RankBy = "both") -> tuple[Indices, Vector]:
        """Every row, nearest first, with its distance."""
        distances = self.combine(self.by_part(query[None]), by)[0]
        order = np.argsort(distances, kind="stable")
        return order, distances[order]


def labelled_as(corpus: Corpus, concept: str) -> tuple[list[int], list[int]]:
    """The rows that have a label, and those that have only others.

    If that leaves nothing to rank, the second list is empty, so that the other classes are ranked.
    """
    has = corpus.members[
        :, lookup({name: n for n, name in enumerate(corpus.classes)}, concept, "label")
    ]
    judged = corpus.members.any(axis=1)
    others = [] if judged.all() else np.flatnonzero(judged & ~has).tolist()
    return np.flatnonzero(has).tolist(), others


def rank_concept(
    corpus: Corpus,
    setup: Setup,
    positives: Sequence[int],
    negatives: Sequence[int] = (),
    progress: Progress = silent,
) -> tuple[Indices, Vector]:
    """The rows that are not marked, likeliest to show the concept first, with their scores.

    Where few are marked as not showing it, a sample of the unmarked ones stands in for them.
    """
    rest = corpus.by_content[~np.isin(corpus.by_content, [*positives, *negatives])]
    if not len(positives):
        raise InputError("Mark at least one image or shot that shows the concept.")
    if not len(rest):
        return rest, np.empty(0)
    stand_ins = rest[:_BACKGROUND] if len(negatives) < 5 * len(positives) else rest[:0]
    rows = np.array([*stand_ins, *positives, *negatives], np.intp)
    members = np.isin(rows, positives)[:, None]
    (signatures,) = setup.corpora(corpus, [setup.fitted_recipe(corpus, rows, progress)], progress)
    progress("Training", 0, 1)
    kept = signatures.rows_of(corpus)
    rest, known = rest[kept[rest] >= 0], kept[rows] >= 0
    classifier = setup.classifier().set_params(hold_out_all=bool(len(stand_ins)))
    classifier.fit_concepts(signatures.signatures(kept[rows[known]]), members[known])
    scores = classifier.scores(signatures.signatures(kept[rest]))[:, 0]
    # A stand-in was trained on as a negative, so it gets the score that it would have had unseen.
    count = known[: len(stand_ins)].sum()
    scores[:count] = classifier.held_out_scores_[:count, 0]
    order = np.argsort(-scores, kind="stable")
    return rest[order], scores[order]
