"""The probability that each label is wrong, from a model of how labels go wrong."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from coms_viz.arrays import Array, Indices, Matrix, Vector
from coms_viz.pipeline.corpus import Corpus
from coms_viz.signatures.encoder import Part

if TYPE_CHECKING:
    from coms_viz.signatures.classifier import SignatureClassifier

_SMOOTH = 2.0  # a low C, so that the classifier does not bend to wrong labels
_LEAST_CLASS = 3  # distinct pictures
_LEAST_SKILL = 0.25  # of the way from chance to perfect; below it, nothing can be said
_PRIOR_WRONG, _PRIOR_RIGHT = 1, 15  # imagined labels, which steady a small dataset's estimate
_TO_SIMILAR, _FEW_CLASSES = 0.6, 8
_MOST_CELLS = 4_000_000  # chances that the temperature and the share are fitted to


def held_out_classifier(parts: Sequence[Part]) -> SignatureClassifier:
    from coms_viz.signatures.classifier import SignatureClassifier
    from coms_viz.signatures.tuning import Tuning

    return SignatureClassifier(parts, tuning=Tuning(c=_SMOOTH))


def check_labels(corpus: Corpus, groups: Indices, kept: Indices) -> dict[str, Array]:
    """Judge each row by a classifier that has seen nothing of its group.

    Copies share a value in `kept`. A row that cannot be judged has probability 0 and score NaN.
    """
    probability, suggested = np.zeros(len(corpus)), np.full(len(corpus), -1)
    own_score, accuracy = np.full(len(corpus), np.nan), np.nan
    units, unit = np.unique(np.c_[corpus.labels + 1, groups], axis=0, return_inverse=True)
    usable = (corpus.labels >= 0) & (np.bincount(units[:, 0])[corpus.labels + 1] >= _LEAST_CLASS)
    rows = corpus.by_content[usable[corpus.by_content]]
    classes, labels = np.unique(corpus.labels[rows], return_inverse=True)
    if len(classes) > 1:
        classifier = held_out_classifier(corpus.parts).fit(
            corpus.signatures(rows), labels, groups[rows]
        )
        # A copy is judged as its original: turned or cropped, it may well look like another class.
        place = np.full(len(corpus), -1)
        place[rows] = np.arange(len(rows))
        original = np.where(place[kept[rows]] >= 0, place[kept[rows]], place[rows])
        chances = classifier.held_out_probabilities_[original]
        scores = classifier.held_out_scores_[original, labels]
        del classifier
        weights = 1 / np.bincount(unit)[unit[rows]]
        right = np.bincount(labels, weights * (chances.argmax(axis=1) == labels))
        accuracy = float(np.mean(right / np.bincount(labels, weights)))
        if (accuracy * len(classes) - 1) / (len(classes) - 1) >= _LEAST_SKILL:
            wrong, likeliest = wrong_probabilities(chances, labels, weights)
            outvoted, winner = _vote(chances, labels, kept[rows])
            probability[rows] = np.maximum(wrong, outvoted)
            suggested[rows] = classes[np.where(winner == labels, likeliest, winner)]
            own_score[rows] = scores
    return {
        "probability": probability,
        "suggested": suggested,
        "own_score": own_score,
        "accuracy": np.asarray(accuracy),
    }


def wrong_probabilities(
    chances: Matrix, labels: Indices, weights: Vector
) -> tuple[Vector, Indices]:
    """Each label's posterior probability of being wrong, and the likeliest other class.

    `chances` are (rows, classes) held-out probabilities. They are sharpened by a temperature, which
    is fitted together with the share of wrong labels, by maximum likelihood.
    """
    from scipy.optimize import minimize
    from scipy.special import expit, softmax

    logits = np.log(chances + 1e-30, dtype=np.float32)
    logits -= logits.mean(axis=1, keepdims=True)
    logits /= logits.std() + 1e-9
    by_label = _sources(softmax(logits, axis=1), labels, weights).astype(np.float32)
    step = -(-logits.size // _MOST_CELLS)

    def likelihoods(fit: Vector, rows: slice) -> tuple[Vector, Vector]:
        """Of the label being right, and of its having come from another class."""
        own, sources = labels[rows], by_label[labels[rows]]
        sharp, rate = softmax(logits[rows] * np.exp(fit[0]), axis=1), expit(fit[1])
        stays = np.maximum(1 - rate * sources.sum(axis=1), 0.01)
        return stays * sharp[np.arange(len(own)), own], rate * np.vecdot(sources, sharp)

    def loss(fit: Vector) -> float:
        right, wrong = likelihoods(fit, slice(0, None, step))
        prior = _PRIOR_WRONG * np.log(expit(fit[1])) + _PRIOR_RIGHT * np.log(expit(-fit[1]))
        return fit[0] ** 2 / 8 - prior - weights[::step] @ np.log(right + wrong + 1e-300)

    fitted, probabilities = (
        minimize(loss, [1, -3], bounds=[(-3, 4), (-12, -0.5)]).x,
        np.empty(len(labels)),
    )
    for rows in (slice(start, None, step) for start in range(step)):
        right, wrong = likelihoods(fitted, rows)
        probabilities[rows] = wrong / (right + wrong + 1e-300)
    others = chances.copy()
    others[np.arange(len(labels)), labels] = -1
    return probabilities, others.argmax(axis=1)


def _vote(chances: Matrix, labels: Indices, kept: Indices) -> tuple[Vector, Indices]:
    """Where copies carry different labels, only one can be right, however rare mistakes are.

    Gives the probability that each row's label is not that one, and the likeliest of the labels.
    """
    picture = np.unique(kept, return_inverse=True)[1]
    votes = np.zeros((picture.max() + 1, chances.shape[1]), np.float32)
    np.add.at(votes, (picture, labels), chances[np.arange(len(labels)), labels] + 1e-12)
    return 1 - votes[picture, labels] / votes.sum(axis=1)[picture], votes.argmax(axis=1)[picture]


def _sources(chances: Matrix, labels: Indices, weights: Vector) -> Matrix:
    """(given, true): how readily each class's images get each other label.

    Real mistakes go mostly to a similar class. Among many classes, that cannot be told from the
    classifier's own confusion, so it is assumed less. A small class has few images to lose.
    """
    from scipy.sparse import csr_array

    count, sizes = chances.shape[1], np.bincount(labels, weights)
    shares = (weights / sizes[labels]).astype(np.float32)
    confusion = (csr_array((shares, (labels, np.arange(len(labels))))) @ chances).astype(float)
    others = 1 - np.eye(count)
    similar = (confusion + confusion.T + 1e-9) ** 4 * others
    share = _TO_SIMILAR * min(1, _FEW_CLASSES / count)
    moves = share * similar / similar.sum(axis=0) + (1 - share) * others / (count - 1)
    return moves * np.minimum(1, sizes / sizes[:, None])
