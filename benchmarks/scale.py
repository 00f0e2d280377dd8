"""The paper's largest size. Usage: scale.py DATASET [WORK [PART ...]]

The sets are collages of DATASET's photos. They and their cache stay in WORK, so that the parts can
be run apart. `cached`, `controls` and `added` need `commands` first, which takes most of an hour.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import cv2
import numpy as np

from benchmarks import collages, interface
from benchmarks.peers import images_in
from benchmarks.timing import coms_viz, heading, row
from coms_viz.analysis.curation import resuming
from coms_viz.analysis.curation.copies import find_copies
from tests.pictures import load_corpus
from tests.servers import chromium

SETS = {"nine": (9_000, 100, 1), "sun": (130_000, 397, 0)}  # images, classes and seed
PAGES = ("", "learn", "classes", "classify", "inspect", "search", "papers", "objects")
ANSWERED = "drawn.length && document.querySelector('.coms-headline, .coms-lead, .st-key-lesson')"


def built(dataset, work, name):
    folder = work / name
    return folder if folder.exists() else collages.build(dataset, folder, *SETS[name])


def commands(dataset, work):
    large = built(dataset, work, "sun")
    heading("In turn, on one cache", f"`{dataset.name}`, s", "130,000, s", "Ratio", "Peak, GB")

    def report(name, small, big, megabytes):
        row(name, f"{small:.1f}", f"{big:.0f}", f"{big / small:.0f}", f"{megabytes / 1000:.1f}")

    with tempfile.TemporaryDirectory() as empty:

        def both(name, *before, after=()):
            small = coms_viz(name, *before, dataset, *after, cache=empty)
            big = coms_viz(name, *before, large, *after, cache=work / "cache")
            report(f"`{name}`", small.seconds, big.seconds, big.megabytes)
            return small.seconds, big.seconds, big.megabytes

        written = work / "signatures.npz"
        times = [both("signatures", after=("-o", written)), both("evaluate"), both("inspect")]
        small, big, peaks = zip(*times, strict=True)
        report("Those three", sum(small), sum(big), max(peaks))
        both("search", images_in(dataset)[0])
    written.unlink()


def visits(browser, dataset, cache=None):
    """For each page, on a server of its own: to its first chart from the launch, and the visit."""
    for path in PAGES:
        launched = time.perf_counter()
        with (
            tempfile.TemporaryDirectory() as empty,
            interface.our_server(dataset, COMS_VIZ_CACHE=str(cache or empty)) as running,
        ):
            me, started = interface.visitor(browser), time.perf_counter()
            me.page.goto(f"{running.url}/{path}")
            me.page.wait_for_function(ANSWERED, polling=50, timeout=600_000)
            now = time.perf_counter()
            yield path or "image", (now - launched, now - started)
            me.page.context.close()


def cold(dataset, work):
    with chromium() as browser:
        interface.launch(browser, interface.empty_server, "#empty")  # the first reads from disk
        peer = interface.launch(browser, interface.empty_server, "#empty")
        over = f"Over the empty app's {peer:.1f} s"
        heading("Empty cache, 130,000", "From the visit, s", "From the launch, s", over)
        for page, (launch, visit) in visits(browser, built(dataset, work, "sun")):
            row(page, f"{visit:.1f}", f"{launch:.1f}", f"{launch / peer:.1f}")


def cached(dataset, work):
    nine = built(dataset, work, "nine")
    coms_viz("signatures", nine, "-o", work / "nine.npz", cache=work / "cache")
    heading("Signatures cached", "9,000, s", "130,000, s")
    with chromium() as browser:
        small, big = (dict(visits(browser, work / name, work / "cache")) for name in SETS)
    for page in small:
        row(page, f"{small[page][1]:.1f}", f"{big[page][1]:.1f}")


def controls(dataset, work):
    with chromium() as browser:
        interface.gestures(browser, [work / "sun"], COMS_VIZ_CACHE=str(work / "cache"))


def added(dataset, work):
    """Of 100 new files, 20 are cropped copies of old ones."""
    large, cache = work / "sun", work / "cache"
    os.environ["COMS_VIZ_CACHE"] = str(cache)
    query, random = ("search", images_in(dataset)[0], large), np.random.default_rng()

    def copy_search():
        corpus, started = load_corpus(large), time.perf_counter()
        kept = find_copies(corpus).kept
        rows = [row for row, item in enumerate(corpus.items) if "copy" in item.name]
        return time.perf_counter() - started, np.sum(kept[rows] != rows)

    try:
        collages.build(dataset, large / "added", 1, 1, seed=random.integers(2**30))
        with mock.patch.object(resuming, "_MOST_CHANGED", -1):
            whole, _ = copy_search()
        before = coms_viz(*query, cache=cache).seconds
        originals = random.choice(images_in(large), 20, replace=False)
        collages.build(dataset, large / "added", 80, 1, seed=random.integers(2**30))
        for number, path in enumerate(originals):
            cv2.imwrite(str(large / "added" / f"copy{number}.jpg"), cv2.imread(str(path))[20:, 20:])
        after = coms_viz(*query, cache=cache).seconds
        resumed, found = copy_search()
    finally:
        shutil.rmtree(large / "added")
    heading("130,000 images", "Before, s", "With 100 new files, s")
    row("`search`, with the old signatures cached", f"{before:.0f}", f"{after:.0f}")
    row(f"The search for copies; it found {found} of 20", f"{whole:.0f}", f"{resumed:.0f}")


PARTS = {part.__name__: part for part in (commands, cold, cached, controls, added)}


def main(dataset, work=None, *parts):
    with tempfile.TemporaryDirectory() as temporary:
        for part in parts or PARTS:
            PARTS[part](Path(dataset), Path(work or temporary))


if __name__ == "__main__":
    main(*map(os.path.abspath, sys.argv[1:3]), *sys.argv[3:])
