"""The space in which one dataset's pictures are compared, for search, the map and outliers."""

from collections.abc import Iterator

import numpy as np

from coms_viz.arrays import Matrix
from coms_viz.features.patches import unit_rows
from coms_viz.pipeline.corpus import Corpus
from coms_viz.progress import Progress, silent
from coms_viz.signatures.encoder import columns
from coms_viz.signatures.kernels import widen
from coms_viz.signatures.rows import Signatures

_BLOCK, _SAMPLE = 64, 1500


class Geometry:
    """Each part of a signature as a direction from the dataset's mean.

    How far it lies from the mean mostly tells how plain a picture is. A signed square root keeps a
    few large entries, such as a repeated texture gives, from deciding the direction.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._sample = corpus.by_content[:_SAMPLE]
        sums = [widen(own).sum(axis=0) for own in row_blocks(corpus.signatures(self._sample))]
        self._centre = np.sum(sums, axis=0) / len(self._sample)

    def directions(self, vectors: Matrix) -> list[Matrix]:
        """For each part, rows of unit length."""
        offsets = widen(vectors)
        offsets -= self._centre
        np.copysign(np.sqrt(np.abs(offsets)), offsets, out=offsets)
        return [unit_rows(offsets[:, span]) for span in columns(self._corpus.parts)]

    def points(self, vectors: Matrix) -> Matrix:
        """Rows of unit length, in which each part has its own share of the squared distance."""
        weights = np.array([part.weight for part in self._corpus.parts], np.float32)
        scales = np.sqrt(weights / weights.sum())
        return np.hstack([s * d for s, d in zip(scales, self.directions(vectors), strict=True)])

    def axes(self, dimensions: int) -> Matrix:
        """The leading principal axes of the points, as rows."""
        from sklearn.utils.extmath import randomized_svd

        sample = self.points(self._corpus.signatures(self._sample)[:])
        return randomized_svd(sample, dimensions, n_iter=2, random_state=0)[2]

    def compressed(self, dimensions: int = 64, progress: Progress = silent) -> Matrix:
        """Every row's point along the leading principal axes, at unit length again."""
        axes, blocks = self.axes(dimensions), list[Matrix]()
        for block in row_blocks(self._corpus.signatures()):
            progress("Compressing signatures", len(blocks) * _BLOCK, len(self._corpus))
            blocks.append(self.points(block) @ axes.T)
        return unit_rows(np.vstack(blocks))


def row_blocks(rows: Signatures) -> Iterator[Matrix]:
    return (rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))
