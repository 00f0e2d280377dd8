import io
import shutil
from types import SimpleNamespace

import pytest
from PIL import Image

import coms_viz
from coms_viz.ui.inputs import reviews
from tests.pages.app import App
from tests.pictures import encode, small_dataset


class Page(App):
    """Keeps one popover open, as a browser does."""

    panel = None

    def opened(self, panel):
        self.panel = panel
        return self.run()

    def run(self):
        if self.panel:
            self.at.session_state[self.panel] = True
        return super().run()

    def click(self, label):
        next(one for one in self.at.button if one.label.startswith(label)).click()
        return self.run()

    @property
    def queue(self):
        (data,) = self._components("queue").values()
        return data


@pytest.fixture
def leaky(serve, clean_files, tmp_path):
    files = {f"{'test' if p[-5] == '0' else 'train'}/{p}": data for p, data in clean_files.items()}
    files["train/city/leak.jpg"] = files["test/city/0.jpg"]
    serve(files | {"train/coast/twin.jpg": files["train/coast/1.jpg"]})
    return tmp_path / "served"


def test_bulk_actions_do_what_their_preview_shows_and_every_page_follows(leaky):
    app = Page("inspect", findings="copies", bulk="leaks").opened("bulk-panel")
    assert (app.at.query_params["findings"], app.queue["left"]) == ("review", 2)
    assert [card["hint"] for card in app.galleries["bulk-preview"]] == ["train/city/leak.jpg"]
    assert app.click("Drop 1 training copy").queue["left"] == 1
    assert coms_viz.review(leaky).outcome.dropped.keys() == {"train/city/leak.jpg"}
    app.opened("rename-panel").at.multiselect(key="renamed").set_value(["city", "coast"])
    app.run().at.text_input(key="new-name").set_value("outdoor")
    assert "outdoor will hold the 11 pictures" in app.run().text
    app.click("Merge").opened(None).at.switch_page("pages/classify.py")
    assert app.run().charts["confusion"]["data"][0]["x"] == ["industrial_interior", "outdoor"]
    assert len(app.click("Undo").charts["confusion"]["data"][0]["x"]) == 3


def test_a_folder_with_no_classes_is_labelled_from_its_clusters(serve, clean_files, tmp_path):
    serve({f"{n}.jpg": data for n, data in enumerate(clean_files.values())})
    app = Page("inspect", findings="review")
    for number, name in enumerate(("one", "two")):
        app.at.text_input(key=f"cluster-{number}").set_value(name)
    named = sum(len(app.galleries[f"cluster-{number}"]) for number in range(2))
    queue = app.click("Use these names").queue
    assert queue["left"] == 15 - named > 0
    assert queue["cards"][0]["suggested"] in ("one", "two")
    app.opened("bulk-panel").click("Accept")
    assert sum(coms_viz.review(tmp_path / "served").dataset.class_counts.values()) == 15
    classify = Page("classify")
    assert "confusion" in classify.charts and "accepted unseen" in classify.text


def test_a_sheet_is_one_step_that_outlives_its_upload(small, cache, tmp_path):
    app = Page("objects").opened("labels-panel")
    sheet = b"file,label,site\ncity/0.jpg,town,Oslo\ncity/1.jpg,town,Voss\n"
    link = dict(app.upload("Add a sheet", {"s.csv": sheet}).click("Apply").at.query_params)
    review = coms_viz.review(tmp_path / "served")
    assert "labels" not in app.click("Undo").at.query_params
    assert review.dataset is review.original
    app.click("Redo")
    shutil.rmtree(cache)
    assert "expired" not in Page("objects", **link).warnings
    assert review.dataset.class_counts["town"] == 2
    assert review.dataset.columns["site"] == {"city/0.jpg": "Oslo", "city/1.jpg": "Voss"}


def test_the_download_menu_starts_no_report(small, monkeypatch):
    from coms_viz.ui.sections import downloads

    monkeypatch.setattr(downloads, "survey", lambda *_: pytest.fail("It was not asked for."))
    app = Page("inspect", findings="summary").opened("downloads")
    assert "Make a report" in [button.label for button in app.at.button]


@pytest.mark.parametrize(
    ("options", "headers", "local"),
    [
        ({}, {"Origin": "http://localhost:8501"}, True),
        ({"server.address": "0.0.0.0"}, {"Origin": "http://localhost:8501"}, False),
        ({"server.address": None}, {}, False),
        ({"server.allowedHosts": ["localhost", "example.org"]}, {}, False),
        ({}, {"Origin": "https://example.org"}, False),
        ({}, {"Origin": "null"}, False),
        ({}, {"X-Forwarded-For": "192.0.2.1"}, False),
    ],
)
def test_any_sign_of_other_people_makes_everyone_a_visitor(options, headers, local, monkeypatch):
    options = {"server.address": "127.0.0.1", "server.allowedHosts": ["localhost"]} | options
    server = SimpleNamespace(get_option=options.get, context=SimpleNamespace(headers=headers))
    monkeypatch.setattr(reviews, "st", server)
    assert reviews.is_local() == local


def test_a_format_that_gives_the_class_away_is_said_and_leads_to_its_comparison(serve):
    files = small_dataset(("city", "coast"), 14)
    as_png = {p: encode(Image.open(io.BytesIO(files[p])), "PNG") for p in files if "city" in p}
    serve({p.replace(".jpg", ".png") if p in as_png else p: as_png.get(p, files[p]) for p in files})
    app = Page("inspect", findings="summary")
    assert "'format' gives the class away" in app.text
    assert "Compare them" in [button.label for button in app.at.button]
