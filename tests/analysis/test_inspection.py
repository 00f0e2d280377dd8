import tracemalloc
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from coms_viz import open_dataset
from coms_viz.analysis.comparison.classes import describe_classes
from coms_viz.analysis.curation.inspection import inspect
from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.search.atlas import make_atlas
from coms_viz.analysis.search.neighbours import nearest
from coms_viz.analysis.search.ranking import Index, rank_concept
from coms_viz.analysis.teaching.photo import Photo
from coms_viz.pipeline.presets import PRESETS
from tests.pictures import encode, load_corpus, photo, write_folder

RANDOM = np.random.default_rng(0)
CLUSTERED = (
    RANDOM.normal(size=(60, 32)).repeat(100, axis=0) + 0.6 * RANDOM.normal(size=(6000, 32))
).astype(np.float32)


def inspected(location):
    return inspect(open_dataset(location), load_corpus(location))


def test_neighbours_are_exact_and_never_hold_all_pairs():
    tracemalloc.start()
    found, gaps = nearest(CLUSTERED, 4)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000**2 * 4 / 3
    expected = cdist(CLUSTERED[::50], CLUSTERED, "sqeuclidean")
    assert np.array_equal(found[::50], np.argsort(expected, axis=1)[:, 1:5])
    np.testing.assert_allclose(gaps[::50], np.sort(expected, axis=1)[:, 1:5], rtol=1e-3)


def test_the_cell_search_finds_nearly_the_same_neighbours():
    assert np.mean(nearest(CLUSTERED, 3, limit=100)[0] == nearest(CLUSTERED, 3)[0]) > 0.97


def test_a_dataset_without_repeats_reports_none(scenes):
    assert inspect(scenes.dataset, scenes).duplicates == []


def test_planted_copies_are_found_and_flagged(tmp_path, clean_files):
    source = photo(60, (480, 240))
    copies = {
        "train/sand/original.jpg": encode(source),
        "train/sand/small.jpg": encode(
            cv2.resize(source, (200, 100), interpolation=cv2.INTER_AREA)
        ),
        "train/sand/rough.jpg": encode(source, quality=20),
        "train/sand/cropped.png": encode(source[24:, 48:], "PNG"),
        "test/sand/mirrored.jpg": encode(source[:, ::-1]),
    }
    files = {f"train/{name}": data for name, data in clean_files.items()} | {
        "train/coast/same.jpg": clean_files["city/0.jpg"]
    }
    exact, near = inspected(write_folder(tmp_path, files | copies)).duplicates
    assert {finding.item.path for finding in near} == set(copies)
    assert near[0].details["warning"] == "leaks from train to test"
    assert [finding.item.path for finding in exact] == ["train/city/0.jpg", "train/coast/same.jpg"]
    assert (exact[0].details["exact"], exact[0].details["warning"]) == (True, "crosses classes")


def test_wrong_labels_lead_the_suspects_with_the_right_class_suggested(scenes):
    flips = {"city/city10.jpg": "coast", "industrial_interior/space1.jpg": "desert"}
    dataset = scenes.dataset.with_labels(
        [(flips.get(item.path, item.label),) for item in scenes.items]
    )
    suspects = inspect(dataset, replace(scenes, dataset=dataset)).label_issues[:4]
    suggested = {finding.item.path: finding.details["suggested"] for finding in suspects}
    assert suggested.items() >= {(path, path.split("/")[0]) for path in flips}


def test_a_foreign_picture_is_the_first_outlier(folder):
    board = np.uint8(np.indices((160, 320)).sum(axis=0) // 8 % 2 * 255)
    write_folder(folder, {"coast/stripes.png": encode(board, "PNG")})
    assert inspected(folder).outliers[0].item.name == "stripes.png"


def test_poor_pictures_are_found_and_good_ones_are_not(folder):
    pixels = photo(60, (480, 240))
    poor = {
        "blurred": cv2.GaussianBlur(pixels, (0, 0), 3),
        "dark": pixels // 7,
        "blown-out": cv2.convertScaleAbs(pixels, alpha=3, beta=60),
        "near-blank": np.full_like(pixels, 128),
    }
    write_folder(folder, {f"city/{name}.png": encode(own, "PNG") for name, own in poor.items()})
    assert {f.item.name: f.details["flaw"] for f in inspected(folder).flawed} == {
        f"{name}.png": name for name in poor
    }


def test_the_map_keeps_neighbours_near(scenes):
    atlas = make_atlas(scenes)
    on_map = np.argsort(cdist(atlas.places, atlas.places), axis=1)[:, 1:11]
    assert np.mean((on_map == nearest(scenes.vectors, 1)[0]).any(axis=1)) > 0.8
    assert atlas.clusters.max() >= 3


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


def test_class_signatures_are_means_of_photos_and_the_telling_pair_has_the_largest_f(folder):
    dataset, preset = open_dataset(folder), PRESETS["paper"]
    classes = describe_classes(dataset, preset)
    photos = [Photo(item.picture().pixels, preset) for item in dataset.items]
    matrices = np.array([own.correlation for own in photos]).reshape(3, 5, 36, 36)
    np.testing.assert_allclose(classes.mean(1).correlation, matrices[1].mean(axis=0), atol=1e-3)
    np.testing.assert_allclose(
        classes.spread(1).correlation, matrices[1].std(axis=0, ddof=1), atol=1e-3
    )
    np.testing.assert_allclose(
        classes.mean(0).meda, np.mean([own.meda for own in photos[:5]], axis=0), atol=1e-3
    )
    pairs = np.triu_indices(36, 1)
    f_values = stats.f_oneway(*matrices[:, :, *pairs]).statistic
    assert tuple(np.array(pairs)[:, f_values.argmax()]) in classes.telling_pairs[:2]
