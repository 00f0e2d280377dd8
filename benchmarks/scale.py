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

from benchmarks import collages, interface
from benchmarks.peers import images_in
from benchmarks.timing import coms_viz, heading, row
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
    large, cache = work / "sun", work / "cache"
    query = ("search", images_in(dataset)[0], large)
    before = coms_viz(*query, cache=cache).seconds
    collages.build(dataset, large / "added", 100, 1, seed=2)
    try:
        after = coms_viz(*query, cache=cache).seconds
    finally:
        shutil.rmtree(large / "added")
    heading("`search` in 130,000", "Cached, s", "With 100 new files, s")
    row("", f"{before:.1f}", f"{after:.1f}")


PARTS = {part.__name__: part for part in (commands, cold, cached, controls, added)}


def main(dataset, work=None, *parts):
    with tempfile.TemporaryDirectory() as temporary:
        for part in parts or PARTS:
            PARTS[part](Path(dataset), Path(work or temporary))


if __name__ == "__main__":
    main(*map(os.path.abspath, sys.argv[1:3]), *sys.argv[3:])
