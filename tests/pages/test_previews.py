import threading
import time

import pytest

from coms_viz.pipeline import samples
from coms_viz.pipeline.jobs import Job, Scheduler
from coms_viz.ui.inputs import context
from tests.pages.app import App, numbers
from tests.pictures import small_dataset

BASIS = "A preview from 10 of 42 images, in 2 of 3 classes."


@pytest.fixture
def rest(serve, monkeypatch):
    """Set it to let the whole dataset be described, and its `second` for a sample of 20."""
    gate, describe = threading.Event(), context.signature_matrices
    gate.second = threading.Event()

    def gated(dataset, *arguments, **options):
        size = len(dataset.items)
        assert size == 10 or (gate.second if size == 20 else gate).wait(100)
        return describe(dataset, *arguments, **options)

    monkeypatch.setattr(samples, "FIRST", 10)
    monkeypatch.setattr(samples, "QUICK", 0)
    monkeypatch.setattr(context, "signature_matrices", gated)
    serve(small_dataset(("city", "coast", "desert"), 14))
    yield gate
    gate.second.set()
    gate.set()


@pytest.mark.parametrize("page", ["classes", "classify", "inspect", "search"])
def test_a_page_shows_a_sample_first_and_says_so_and_then_the_whole(rest, page):
    app = App(page, until=BASIS)
    assert BASIS in app.text and "Preview. " in app.text and app.charts
    assert all(button.proto.disabled for button in app.at.get("download_button"))
    assert all(card.get("ticked") is None for own in app.galleries.values() for card in own)
    assert "nothing wrong" not in app.text
    rest.set()
    assert "review from" not in app.run().text and "Preview" not in app.text and app.charts
    assert not any(button.proto.disabled for button in app.at.get("download_button"))


def test_a_preview_that_the_visitor_works_on_stays_until_they_ask(rest):
    app = App("classify", until=BASIS)
    assert "far outside this interval" in app.text
    (true_class,) = (box for box in app.at.selectbox if box.label == "True class")
    true_class.select_index(1)
    app.run(until=BASIS)
    rest.set()
    assert BASIS in app.run().text
    (show,) = (button for button in app.at.button if button.label == "Show all 42")
    show.click()
    assert "Preview" not in app.run().text and BASIS not in app.text
    assert numbers(app.charts["confusion"]["data"][0]["z"]).shape == (3, 3)


def test_a_sample_too_small_for_the_protocol_is_passed_over(rest):
    rest.set()
    app = App("classify", protocol="train", n=8, splits=1)
    assert "8 training images a class" in app.text and not app.warnings


@pytest.mark.parametrize("page", ["classes", "classify", "inspect", "search"])
def test_left_alone_a_page_goes_on_from_sample_to_sample_to_the_whole(rest, monkeypatch, page):
    monkeypatch.setattr(samples, "_GROWTH", 2)
    monkeypatch.setattr(samples, "_WORTH", 2)
    monkeypatch.setattr(samples, "QUICK", 20)
    app = App(page, until=BASIS)
    rest.second.set()
    app.run(until="A preview from 20 of 42")
    rest.set()
    assert "review from" not in app.run().text


@pytest.mark.parametrize("page", ["classes", "classify", "inspect", "search", "papers"])
def test_showing_a_preview_cancels_none_of_the_work_on_the_whole(rest, monkeypatch, page):
    run, leave, cancelled = Scheduler._run, Job.leave, []

    def slow(*arguments):
        time.sleep(0.3)  # so that each job outlasts a run of the page
        run(*arguments)

    def watched(job, watcher):
        if not job.finished.is_set():
            cancelled.append(job.status)
        leave(job, watcher)

    query = {"methods": "coms", "presets": "dense"} if page == "papers" else {}
    app = App(page, until=BASIS, **query)
    monkeypatch.setattr(Scheduler, "_run", slow)
    monkeypatch.setattr(Job, "leave", watched)
    rest.set()
    assert "review from" not in app.run().text
    assert not cancelled
