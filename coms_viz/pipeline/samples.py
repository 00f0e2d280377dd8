"""Growing samples of a large dataset, for results that need not wait for all of it."""

from collections import defaultdict
from zlib import crc32

from coms_viz.data.dataset import Dataset
from coms_viz.pipeline.extraction import Extraction
from coms_viz.pipeline.matrix import Recipe

FIRST, _FIRST_IF_SLOW = 150, 50  # images that are described in a second or two
_LARGE_FILE = 1_000_000
_GROWTH, _WORTH = 10, 4  # a sample is at most a quarter of the whole
_TOGETHER = 5  # of one class; fewer cannot be both learned and tested
QUICK = 3000  # images whose analysis takes seconds, once they are described
_PROBED = 30


def samples(dataset: Dataset, recipe: Recipe) -> list[Dataset]:
    """Each holds the one before it. Classes take turns, so a small one may lack some of them."""
    items = dataset.items
    probed = items[:: max(1, len(items) // _PROBED)]
    heavy = sum(item.file.size for item in probed) > _LARGE_FILE * len(probed)
    size = _FIRST_IF_SLOW if heavy or any(step.extractor.dear for step in recipe) else FIRST
    if len(items) < _WORTH * size:
        return []
    if len(items) <= QUICK and Extraction(dataset.only(probed), recipe).is_cached:
        return []
    order, found = _in_turns(dataset), []
    while _WORTH * size <= len(items):
        found.append(dataset.only(items[row] for row in sorted(order[:size])))
        size *= _GROWTH
    return found


def _in_turns(dataset: Dataset) -> list[int]:
    """Shuffled by names, so that a few files more or less hardly change the order."""
    by_class = defaultdict(list)
    for row, item in enumerate(dataset.items):
        by_class[item.labels[:1]].append((crc32(item.path.encode()), row))
    waiting = [
        [row for _, row in sorted(by_class[label])]
        for label in sorted(
            by_class, key=lambda own: (len(by_class[own]) < _TOGETHER, crc32(ascii(own).encode()))
        )
    ]
    order: list[int] = []
    for start in range(0, max(map(len, waiting)), _TOGETHER):
        waiting = [rows for rows in waiting if len(rows) > start]
        order += [row for rows in waiting for row in rows[start : start + _TOGETHER]]
    return order
