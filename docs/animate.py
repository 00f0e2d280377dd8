"""Record the docs' animations: python -m docs.animate [lasso] [recolouring]"""

import io
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from tests.browser.visitor import Visitor
from tests.servers import chromium, serving

PAGE = {"x": 0, "y": 52, "width": 1366, "height": 716}
# Each loop's chart, and its centre and radii in that chart's data.
LOOPS = (
    ("keypoints", (0.52, 0.45), (0.1, 0.33)),
    ("normal", (1.6, 1.6), (1.1, 1.1)),
    ("normal", (-1.6, -1.6), (1.1, 1.1)),
)


def snapshot(me, pointer, clip=PAGE):
    frame = Image.open(io.BytesIO(me.page.screenshot(clip=clip))).convert("RGB")
    x, y = pointer[0] - clip["x"], pointer[1] - clip["y"]
    arrow = [(x, y), (x, y + 19), (x + 5, y + 14), (x + 13, y + 13)]
    ImageDraw.Draw(frame).polygon(arrow, "black", "white")  # screenshots leave the pointer out
    return frame


def lasso(me):
    """Frames, each with its milliseconds."""
    me.open("")
    for chart, centre, radii in LOOPS:
        angles = np.linspace(0, 2 * np.pi, 15)
        loop = centre + radii * np.c_[np.cos(angles), np.sin(angles)]
        places = [me.spot(chart, *point) for point in loop.tolist()]
        me.page.mouse.move(*places[0])
        me.page.mouse.down()
        for place in places[1:]:
            me.page.mouse.move(*place)
            me.page.wait_for_timeout(80)
            yield snapshot(me, place), 70
        me.page.mouse.up()
        yield snapshot(me.wait(), places[-1]), 1900


def recolouring(me):
    slider = me.open("learn").page.locator("input[type=range]")
    places = (me.page.locator(".coms-subject"), slider, me.chart("histograms"))
    credit, track, last = (place.bounding_box() for place in places)
    clip = {"x": last["x"] - 8, "y": credit["y"] - 8}
    clip |= {"width": last["x"] + last["width"] - clip["x"] + 8}
    clip |= {"height": last["y"] + last["height"] - clip["y"] + 8}
    own, end = int(slider.input_value()), int(slider.get_attribute("max"))
    frames = {}
    for stop in range(end + 1):
        slider.fill(str(stop))
        slider.blur()
        x = track["x"] + 8 + stop / end * (track["width"] - 16)
        frames[stop] = snapshot(me.wait(), (x, track["y"] + track["height"] / 2), clip)
    for stop in [*range(own, end, 2), *range(end, 0, -3), *range(0, own, 3)]:
        yield frames[stop], 1100 if stop in (0, end) else 130
    yield frames[own], 1100


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(["coms_viz", "app", "--port"], Path(folder)) as server,
        chromium() as browser,
    ):
        for name in sys.argv[1:] or ("lasso", "recolouring"):
            record = {"lasso": lasso, "recolouring": recolouring}[name]
            frames = list(record(Visitor(browser, server.url)))
            # It opens on its last frame, for viewers that show only one.
            pictures, times = zip(*frames[-1:], *frames[:-1], strict=True)
            pictures[0].save(
                Path(__file__).with_name(f"{name}.webp"),
                append_images=pictures[1:],
                duration=times,
                loop=0,
                quality=72,
                minimize_size=True,
            )
