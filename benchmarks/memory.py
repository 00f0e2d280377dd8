"""What a relabelling costs, and what the app holds: python -m benchmarks.memory DATASET"""

import json
import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from benchmarks.timing import heading, row, seconds
from coms_viz import open_dataset
from coms_viz.locations import SERVED_VARIABLE
from coms_viz.pipeline.corpus import Corpus, corpus_of
from coms_viz.pipeline.presets import PRESETS

ITEMS, CLASSES, BUDGET_GB = 130_000, 397, 0.05


def relabelling(dataset):
    """The rows are never read, so they need not be real."""
    small = corpus_of(dataset.only(dataset.items[:2]), [PRESETS["dense"]])
    first = small.items[0]
    items = [
        replace(first, file=replace(first.file, path=f"{n}.jpg"), labels=(f"{n % CLASSES}",))
        for n in range(ITEMS)
    ]
    large = dataset.only(items)
    rows = np.broadcast_to(small.vectors[0], (ITEMS, small.vectors.shape[1]))
    matrix = replace(small.matrix, vectors=rows, digests=tuple(map(str, range(ITEMS))))

    def relabel():
        changed = large.relabelled({"7.jpg": ("new",)})
        corpus = Corpus.of(changed, matrix)
        assert corpus.vectors is rows
        return changed.files_fingerprint, corpus.labels

    heading(f"At {ITEMS:,} items", "Seconds")
    row("A relabelling, with class counts and each row's class", f"{seconds(relabel):.2f}")


def browsing(dataset, folder):
    """Ten different parts of the dataset, each with two presets."""
    os.environ["COMS_VIZ_MEMORY_GB"] = str(BUDGET_GB)
    from coms_viz.ui import memory
    from tests.pages.app import App

    for number, item in enumerate(dataset.items):
        target = folder / f"part{number % 10}" / item.path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(item.file.read())
    time.sleep(2)
    os.environ[SERVED_VARIABLE] = json.dumps([str(path) for path in folder.iterdir()])
    heading(
        f"Datasets and presets opened, with a budget of {1000 * BUDGET_GB:.0f} MB",
        "Kept, MB",
        "Whole process, MB",
    )
    app = App("search")
    for visit in range(1, 21):
        app.at.query_params.update(data=f"part{visit % 10}", bins=str(6 + visit // 11))
        assert app.run().galleries["matches"]
        if visit % 5 == 0:
            row(
                visit,
                f"{memory.store.used / 1e6:.0f}",
                f"{psutil.Process().memory_info().rss / 1e6:.0f}",
            )


if __name__ == "__main__":
    opened = open_dataset(sys.argv[1])
    relabelling(opened)
    with tempfile.TemporaryDirectory() as scratch:
        browsing(opened, Path(scratch))
