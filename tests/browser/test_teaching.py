import numpy as np
import pytest

from coms_viz.cli import main
from coms_viz.locations import SAMPLE_SCENES
from tests.browser.visitor import Visitor

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


class Student(Visitor):
    def wait(self):
        self.page.wait_for_selector("section:not([hidden]) .coms-chart")
        for _ in range(2):
            self.page.wait_for_timeout(80)
            self.page.wait_for_function("() => !window.comsViz.drawing")
        return self

    def tap(self, target):
        target.tap()
        return self.wait()

    def slide(self, share, index=0):
        slider = self.page.locator("input[type=range]").nth(index)
        slider.scroll_into_view_if_needed()
        box = slider.bounding_box()
        assert box["width"] > 330
        self.page.touchscreen.tap(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        return self.wait()

    def see(self, name):
        self.chart(name).scroll_into_view_if_needed()
        return self.wait()


def test_the_course_works_on_a_phone_with_the_network_cut(browser, tmp_path):
    rows = np.random.default_rng(0).normal(size=(120, 2)) @ [[1, 1], [0, 1]]
    table, file = tmp_path / "marks.csv", tmp_path / "course.html"
    np.savetxt(table, rows, "%.4f", ",", header="</script>exam,essay", comments="")
    photo = SAMPLE_SCENES / "coast/beach5.jpg"
    with pytest.raises(SystemExit, match="0"):
        main(["course", "-o", str(file), "--table", str(table), "--photo", str(photo)])
    me = Student(browser, "file:", offline=True, **PHONE).open(file.as_uri())
    assert "beach5.jpg" in me.text
    picture = "chart.querySelector('.imagelayer image').href.baseVal"
    before = me.see("recoloured").read("recoloured", picture)
    assert me.slide(0.05).see("recoloured").read("recoloured", picture) != before

    me.tap(me.page.get_by_role("link", name="Next")).see("lesson-cloud")
    me.tap(me.chart("lesson-cloud").locator("[data-title='Full screen']"))
    (left, right), (low, high) = (
        me.read("lesson-cloud", f"chart.layout.{a}axis.range") for a in "xy"
    )
    across, up = (np.interp([0.1, 0.6], (0, 1), span) for span in ((left, right), (low, high)))
    assert (chosen := me.lasso("lesson-cloud", *across, *up).selected("lesson-cloud"))
    me.tap(me.chart("lesson-cloud").locator("[data-title='Full screen']"))
    assert me.see("lesson-photo").selected("lesson-photo") == chosen

    title = "chart.layout.title.text"
    for key in [*"2345678", "coms", "both", "lab"]:
        me.tap(me.page.get_by_role("link", name="Next"))
        me.page.locator(f"section[data-key='{key}'] .coms-chart").first.scroll_into_view_if_needed()
        assert me.slide(0.99).page.evaluate("document.documentElement.scrollWidth") <= 390
        if key == "2":
            assert "</script>exam" in me.see("original").chart("original").text_content()
        if key == "both":  # both thresholds at the median
            count = (rows <= np.sort(rows, axis=0)[59]).all(axis=1).sum()
            assert me.slide(0.99, 1).see("passed").read("passed", title).startswith(f"{count} of")
    me.page.locator("select").first.select_option("Gumbel")
    assert me.wait().see("a-sample").read("a-sample", title) == "Gumbel θ = 5"
    me.page.context.close()
    assert me.errors == me.outside == []


def test_a_cell_opens_its_pair_and_a_lasso_lists_its_rows(arrive):
    me = arrive("table?table=penguins").press("pairs", 3, 2)
    assert (me.query["table-x"], me.query["table-y"]) == ("3", "4")
    me.lasso("opened", 225.5, 232, 4500, 6400)
    assert "15 rows selected" in me.text
    assert me.page.locator(".coms-table tbody tr", has_text="Gentoo").count() == 15
    me.lasso("pairs", 0.1, 0.45, 2.55, 2.9)
    assert (me.query["table-x"], me.query["table-y"]) == ("1", "4")
    assert me.selected("opened")
    assert f"{len(me.selected('opened'))} rows selected" in me.text
