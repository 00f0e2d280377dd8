"""The signatures of the files that a review keeps. What is known of all the files is reused."""

from dataclasses import dataclass

import numpy as np

from coms_viz.arrays import Indices, Matrix
from coms_viz.data.dataset import Dataset
from coms_viz.pipeline.corpus import Corpus
from coms_viz.pipeline.matrix import SignatureMatrix, mapped, scratch_file
from coms_viz.signatures.rows import Rows

_ROWS = 2048


@dataclass(frozen=True, eq=False)
class Subset(SignatureMatrix):
    whole: Corpus  # without labels, since visitors with other labels may share this
    rows: Indices  # of the whole


def subset(matrix: SignatureMatrix, dataset: Dataset) -> SignatureMatrix:
    """`matrix` is of the dataset's files together with those that were dropped from it."""
    if not (everything := dataset.whole):
        return matrix
    whole = Corpus.of(everything.with_labels([()] * len(everything.items)), matrix)
    reasons = {everything.items[index].path: why for index, why in matrix.failures.items()}
    paths, row_of = dataset.by_path, whole.dataset.row_of
    rows = np.array([row_of[path] for path in paths if path not in reasons], int)
    failures = {index: reasons[path] for index, path in enumerate(paths) if path in reasons}
    digests = tuple(matrix.digests[row] for row in rows.tolist())
    return Subset(
        matrix.recipe, digests, stacked(Rows(matrix.vectors, rows)), failures, whole, rows
    )


def whole_of(corpus: Corpus) -> tuple[Corpus, Indices]:
    """The corpus before any file was dropped, and where this one's rows lie in it."""
    if isinstance(corpus.matrix, Subset):
        return corpus.matrix.whole, corpus.matrix.rows
    return corpus, np.arange(len(corpus))


def stacked(*parts: Rows) -> Matrix:
    """A copy of these rows, mapped from a file."""
    with scratch_file() as file:
        for part in parts:
            for start in range(0, len(part), _ROWS):
                file.write(part[start : start + _ROWS].tobytes())
        return mapped(file, np.arange(sum(map(len, parts))), parts[0].shape[1])
