"""The screen, the URL and a download agree, whatever the order of gestures."""

import csv
import io
import re

import pytest
from scipy import stats

from tests.pictures import encode, photo, zipped


def drag_slider(me, name, share):
    box = me.page.locator(f"input[data-slider={name}]").bounding_box()
    me.page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)


def shown_value(me, name):
    return float(
        me.page.locator(f"input[data-slider={name}] + output").inner_text().replace("−", "-")
    )


def tau_of(sample):
    rows = list(csv.DictReader(io.StringIO(sample.decode("utf-8-sig"))))
    return stats.kendalltau(*([float(row[key]) for row in rows] for key in "uv")).statistic


@pytest.mark.parametrize(
    ("link", "chart", "other", "area", "empty"),
    [
        ("", "normal", "keypoints", (0, 3, 0, 3), (-3, 3)),
        ("learn?lesson=1", "lesson-photo", "lesson-cloud", (0.1, 0.9, 0.3, 0.9), (0.02, 0.03)),
        ("inspect?thumbnails=0", "map", "map", (0, 0.6, 0, 1), (1.045, 1.045)),
    ],
)
def test_a_lasso_can_be_repeated_redrawn_from_inside_and_cleared(
    arrive, link, chart, other, area, empty
):
    me = arrive(link)
    first = me.lasso(chart, *area).selected(other)
    assert me.lasso(chart, *area).selected(other) == first != []
    assert me.chart(chart).locator(".selectionlayer path, .select-outline").count() == 0
    left, right, low, high = area
    inner = me.lasso(chart, left + 0.03, (left + right) / 2, low + 0.03, high - 0.03).selected(
        other
    )
    assert set() < set(inner) < set(first)
    me.page.mouse.dblclick(*me.spot(chart, *empty))
    assert me.wait().selected(chart) == me.selected(other) == []
    assert "selected" not in me.text


def test_the_lab_s_sliders_file_and_link_agree(arrive):
    me = arrive("learn?lesson=lab").click("Parameters")
    me.page.keyboard.press("Escape")
    drag_slider(me.wait(), "a-tau", 0.15)
    first = shown_value(me.wait(), "a-tau")
    drag_slider(me, "b-tau", 0.6)
    assert shown_value(me.wait(), "a-tau") == float(me.query["a-tau"]) == first < -0.5
    drag_slider(me, "a-tau", 0.95)
    at_once = me.download(re.compile("^Sample$"))
    assert tau_of(at_once) == pytest.approx(shown_value(me.wait(), "a-tau"), abs=0.05)
    drag_slider(me, "a-tau", 0.5)
    me.wait().page.go_back()
    assert shown_value(me.wait(), "a-tau") == float(me.query["a-tau"]) > 0.7
    assert me.download(re.compile("^Sample$")) == at_once


def test_one_page_s_choices_leave_another_alone(arrive):
    me = (
        arrive("learn?lesson=1&patches=1")
        .click("8 Signature", "tab")
        .click("A signature being built", "radio")
    )
    assert shown_value(me, "patches") == 500
    me.click("Lab", "tab").click("New sample")
    assert me.query["seed"] == "1"
    assert "seed" not in me.go("Classify").query


def test_a_cell_opens_as_many_answers_as_it_counts_and_explains_each(arrive):
    me = arrive("classify?protocol=train&n=3&method=meda")
    me.page.locator("[class*=st-key-pair-] button").first.click()
    true, taken = (me.wait().query[key] for key in ("true", "taken"))
    names = me.read("confusion", "chart.data[0].x")
    count = int(
        me.read("confusion", f"chart.data[0].text[{names.index(true)}][{names.index(taken)}]")
    )
    assert f"{count} answers" in me.text
    last = me.cards("cell").filter(has_text=re.compile("split [23]")).last
    sure = re.search(r"(\d+)%", last.inner_text())[1]
    last.get_by_role("button").click()
    said = re.search(r"MEDA takes this for (\w+), (\d+)% sure", me.wait().text)
    assert (said[1], int(said[2])) == (taken, pytest.approx(int(sure), abs=1))


