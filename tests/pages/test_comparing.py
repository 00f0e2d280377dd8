import json

import cv2
import pytest

from coms_viz.analysis.comparison.comparison import compare
from coms_viz.locations import SAMPLE_SCENES, SERVED_VARIABLE
from tests.analysis.test_saved_models import ANSWERS, FORMAT_1
from tests.pages.app import App
from tests.pictures import encode, photo, write_folder


def test_classes_opens_on_a_sentence_and_the_paper_s_figure_is_one_click_away(small):
    app = App("classes")
    assert "patches that are" in app.text and "(ρ = " in app.text
    app.at.toggle(key="widget-paper").set_value(True)
    assert app.run().at.query_params["preset"] in ("paper", ["paper"])
    title = app.charts["figure-1"]["layout"]["title"]["text"]
    assert "(1)" in title and "(2)" in title
    app.at.toggle(key="widget-paper").set_value(False)
    assert "preset" not in app.run().at.query_params


def test_the_page_says_what_the_api_says_and_each_sentence_opens_its_evidence():
    found = compare(SAMPLE_SCENES, by="label", groups=["green_hills", "desert"])
    app = App("classes", compare="difference", versus="green_hills", **{"class": "desert"})
    assert found.verdict in app.text and len(app.at.radio[0].options) == len(found.sentences) > 1
    assert all(card["hint"].startswith("desert/") for card in app.galleries["side-1"])
    assert len(app.galleries["patches-0"]) == 4
    before = app.charts["sentence"]["layout"]["title"]
    app.at.radio[0].set_value(2)
    assert app.run().charts["sentence"]["layout"]["title"] != before
    app.check_figures()


def test_two_datasets_with_no_classes_are_compared(tmp_path, monkeypatch):
    folders = [
        write_folder(
            tmp_path / name,
            {f"{n}.jpg": encode(cv2.blur(photo(n), (size, size))) for n in range(size, 30, 2)},
        )
        for name, size in (("may", 1), ("june", 4))
    ]
    monkeypatch.setenv(SERVED_VARIABLE, json.dumps(list(map(str, folders))))
    app = App("classes", compare="difference")
    assert "june differs from may" in app.text and "blurrier" in app.at.radio[0].options[0]


def test_the_map_s_selection_is_set_against_the_rest(small):
    app = App("classes", compare="difference", by=":selection")
    assert "Draw around some pictures" in app.text
    app.at.session_state["selection-map"].points = [0, 1, 2, 3, 4]
    assert "5 pictures against 10" in app.run().text


@pytest.mark.parametrize("by", ["folder", "size"])
def test_any_column_makes_groups(small, by):
    app = App("classes", compare="difference", by=by, **{"class": "city"})
    assert "pictures against" in app.text or "different pictures or more" in app.warnings


def test_labelling_is_not_blocked_by_a_protocol_that_cannot_be_met(small):
    app = App("classify", results="batch", protocol="train", n=500)
    app.upload("Images to label", {"hall.jpg": encode(photo(82))})
    assert not app.warnings and len(app.galleries["predictions"]) == 1
    assert "Save the model" in [button.label for button in app.at.get("download_button")]


def test_a_saved_model_takes_the_place_of_a_dataset(serve):
    serve({f"{n}.jpg": (SAMPLE_SCENES / a["file"]).read_bytes() for n, a in enumerate(ANSWERS)})
    app = App("classify", results="batch")
    app.upload("A saved model", {"m.npz": FORMAT_1.read_bytes()})
    shown = {card["hint"]: card["lines"][0] for card in app.galleries["predictions"]}
    assert shown == {
        f"{n}.jpg": "Unfamiliar" if a["unfamiliar"] else a["label"] for n, a in enumerate(ANSWERS)
    }
