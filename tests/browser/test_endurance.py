import os
import random
import sys
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import pytest

from tests.browser.visitor import Visitor
from tests.pictures import zipped
from tests.servers import serving

LONG = 500
ACTIONS = LONG if os.environ.get("SOAK") else 150
CONTROLS = ", ".join(
    (
        "[data-testid=stTopNavLink]",
        "[role=tab]",
        "[role=option]",
        "[role=combobox]",
        "[role=radio]",
        "[data-testid=stPopoverButton]",
        "[data-testid=stButton] button",
        "[data-testid=stCheckbox] label",
        ".coms-gallery figure:nth-child(-n+2) button",
        ".coms-chart",
        ".coms-slider input",
    )
)
# The place of one control that is on top and in view. The dino preset would download a model,
# and the sample's photos would only make every job longer.
PICK = """([selector, chance]) => {
  const places = [...document.querySelectorAll(selector)].flatMap((node) => {
    const box = node.getBoundingClientRect();
    const [x, y] = [box.x + box.width * (0.2 + 0.6 * (chance * 97 % 1)), box.y + box.height / 2];
    const barred = /dino|Sample scenes|Delete|Cancel/.test(node.textContent.slice(0, 40));
    const onTop = node.contains(document.elementFromPoint(x, y));
    return onTop && !barred ? [[x, y, node.matches('.coms-chart')]] : [];
  });
  return places[Math.floor(chance * places.length)];
}"""


def megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1000


def test_stopping_the_app_in_the_middle_of_a_job_is_quiet(browser, tmp_path):
    with serving(["coms_viz", "app", "--port"], tmp_path) as server:
        me = Visitor(browser, server.url)
        me.page.goto(f"{server.url}/classes?preset=paper&detector=dog&keypoints=2000")
        me.page.get_by_text("s left").wait_for(timeout=120_000)
        me.page.context.close()
    assert "Traceback" not in server.log.read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="It reads memory from /proc.")
def test_random_actions_bring_no_traceback(browser, tmp_path, clean_files):
    with serving(["coms_viz", "app", "--port"], tmp_path, COMS_VIZ_MEMORY_GB="0.05") as server:
        me = Visitor(browser, server.url).open("").upload("photo", {"set.zip": zipped(clean_files)})
        late = ("Classify", "Inspect", "Table", "COMS, 2013", "Objects, 2002")
        for title in (*(late if ACTIONS == LONG else ()), "Image"):
            me.go(title)  # a page's late imports are no leak
        chance, memory, pages = random.Random(0), [], set()
        for action in range(ACTIONS):
            if place := me.page.evaluate(PICK, [CONTROLS, chance.random()]):
                x, y, is_chart = place
                me.page.mouse.move(x, y)
                me.page.mouse.down()
                for step in ((50, -30), (10, 40)) if is_chart and action % 2 else ():
                    me.page.mouse.move(x + step[0], y + step[1])
                me.page.mouse.up()
            else:
                me.page.keyboard.press("Escape")
            me.page.wait_for_timeout(60)
            if action % 25 == 0:
                me.page.keyboard.press("Escape")
                me.wait()
            memory.append(megabytes(server.process))
            pages.add(urlsplit(me.page.url).path)
        me.wait().page.context.close()
    assert (me.errors, me.outside) == ([], [])
    assert len(pages) >= (7 if ACTIONS == LONG else 3)
    assert "Traceback" not in server.log.read_text()
    if ACTIONS == LONG:  # imports and bounded caches fill early; the last third must add little
        assert median(memory[-50:]) - median(memory[300:350]) < 100
