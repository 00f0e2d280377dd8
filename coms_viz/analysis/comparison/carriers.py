"""Which pictures carry a difference: those of one class, site, camera or other column's value."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr

from coms_viz.analysis.comparison.difference import FEW, Difference
from coms_viz.analysis.comparison.grouping import NO_VALUE, Grouping
from coms_viz.analysis.comparison.permutation import LEVEL, auc

_MOST_VALUES = 200
_ALONG = 0.95  # the share of each group that a column must place, to go along with the groups


def carrier(difference: Difference, groupings: Sequence[Grouping]) -> str | None:
    """The value without whose pictures most of the difference is gone, if it stands out."""
    test, second, strata = difference.pictures, difference.sample.second, difference.strata
    margins = np.where(second, 1, -1) * (test.scores - np.where(second, *_means(difference)[::-1]))
    values = [
        (grouping, code)
        for grouping in groupings
        for code in np.argsort(-np.bincount(grouping.codes), kind="stable")[:_MOST_VALUES]
    ]
    least, found = (test.auc + 0.5) / 2, None
    for grouping, code in values:
        own = grouping.codes == code
        if min(own.sum(), (~own & second).sum(), (~own & ~second).sum()) < FEW:
            continue
        r = np.corrcoef(own, margins)[0, 1]
        p_value = stdtr(len(own) - 3, -r * np.sqrt((len(own) - 3) / max(1 - r**2, 1e-9)))
        if not p_value * len(values) <= LEVEL:
            continue
        without = auc(test.scores[~own], second[~own], None if strata is None else strata[~own])
        if without < least - 0.01 * bool(found):  # of columns that say the same, the first is named
            least = without
            found = (
                f"Most of the difference lies in the {own.sum():,} pictures whose {grouping.column}"
                f" is {grouping.names[code]}: without them the AUC falls from {test.auc:.2f}"
                f" to {without:.2f}."
            )
    return found


def companions(difference: Difference, groupings: Sequence[Grouping]) -> list[str]:
    """The columns whose values all but tell the group, and so may be the cause."""
    second, found = difference.sample.second, []
    for grouping in groupings:
        counts = np.bincount(2 * grouping.codes + second, minlength=2 * len(grouping.names))
        table = counts.reshape(-1, 2)
        shares = table / table.sum(axis=0)
        known = (np.array(grouping.names) != NO_VALUE) & (table.sum(axis=1) >= FEW)
        placed = np.where(known[:, None] & (shares > shares[:, ::-1]), shares, 0)
        if placed.sum(axis=0).min() >= _ALONG:
            found.append(grouping.column)
    return found


def _means(difference: Difference) -> tuple[float, float]:
    scores, second = difference.pictures.scores, difference.sample.second
    return float(scores[~second].mean()), float(scores[second].mean())