def test_a_list_loads_more_as_it_is_scrolled_and_a_new_one_starts_at_its_top(arrive):
    me = arrive("search?match=coast/beach5.jpg")
    grid, first = me.page.locator("[data-gallery=matches]"), me.cards("matches").count()
    grid.evaluate("grid => grid.scrollTop = 1e6")
    assert me.wait().cards("matches").count() > first
    me.click("Choose query").click("Choose city/city8.jpg")
    assert (grid.evaluate("grid => grid.scrollTop"), me.query.get("match")) == (0, None)
    assert "chosen" in me.cards("matches").first.get_attribute("class")
    assert me.cards("matches").locator("img").first.evaluate("image => image.naturalWidth") > 0


def test_quick_marks_land_on_the_cards_that_were_clicked(arrive):
    me = arrive("search?search=concept")
    buttons = me.page.get_by_role("button", name=re.compile("^Yes ")).all()[:5]
    places = [(button.bounding_box(), button.get_attribute("title")) for button in buttons]
    for (box, _), pause in zip(places, (0, 30, 150, 400, 0), strict=True):
        me.page.mouse.click(box["x"] + 8, box["y"] + 8)
        me.page.wait_for_timeout(pause)
    marked = [card.get_attribute("alt") for card in me.wait().cards("marked").locator("img").all()]
    assert marked == [path for _, path in places]


def test_uploads_of_one_name_from_two_tabs_stay_apart_and_can_both_be_deleted(
    arrive, server, clean_files
):
    me = arrive("inspect?findings=summary")
    first, second = me.page, me.page.context.new_page()
    sources = []
    me.page = second
    me.open("inspect?findings=summary")
    for me.page, count in ((first, 15), (second, 10)):
        me.upload("dataset", {"set.zip": zipped(dict(list(clean_files.items())[:count]))})
        sources.append(me.query["data"])
    assert "15 images" in me.choose("Dataset", re.compile(r"^set\.zip$")).text
    assert me.query["data"] == sources[0]
    me.click("Your uploads (2)").click("Delete")
    me.page.keyboard.press("Escape")
    me.wait().click("Your uploads (1)").click("Delete")
    assert not any((server.cache / "uploads" / source).exists() for source in sources)


def test_broken_files_in_both_dataset_and_batch_leave_the_predictions(arrive, clean_files):
    me = arrive("classify?results=batch").upload(
        "dataset", {"set.zip": zipped(clean_files | {"city/bad.jpg": b"x"})}
    )
    me.upload("batch", {"a.jpg": encode(photo(9)), "b.jpg": b"x"})
    assert "% sure" in me.cards("predictions").inner_text()


def test_an_old_address_leads_to_its_view_among_the_papers(arrive):
    me = arrive("classify?results=fusion&seed=2")
    assert ("/papers" in me.page.url, me.query["seed"]) == (True, "2")
    assert me.chart("weight-curve").is_visible()
    assert me.go("Classify").chart("confusion").is_visible()


def test_a_lasso_outlives_a_redraw_in_the_middle_of_it(arrive):
    me = arrive("learn?lesson=1")
    area = left, right, low, high = 0.1, 0.9, 0.3, 0.9
    whole = me.lasso("lesson-photo", *area).selected("lesson-cloud")
    me.page.mouse.dblclick(*me.spot("lesson-photo", 0.02, 0.03))
    assert me.wait().selected("lesson-cloud") == []
    me.page.mouse.move(*me.spot("lesson-photo", left, low))
    me.page.mouse.down()
    for corner in ((right, low), (right, high), (left, high), (left, low)):
        me.page.mouse.move(*me.spot("lesson-photo", *corner), steps=3)
        me.page.evaluate("comsViz.charts.forEach(chart => chart.redraw())")
        me.page.wait_for_timeout(200)
    me.page.mouse.up()
    assert me.wait().selected("lesson-cloud") == whole != []


def test_a_redraw_keeps_the_surfaces_webgl_contexts(arrive):
    me = arrive("learn?lesson=5")
    me.read("gaussian-pdf", "(chart.querySelector('canvas').dataset.first = 'yes')")
    drag_slider(me, "rho", 0.2)
    assert me.wait().chart("gaussian-pdf").locator("canvas[data-first]").count() == 1
