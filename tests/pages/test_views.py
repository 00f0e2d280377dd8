import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coms_viz import GaussianCopula, describe
from coms_viz.copula.families import FAMILIES
from coms_viz.locations import SAMPLE_SCENES
from coms_viz.plots import style
from coms_viz.ui import view
from coms_viz.ui.parameters import DECLARED
from tests.pages.app import App, numbers
from tests.pictures import encode, photo

# Each page's tab parameter, with something that each tab must show.
VIEWS = {
    "image": (
        "view",
        {
            "points": "normal",
            "marginals": "meda",
            "surfaces": "joint",
            "meaning": "correlations",
            "fit": "residuals",
        },
    ),
    "classes": (
        "compare",
        {
            "figure": "figure-1",
            "signature": "spread-comeda",
            "difference": "sentence",
            "minus": "difference-meda",
            "distances": "distances",
            "image": "nearest",
            "fit": "residuals",
        },
    ),
    "classify": (
        "results",
        {
            "confusion": "cell",
            "classes": "precision-recall",
            "why": "evidence",
        },
    ),
    "inspect": (
        "findings",
        {
            "map": "map",
            "copies": "copies",
            "lookalikes": "lookalikes",
            "labels": "doubtful-labels",
            "outliers": "typical",
            "quality": "poor-pictures",
            "summary": "class-sizes",
        },
    ),
    "search": (
        "search",
        {"example": "match", "concept": "ranking"},
    ),
    "papers": (
        "experiment",
        {
            "methods": "accuracies",
            "rivals": "disagreements",
            "fusion": "weight-curve",
            "precision": "map-scores",
        },
    ),
    "objects": ("task", {"find": "region-3", "inside": "lengths", "recognise": "object-confusion"}),
    "learn": (
        "lesson",
        dict(
            zip(
                [*"12345678", "lab"],
                [
                    "lesson-cloud",
                    "shuffled",
                    "glide",
                    "measures",
                    "gaussian-slice",
                    "clayton-tail",
                    "simulated",
                    "way-6",
                    "b-sample",
                ],
                strict=True,
            )
        ),
    ),
}
# What a URL may rightly be told. Any other warning is a fault.
REFUSALS = re.compile(
    "no longer there|expired or was deleted|no longer applies|this protocol needs|too small or thin"
    "|too plain|is blank|two different classes"
)
VALUES = [
    "",
    "0",
    "1",
    "2",
    "-1",
    "0.5",
    "nan",
    "inf",
    "1e999",
    "9" * 30,
    "../../etc",
    "/etc/passwd",
    "served/../x",
    "served/city/1.jpg",
    "examples/box.mp4",
    "0,0,0.001,0.001",
    "0.1,0.1,0.9,0.9",
    "city",
    "=city",
    "train",
    "student",
    "harris",
    "invariants",
    "![x](y)",
    "\0",
]


@pytest.mark.parametrize(
    ("page", "tab"), [(page, tab) for page, (_, tabs) in VIEWS.items() for tab in tabs]
)
def test_every_view_opens_on_a_valid_result(page, tab, small):
    key, tabs = VIEWS[page]
    app = App(page, **{key: tab}, methods="coms,meda,bow")
    assert tabs[tab] in app.charts | app.galleries
    assert not app.warnings
    app.check_figures()


@pytest.mark.parametrize("page", VIEWS)
@settings(max_examples=10)
@given(data=st.data())
def test_no_url_brings_a_traceback(page, small, data):
    key, tabs = VIEWS[page]
    own = [key for pages, key in DECLARED if page in pages.split()]
    shared = [key for pages, key in DECLARED if pages == view.App.data.page]
    names = st.sampled_from(shared + 3 * own + ["matches-page", "selection-page"])
    parameters = data.draw(st.dictionaries(names, st.sampled_from(VALUES), min_size=4, max_size=12))
    app = App(page, **parameters | {key: data.draw(st.sampled_from(list(tabs))), "methods": "coms"})
    assert all(REFUSALS.search(warning.value) for warning in app.at.warning), app.warnings
    assert app.charts or app.galleries or app.warnings
    app.check_figures()


