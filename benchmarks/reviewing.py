"""The time from a key in the review queue to the next card. Usage: reviewing.py DATASET [CACHE]"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import heading, row
from tests.browser.visitor import Visitor
from tests.servers import chromium, serving

ANSWERS = 20
# Notes when the next card's pictures are decoded and a frame begins, and when the answer is saved.
WATCH = """() => {
  const queue = document.querySelector('.coms-queue');
  let card = queue.dataset.card;
  Object.assign(window, { shown: [], saved: [] });
  new MutationObserver(async () => {
    const pressed = window.pressed;
    if (queue.ariaBusy === 'false' && saved.length < shown.length)
      saved.push(performance.now() - pressed);
    if (!queue.dataset.card || queue.dataset.card === card) return;
    card = queue.dataset.card;
    await Promise.allSettled([...queue.querySelectorAll('img')].map((image) => image.decode()));
    requestAnimationFrame(() => shown.push(performance.now() - pressed));
  }).observe(queue, { attributes: true });
}"""

if __name__ == "__main__":
    command = ["coms_viz", "app", str(Path(sys.argv[1]).resolve()), "--port"]
    cache = {"COMS_VIZ_CACHE": sys.argv[2]} if sys.argv[2:] else {}
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(command, Path(folder), **cache) as server,
        chromium() as browser,
    ):
        me = Visitor(browser, server.url)
        me.page.add_init_script("addEventListener('keydown', e => pressed = e.timeStamp, true)")
        page = me.open("inspect?findings=review").page
        page.evaluate(WATCH)
        for _ in range(ANSWERS):
            page.keyboard.press("a")
            page.wait_for_timeout(1000)
        heading("Milliseconds from a key", "Answers", "Median", "Longest")
        for title, name in (("To the next card", "shown"), ("To its being saved", "saved")):
            times = page.evaluate(name)
            row(title, len(times), f"{np.median(times):.0f}", f"{max(times):.0f}")
