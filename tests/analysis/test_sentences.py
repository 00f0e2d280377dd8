"""Names and sentences, on pictures built to make them true and false."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from coms_viz.analysis.search.wording import verdict
from coms_viz.analysis.teaching.photo import Photo
from coms_viz.data.dataset import Item
from coms_viz.features.descriptors import Spots
from coms_viz.features.looks import LOOKS, measure_looks
from coms_viz.pipeline.dimensions import dimensions_of, name_by_looks, portray
from coms_viz.pipeline.presets import PRESETS
from tests.pictures import photo


def painted(light, yellow):
    """Blotches whose lightness and yellowness follow two random fields, in these proportions."""
    noise = np.random.default_rng(0).normal(size=(3, 256, 384))
    fields = np.array([cv2.GaussianBlur(own, (0, 0), 5) for own in noise])
    fields /= fields.std()
    channels = [
        128 + 30 * fields[0] * light,
        128 + 6 * fields[2],
        128 + 12 * np.tensordot(yellow, fields[:2], 1),
    ]
    return cv2.cvtColor(np.dstack(channels).clip(0, 255).astype(np.uint8), cv2.COLOR_Lab2RGB)


@pytest.mark.parametrize("preset", ["paper", "dense"])
@pytest.mark.parametrize(
    ("yellow", "said"),
    [
        ((1, 0.2), "brighter are yellower"),
        ((-1, 0.2), "brighter are bluer"),
        ((0, 1), "brighter are not clearly"),
    ],
)
def test_a_photo_s_sentence_says_what_was_painted(preset, yellow, said):
    found = Photo(painted(1, yellow), PRESETS[preset])
    words = [own.words for own in found.dimensions]
    pair = words.index("lightness"), words.index("blue to yellow")
    assert said in found.sentence(pair)
    assert (found.telling_pair == pair) == bool(yellow[0])


Y, X = np.mgrid[-1:1:24j, -1:1:24j]
DRAWN = {
    "bright spot": np.exp(-8 * (X**2 + Y**2)),
    "dark below": -Y,
    "dark right": -X,
    "bright level band": np.exp(-8 * Y**2),
    "bright post": np.exp(-8 * X**2),
    "dark falling diagonal": -np.exp(-8 * (X - Y) ** 2),
    "level edges": np.sin(9 * Y),
    "rising edges": np.sin(7 * (X + Y)),
    "detail above": np.sin(9 * X) * (Y < 0),
    "detail left": np.sin(9 * Y) * (X < 0),
}


@pytest.mark.parametrize("name", DRAWN)
def test_each_look_is_high_on_a_patch_that_shows_it(name):
    grey = (128 + 100 * DRAWN[name]).astype(np.uint8)
    patches = np.array([np.dstack([own] * 3) for own in (grey, 255 - grey)])
    if "edges" in name or "detail" in name:
        patches[1] = np.rot90(patches[0], 1 if "edges" in name else 2)
    middle = np.full(2, 0.5)
    values = measure_looks(patches, Spots(middle, middle, middle))[
        :, [look.high for look in LOOKS].index(name)
    ]
    assert values[0] > 0 > values[1]


def test_a_dimension_is_named_only_after_what_it_follows_and_no_name_is_used_twice():
    looks = np.random.default_rng(0).normal(size=(500, 4))
    values = np.c_[-looks[:, 2], looks[:, 2] + 0.5 * looks[:, 0], looks.sum(axis=1), looks[:, 1]]
    assert name_by_looks(values, looks, 4).tolist() == [-3, 0, 0, 2]


def test_the_shipped_names_hold_on_other_crops_and_follow_a_basis_that_is_turned_round():
    extractor = PRESETS["paper"].extractor
    assert [own.words for own in dimensions_of(extractor)[:2]] == [
        "dark spot to bright spot",
        "dark below to dark above",
    ]
    basis = extractor.projection
    turned = replace(
        extractor, basis=replace(basis, components=-basis.components, offsets=-basis.offsets)
    )
    pictures = [photo(n) for n in range(0, 108, 9)]
    assert portray(extractor, pictures)[1][:2].tolist() == [1, -2]
    assert portray(turned, pictures)[1][:2].tolist() == [-1, 2]


def test_a_search_says_how_many_of_the_nearest_share_a_label(scenes):
    def found(labels):
        return verdict([Item(scenes.items[0].file, (label,)) for label in labels])

    assert found("aaaaaaaaaab") == "Of the 10 most alike, all are labelled a."
    assert found("abb") == "Of the 3 most alike, 2 are labelled b."
    assert "labelled" not in found("abc")
