import json
from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from coms_viz.analysis.comparison.carriers import carrier, companions
from coms_viz.analysis.comparison.comparison import compare, compare_by
from coms_viz.analysis.comparison.difference import Difference
from coms_viz.analysis.comparison.evidence import exhibits
from coms_viz.analysis.comparison.grouping import Grouping
from coms_viz.analysis.comparison.hazards import find_hazards
from coms_viz.analysis.comparison.permutation import Sample, auc, permutation_test
from coms_viz.cli.comparing import compare as command
from coms_viz.data.images import Picture
from coms_viz.errors import InputError
from coms_viz.features.traits import TRAITS, measure_traits, trait_map
from coms_viz.pipeline.corpus import Corpus
from coms_viz.pipeline.loading import open_dataset
from coms_viz.plots.differences import report_section
from coms_viz.signatures.encoder import Part
from tests.pictures import PHOTOS, encode, load_corpus, photo, write_folder

NAMES = [trait.name for trait in TRAITS]


def levels(values):
    return np.clip(values, 0, 255).astype(np.uint8)


def noise(count, seed=0, **changes):
    """Two equal groups, with 20 columns of marginals and 20 of copula."""
    random, units = np.random.default_rng(seed), np.arange(count)
    vectors, traits = (random.normal(size=(count, k)).astype("f4") for k in (40, len(TRAITS)))
    parts = Part("marginals", 20), Part("copula", 20)
    return replace(Sample(vectors, parts, traits, units >= count // 2, units), **changes)


def described(sample, classes=None):
    classes = np.full(len(sample.units), -1) if classes is None else classes
    return Difference(sample, ("train", "test"), classes, ("cat", "dog"))


def write(root, indices, change=lambda pixels: pixels):
    return write_folder(root, {f"{n}.jpg": encode(change(photo(n)), quality=95) for n in indices})


def test_the_auc_is_scikit_learn_s_with_ties():
    random = np.random.default_rng(0)
    scores, second = random.integers(0, 5, 60), random.random(60) < 0.3
    assert auc(scores, second) == pytest.approx(roc_auc_score(second, scores))


def test_with_no_difference_p_values_are_uniform_and_the_auc_is_a_half():
    strata = np.arange(40) % 4
    tests = [permutation_test(noise(40, seed), strata if seed % 2 else None) for seed in range(120)]
    for p_values in ([t.p_value for t in tests], [t.parts["copula"].p_value for t in tests]):
        assert np.mean(np.array(p_values) <= 0.05) <= 0.09
        assert np.mean(p_values) == pytest.approx(0.5, abs=0.08)
    assert np.mean([test.auc for test in tests]) == pytest.approx(0.5, abs=0.03)


def test_a_perfect_parting_of_eight_has_the_p_value_that_counting_gives():
    sample = noise(8)
    sample.vectors[:] = 0
    sample.traits[:] = 0
    sample.traits[:, 0] = np.arange(8)
    exact = 2 / len(list(combinations(range(8), 4)))
    assert permutation_test(sample).p_value == pytest.approx(exact, abs=0.012)


@pytest.mark.parametrize(("moved", "still"), [("marginals", "copula"), ("copula", "marginals")])
def test_each_part_has_its_own_test_and_share(moved, still):
    sample = noise(200)
    sample.vectors[sample.second, 20 * (moved == "copula")] += 2
    found = described(sample)
    parts = found.overall.parts
    assert parts[moved].p_value == 0.001 and parts[still].p_value > 0.01
    assert parts[moved].share > 0.9
    assert parts[moved].auc == pytest.approx(norm.cdf(2 / 2**0.5), abs=0.05)
    (sentence,) = found.sentences
    assert f"(the {moved})" in sentence.text


def test_a_difference_of_the_size_said_to_be_visible_is_found_four_times_in_five():
    gap, found = 2**0.5 * norm.ppf(permutation_test(noise(100)).visible), []
    for seed in range(60):
        sample = noise(100, seed)
        sample.traits[sample.second, NAMES.index("contrast")] += gap
        found.append(permutation_test(sample).p_value <= 0.05)
    assert 0.68 <= np.mean(found) <= 0.95
    assert "No difference was found" in described(noise(100)).verdict


def test_another_mix_of_classes_is_not_taken_for_a_change_in_the_pictures():
    sample = noise(200)
    dogs = (np.arange(200) % 5 == 0) ^ sample.second
    sample.vectors[dogs] += 1
    sample.traits[dogs, 0] += 3
    found = described(sample, dogs.astype(int))
    assert found.differs and not found.pictures_differ
    assert [s.text for s in found.sentences] == [
        "test has another mix of classes: 20% of it is cat, against 80%."
    ]
    sample.traits[sample.second, NAMES.index("grain")] += 2
    found = described(sample, dogs.astype(int))
    assert "even within each class" in found.verdict
    assert [s.text for s in found.sentences][:-1] == ["test has more noise."]


def test_the_class_or_value_that_carries_a_difference_is_named_and_only_then():
    sample, classes = noise(240), np.arange(240) % 2
    site = Grouping("site", ("A", "B", "C"), np.arange(240) % 3)
    camera = Grouping("camera", ("old", "new"), sample.second.astype(int))
    everywhere = replace(sample, vectors=sample.vectors + np.float32(0.4) * sample.second[:, None])
    assert carrier(described(everywhere), [site]) is None
    assert companions(described(everywhere), [site, camera]) == ["camera"]
    local = replace(sample, vectors=sample.vectors.copy())
    local.vectors[sample.second & (site.codes == 2)] += 1.5
    assert "whose site is C" in carrier(described(local), [camera, site])
    sample.vectors[sample.second & (classes == 1)] += 1
    cats, dogs = described(sample, classes).by_class
    assert cats["p_value"] > 0.05 >= dogs["p_value"] and dogs["class"] == "dog"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda p: levels(p + np.array([-12, 0, 24])), "bluer"),
        (lambda p: cv2.GaussianBlur(p, (0, 0), 1), "less fine detail"),
        (lambda p: levels(p * 0.6), "darker"),
    ],
)
def test_the_first_sentence_names_the_planted_change(tmp_path, change, words):
    before = write(tmp_path / "before", range(0, len(PHOTOS), 3))
    found = compare(before, write(tmp_path / "after", range(1, len(PHOTOS), 3), change))
    assert found.p_value <= 0.01
    assert found.sentences[0].startswith("after ") and words in found.sentences[0]
    first, second = exhibits(found, found.difference.sentences[0], 2)
    assert first[0].item.path.startswith("before/") and second[0].item.path.startswith("after/")
    assert words in report_section(found)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("brightness", lambda p, top: p * 1.2),
        ("green to red", lambda p, top: p + np.array([15, -5, 0])),
        ("blue to yellow in the shadows", lambda p, top: p - np.array([-5, -5, 15])),
        ("saturation", lambda p, top: 2 * p - p.mean(axis=2, keepdims=True)),
        ("contrast", lambda p, top: 1.5 * p - 0.5 * p.mean()),
        ("fine detail", lambda p, top: 2 * p - cv2.GaussianBlur(p, (0, 0), 0.7)),
        ("grain", lambda p, top: p + np.random.default_rng(0).normal(0, 5, p.shape)),
        ("level to upright edges", lambda p, top: cv2.blur(p, (1, 15))),
        ("brighter above", lambda p, top: p + 30 * top),
        ("redder above", lambda p, top: p + np.array([20, -10, 0]) * top),
        ("yellower above", lambda p, top: p + np.array([10, 10, -20]) * top),
        ("busier above", lambda p, top: np.where(top, p, cv2.blur(p, (9, 9)))),
    ],
)
def test_a_trait_rises_with_what_it_names_and_its_map_adds_up_to_it(name, change):
    number, top = NAMES.index(name), (np.arange(160) < 80)[:, None, None]
    for pixels in (photo(20), photo(60)):
        changed = levels(change(pixels.astype(float), top))
        before, after = (measure_traits(Picture(p, (320, 160)))[number] for p in (pixels, changed))
        assert after > before
        assert trait_map(changed, TRAITS[number], before).sum() == pytest.approx(
            after - before, abs=0.01
        )


