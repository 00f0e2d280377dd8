import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax

from coms_viz import open_dataset
from coms_viz.analysis.curation.flaws import common_flaw, find_flaws
from coms_viz.analysis.curation.inspection import inspect
from coms_viz.analysis.curation.label_issues import wrong_probabilities
from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.search.atlas import make_atlas
from coms_viz.analysis.search.neighbours import nearest, nearest_in_forest
from coms_viz.analysis.search.ranking import Index, rank_concept
from coms_viz.data.images import decode
from coms_viz.features.quality import MEASURES, measure_quality
from coms_viz.pipeline.corpus import corpus_of
from coms_viz.pipeline.presets import PRESETS
from tests import altered, synthetic
from tests.pictures import PHOTOS, encode, load_corpus, photo, small_dataset, write_folder


@pytest.fixture(scope="module")
def clustered():
    random = np.random.default_rng(0)
    centres = random.normal(size=(60, 32)).repeat(100, axis=0)
    return (centres + 0.6 * random.normal(size=centres.shape)).astype(np.float32)


def inspected(location):
    return inspect(open_dataset(location), load_corpus(location))


def test_neighbours_are_exact_and_never_hold_all_pairs(clustered):
    tracemalloc.start()
    found, gaps = nearest(clustered, 4)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000**2 * 4 / 3
    expected = cdist(clustered[::50], clustered, "sqeuclidean")
    assert np.array_equal(found[::50], np.argsort(expected, axis=1)[:, 1:5])
    np.testing.assert_allclose(gaps[::50], np.sort(expected, axis=1)[:, 1:5], rtol=1e-3)


def test_the_cell_search_finds_nearly_the_same_neighbours(clustered):
    assert np.mean(nearest(clustered, 3, limit=100)[0] == nearest(clustered, 3)[0]) > 0.97


def test_the_forest_finds_planted_pairs_but_none_within_a_group():
    random = np.random.default_rng(0)
    points = random.normal(size=(3000, 32)).astype(np.float32)
    both = np.r_[points, points + 0.2 * random.normal(size=points.shape).astype(np.float32)]
    low, high, gaps = nearest_in_forest(both, np.arange(6000), 2)
    assert np.sum(high - low == 3000) > 0.99 * 3000
    np.testing.assert_allclose(gaps, ((both[low] - both[high]) ** 2).sum(axis=1), atol=1e-3)
    low, high, _ = nearest_in_forest(both, np.arange(6000) % 3000, 2)
    assert not np.any(high - low == 3000)


def test_the_sample_is_called_clean(scenes):
    found = inspect(scenes.dataset, scenes)
    assert found.duplicates == found.poor_pictures == []
    assert max(len(found.label_issues), len(found.outliers)) <= 2
    assert found.estimated_wrong_labels <= 5


@pytest.mark.parametrize("copies", [0, 1])
def test_a_wrong_label_is_found_even_when_a_copy_repeats_it(tmp_path, copies):
    files = {f"{path.parent.name}/{path.name}": path.read_bytes() for path in PHOTOS}
    misfiled = files.pop("snowy_mountain/snow3.jpg")
    names = ["industrial_interior/misfiled.jpg", "industrial_interior/again.jpg"][: 1 + copies]
    files |= dict(zip(names, [misfiled, encode(decode(misfiled).pixels[:, ::-1])], strict=False))
    issues = {f.item.path: f.details for f in inspected(write_folder(tmp_path, files)).label_issues}
    assert {issues[name]["suggested"] for name in names} == {"snowy_mountain"}
    assert len(issues) <= len(names) + 1


@pytest.mark.parametrize("share", [0, 0.1])
def test_probabilities_add_up_to_the_number_of_wrong_labels(share):
    random = np.random.default_rng(0)
    truth = np.arange(2000) % 5
    chances = softmax(4 * (random.normal(size=(2000, 5)) + 4 * np.eye(5)[truth]), axis=1)
    wrong = random.random(2000) < share
    given = np.where(wrong, (truth + random.integers(1, 5, 2000)) % 5, truth)
    probability, suggested = wrong_probabilities(chances, given, np.ones(2000))
    assert probability.sum() == pytest.approx(wrong.sum(), rel=0.1, abs=4)
    assert np.mean((probability > 0.5) == wrong) > 0.99
    assert np.sum(suggested[wrong] == truth[wrong]) >= 0.97 * wrong.sum()


