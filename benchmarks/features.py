"""Every other feature through each interface, in seconds. Usage: features.py DATASET ...

Each interface starts from a cache that holds the dense signatures and no other result.
"""

import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from benchmarks import interface
from benchmarks.peers import images_in
from benchmarks.timing import coms_viz, heading, row, seconds
from coms_viz import evaluate, open_dataset
from coms_viz.analysis.comparison.classes import describe_classes
from coms_viz.analysis.curation.inspection import inspect
from coms_viz.analysis.evaluation.objects import ObjectSet
from coms_viz.appearance.settings import Appearance
from coms_viz.data.exports import to_zip
from coms_viz.pipeline.presets import PRESETS
from coms_viz.signatures.methods import METHODS
from tests.pictures import BOX, BOX_SCENE, BOX_VIDEO, load_corpus
from tests.servers import chromium, settle


def features(dataset, work):
    """For each: a call, a command and a page, or None where there is none."""
    query, fifth = images_in(dataset)[0], min(open_dataset(dataset).class_counts.values()) // 5
    yield (
        "Inspect",
        lambda: inspect(open_dataset(dataset), load_corpus(dataset)),
        ("inspect", dataset),
        "inspect?findings=review",
    )
    yield "The map", None, None, "inspect"
    yield "Search", None, ("search", query, dataset), "search"
    for name, method in METHODS.items():
        yield (
            method.title,
            lambda name=name: evaluate(dataset, [name], test_per_class=fifth, splits=1),
            ("evaluate", dataset, "--methods", name, "--test-per-class", fifth, "--splits", 1),
            f"classify?method={name}&protocol=test&splits=1&n={fifth}",
        )
    yield "An evidence map, with its 5 folds", None, None, "classify?results=why"
    yield "Labelling an image", None, ("predict", dataset, query), None
    yield (
        "Figure 1",
        lambda: describe_classes(open_dataset(dataset), PRESETS["dense"]),
        None,
        "classes?preset=dense",
    )
    yield "Family fits", None, None, "classes?preset=dense&compare=fit"
    yield (
        "Recognising objects",
        lambda: ObjectSet(open_dataset(dataset)).recognise(Appearance()),
        ("objects", dataset),
        "objects?task=recognise",
    )
    yield "Locating an object", None, ("locate", BOX, BOX_SCENE), "objects"
    yield "Cutting 15 s of video", lambda: open_dataset(BOX_VIDEO), ("inspect", BOX_VIDEO), None
    yield "A zip of all images", lambda: to_zip(open_dataset(dataset).items), None, None
    yield "The report", None, ("report", dataset, "-o", work / "report.html"), None


@contextmanager
def cache_for(dataset):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["COMS_VIZ_CACHE"] = folder
        yield (
            Path(folder),
            coms_viz("signatures", dataset, "-o", Path(folder, "s.npz"), cache=folder).seconds,
        )


def measure(dataset):
    with cache_for(dataset) as (cache, cold):
        calls = {name: call and seconds(call, 1) for name, call, _, _ in features(dataset, cache)}
    with cache_for(dataset) as (cache, _):
        commands = [
            command and coms_viz(*command, cache=cache).seconds
            for _, _, command, _ in features(dataset, cache)
        ]
    with (
        cache_for(dataset) as (cache, _),
        chromium() as browser,
        interface.our_server(dataset, COMS_VIZ_CACHE=str(cache)) as running,
    ):
        me = interface.visitor(browser, running.url).open("")
        pages = [path and visit(me, path) for _, _, _, path in features(dataset, cache)]
    heading(
        f"{Path(dataset).name}: signatures took {cold:.1f} s",
        "Python",
        "Command",
        "Page",
        "Slowest, over the signatures",
    )
    for (name, call), command, page in zip(calls.items(), commands, pages, strict=True):
        times = call, command, page
        row(
            name,
            *(f"{t:.1f}" if t else "" for t in times),
            f"{max(filter(None, times)) / cold:.1f}",
        )


def visit(me, path):
    """From following a link to a finished page. It includes loading the app in the browser."""
    started = time.perf_counter()
    me.page.goto(f"{me.url}/{path}")
    settle(me.page, 50)
    return time.perf_counter() - started - 0.1


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        measure(os.path.abspath(folder))
