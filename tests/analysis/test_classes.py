import numpy as np
import pytest
from scipy.stats import norm, rankdata

from coms_viz.analysis.comparison import classes as module
from coms_viz.analysis.comparison.classes import classes_of, describe_classes
from coms_viz.pipeline.api import describe
from coms_viz.pipeline.loading import open_dataset
from coms_viz.pipeline.presets import PRESETS
from tests.pictures import encode, photo, write_folder

DENSE = PRESETS["dense"]
RED, HEIGHT = 61, 68


def test_a_class_s_copula_is_the_mean_of_its_photos(folder):
    dataset = open_dataset(folder)
    classes, own = describe_classes(dataset, DENSE), []
    for item in dataset.items[5:10]:
        values = describe(item, DENSE).values
        own.append(np.corrcoef(norm.ppf(rankdata(values, axis=0) / (len(values) + 1)).T))
    np.testing.assert_allclose(classes.mean(1).correlation, np.mean(own, axis=0), atol=2e-3)
    np.testing.assert_allclose(classes.spread(1).correlation, np.std(own, 0, ddof=1), atol=2e-3)
    np.testing.assert_allclose(classes.image(5).correlation, own[0], atol=2e-3)


def test_the_sample_opens_on_a_named_pair_that_spans_widely(scenes):
    classes = classes_of(scenes, DENSE)
    pair = classes.telling_pairs[0]
    assert np.ptp(classes.rhos(pair)) >= 0.6
    assert not any(classes.dimensions[d].startswith("dimension") for d in pair)
    assert "chance" not in classes.sentence(pair) and "chance" in classes.sentence((0, 1))


def test_only_a_bounded_sample_is_described_again(scenes, monkeypatch):
    monkeypatch.setattr(module, "_SAMPLED_IMAGES", 30)
    classes = classes_of(scenes, DENSE)
    assert [len(own) for own in classes.plain] == [5] * 6 and classes.sampled == 5
    assert sum(map(len, classes.rows)) == len(scenes)


@pytest.mark.parametrize(("up", "down"), [("a", "b"), ("b", "a")])
def test_the_sentence_follows_pictures_made_redder_above(tmp_path, up, down):
    ramp = np.linspace(1, -1, 160)[:, None, None] * np.array([40, -25, 0])
    files = {
        f"{name}/{n}.jpg": encode((photo(n).mean(2, keepdims=True) / 2 + 64 + tilt).astype("u1"))
        for name, tilt, start in ((up, ramp, 0), (down, -ramp, 10))
        for n in range(start, start + 3)
    }
    classes = describe_classes(open_dataset(write_folder(tmp_path, files)), DENSE)
    halves = classes.sentence((RED, HEIGHT)).lower().split(";")
    assert "higher in the photo" in halves[0]
    for half in halves:
        assert ("redder" if f"in {up}," in half else "greener") in half
