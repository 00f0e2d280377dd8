import json

import pytest

from coms_viz import InputError
from coms_viz.data import uploads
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


def test_format_version_1_opens(cache, clean_files):
    folder = cache / "uploads" / ("0" * 32)
    folder.mkdir(parents=True)
    record = {
        "version": 1,
        "id": folder.name,
        "name": "old",
        "kind": "dataset",
        "owner": "",
        "expires": 1e12,
    }
    (folder / "upload.json").write_text(json.dumps(record))
    (folder / "000000.zip").write_bytes(zipped(clean_files))
    assert len(uploads.find(folder.name).dataset().items) == len(clean_files)
