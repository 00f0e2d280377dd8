"""Charts use the screen that they are given, and save at one size."""

import re

import pytest


def test_charts_grow_with_the_window_go_full_screen_and_save_with_their_font(arrive):
    me = arrive("learn?lesson=6")
    height = me.chart("clayton-tail").bounding_box()["height"]
    me.page.set_viewport_size({"width": 1920, "height": 1080})
    assert me.wait().read("clayton-tail", "chart._fullLayout.height") > 1.4 * height
    me.chart("clayton-tail").hover()
    me.chart("clayton-tail").get_by_role("button", name="Full screen").click()
    assert me.wait().read("clayton-tail", "chart._fullLayout.width") == 1920
    with me.page.expect_download() as started:
        me.chart("clayton-tail").get_by_role("button", name="Download as SVG").click()
    saved = started.value.path().read_text("utf-8")
    assert all(part in saved for part in ('width="1600"', "@font-face", "base64,", "Clayton"))
    me.page.keyboard.press("Escape")
    assert me.wait().read("clayton-tail", "chart._fullLayout.width") < 700


def test_the_map_names_its_classes_shows_a_hovered_photo_and_more_as_it_is_zoomed(arrive):
    me = arrive("inspect")
    tiles = "chart.layout.images.map(t => [t.x, t.y, t.sizex * chart._fullLayout.xaxis._m])"
    before = me.read("map", tiles)
    assert len(me.read("map", "chart.layout.annotations")) >= 5
    me.page.mouse.move(*me.spot("map", *before[0][:2]), steps=3)
    me.page.locator(".coms-tip img").wait_for()
    me.chart("map").get_by_role("button", name=re.compile("Zoom in")).click()
    after = me.wait().read("map", tiles)
    left, right = me.read("map", "chart.layout.xaxis.range")
    assert right - left == pytest.approx(0.56, abs=0.01)
    assert after[0][2] > 1.2 * before[0][2]
    assert len(after) > sum(left < x < right and left < y < right for x, y, _ in before)


def test_on_a_phone_nothing_runs_off_the_screen_and_a_swipe_scrolls(arrive):
    me = arrive(
        "learn?lesson=6", viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True
    )
    assert me.page.locator(".coms-slider input").first.bounding_box()["width"] > 300
    assert me.read("gaussian-tail", "chart._fullLayout.dragmode") is False
    box = me.open("classes").chart("figure-1").bounding_box()
    assert box["x"] + box["width"] <= 390
    assert me.read("figure-1", "chart.layout.scene.domain.x") == me.read(
        "figure-1", "chart.layout.scene2.domain.x"
    )


def test_the_sidebar_grows_with_its_type(arrive):
    me = arrive("search", viewport={"width": 1920, "height": 1080})
    presets = me.page.locator("[data-testid=stSidebar]").get_by_role("radio").all()
    assert len(presets) == 3
    assert len({preset.bounding_box()["y"] for preset in presets}) == 1
