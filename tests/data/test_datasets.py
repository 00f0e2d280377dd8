import unicodedata
import zipfile

import numpy as np
import pytest

from coms_viz import InputError, evaluate, open_dataset
from coms_viz.data import limits
from coms_viz.data.exports import to_zip
from coms_viz.data.folders import folder_labels, prefix_labels
from tests.pictures import load_corpus, write_folder, zipped

LITTER = {
    "__MACOSX/city/._0.jpg": b"x",
    "city/._0.jpg": b"x",
    ".DS_Store": b"x",
    "city/Thumbs.db": b"x",
    "notes.txt": b"BM notes",
    "coast/README": b"",
    "docs/a.md": b"x",
}
RENAMED = {"city": "város 1", "coast": "海岸", "industrial_interior": "داخل"}


def renamed(files, change):
    return {change(*name.split("/")): data for name, data in files.items()}


LAYOUTS = {
    "litter": lambda files: files | LITTER,
    "wrapped": lambda files: (
        renamed(files, lambda c, f: f"export/my set/{c}/{f}") | {"LICENSE": b"x"}
    ),
    "nested": lambda files: renamed(
        files, lambda c, f: f"{'out' if c[0] == 'c' else 'in'}/{c}/{f}"
    ),
    "inner folder": lambda files: renamed(files, lambda c, f: f"{c}/images/{f}"),
    "overflow folder": lambda files: renamed(
        files, lambda c, f: f"{c}/more/{f}" if f < "2" else f"{c}/{f}"
    ),
    "wrong extensions": lambda files: renamed(
        files, lambda c, f: f"{c}/{f[0]}{['.JPG', '.png', '', '.dat', '.mp4'][int(f[0])]}"
    ),
    "reversed": lambda files: dict(reversed(files.items())),
    "any script": lambda files: renamed(
        files, lambda c, f: unicodedata.normalize("NFD", f"{RENAMED[c]}/é {9 - int(f[0])}.jpg")
    ),
}


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_real_layouts_give_the_clean_result(layout, as_zip, clean_files, folder, tmp_path):
    files, location = LAYOUTS[layout](clean_files), tmp_path / "other"
    if as_zip:
        location.write_bytes(zipped(files | {"empty/": b""}, zipfile.ZIP_DEFLATED))
    else:
        (write_folder(location, files) / "empty").mkdir()
    clean, found = load_corpus(folder), load_corpus(location)
    names = RENAMED if layout == "any script" else {name: name for name in RENAMED}
    assert not found.dataset.skipped
    assert [found.items[row].label for row in found.by_content] == [
        names[clean.items[row].label] for row in clean.by_content
    ]
    assert np.array_equal(found.vectors[found.by_content], clean.vectors[clean.by_content])
    assert evaluate(location, splits=2)["coms"].accuracy == pytest.approx(
        evaluate(folder, splits=2)["coms"].accuracy
    )


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("train/a/1 test/a/1 train/b/1", [("a", "train"), ("a", "test"), ("b", "train")]),
        ("a/Train/1 a/Test/1 b/Train/1", [("a", "train"), ("a", "test"), ("b", "train")]),
        ("seg_train/seg_train/a/1 seg_test/seg_test/b/1", [("a", "train"), ("b", "test")]),
        ("train/a/1 val/b/1 test/1", [("a", "train"), ("b", "test"), (None, "test")]),
        ("train/1 car/1", [("train", None), ("car", None)]),
        (
            "church/indoor/1 shop/indoor/1 beach/1",
            [("church/indoor", None), ("shop/indoor", None), ("beach", None)],
        ),
        ("set/cover set/a/1 set/b/1", [(None, None), ("a", None), ("b", None)]),
        ("photos/1 photos/2", [(None, None)] * 2),
    ],
)
def test_folders_name_classes_and_sides(paths, expected):
    assert folder_labels(paths.split()) == expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            "coast_12.jpg coast_bea1.jpg open_sea_1.jpg open_sea_n2.jpg",
            "coast coast open_sea open_sea",
        ),
        ("cat.1.jpg cat.2.jpg dog-1.jpg dog2.jpg", "cat cat dog dog"),
        ("obj1__0.png obj1__5.png obj2__0.png obj2__5.png", "obj1 obj1 obj2 obj2"),
        ("IMG_1.jpg IMG_2.jpg IMG_3.jpg", "None None None"),
    ],
)
def test_prefixes_name_classes(names, expected):
    assert " ".join(map(str, prefix_labels(names.split()))) == expected


def test_a_mac_s_unflagged_utf8_names_are_read(tmp_path, clean_files):
    data = zipped({"QQ/1.jpg": clean_files["city/0.jpg"], "b/1.jpg": clean_files["city/1.jpg"]})
    (tmp_path / "mac.zip").write_bytes(data.replace(b"QQ/1", "é/1".encode()))
    assert set(open_dataset(tmp_path / "mac.zip").class_counts) == {"é", "b"}


def test_members_that_point_outside_stay_inside_even_when_exported(tmp_path, clean_files):
    image = clean_files["city/0.jpg"]
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.zip").write_bytes(
        zipped({"../up.jpg": image, "/root.jpg": image, "a\\..\\..\\b.jpg": image})
    )
    items = load_corpus(tmp_path / "in/a.zip").items
    (tmp_path / "in/out.zip").write_bytes(to_zip(items))
    assert zipfile.ZipFile(tmp_path / "in/out.zip").namelist() == ["a/b.jpg", "root.jpg", "up.jpg"]
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_unusable_zips_name_the_cause(tmp_path, clean_files):
    data = bytearray(zipped(clean_files))
    data[data.rindex(b"PK\1\2") + 8] |= 1
    for content, reason in (
        (data, "encrypted"),
        (data[:5000], "complete zip"),
        (zipped({"a.txt": b"x"}), "no images"),
    ):
        (tmp_path / "bad.zip").write_bytes(content)
        with pytest.raises(InputError, match=reason):
            open_dataset(tmp_path / "bad.zip")


def test_bad_files_are_skipped_and_named_and_the_rest_go_on(folder, clean_files):
    write_folder(
        folder,
        {
            "city/cut.jpg": clean_files["city/0.jpg"][:999],
            "city/empty.png": b"",
            "city/raw.nef": b"II*\0",
        },
    )
    (folder / "coast/loop").symlink_to(folder)
    table = load_corpus(folder)
    assert len(table) == len(clean_files)
    assert [entry.path for entry in table.dataset.skipped] == [
        "city/cut.jpg",
        "city/empty.png",
        "city/raw.nef",
    ]


def test_too_many_files_are_refused(folder, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 10)
    with pytest.raises(InputError, match="more than 10 files"):
        open_dataset(folder)
