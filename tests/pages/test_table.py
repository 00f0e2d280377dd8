import numpy as np
import pytest

from coms_viz.analysis.teaching.homework import Mystery
from coms_viz.copula import bootstrap
from coms_viz.locations import SAMPLES
from tests.pages.app import App
from tests.pictures import encode, photo


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setattr(bootstrap, "DRAWS", 19)


@pytest.mark.parametrize(
    ("view", "table", "chart", "words"),
    [
        ("pairs", "penguins", "pairs", "it reverses"),
        ("pair", "weather", "uniform", "57% of 'precipitation' is tied at 0"),
        ("families", "rates", "rosenblatt", "Student t ranks first"),
        ("both", "rates", "chances", "once in 41 rows"),
        ("surfaces", "rates", "joint", "Student t"),
        ("simulate", "rates", "simulated", "European Central Bank"),
    ],
)
def test_each_view_draws_and_says_what_it_finds(view, table, chart, words):
    app = App("table", view=view, table=table)
    assert chart in app.charts
    assert words in app.text
    app.check_figures()


def test_the_python_that_is_shown_repeats_the_fit(monkeypatch, capsys):
    app = App("table", view="families", table="penguins", **{"table-group": 2})
    monkeypatch.chdir(SAMPLES / "tables")
    exec(app.at.code[0].value, made := {})
    assert made["fit"].rows == 68
    assert made["fit"].readable({})[0]["parameters (95%)"] in app.text


def test_an_upload_is_a_table_alone_and_its_words_stay_text(cache):
    rows = np.random.default_rng(0).random((30, 2))
    text = "<b>a</b>;b\n" + "\n".join(f"{a:.3f};{b:.3f}".replace(".", ",") for a, b in rows)
    app = App("table").upload("Upload a CSV", {"returns.csv": text.encode()})
    assert "30 rows" in app.text
    assert "<b>" not in str(app.charts)
    assert all("returns.csv" not in box.options for box in app.at.sidebar.selectbox)
    lesson = App("learn", lesson=2, on="table", table=app.at.query_params["table"])
    assert "<b>a</b> and b. returns.csv" in lesson.text
    assert "<b>" not in str(lesson.charts)
    assert "two columns of numbers" in app.upload("Upload a CSV", {"x.csv": b"a\nb\nc"}).warnings


def test_recolouring_changes_the_picture_and_not_the_histograms():
    app = App("learn")
    assert "Berthold Werner, CC BY-SA 3.0" in app.text
    pictures = {f["layout"]["images"][0]["source"] for f in app.charts["recoloured"]["frames"]}
    assert len(pictures) > 20
    assert all(frame["data"] == [{}] * 3 for frame in app.charts["histograms"]["frames"])
    app.check_figures()


@pytest.mark.parametrize("choices", [{}, {"preset": "dense", "x": 3, "y": 62}])
def test_lesson_seven_has_the_image_page_s_pair_and_rho(choices):
    image = App(**choices).charts["normal"]["layout"]
    lesson = App("learn", lesson=7, **choices).charts["simulated"]["layout"]
    assert lesson["title"]["text"].split("ρ")[1] == image["title"]["text"].split("ρ")[1]
    assert all(lesson[axis]["title"] == image[axis]["title"] for axis in ("xaxis", "yaxis"))


def test_a_link_that_names_no_photo_keeps_the_teacher_s_own(cache, monkeypatch):
    monkeypatch.setattr("coms_viz.ui.inputs.sources.secret", lambda: "0" * 32)
    App("learn", lesson=1).upload("Upload photo", {"room.jpg": encode(photo(0))})
    later = App("learn", lesson=2)
    assert "room.jpg" in later.text
    assert later.at.query_params["photo"].endswith("room.jpg")


def test_the_homework_s_phrase_stays_out_of_the_link():
    app = App("learn", lesson="homework")
    app.at.text_input(key="widget-phrase").set_value("blue heron")
    assert f"seed: {Mystery.of('blue heron', 1).seed}" in app.run().text
    assert "heron" not in str(app.at.query_params)