def test_copies_count_once_and_a_set_does_not_differ_from_itself(tmp_path):
    first = write(tmp_path / "a", range(0, 24, 2))
    assert compare(first, first).to_dict()["p_value"] == 1
    copies = {
        f"{n}-{q}.jpg": encode(photo(n), quality=q) for n in (1, 7, 13) for q in range(88, 96)
    }
    found = compare(first, write_folder(tmp_path / "b", copies))
    assert found.difference.sample.counts == (12, 3)
    assert found.p_value > 0.05 and "even a large one could be missed" in found.verdict


def test_altered_copies_are_set_against_their_originals(tmp_path):
    some = range(0, 100, 8)
    found = compare(
        write(tmp_path / "a", some), write(tmp_path / "b", some, lambda p: levels(p * 0.85))
    )
    assert "darker" in found.sentences[0] and "own copy" in found.notes[-1]


def test_of_many_values_the_one_that_stands_out_is_corrected_for_the_choice(scenes):
    found = compare_by(scenes, "label")
    alone = compare_by(scenes, "label", [found.names[1]])
    assert len(found.others) == 6 and found.p_value == pytest.approx(6 * alone.p_value)
    with pytest.raises(InputError, match="Choose from: city"):
        compare_by(scenes, "label", ["moon"])
    with pytest.raises(InputError, match="same format"):
        compare_by(scenes, "format")


def test_a_shifted_test_side_is_a_finding_and_the_command_agrees(tmp_path, capsys):
    files = {
        f"{side}/{PHOTOS[n].parent.name}/{n}.jpg": encode(cv2.blur(photo(n), (size, size)))
        for side, start, size in (("train", 0, 1), ("test", 1, 3))
        for n in range(start, 36, 2)
    }
    root = write_folder(tmp_path / "set", files)
    (hazard,) = find_hazards(load_corpus(root))
    assert hazard.kind == "shift" and "test is blurrier" in hazard.text
    command.__wrapped__(root, by="split", as_json=True)
    printed = json.loads(capsys.readouterr().out)
    assert printed.items() >= compare(open_dataset(root), by="split").to_dict().items()
    assert printed["groups"] == ["train", "test"] and printed["copula"]["p_value"] <= 0.05


def test_a_column_that_gives_the_class_away_is_a_finding_and_others_are_not(scenes):
    random = np.random.default_rng(0)
    values = {
        "site": lambda item: item.label if random.random() < 0.85 else "x",
        "dose": lambda item: random.normal() + 9.0 * (item.label == "coast"),
        "day": lambda item: str(random.integers(4)),
        "id": lambda item: item.name,
        "weight": lambda item: random.normal(),
    }
    columns = {name: {i.path: of(i) for i in scenes.items} for name, of in values.items()}
    found = find_hazards(Corpus(replace(scenes.dataset, columns=columns), scenes.matrix))
    texts = {hazard.column: hazard.text for hazard in found}
    assert set(texts) == {"site", "dose"}
    assert "gives the class away" in texts["site"] and "gives away coast" in texts["dose"]
