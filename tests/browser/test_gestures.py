import io
import re
import zipfile

import numpy as np
import pytest
from PIL import Image
from streamlit.proto.BackMsg_pb2 import BackMsg

from tests.pictures import encode, photo, write_video, zipped


def coordinates(visitor, name):
    return np.array(visitor.read(name, "[[...chart._fullData[0].x], [...chart._fullData[0].y]]"))


def focused(me):
    return me.page.evaluate("(node => node.ariaLabel ?? node.innerText)(document.activeElement)")


def tab_to(me, name, most):
    for _ in range(most):
        me.page.keyboard.press("Tab")
        if name in focused(me)[:40]:
            return
    pytest.fail(f"{most} presses of Tab do not reach {name}.")


def test_from_a_photo_to_a_confusion_cell(arrive, clean_files):
    me = arrive()
    first = me.read("raw", "chart.layout.xaxis.range")
    me.upload("photo", {"mine.jpg": encode(photo(82, (720, 360)))})
    assert me.query["photo"].endswith("/mine.jpg")
    assert me.read("raw", "chart.layout.xaxis.range") != first

    me.lasso("keypoints", 0.05, 0.5, 0.05, 0.95)
    x, y = coordinates(me, "keypoints")
    expected = set(np.flatnonzero((x > 0.05) & (x < 0.5) & (y > 0.05) & (y < 0.95)).tolist())
    assert len(expected ^ set(me.selected("normal"))) < 0.05 * len(expected)
    me.lasso("normal", 0.8, 3.4, -3.4, 3.4)
    assert me.selected("keypoints") == me.selected("uniform") != []
    assert coordinates(me, "normal")[0, me.selected("keypoints")].min() > 0.7
    assert me.cards("selected-patches").count() > 3

    before = me.eye("pdf")
    turned = me.turn("pdf").eye("pdf")
    assert turned != pytest.approx(before, abs=0.1)
    heights = me.read("pdf", "chart._fullData[0].z[0]")
    me.click("All pairs", "tab").press("correlations", 12, 20).click("From photo to copula", "tab")
    assert (me.query["x"], me.query["y"]) == ("12", "20")
    me.click("Descriptors").choose("Detector", "Harris").page.keyboard.press("Escape")
    assert me.read("pdf", "chart._fullData[0].z[0]") != heights
    assert me.eye("pdf") == pytest.approx(turned, abs=0.03)

    me.go("Classes").upload("dataset", {"set.zip": zipped(clean_files)})
    assert me.read("figure-1", "chart.data.filter(trace => trace.type === 'mesh3d').length") == 3
    me.turn("figure-1", (0.12, 0.5))
    assert me.eye("figure-1", "scene3") == pytest.approx(me.eye("figure-1"), abs=0.03)
    slide = Image.open(io.BytesIO(me.download("Download plot")))
    assert slide.size == (3200, 1800)

    me.go("Classify").press("confusion", 1, 1)
    assert (me.query["true"], me.query["taken"]) == ("coast", "coast")
    assert me.cards("cell").count() == int(me.read("confusion", "chart.data[0].text[1][1]")) > 0
    assert "COMS takes this for coast" in me.click("Explain coast/").text


@pytest.mark.parametrize(
    ("link", "slider", "surface"),
    [("lesson=5", "rho", "gaussian-pdf"), ("lesson=lab", "b-tau", "b-pdf")],
)
def test_a_slider_redraws_without_the_server_and_keeps_the_camera(arrive, link, slider, surface):
    me = arrive(f"learn?{link}")
    turned = me.turn(surface).eye(surface)
    box = me.page.locator(f"input[data-slider={slider}]").bounding_box()
    corners = "chart._fullData[0].z[0] - chart._fullData[0].z[28]"
    assert me.read(surface, corners) > 0
    me.sent.clear()
    me.page.mouse.move(box["x"] + 0.8 * box["width"], box["y"] + box["height"] / 2)
    me.page.mouse.down()
    me.page.mouse.move(box["x"] + 0.2 * box["width"], box["y"] + box["height"] / 2, steps=5)
    assert me.wait().read(surface, corners) < 0
    assert me.sent == []
    me.page.mouse.up()
    assert me.wait().eye(surface) == pytest.approx(turned, abs=0.03)
    assert float(me.query[slider]) < 0
    assert arrive(me.page.url).read(surface, corners) == me.read(surface, corners)


def test_the_keyboard_does_what_the_mouse_does(arrive):
    me = arrive()
    before = me.eye("pdf")
    me.chart("pdf").press("ArrowLeft")
    assert me.wait().eye("pdf") != pytest.approx(before, abs=0.1)
    me.page.get_by_role("combobox", name="Select points").press_sequentially("both high")
    me.page.keyboard.press("ArrowDown")
    me.page.keyboard.press("Enter")
    assert coordinates(me.wait(), "normal")[:, me.selected("keypoints")].min() > 0.6
    me.page.get_by_role("button", name="Choose photo").press("Enter")
    me.wait().page.get_by_role("button", name="Choose city/city8.jpg").press("Enter")
    assert me.wait().query["photo"] == "sample/city/city8.jpg"
    me.page.go_back()
    assert "photo" not in me.wait().query


