import numpy as np
import pytest
from streamlit.proto.WidgetStates_pb2 import WidgetState
from streamlit.testing.v1.element_tree import Selectbox

from coms_viz.features import weights
from tests.pages.app import App
from tests.pictures import encode, photo, zipped

BLANK = encode(np.full((80, 80), 128, np.uint8), "PNG")
PAGES = ["image", "classes", "classify", "inspect", "search"]


def test_several_photos_are_uploaded_and_the_bad_one_is_named():
    app = App().upload(
        "Upload photo", {"a.jpg": b"junk", "b.jpg": encode(photo(5)), "c.jpg": encode(photo(6))}
    )
    assert [card["chosen"] for card in app.galleries["photo-batch"]] == [False, True, False]
    assert "a.jpg" in app.text
    assert "keypoints" in app.charts


@pytest.mark.parametrize(
    ("data", "cause"), [(BLANK, "blank"), (b"junk", "damaged")], ids=["blank", "junk"]
)
@pytest.mark.parametrize(
    ("page", "label"),
    [("image", "Upload photo"), ("search", "Upload query"), ("learn", "Upload photo")],
)
def test_an_unusable_photo_gets_a_plain_message(page, label, data, cause, small):
    assert cause in App(page, lesson=1).upload(label, {"a.png": data}).warnings


@pytest.mark.parametrize("page", PAGES)
def test_a_dataset_with_nothing_usable_gets_a_plain_message(page, serve):
    serve({"a/1.png": BLANK, "b/1.png": BLANK})
    assert "blank" in App(page).warnings


@pytest.mark.parametrize("page", ["classes", "classify"])
def test_a_single_class_or_classes_of_one_image(page, serve):
    serve({"a/1.jpg": encode(photo(0)), "b/1.jpg": encode(photo(50))})
    app = App(page, compare="signature")
    app.check_figures()
    assert (
        "One image has no spread" in app.text
        if page == "classes"
        else "two or more" in app.warnings
    )
    app.at.session_state["more-ways"] = True
    app.run().at.text_input(key="typed-class").set_value("mine")
    app.at.session_state["more-ways"] = True
    assert (
        "only one class"
        in app.upload("…and add", {"1.jpg": encode(photo(1)), "2.jpg": encode(photo(2))}).warnings
    )


def test_a_zip_becomes_the_dataset_on_every_page(clean_files):
    app = App("classes").upload(
        "Your own", {"set.zip": zipped(clean_files | {"city/bad.jpg": b""})}
    )
    assert "city/bad.jpg" in app.text
    app.at.switch_page("pages/classify.py")
    assert app.run().charts["confusion"]["data"][0]["x"] == ["city", "coast", "industrial_interior"]


def test_prefixes_are_offered_for_a_flat_folder(serve, clean_files):
    serve({name.replace("/", "_"): data for name, data in clean_files.items()})
    app = App("classify")
    assert "no classes" in app.warnings
    next(button for button in app.at.button if "file names" in button.label).click()
    assert "confusion" in app.run().charts


def test_a_batch_of_new_images_is_labelled(small):
    app = App("classify", results="batch").upload(
        "Images to label", {"new.jpg": encode(photo(98)), "hall.jpg": encode(photo(82))}
    )
    assert app.galleries["predictions"][0]["lines"][0] == "industrial_interior"


@pytest.mark.parametrize(
    "reference", ["/etc", "..", "sample/../objects/box.png", "folder7", "0" * 32]
)
def test_no_parameter_reaches_a_path(reference):
    app = App(data=reference, photo=reference)
    assert app.charts["keypoints"] == App().charts["keypoints"]
    assert app.warnings


def test_a_choice_that_is_no_longer_offered_changes_nothing(monkeypatch):
    app = App(x=5, y=7)
    before = app.charts
    late = property(lambda box: WidgetState(id=box.id, string_value="an old choice"))
    monkeypatch.setattr(Selectbox, "_widget_state", late)
    assert app.run().charts == before


def test_dino_asks_before_it_downloads(monkeypatch):
    monkeypatch.setattr(weights, "on_disk", lambda folder: None)
    monkeypatch.setattr(weights, "download", lambda progress: pytest.fail("It did not ask."))
    app = App(preset="dino")
    assert "will download" in app.at.info[0].value
    assert not app.charts


def test_notes_on_the_reading_stand_beside_the_skipped_files(serve, clean_files):
    serve(clean_files | {"metadata.csv": b"file,label\n"})
    app = App("classes", compare="signature")
    assert app.at.expander[0].label == "1 file skipped; 1 note on how the files were read"
    assert "The dataset holds metadata.csv" in app.text


def test_a_served_folder_with_no_classes_opens_on_its_map(serve):
    serve({f"{n}.jpg": encode(photo(n)) for n in range(8)})
    assert "map" in App().charts
    assert "keypoints" in App(data="served").charts


def test_a_damaged_file_with_no_class_does_not_bar_labelling_new_images(serve, clean_files):
    serve(clean_files | {"loose.jpg": clean_files["city/0.jpg"][:300]})
    app = App("classify", results="batch")
    assert "Drop in new images" in app.text and not app.warnings
