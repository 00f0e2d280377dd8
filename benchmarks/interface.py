"""The app in Chromium, beside an empty Streamlit app. Usage: interface.py [DATASET]"""

import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.peers import images_in
from benchmarks.timing import heading, row
from coms_viz.locations import SAMPLE_SCENES
from tests.browser.visitor import Visitor
from tests.pictures import encode, photo
from tests.servers import chromium, serving, settle

REPEATS = 7
# From the last release of the mouse to the frame after each chart is drawn.
CLOCK = """
window.drawn = [];
const stamp = () => requestAnimationFrame(() => drawn.push(performance.now() - window.released));
const start = () => { window.released = performance.now(); drawn.length = 0; };
// A native slider acts when pressed, and a file is sent when it is chosen.
addEventListener('pointerup', (event) => event.target.type === 'range' || start(), true);
addEventListener('pointerdown', (event) => event.target.type === 'range' && start(), true);
addEventListener('change', (event) => event.target.type === 'file' && start(), true);
addEventListener('coms-drawn', stamp);
let title;
if (location.hash === '#empty') new MutationObserver(() => {
  const now = document.querySelector('.gtitle')?.textContent;
  if (now && now !== title) { title = now; stamp(); }
}).observe(document, {subtree: true, childList: true, characterData: true});
"""


@contextmanager
def server(command, **environment):
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(command, Path(folder), **environment) as running,
    ):
        yield running


def empty_server():
    options = ["--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false"]
    return server(
        ["streamlit", "run", Path(__file__).with_name("empty_app.py"), *options, "--server.port"]
    )


def our_server(*datasets, **environment):
    return server(["coms_viz", "app", *datasets, "--port"], **environment)


def visitor(browser, url=""):
    me = Visitor(browser, url)
    me.page.add_init_script(CLOCK)
    return me


def launch(browser, start, anchor=""):
    me, started = visitor(browser), time.perf_counter()
    with start() as running:
        me.page.goto(running.url + anchor)
        me.page.wait_for_function("drawn.length", polling=10)
        taken = time.perf_counter() - started
        me.page.context.close()
    return taken


def timed(me, act, repeats=REPEATS):
    """Median milliseconds to the first redrawn chart, and to the last."""
    firsts, lasts = [], []
    for turn in range(repeats):
        act(turn)
        me.page.wait_for_function("drawn.length", polling=100, timeout=60_000)
        me.page.wait_for_timeout(400) if me.page.url.endswith("#empty") else settle(me.page)
        times = me.page.evaluate("drawn.splice(0)")
        firsts.append(times[0])
        lasts.append(times[-1])
    return median(firsts), median(lasts)


def slide(me, selector):
    def act(turn):
        box = me.page.locator(selector).first.bounding_box()
        me.page.mouse.click(
            box["x"] + box["width"] * (0.1 + 0.5 * (turn % 2 == 0) + 0.04 * turn),
            box["y"] + box["height"] / 2,
        )

    return act


def pick(me, label, skip=0):
    """A different option each time, so that nothing is answered from memory."""

    def act(turn):
        me.page.get_by_role("combobox", name=label).click()
        me.page.wait_for_timeout(300)
        options = me.page.locator("[role=option][aria-selected=false]")
        options.nth((skip + turn) % min(options.count(), 6)).click()

    return act


def press(me, *names, role="radio"):
    return lambda turn: me.page.get_by_role(role, name=names[turn % len(names)], exact=True).click()


def keypoints(me):
    me.click("Descriptors")
    return slide(me, "[data-testid=stSlider] [role=group]")