def test_the_map_fills_a_gallery_and_opens_an_image(arrive):
    me = arrive("inspect")
    me.lasso("map", -0.03, 0.5, -0.03, 1.03)
    count = len(me.selected("map"))
    assert 0 < count < 108
    assert f"{count} images selected" in me.text
    assert len(zipfile.ZipFile(io.BytesIO(me.download(re.compile("^Images$")))).namelist()) == count
    tile = me.read("map", "chart.layout.images[0]")
    me.press("map", tile["x"], tile["y"])
    assert me.query["photo"].startswith("sample/")
    assert me.chart("keypoints").is_visible()


def test_a_dragged_region_is_the_query(arrive):
    me = arrive("search")
    whole = me.cards("matches").all_inner_texts()
    me.drag(
        [me.spot("region", 0.1, 0.5), me.spot("region", 0.3, 0.7), me.spot("region", 0.6, 0.95)]
    )
    assert [float(edge) for edge in me.query["region"].split(",")] == pytest.approx(
        [0.1, 0.5, 0.6, 0.95], abs=0.02
    )
    assert me.cards("matches").all_inner_texts() != whole


def test_marked_shots_rank_the_rest_and_a_shot_plays(arrive, tmp_path):
    film = write_video(tmp_path / "film.mp4", [80, 20, 60, 82, 95])
    me = arrive("search?search=concept").upload("dataset", {"film.mp4": film.read_bytes()})
    me.click("Yes film.mp4#1")
    assert "film.mp4#4 0:06.0–0:08.0" in me.cards("ranking").first.inner_text()
    me.click("Open film.mp4#4")
    me.page.wait_for_function("document.querySelector('video')?.currentTime > 0")
    assert me.page.evaluate("document.querySelector('video').duration") == pytest.approx(
        2, abs=0.15
    )
    me.page.set_viewport_size({"width": 600, "height": 768})  # which asks for a rerun
    assert me.wait().page.locator("video").is_visible()
    me.page.keyboard.press("Escape")
    me.wait().page.set_viewport_size({"width": 1366, "height": 768})
    assert me.wait().page.locator("video").count() == 0


def test_a_job_can_be_cancelled_and_resumed_and_survives_a_page_switch(arrive):
    me, other = arrive(None), arrive(None)
    for visitor in (me, other):
        visitor.page.goto(f"{me.url}/classes?preset=paper&detector=dog&keypoints=1950")
    other.page.get_by_role("button", name="Cancel").wait_for()
    me.page.get_by_role("button", name="Cancel").click()
    me.page.get_by_role("button", name="Resume").wait_for()
    other.page.wait_for_timeout(700)
    assert other.page.get_by_role("button", name="Cancel").is_visible()  # it goes on for them
    other.page.goto("about:blank")
    me.page.get_by_role("button", name="Resume").click()
    me.page.get_by_role("button", name="Cancel").wait_for()
    # The progress bar's refreshes wait for a gesture to end.
    me.page.locator("h1").hover()
    me.page.mouse.down()
    me.page.wait_for_timeout(300)
    requests = len(me.sent)
    me.page.wait_for_timeout(1000)
    assert len(me.sent) == requests
    me.page.mouse.up()
    assert me.go("Learn").go("Classes").chart("figure-1").is_visible()


def test_the_browser_never_promises_to_remember_a_message(arrive):
    me = arrive("").go("Learn").go("Image")
    requests = [BackMsg.FromString(frame).rerun_script for frame in me.sent]
    assert len(requests) >= 3
    assert not any(request.cached_message_hashes for request in requests)


def test_a_photo_can_be_chosen_from_the_keyboard(arrive):
    me = arrive("")
    me.page.get_by_role("button", name="Choose photo").focus()
    me.page.keyboard.press("Enter")
    tab_to(me.wait(), "Choose city/", most=5)
    first = focused(me)
    me.page.keyboard.press("ArrowDown")
    below = focused(me)
    me.page.keyboard.press("Enter")
    assert below != first
    assert me.wait().query["photo"] == below.replace("Choose ", "sample/")


def test_tab_passes_a_long_list_and_reaches_its_download(arrive):
    me = arrive("search")
    me.page.get_by_role("radio", name="Both").focus()
    tab_to(me, "CSV", most=4)
    with me.page.expect_download() as started:
        me.page.keyboard.press("Enter")
    assert len(started.value.path().read_bytes().splitlines()) == 108


def test_back_returns_to_the_whole_view_of_the_last_page(arrive):
    me = arrive("classify?true=coast&taken=city&seed=3")
    before = me.page.url
    for leave in (lambda: me.click("How do these two differ?"), lambda: me.go("Inspect")):
        assert leave().page.url != before
        me.page.go_back()
        assert me.wait().page.url.startswith(before)
        assert me.chart("confusion").is_visible()


def test_each_sheet_of_corrections_keeps_the_earlier_ones(arrive):
    me = arrive("inspect?findings=summary").click("Labels")
    me.upload("labels", {"one.csv": b"file,label\ncity6.jpg,town\n"}).click("Apply")
    assert not me.page.get_by_role("combobox", name="Labels come from").is_visible()
    me.click("Labels").upload("labels", {"two.csv": b"file,label\ncity8.jpg,forrest\n"}).click(
        "Apply"
    )
    assert {"town", "forrest"} <= set(me.read("class-sizes", "chart.data[0].y"))
    assert "It adds 1 class: forrest" in me.text
    me.click("Labels").choose("Labels come from", re.compile("^one.csv$"))
    assert "forrest" not in me.text
