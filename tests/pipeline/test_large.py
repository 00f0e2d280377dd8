from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from coms_viz.analysis.curation import fingerprints
from coms_viz.analysis.evaluation import objects, splits
from coms_viz.analysis.evaluation.experiment import Experiment
from coms_viz.data.dataset import Dataset, Item
from coms_viz.data.files import File
from coms_viz.pipeline.corpus import coms_recipe, corpus_of
from coms_viz.pipeline.loading import open_dataset
from coms_viz.pipeline.presets import PRESETS
from coms_viz.pipeline.samples import samples
from coms_viz.pipeline.subsets import stacked
from coms_viz.progress import silent
from coms_viz.signatures.rows import Rows
from tests.pictures import encode, photo, write_folder

DENSE = coms_recipe([PRESETS["dense"]])


def listed(sizes, each=20_000):
    paths = [(f"c{c}", f"c{c}/{n}.jpg") for c, size in enumerate(sizes) for n in range(size)]
    items = (Item(File(path, path, None, each, path, True), (name,)) for name, path in paths)
    return Dataset("listed", tuple(items))


@pytest.mark.parametrize(
    ("sizes", "first"),
    [([8000, 100, 100], 3), ([25] * 400, 30), ([1] * 5000 + [2000] * 2, None)],
)
def test_samples_grow_and_spread_over_the_classes(sizes, first):
    found = samples(listed(sizes), DENSE)
    assert len(found[0].items) == 150
    assert all(one.by_path.keys() < other.by_path.keys() for one, other in pairwise(found))
    counts = Counter(found[0].class_counts.values())
    assert counts == ({150 // first: first} if first else {5: 2, 1: 140})


def test_a_dropped_file_changes_at_most_one_of_a_sample():
    whole = listed([1000] * 4)
    (before,) = samples(whole, DENSE)
    (after,) = samples(whole.only(set(whole.items) - {before.items[0]}), DENSE)
    assert len(after.by_path.keys() - before.by_path.keys()) == 1


def test_large_files_get_a_smaller_sample():
    assert len(samples(listed([500] * 8, 5_000_000), DENSE)[0].items) == 50


def test_what_is_described_and_small_needs_no_sample(folder, cache, monkeypatch):
    monkeypatch.setattr("coms_viz.pipeline.samples.FIRST", 3)
    dataset = open_dataset(folder)
    assert samples(dataset, DENSE)
    corpus_of(dataset, [PRESETS["dense"]])
    assert not samples(dataset, DENSE)


def test_rows_read_as_numpy_indexes():
    random = np.random.default_rng(0)
    matrix, rows = random.random((3000, 7)).astype(np.float16), random.permutation(3000)[:2500]
    some = Rows(matrix, rows, (slice(0, 2), slice(5, 7)))
    assert some.shape == (2500, 4)
    assert np.array_equal(some[100:], matrix[rows[100:]][:, [0, 1, 5, 6]])
    both = stacked(Rows(matrix, rows), Rows(matrix, rows[:3]))
    assert np.array_equal(both, matrix[np.r_[rows, rows[:3]]])


def test_a_large_dataset_tests_the_first_fold_unless_folds_are_asked_for(scenes, monkeypatch):
    monkeypatch.setattr(splits, "ONE_FOLD_FROM", 100)
    usual, asked = (Experiment.of(scenes, splits.Protocol(folds=k)).plan for k in (None, 5))
    assert (len(usual.splits), len(asked.splits)) == (1, 5)
    assert np.array_equal(usual.splits[0][1], asked.splits[0][1])
    assert usual.description == "a held-out fifth"


def test_an_added_file_alone_is_fingerprinted(folder, cache, monkeypatch):
    before = fingerprints.fingerprints_of(open_dataset(folder), silent)
    write_folder(folder, {"zoo/new.jpg": encode(photo(60))})
    asked, describe = [], fingerprints._describe
    monkeypatch.setattr(fingerprints, "_describe", lambda own: asked.extend(own) or describe(own))
    after = fingerprints.fingerprints_of(open_dataset(folder), silent)
    assert len(asked) == 1
    assert np.array_equal(after.sketches[:-1], before.sketches)


def test_objects_read_only_the_views_that_are_tested(folder, monkeypatch):
    (folder / "city" / "1.jpg").write_bytes(encode(photo(0))[:200])
    read, pictures = [], objects.small_pictures
    monkeypatch.setattr(
        objects, "small_pictures", lambda own, area: read.extend(own.items) or pictures(own, area)
    )
    found = objects.ObjectSet(open_dataset(folder), views=1)
    assert [item.name for item in found.tests] == ["2.jpg", "1.jpg", "1.jpg"]
    assert len(read) == 7
