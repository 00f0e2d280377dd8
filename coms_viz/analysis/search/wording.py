"""What a search's result says."""

from collections import Counter
from collections.abc import Sequence

from coms_viz.data.dataset import Item


def verdict(nearest_first: Sequence[Item]) -> str:
    some = nearest_first[:10]
    for label, count in Counter(label for item in some for label in item.labels).most_common(1):
        if count > 1:
            return (
                f"Of the {len(some)} most alike, {'all' if count == len(some) else count}"
                f" are labelled {label}."
            )
    return f"The most alike is {some[0].name}."
