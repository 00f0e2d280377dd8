"""What would mislead a classifier: a test side unlike its training side, or a telltale column."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from coms_viz.analysis.comparison.comparison import Comparison, compare_sides
from coms_viz.analysis.comparison.sides import Sides
from coms_viz.analysis.evaluation.splits import split_groups
from coms_viz.arrays import Indices, Mask
from coms_viz.data.text import some
from coms_viz.errors import InputError
from coms_viz.pipeline.columns import ItemColumn, column_names, column_of
from coms_viz.pipeline.corpus import Corpus
from coms_viz.progress import Progress, silent
from coms_viz.signatures.svm import balanced_sample

_SAMPLE, _NEIGHBOURS = 4000, 3
_LEVEL = 0.01  # nobody asked for these tests, so they must seldom cry wolf
_TELLING = 0.5  # of the way from chance to always right
_TELLING_BYTES = 0.9  # a file's size follows from what it shows, so it tells much on clean data
_ONE_CLASS = 0.9  # the recall and the precision at which a single class is given away
_TITLES = {"size": "file size", "width": "picture width", "height": "picture height"}


@dataclass(frozen=True)
class Hazard:
    kind: str  # "shift" or "giveaway"
    column: str
    text: str
    strength: float  # the AUC, or the share of pictures whose class the column gives
    p_value: float


def compare_splits(corpus: Corpus, progress: Progress = silent) -> Comparison | None:
    """The test side against the training side, if the dataset has them."""
    train, test = (np.array([i.side == side for i in corpus.items]) for side in ("train", "test"))
    if train.any() and test.any():
        with suppress(InputError):  # too few pictures
            return compare_sides(Sides(corpus, ("train", "test"), train, test, "split"), progress)
    return None


def find_hazards(corpus: Corpus, progress: Progress = silent) -> list[Hazard]:
    return [*shift(compare_splits(corpus, progress)), *giveaways(corpus, progress)]


def shift(splits: Comparison | None) -> list[Hazard]:
    if not (splits and (found := splits.difference)):
        return []
    if (p_value := min(found.overall.p_value, found.pictures.p_value)) > _LEVEL:
        return []
    text = " ".join([splits.verdict, *splits.sentences[:3], *splits.causes])
    return [Hazard("shift", "split", text, splits.auc, p_value)]


def giveaways(corpus: Corpus, progress: Progress = silent) -> list[Hazard]:
    """The columns from which a picture's class can be guessed without looking at it."""
    rows = corpus.by_content[corpus.labels[corpus.by_content] >= 0]
    if len(np.unique(corpus.labels[rows])) < 2:
        return []
    rows = rows[np.sort(np.unique(split_groups(corpus, progress)[rows], return_index=True)[1])]
    rows = rows[balanced_sample(corpus.labels[rows], _SAMPLE)]
    drawn = corpus.dataset.only(corpus.items[row] for row in rows)
    present, labels = np.unique(corpus.labels[rows], return_inverse=True)
    classes = [corpus.classes[label] for label in present]
    names = [
        name for name in column_names(drawn) if name not in ("label", "folder", "folder (file)")
    ]
    found = (
        _giveaway(column_of(drawn, name, progress), labels, classes, len(names)) for name in names
    )
    ranked = sorted(filter(None, found), key=lambda hazard: -hazard.strength)
    sizes = [hazard for hazard in ranked if hazard.column in _TITLES]
    return [hazard for hazard in ranked if hazard not in sizes[1:]]  # those three tell one story


def _giveaway(column: ItemColumn, labels: Indices, classes: list[str], tries: int) -> Hazard | None:
    from scipy.stats import hypergeom

    count, sizes = len(classes), np.bincount(labels)
    guesses = _guesses(column, labels)
    hits = np.bincount(labels, guesses == labels, count)
    named = np.bincount(guesses[guesses >= 0], minlength=count)
    if count < 2 or not hits.any():
        return None
    p_values = np.minimum(hypergeom.sf(hits - 1, len(labels), sizes, named) * count * tries, 1)
    sure: Mask = p_values <= _LEVEL
    accuracy, title = (
        float(np.mean(hits / sizes)),
        _TITLES.get(column.name, f"column {column.name}"),
    )
    needed = _TELLING_BYTES if column.name.startswith("size") else _TELLING
    if sure.any() and (count * accuracy - 1) / (count - 1) >= needed:
        text = (
            f"The {title} gives the class away: it alone gets {accuracy:.0%} of pictures right,"
            f" where chance gets {1 / count:.0%}."
        )
    elif (given := sure & (hits >= _ONE_CLASS * np.maximum(sizes, named))).any():
        accuracy = float(hits[given].sum() / sizes[given].sum())
        text = (
            f"The {title} gives away {some([classes[c] for c in np.flatnonzero(given)])}:"
            f" it alone finds {accuracy:.0%} of those pictures, and few others."
        )
    else:
        return None
    text += " A classifier may learn that in place of what the pictures show."
    return Hazard("giveaway", column.name, text, accuracy, float(p_values.min()))


def _guesses(column: ItemColumn, labels: Indices) -> Indices:
    """For each picture, the class commonest among the others of its value; or -1 if it has none.

    A number that few pictures share takes in the nearest numbers too.
    """
    codes, order = column.codes, np.argsort(column.codes, kind="stable")
    ordered = codes[order]
    start, stop = (np.searchsorted(ordered, codes, side) for side in ("left", "right"))
    if column.is_numeric:
        reach = np.where((codes < 0) | (stop - start > _NEIGHBOURS), 0, _NEIGHBOURS)
        start, stop = np.maximum(start - reach, 0), np.minimum(stop + reach, len(codes))
    members = np.eye(labels.max() + 1, dtype=np.int32)[labels]
    below = np.cumsum(np.pad(members[order], ((1, 0), (0, 0))), axis=0)
    counts = below[stop] - below[start] - members
    return np.where(counts.any(axis=1), (counts / np.bincount(labels)).argmax(axis=1), -1)
