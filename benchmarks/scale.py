"""The paper's largest size. Usage: scale.py DATASET [WORK [commands|cold|cached|controls ...]]

The sets are collages of DATASET's photos. They and their cache stay in WORK, so that the parts can
be run apart. `cached` and `controls` need `commands` first, which takes most of an hour.
"""

import os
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
    """From asking for each page to its first chart or gallery, on a server started for it."""
    for path in PAGES:
        with (
            tempfile.TemporaryDirectory() as empty,
            interface.our_server(dataset, COMS_VIZ_CACHE=str(cache or empty)) as running,
        ):
            me, started = interface.visitor(browser), time.perf_counter()
            me.page.goto(f"{running.url}/{path}")
            me.page.wait_for_function("drawn.length", polling=50, timeout=600_000)
            yield path or "image", time.perf_counter() - started
            me.page.context.close()


def cold(dataset, work):
    with chromium() as browser:
        peer = interface.launch(browser, interface.empty_server, "#empty")
        heading("Empty cache, 130,000", "First result, s", f"Over the empty app's {peer:.1f} s")
        for page, taken in visits(browser, built(dataset, work, "sun")):
            row(page, f"{taken:.1f}", f"{taken / peer:.1f}")


def cached(dataset, work):
    nine = built(dataset, work, "nine")
    coms_viz("signatures", nine, "-o", work / "nine.npz", cache=work / "cache")
    heading("Signatures cached", "9,000, s", "130,000, s")
    with chromium() as browser:
        small, big = (dict(visits(browser, work / name, work / "cache")) for name in SETS)
    for page in small:
        row(page, f"{small[page]:.1f}", f"{big[page]:.1f}")


def controls(dataset, work):
    with chromium() as browser:
        interface.gestures(browser, [work / "sun"], COMS_VIZ_CACHE=str(work / "cache"))


PARTS = {"commands": commands, "cold": cold, "cached": cached, "controls": controls}


def main(dataset, work=None, *parts):
    with tempfile.TemporaryDirectory() as temporary:
        for part in parts or PARTS:
            PARTS[part](Path(dataset), Path(work or temporary))


if __name__ == "__main__":
    main(*map(os.path.abspath, sys.argv[1:3]), *sys.argv[3:])
