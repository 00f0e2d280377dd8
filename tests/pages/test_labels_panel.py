import pytest

from coms_viz.data import uploads
from tests.pages.app import App
from tests.pictures import BOX_VIDEO, zipped

SHEET = b"file,label,kind\ncity/0.jpg,town,old\ncity/1.jpg,town,new\ngone.jpg,town,old\n"


class Sidebar(App):
    """Keeps one popover open, as a browser does."""

    def __init__(self, panel="labels-panel", **parameters):
        self.panel = panel
        super().__init__("classes", compare="signature", **parameters)

    def run(self):
        self.at.session_state[self.panel] = True
        return super().run()

    def button(self, label):
        return next(one for one in self.at.button if one.label.replace("\\", "") == label)

    def click(self, label):
        self.button(label).click()
        return self.run()

    def control(self, label):
        return next(one for one in (*self.at.selectbox, *self.at.multiselect) if one.label == label)

    def choose(self, label, value):
        self.control(label).set_value(value)
        return self.run()

    @property
    def url(self):
        return {key: value for key, value in self.at.query_params.items() if key != "compare"}


@pytest.fixture
def seen(monkeypatch):
    """Each dataset that a page was given. The page itself ends there, which saves time."""
    from coms_viz.ui import jobs
    from coms_viz.ui.inputs import context

    datasets = []

    def dataset():
        datasets.append(context.review().dataset)
        raise jobs.Waiting

    monkeypatch.setattr(context, "dataset", dataset)
    return datasets


def test_a_sheet_is_shown_before_it_applies_and_its_choices_are_in_the_url(
    small, seen, monkeypatch, tmp_path
):
    app = Sidebar().upload("Add a sheet", {"s.csv": SHEET})
    assert "2 rows matched, and 2 labels would change" in app.text
    assert "match no file: gone.jpg" in app.text
    assert app.galleries["sheet-rows"][0]["lines"] == ["town", "0.jpg", "kind: old"]
    assert "town" not in seen[-1].class_counts
    app = Sidebar(**app.choose("Labels are in", ["kind"]).url)
    assert {card["lines"][0] for card in app.galleries["sheet-rows"]} == {"old", "new"}
    app = Sidebar(**app.click("Apply").url)
    assert {"old", "new"} < {*seen[-1].class_counts}
    app.click("See how s.csv is read").choose("Labels are in", ["label"]).click("Cancel")
    assert "old" in seen[-1].class_counts
    monkeypatch.setenv("COMS_VIZ_DATA", str(tmp_path / "another's"))
    Sidebar(**app.url)
    assert "old" in seen[-1].class_counts
    Sidebar(labels=app.url["labels"])
    assert seen[-1].class_counts["town"] == 2


def test_two_equal_readings_are_asked_about(small, seen, cache):
    app = Sidebar().upload("Add a sheet", {"s.csv": b"city/0.jpg,p,q\ncity/1.jpg,r,s\n"})
    assert "Which column gives the labels" in app.at.info[0].value
    assert app.button("Apply").disabled
    Sidebar(labels=app.url["sheet"], reading="[1")
    assert "s.csv is not applied" in seen[-1].notes[0]
    assert not app.choose("Labels are in", ["column 3"]).button("Apply").disabled
    app.click("Cancel")
    assert not uploads.expire()


def test_a_sheet_that_names_no_file_is_never_kept_even_for_a_video(serve, seen, cache):
    serve({"film.mp4": BOX_VIDEO.read_bytes()})
    app = Sidebar().upload("Add a sheet", {"s.csv": SHEET})
    assert "No row" in app.warnings
    assert not uploads.expire()
    app.upload("Add a sheet", {"s.csv": b"file,label\nfilm.mp4#1,box\n"}).click("Apply")
    assert seen[-1].class_counts == {"box": 1}


def test_a_sheet_inside_the_dataset_and_the_folder_level_are_offered(serve, clean_files, seen):
    files = {f"{name.replace('/', f'/{name[-5]}/')}": data for name, data in clean_files.items()}
    serve(files | {"metadata.jsonl": b'{"file_name": "city/0/0.jpg", "label": "town"}'})
    app = Sidebar().choose("Class folders", "1").click("Read metadata.jsonl").click("Apply")
    Sidebar(**app.url)
    assert seen[-1].class_counts == {"city": 4, "coast": 5, "industrial_interior": 5, "town": 1}
    assert not seen[-1].skipped


def test_photos_wait_for_their_class_s_name_and_a_class_can_be_removed(seen, cache):
    app = Sidebar("more-ways").upload("…and add", {"1.jpg": b"x"})
    assert not app.warnings
    app.at.text_input(key="typed-class").set_value("cat")
    app.run().at.text_input(key="typed-class").set_value("dog")
    app.run().upload("…and add", {"dogs.zip": zipped({"1.jpg": b"y", "2.jpg": b"z"})})
    assert seen[-1].class_counts == {"cat": 1, "dog": 2}
    app.click("Remove")
    assert seen[-1].class_counts == {"dog": 2}
    assert "data" not in app.click("Remove").url


def test_uploads_of_one_name_each_stay_themselves(seen, cache):
    app = Sidebar()
    for name in ("a.jpg", "b.jpg"):
        app.upload("Your own", {"set.zip": zipped({f"c/{name}": b"x", "d/z.jpg": b"z"})})
    assert app.control("Dataset").options[-2:] == ["set.zip", "set (2).zip"]
    app.choose("Dataset", uploads.owned_by(app.at.session_state["secret"])[0].id)
    assert seen[-1].items[0].path == "c/a.jpg"
