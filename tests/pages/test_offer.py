import pytest

from coms_viz.features import weights
from coms_viz.ui.sections import offer
from tests.pages.app import App


def test_a_good_result_brings_no_offer(monkeypatch):
    monkeypatch.setattr(offer, "_GOOD_ENOUGH", 0.5)
    assert "dino" not in App("classify").text


def test_a_poor_result_brings_an_offer_that_only_a_click_takes_up(monkeypatch):
    downloads = []

    def download(progress):
        downloads.append(progress)
        raise offer.InputError("There is no network.")

    monkeypatch.setattr(offer, "_GOOD_ENOUGH", 1.1)
    monkeypatch.setattr(weights, "on_disk", lambda folder: None)
    monkeypatch.setattr(weights, "download", download)
    app = App("classify")
    assert "It would take about" in app.text
    assert "will download" in app.text
    assert "preset" not in app.at.query_params
    assert not downloads
    next(button for button in app.at.button if button.label == "Use dino").click()
    assert "There is no network" in app.run().warnings
    assert len(downloads) == 1


@pytest.mark.parametrize(
    ("seconds", "said"),
    [
        (2, "10 seconds"),
        (34, "30 seconds"),
        (50, "1 minute"),
        (600, "10 minutes"),
        (7000, "2 hours"),
    ],
)
def test_times_are_rounded(seconds, said):
    assert offer._roughly(seconds) == f"about {said}"
