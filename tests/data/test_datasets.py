import os
import sys
import tracemalloc
import unicodedata
import zipfile

import numpy as np
import pytest

from coms_viz import InputError, evaluate, open_dataset
from coms_viz.data import limits
from coms_viz.data.dataset import scan
from coms_viz.data.exports import to_zip
from coms_viz.data.folders import Layout, prefix_labels
from tests.pictures import link, load_corpus, write_folder, zipped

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
        (
            "train/a/images/1 train/b/images/1 val/images/1 test/images/1",
            [("a", "train"), ("b", "train"), (None, "test"), (None, "test")],
        ),
        ("train/a/1 train/b/1 test/upload/1", [("a", "train"), ("b", "train"), (None, "test")]),
        ("train/images/1 valid/images/1", [(None, "train"), (None, "test")]),
        ("images/train/1 images/val/1 cover", [(None, "train"), (None, "test"), (None, None)]),
        (
            "train/good/1 test/good/1 test/bent/1 masks/1",
            [("good", "train"), ("good", "test"), ("bent", "test"), ("masks", None)],
        ),
        ("train2017/1 val2017/1", [(None, "train"), (None, "test")]),
        ("bullet_train/1 pregnancy_test/1", [("bullet_train", None), ("pregnancy_test", None)]),
        ("train/1 test/1 car/1", [("train", None), ("test", None), ("car", None)]),
        (
            "train/train/1 train/pregnancy_test/1 test/train/1 test/pregnancy_test/1",
            [(c, side) for side in ("train", "test") for c in ("train", "pregnancy_test")],
        ),
        (
            "cat_train/1 dog_train/1 cat_test/1 dog_test/1",
            [(c, side) for side in ("train", "test") for c in ("cat", "dog")],
        ),
        (
            "animals/1 animals/cat/1 animals/cat/2 animals/dog/1 animals/dog/2 plants/oak/1",
            [(c, None) for c in (None, "cat", "cat", "dog", "dog", "oak")],
        ),
    ],
)
def test_folders_name_classes_and_sides(paths, expected):
    layout = Layout(paths := paths.split())
    labels = [names[0] if names else None for names in layout.labels(paths)]
    assert list(zip(labels, map(layout.side, paths), strict=True)) == expected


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


def fake(*paths):
    return dict.fromkeys(paths, b"x")


def reasons(dataset):
    return {entry.path: entry.reason for entry in dataset.skipped}


def test_a_folder_level_can_be_chosen_and_is_offered(tmp_path):
    dataset = scan(write_folder(tmp_path, fake("cat/a/1.jpg", "cat/b/1.jpg", "dog/a/1.jpg")))
    assert "level 1 gives cat, dog; level 2 gives a, b" in dataset.notes[0]
    assert dataset.with_folder_level(1).class_counts == {"cat": 2, "dog": 1}
    assert dataset.with_folder_level(2).class_counts == {"a": 2, "b": 1}
    assert not dataset.with_folder_level(1).notes
    with pytest.raises(InputError, match="levels 1 to 2"):
        dataset.with_folder_level(3)


def test_a_folder_with_a_zip_for_each_class(tmp_path):
    zips = {"cat.zip": fake("1.jpg"), "dog.zip": fake("dog/1.jpg"), "owl.zip": fake("images/1.jpg")}
    write_folder(tmp_path, {name: zipped(files) for name, files in zips.items()} | fake("cut.zip"))
    assert scan(tmp_path).class_counts == {"cat": 1, "dog": 1, "owl": 1}
    assert "complete zip" in reasons(scan(tmp_path))["cut.zip"]


def test_every_file_but_litter_is_accounted_for(tmp_path):
    others = {
        "b/1.dcm": "DICOM",
        "b/IM2": "DICOM",
        "a/1.txt": "annotation",
        "a/scan.nii": ".nii file",
        "old.zip": "archive",
        "metadata.csv": "sheet",
    }
    files = fake("a/1.jpg", *others) | {"b/IM2": bytes(128) + b"DICM"} | LITTER
    dataset = scan(write_folder(tmp_path, files))
    assert dataset.class_counts == {"a": 1}
    assert reasons(dataset).keys() == others.keys()
    assert all(others[path] in reason for path, reason in reasons(dataset).items())
    assert "--labels metadata.csv" in dataset.notes[0]
    with pytest.raises(InputError, match="dcm: DICOM"):
        scan(tmp_path / "b")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [("cp866", "кошки собак"), ("cp850", "Küste Wälder"), ("cp932", "ソファ 海岸の表")],
)
def test_names_in_a_zip_from_windows_explorer(tmp_path, encoding, names):
    raw = [name.encode(encoding) for name in names.split()]
    stand_ins = [letter * len(name) for letter, name in zip("QZ", raw, strict=True)]
    data = zipped(fake(*(f"{name}/1.jpg" for name in stand_ins)))
    for stand_in, name in zip(stand_ins, raw, strict=True):
        data = data.replace(stand_in.encode(), name)
    (tmp_path / "a.zip").write_bytes(data)
    dataset = scan(tmp_path / "a.zip")
    assert set(dataset.class_counts) == set(names.split())
    assert "not UTF-8" in dataset.notes[0]
    assert dataset.items[0].file.read() == b"x"
    assert len(scan(tmp_path / "a.zip", "ascii").class_counts) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow no such names.")