def controls(me, label):
    yield "Image: a dimension", "", lambda: pick(me, "Second dimension", 2)
    yield "Image: the keypoint count", "", lambda: keypoints(me)
    yield "Classes: a dimension in Figure 1", "classes", lambda: pick(me, "Second dimension", 2)
    yield "Classify: a confusion cell", f"classify?true={label}", lambda: pick(me, "Taken for")
    yield (
        "Inspect: the map's colours",
        "inspect",
        lambda: press(me, "Cluster", "Doubtful labels", "Class"),
    )
    yield (
        "Search: a match to compare",
        "search",
        lambda: lambda turn: me.cards("matches").nth(turn + 1).click(),
    )
    yield "Objects: the threshold", "objects", lambda: slide(me, ".coms-slider input")
    yield "Learn: ρ", "learn?lesson=5", lambda: slide(me, ".coms-slider input")


def main(*datasets):
    with chromium() as browser:
        heading("Launch to first chart", "Empty app, s", "Ours, s", "Ratio")
        pairs = [
            (launch(browser, empty_server, "#empty"), launch(browser, our_server)) for _ in range(5)
        ]
        peer, ours = np.median(pairs, axis=0)
        row("Empty cache", f"{peer:.2f}", f"{ours:.2f}", f"{ours / peer:.2f}")
        gestures(browser, datasets)
        crowd(browser, datasets)


def gestures(browser, datasets, **environment):
    with empty_server() as running:
        me = visitor(browser)
        me.page.goto(running.url + "#empty")
        me.page.wait_for_function("drawn.splice(0).length")
        peer, _ = timed(me, slide(me, "[data-testid=stSlider] [role=group]"))
        me.page.context.close()
    with our_server(*datasets, **environment) as running:
        me = visitor(browser, running.url)
        heading(
            "Control", "First chart, ms", f"Over the empty app's {peer:.0f} ms", "Last chart, ms"
        )

        def report(name, first, last):
            row(name, f"{first:.0f}", f"{first / peer:.1f}", f"{last:.0f}")

        label = images_in([*datasets, SAMPLE_SCENES][0])[0].parent.name
        for name, path, make in controls(me, label):
            me.open(path).page.evaluate("drawn.length = 0")
            report(name, *timed(me, make()))
        for title in ("Image", "Classes", "Classify", "Inspect", "Search", "Learn", "Table"):

            def switch(turn, title=title):
                me.go("Search" if title == "Classify" else "Classify")
                me.page.evaluate("drawn.length = 0")
                me.page.get_by_role("link", name=title, exact=True).click()

            me.go(title)
            report(f"Switch to {title}", *timed(me, switch, 3))
        report("A 12-megapixel JPEG, uploaded", *timed(me.open(""), upload(me), 5))
        me.page.context.close()


def upload(me):
    def act(turn):
        grain = np.random.default_rng(turn).integers(0, 12, (3000, 4000, 1), np.uint8)
        data = encode(photo(20 * turn + 3, (4000, 3000)) // 16 * 15 + grain, quality=92)
        me.page.evaluate("drawn.length = 0")
        file = {"name": "phone.jpg", "mimeType": "image/jpeg", "buffer": data}
        me.page.locator("[class*=st-key-upload-photo-] input").set_input_files(file)

    return act


def crowd(browser, datasets):
    with our_server(*datasets) as running:
        me = visitor(browser, running.url).open("")
        me.page.evaluate("drawn.length = 0")
        alone, _ = timed(me, pick(me, "Second dimension", 2))
        others = [visitor(browser, running.url).open(f"?x={tab + 3}") for tab in range(9)]
        others[0].page.goto(f"{running.url}/classes?preset=paper&detector=dog&keypoints=2000")
        others[0].page.get_by_role("button", name="Cancel").wait_for()
        busy, _ = timed(me, pick(me, "First dimension", 2), 5)
        extracting = others[0].page.get_by_role("button", name="Cancel").is_visible()
        heading("Ten tabs", "One tab, ms", "Ten, ms", "Ratio")
        row(
            "One extracting throughout" if extracting else "Extraction ended early",
            f"{alone:.0f}",
            f"{busy:.0f}",
            f"{busy / alone:.1f}",
        )
        for tab in [me, *others]:
            tab.page.context.close()


if __name__ == "__main__":
    main(*map(os.path.abspath, sys.argv[1:]))
