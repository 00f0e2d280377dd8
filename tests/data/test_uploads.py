import shutil
from pathlib import Path

import pytest

from coms_viz import InputError
from coms_viz.data import uploads
from coms_viz.data.labels import apply_sheet
from coms_viz.pipeline.corpus import thumbnails
from tests.pictures import zipped


def store(files, secret="me"):
    return uploads.store(list(files), name="mine", kind="dataset", secret=secret)


def test_an_upload_is_found_by_its_id_and_listed_for_its_owner_alone(cache, clean_files):
    upload = store([("set.zip", zipped(clean_files))])
    assert uploads.find(upload.id).dataset().class_counts == {
        "city": 5,
        "coast": 5,
        "industrial_interior": 5,
    }
    assert (uploads.owned_by("me"), uploads.owned_by("you")) == ([upload], [])
    assert not any(
        uploads.find(guess) for guess in ("", "..", f"../uploads/{upload.id}", upload.id[:-1])
    )


def test_files_with_one_name_are_all_kept(cache):
    upload = store([("a.jpg", b"1"), ("a.jpg", b"2"), ("b.zip", zipped({"a.jpg": b"3"}))])
    assert sorted(item.file.read() for item in upload.dataset().items) == [b"1", b"2", b"3"]


def test_deleting_removes_the_thumbnails_too_and_late_work_brings_nothing_back(cache, clean_files):
    upload = store(clean_files.items())
    dataset = upload.dataset()
    assert all(thumbnails(dataset, dataset.items))
    upload.delete()
    assert not any(thumbnails(dataset, dataset.items))
    assert [path.name for path in cache.rglob("*")] == ["uploads"]


def test_uploads_expire(cache, clean_files, monkeypatch):
    monkeypatch.setenv("COMS_VIZ_UPLOAD_HOURS", "-1")
    upload = store(clean_files.items())
    assert uploads.expire() == []
    assert not upload.folder.exists()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([("a.zip", b"junk")], "complete zip"),
        ([("a.txt", b"x")], "no images"),
        ([("a.jpg", bytes(9000))], "full"),
    ],
)
def test_a_refused_upload_leaves_nothing_behind(cache, monkeypatch, files, cause):
    monkeypatch.setenv("COMS_VIZ_UPLOADS_GB", "0.000005")
    with pytest.raises(InputError, match=cause):
        store(files)
    assert not list(cache.glob("uploads/*"))


def test_a_zip_for_each_class_or_side_gives_classes_and_sides(cache):
    flat, classed = zipped({"1.jpg": b"x"}), zipped({"a/1.jpg": b"x", "b/1.jpg": b"x"})

    def placed(*files):
        return [(item.label, item.side) for item in store(files).dataset().items]

    assert placed(("cat.zip", flat), ("dog.zip", flat)) == [("cat", None), ("dog", None)]
    assert placed(("part1.zip", classed), ("part2.zip", classed)) == [(c, None) for c in "aabb"]
    assert placed(("test.zip", classed), ("train.zip", classed)) == [
        (name, side) for side in ("test", "train") for name in "ab"
    ]


def test_typed_classes_take_zips_and_can_be_removed(cache):
    upload = uploads.store([("train/1.jpg", b"1")], name="typed", kind="classes", secret="me")
    upload.add([("test/more.zip", zipped({"x/2.jpg": b"2", "3.dcm": b"3"})), ("test/4.jpg", b"4")])
    dataset = upload.dataset()
    assert dataset.class_counts == {"test": 2, "train": 1}
    assert [entry.path for entry in dataset.skipped] == ["test/3.dcm"]
    assert not any(item.side for item in dataset.items)
    upload.remove_class("train")
    upload.add([("car/5.jpg", b"5")])
    assert [item.file.read() for item in upload.dataset().items] == [b"5", b"4", b"2"]
    upload.remove_class("test")
    upload.remove_class("car")
    assert not upload.folder.exists()


def test_one_visitor_s_uploads_have_distinct_names(cache):
    names = [store([("a.jpg", b"x")], secret).name for secret in ("me", "me", "you")]
    assert names == ["mine", "mine (2)", "mine"]


@pytest.fixture
def stored(cache):
    """Uploads as each version of the format wrote them."""
    shutil.copytree(Path(__file__).with_name("uploads"), cache / "uploads")
    return {upload.name: upload for upload in uploads.expire()}


def test_format_version_1_opens_whole(stored):
    dataset = stored["Six photos"].dataset()
    assert (dataset.class_counts, dataset.skipped) == ({"city": 3, "coast": 3}, ())
    assert all(thumbnails(dataset, dataset.items))
    report = apply_sheet(dataset, stored["labels.csv"].sheet()).label_report
    assert (report.changes, report.unmatched_rows) == (
        (("city/city10.jpg", ("city",), ("harbour",)),),
        (),
    )


def test_format_version_2_opens_whole(stored):
    assert stored["Two zips"].dataset().class_counts == {"cat": 1, "dog": 1}