def relabelled(scenes, labels):
    dataset = scenes.dataset.with_labels([(str(label),) for label in labels])
    return inspect(dataset, replace(scenes, dataset=dataset))


def test_a_small_class_beside_a_large_one_is_not_mislabelled(scenes):
    few = np.flatnonzero(scenes.labels == scenes.classes.index("city"))
    kept = np.setdiff1d(range(len(scenes)), few[4:])
    dataset = scenes.dataset.only([scenes.items[row] for row in kept])
    found = relabelled(corpus_of(dataset, [PRESETS["dense"]]), np.isin(kept, few))
    assert found.estimated_wrong_labels is not None
    assert found.label_issues == []


def test_classes_that_cannot_be_told_apart_are_said_to_be_so(scenes):
    found = relabelled(scenes, np.random.default_rng(0).integers(3, size=len(scenes)))
    assert (found.label_issues, found.estimated_wrong_labels) == ([], None)
    assert "too alike" in found.notes["Doubtful labels"]


def test_a_lower_probability_lists_more_labels_in_the_same_order(scenes):
    usual = inspect(scenes.dataset, scenes)
    more = inspect(scenes.dataset, scenes, min_probability=0.01).label_issues
    shown = usual.label_issues + usual.unlikely_label_issues
    assert len(more) > len(shown)
    assert more[: len(shown)] == shown


def test_a_foreign_picture_is_an_outlier_beside_its_classmates(tmp_path):
    files = small_dataset(("coast",), 20)
    files["coast/form.png"] = encode(synthetic.document(np.random.default_rng(0), 0), "PNG")
    (outlier,) = inspected(write_folder(tmp_path, files)).outliers
    assert outlier.item.name == "form.png"
    assert len(set(outlier.beside) - {outlier.item}) == 3


def facts_of(pictures):
    return dict(zip(MEASURES, np.array([measure_quality(p) for p in pictures]).T, strict=True))


def test_poor_pictures_are_found_and_good_ones_are_not():
    random, pixels = np.random.default_rng(0), photo(60)
    on_white, on_black = (np.full((400, 400, 3), tone, np.uint8) for tone in (255, 0))
    on_white[150:250, 150:250] = on_black[150:250, 150:250] = photo(2, (100, 100))
    poor = [spoil(pixels, random) for spoil in altered.FLAWS.values()] + [pixels * 0 + 128]
    found = find_flaws(facts_of([*poor, on_white, on_black, *map(photo, range(12))]))
    assert {row: flaw for row, flaw, _ in found} == dict(
        enumerate(["blurred", "blurred", "dark", "blown-out", "near-blank"])
    )


def test_a_dark_dataset_is_said_to_be_so_once():
    facts = facts_of([photo(n) // (4 if n else 20) for n in range(12)])
    assert common_flaw(facts) == "dark"
    assert [row for row, *_ in find_flaws(facts)] == [0]


@pytest.mark.parametrize("make", synthetic.MAKERS.values())
def test_other_kinds_of_picture_are_not_poor(make):
    random = np.random.default_rng(0)
    facts = facts_of([make(random, n % 4) for n in range(8)])
    assert (find_flaws(facts), common_flaw(facts)) == ([], None)


@pytest.mark.parametrize("count", [1, 2, 5, 9])
def test_tiny_unlabelled_folders_have_a_finite_map(tmp_path, count):
    found = inspected(write_folder(tmp_path, {f"{n}.jpg": encode(photo(n)) for n in range(count)}))
    assert np.isfinite(make_atlas(found.corpus).places).all()
    assert found.label_issues == []


@pytest.mark.parametrize("by", ["both", "marginals", "copula"])
def test_search_puts_the_image_itself_first_and_then_its_class(scenes, by):
    index = Index(scenes)
    order = np.argsort(index.combine(index.by_part(scenes.vectors), by), axis=1)
    assert np.array_equal(order[:, 0], np.arange(108))
    assert np.mean(scenes.labels[order[:, 1:4]] == scenes.labels[:, None]) > 0.45  # chance is 0.17


@pytest.mark.parametrize("method", ["coms", "posterior", "mvn"])
def test_a_few_marks_rank_the_rest(scenes, method):
    cities = np.flatnonzero(scenes.labels == 0)
    rows, _ = rank_concept(scenes, Setup((PRESETS["dense"],), method), cities[:5].tolist())
    assert len(rows) == 103
    assert np.isin(rows[:6], cities).mean() > 0.6