def test_names_on_disk_that_are_not_utf8_stay_distinct(tmp_path):
    names = ["кошка", "лошадь", "птица"]
    write_folder(tmp_path, fake(*(os.fsdecode(f"{n}/1.jpg".encode("cp1251")) for n in names)))
    assert list(scan(tmp_path).class_counts) == names
    assert "%EA%EE%F8%EA%E0" in scan(tmp_path, "utf-8").class_counts


def test_folders_that_link_to_each_other_are_read_once(tmp_path):
    root = write_folder(tmp_path / "set", fake(*(f"{name}/1.jpg" for name in "abcdefghijkl")))
    for one in "abcdefghijkl":
        for other in "abcdefghijkl":
            link(root / one / f"to {other}", root / other)
    link(root / "0 alias", root / "a")
    link(root / "self", root / "self")
    link(root / "up", tmp_path)
    link(root / "a" / "loop", root)
    link(root / "m", write_folder(tmp_path / "outside", fake("1.jpg")))
    dataset = scan(root)
    assert dataset.class_counts == dict.fromkeys("abcdefghijklm", 1)
    assert reasons(dataset)["0 alias"] == "It is a link to a, so is not read."
    assert len(dataset.skipped) == 12 * 12 + 4


def test_a_folder_that_is_unreadable_or_too_deep_is_named(tmp_path, monkeypatch):
    write_folder(tmp_path, fake("a/1.jpg", "b/1.jpg", "locked/1.jpg", "d/" * 12 + "1.jpg"))
    monkeypatch.setattr(limits, "MAX_DEPTH", 10)  # Windows may refuse longer paths
    listed = os.scandir

    def guarded(folder):
        if folder.endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return listed(folder)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", guarded)
        dataset = scan(tmp_path)
    assert dataset.class_counts == {"a": 1, "b": 1}
    deep, locked = reasons(dataset).values()
    assert "10 folders deep" in deep
    assert "Permission denied" in locked


def test_deflate64_is_told_to_unpack(tmp_path):
    data = bytearray(zipped(fake("a/1.jpg")))
    data[data.rindex(b"PK\1\2") + 10] = 9
    (tmp_path / "a.zip").write_bytes(data)
    with pytest.raises(InputError, match=r"Deflate64.*Unpack"):
        scan(tmp_path / "a.zip")


def test_a_member_that_swells_is_held_once_or_refused(tmp_path, monkeypatch):
    size = 20_000_000
    files = fake("1.jpg") | {"2.jpg": bytes(size)}
    (tmp_path / "a.zip").write_bytes(zipped(files, zipfile.ZIP_DEFLATED))
    file = scan(tmp_path / "a.zip").items[1].file
    tracemalloc.start()
    file.digest()
    assert len(file.read()) == size
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.3 * size
    monkeypatch.setattr(limits, "MAX_SWOLLEN_BYTES", size - 1)
    assert "unpacks to 20 MB" in reasons(scan(tmp_path / "a.zip"))["2.jpg"]


def test_a_zip_is_read_without_its_directory_and_never_stays_open(tmp_path, monkeypatch):
    (location := tmp_path / "a.zip").write_bytes(zipped({"1.jpg": b"one", "2.jpg": b"two"}))
    streams, builtin = [], open

    def watched(*arguments, **more):
        streams.append(builtin(*arguments, **more))
        return streams[-1]

    monkeypatch.setattr("io.open", watched)
    monkeypatch.setattr("builtins.open", watched)
    first, second = (item.file for item in scan(location).items)
    monkeypatch.delattr(zipfile, "ZipFile")
    assert (first.read(), second.read(), second.unchanged()) == (b"one", b"two", True)
    assert len(streams) > 2
    assert all(stream.closed for stream in streams)
    location.write_bytes(location.read_bytes().replace(b"two", b"owt") + b" ")
    assert not second.unchanged()
    with pytest.raises(InputError, match="cannot be unpacked"):
        second.read()


def test_relabelling_keeps_the_fingerprint_of_the_files(tmp_path):
    dataset = scan(write_folder(tmp_path, fake("a/1.jpg", "a/2.jpg", "b/1.jpg")))
    changed = dataset.relabelled({"a/2.jpg": ("c",), "gone.jpg": ("d",)})
    assert changed.class_counts == {"a": 1, "b": 1, "c": 1}
    assert changed.by_path["a/2.jpg"].label == "c"
    assert changed.files_fingerprint is dataset.files_fingerprint
    assert changed.fingerprint != dataset.fingerprint
    assert changed.relabelled({"a/2.jpg": ("a",)}).fingerprint == dataset.fingerprint
    assert dataset.only(dataset.items[1:]).files_fingerprint != dataset.files_fingerprint
