"""Record the README's animation of the linked lasso."""

import io
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from tests.browser.visitor import Visitor
from tests.servers import chromium, serving

PAGE = {"x": 256, "y": 52, "width": 1110, "height": 690}
# Each loop's chart, and its centre and radii in that chart's data.
LOOPS = (
    ("keypoints", (0.52, 0.45), (0.1, 0.33)),
    ("normal", (1.6, 1.6), (1.1, 1.1)),
    ("normal", (-1.6, -1.6), (1.1, 1.1)),
)


def snapshot(me, pointer):
    frame = Image.open(io.BytesIO(me.page.screenshot(clip=PAGE))).convert("RGB")
    x, y = pointer[0] - PAGE["x"], pointer[1] - PAGE["y"]
    arrow = [(x, y), (x, y + 19), (x + 5, y + 14), (x + 13, y + 13)]
    ImageDraw.Draw(frame).polygon(arrow, "black", "white")  # screenshots leave the pointer out
    return frame


def record(me):
    """Frames, each with its milliseconds."""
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


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(["coms_viz", "app", "--port"], Path(folder)) as server,
        chromium() as browser,
    ):
        frames = list(record(Visitor(browser, server.url).open("").click("Most dependent pair")))
    # It opens on a finished selection, for viewers that show only the first frame.
    pictures, times = zip(*frames[-1:], *frames[:-1], strict=True)
    pictures[0].save(
        Path(__file__).with_name("lasso.webp"),
        append_images=pictures[1:],
        duration=times,
        loop=0,
        quality=85,
        minimize_size=True,
    )