@pytest.mark.parametrize("page", ["image", "classes"])
def test_dense_has_named_dimensions(page, small):
    app = App(page, preset="dense", x=61, y=69)
    assert all(name in str(app.charts) for name in ("lightness", "height in the photo"))


def test_the_image_page_draws_the_library_s_copula():
    app = App(photo="sample/coast/beach5.jpg", x=3, y=7)
    rho = GaussianCopula.fit(describe(SAMPLE_SCENES / "coast/beach5.jpg").values).correlation[2, 6]
    surface = app.charts["pdf"]["data"][0]
    assert numbers(surface["z"]).reshape(29, 29)[14, 14] == pytest.approx(
        (1 - rho**2) ** -0.5, abs=1e-4
    )


def test_the_home_page_opens_on_a_visible_dependence_and_says_it():
    rho = re.search(r"In this photo, patches that are .* \(ρ\s=\s−?([\d.]+)\)", App().text)[1]
    assert float(rho) >= 0.5


def test_the_dataset_s_preset_and_a_photo_s_leave_each_other_alone(small):
    def shown(app, page):
        app.at.switch_page(f"pages/{page}.py")
        return app.run().at.session_state["widget-preset"]

    app = App(preset="dense", bins=4)
    assert "patches" in app.charts["keypoints"]["layout"]["title"]["text"]
    assert "preset" not in App("search").at.query_params
    app = App("classes")
    assert (shown(app, "classes"), shown(app, "classify")) == ("dense", "dense")
    app.at.button_group(key="widget-preset").set_value("paper")
    assert (shown(app.run(), "search"), shown(app, "inspect")) == ("paper", "paper")


def test_figure_one_pages_through_67_classes(serve):
    serve(
        {
            f"class {n}/{copy}.jpg": encode(photo(n)[:, 99 * copy :])
            for n in range(67)
            for copy in (0, 1)
        }
    )
    for page, count in ((1, 8), (9, 3)):
        figure = App("classes", **{"classes-page": page}).charts["figure-1"]
        scenes = [scene for name, scene in figure["layout"].items() if name.startswith("scene")]
        assert len(scenes) == count
        assert len({tuple(scene["zaxis"]["range"]) for scene in scenes}) == 1


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_is_finite_at_every_stop_of_the_lab(family):
    app = App(
        "learn",
        lesson="lab",
        **{
            "a-family": family,
            "a-turned": 1,
            "a-freedom": 2,
            "x-marginal": "lognormal",
            "y-marginal": "humps",
        },
    )
    app.check_figures()
    assert FAMILIES[family].title in app.charts["a-sample"]["layout"]["title"]["text"]


def test_setting_the_parameter_moves_tau():
    app = App("learn", lesson="lab")
    app.at.session_state["b-panel"] = True
    app.run().at.number_input(key="widget-b-tau-clayton").set_value(6.0)
    assert float(app.run().at.query_params["b-tau"]) == pytest.approx(0.75)


def test_lessons_show_what_they_claim():
    shuffled = App("learn", lesson=2).charts["shuffled"]["frames"]
    assert [list(frame["data"][1:]) for frame in shuffled] == [
        [{}, {}]
    ] * 21  # the histograms never move
    assert "0.0" in shuffled[-1]["layout"]["title"]["text"]
    uniform = App("learn", lesson=3).charts["glide"]["frames"][20]["data"]
    np.testing.assert_allclose(numbers(uniform[1]["y"]), 0.05, atol=0.005)
    pearson, kendall = np.transpose(
        [frame["data"][0]["x"] for frame in App("learn", lesson=4).charts["measures"]["frames"]]
    )
    assert np.ptp(kendall) < 1e-9
    assert pearson[0] > 0.85 > 0.55 > pearson[-1]
    assert "990 numbers" in str(App("learn", lesson=8, part="coms").charts["built-coms"])


def test_a_chart_of_nothing_but_gaps_fails_the_check(monkeypatch):
    line = style.figure([style.line([0, 1], [np.nan, np.nan])])
    monkeypatch.setattr(App, "charts", {"empty": json.loads(line.to_json())})
    with pytest.raises(AssertionError, match="empty"):
        App.__new__(App).check_figures()
