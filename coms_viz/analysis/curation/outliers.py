"""Pictures that stand out from their class by more than chance would give."""

import numpy as np

from coms_viz.analysis.search.neighbours import nearest
from coms_viz.arrays import Array, Indices, Vector
from coms_viz.pipeline.corpus import Corpus

CLASSMATES = 3
_NEAR, _AROUND, _LEAST_CLASS = 5, 10, 5
_PER_CLASS, _PER_PICTURE = 0.4, 0.002  # false alarms allowed, were the scores normal
_POOLED = 20  # a class's spread leans on the dataset's as if on this many more pictures


def find_outliers(
    corpus: Corpus, groups: Indices, kept: Indices, own_score: Vector
) -> dict[str, Array]:
    """Each row's isolation, its robust z, the limit for its class, and its nearest classmates.

    Isolation is the distance to the nearest classmates, over the same for those classmates: a local
    outlier factor. A group counts once, or its members would vouch for each other. Unlabelled rows
    form one class.
    """
    from scipy.special import stdtrit

    isolation, limit = np.ones(len(corpus)), np.full(len(corpus), np.inf)
    classmates = np.full((len(corpus), CLASSMATES), -1)
    standing_for, classes = np.arange(len(corpus)), []
    for label in np.unique(corpus.labels):
        rows = corpus.by_content[corpus.labels[corpus.by_content] == label]
        rows = rows[np.argsort(kept[rows] != rows, kind="stable")]  # no copy stands for its group
        _, first, picture = np.unique(groups[rows], return_index=True, return_inverse=True)
        distinct, count = rows[np.sort(first)], len(first)
        if count < _LEAST_CLASS:
            continue
        standing_for[rows] = rows[first][picture]
        found, gaps = nearest(corpus.signatures(distinct), min(_AROUND, count // 2))
        gaps = np.where(np.isfinite(gaps), gaps, gaps[:, :1])[:, :_NEAR]
        reach = np.log(np.sqrt(np.maximum(gaps, 0)).mean(axis=1) + 1e-6)
        isolation[distinct] = np.exp(reach - reach[found].mean(axis=1))
        classmates[distinct, : found.shape[1]] = distinct[found[:, :CLASSMATES]]
        limit[distinct] = -stdtrit(count, min(_PER_CLASS / count, _PER_PICTURE))
        classes.append(distinct)
    apart = _robust_z(np.log(isolation), classes, 0.03)
    unfit = _robust_z(-np.nan_to_num(own_score), classes, 0.08)
    both = _robust_z((2 * apart + 5 * unfit) / 7, classes, 0.72)
    # Alone, isolation has a longer tail than the normal.
    robust_z = np.where(np.isfinite(own_score), both, 0.6 * apart)
    found_for = {"isolation": isolation, "robust_z": robust_z, "limit": limit}
    return {
        name: own[standing_for] for name, own in (found_for | {"classmates": classmates}).items()
    }


def _robust_z(values: Vector, classes: list[Indices], least_spread: float) -> Vector:
    """Deviations from each class's median, over its scaled median absolute deviation."""
    deviations = np.zeros(len(values))
    for rows in classes:
        deviations[rows] = values[rows] - np.median(values[rows])
    pooled = np.median(np.abs(deviations[np.concatenate(classes)])) if classes else 0
    for rows in classes:
        own = np.median(np.abs(deviations[rows]))
        spread = 1.4826 * np.average([own, pooled], weights=[len(rows), _POOLED])
        deviations[rows] /= max(spread, least_spread)
    return deviations
