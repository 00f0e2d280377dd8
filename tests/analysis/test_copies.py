import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from coms_viz.analysis.curation.copies import find_copies, part_whole_classes
from coms_viz.analysis.curation.inspection import inspect
from tests import altered, synthetic
from tests.pictures import encode, load_corpus, photo, write_folder


def corpus_with(root, pictures, preset="dense"):
    files = {f"{name}.png": encode(np.ascontiguousarray(p), "PNG") for name, p in pictures.items()}
    return load_corpus(write_folder(root, files), preset)


def names(corpus, groups):
    return [[corpus.items[row].path.removesuffix(".png") for row in rows] for rows in groups]


def test_every_kind_of_copy_is_grouped_behind_its_original(tmp_path):
    random, pictures = np.random.default_rng(0), {}
    for number, alter in enumerate(altered.COPIES.values()):
        pictures[f"{number}"] = photo(9 * number)
        pictures[f"{number}-copy"] = alter(photo(9 * number), random)
    corpus = corpus_with(tmp_path, pictures)
    groups = names(corpus, find_copies(corpus).duplicates)
    assert sorted(map(sorted, groups)) == sorted([f"{n}", f"{n}-copy"] for n in range(12))
    for number, kind in enumerate(altered.COPIES):
        if "crop" in kind or kind in ("half size", "turned by 15°"):
            assert [f"{number}", f"{number}-copy"] in groups


def test_a_blank_corner_leaves_a_copy_but_the_same_mark_elsewhere_does_not(tmp_path):
    pictures = {name: photo(2, (320, 240)).copy() for name in ("whole", "corner", "marked")}
    pictures["corner"][:8, :8] = pictures["marked"][30:38, 60:68] = 0
    corpus = corpus_with(tmp_path, pictures)
    groups = names(corpus, find_copies(corpus).duplicates)
    assert list(map(sorted, groups)) == [["corner", "whole"]]


def test_overlapping_views_do_not_chain_into_copies(tmp_path):
    wide = photo(2, (480, 200))
    corpus = corpus_with(tmp_path, {f"{x}": wide[:, x : x + 260] for x in range(0, 220, 40)})
    copies = find_copies(corpus)
    assert copies.duplicates == []
    assert [len(rows) for rows in copies.lookalikes] == [6]


def test_copies_that_leak_or_cross_classes_are_flagged(tmp_path, clean_files):
    source = photo(60, (480, 240))
    files = {f"train/{name}": data for name, data in clean_files.items()} | {
        "train/sand/original.jpg": encode(source, quality=95),
        "train/sand/rough.jpg": encode(source, quality=20),
        "test/sand/cropped.png": encode(source[24:, 48:], "PNG"),
        "train/coast/a.jpg": clean_files["city/1.jpg"],
    }
    corpus = load_corpus(write_folder(tmp_path, files))
    exact, near = inspect(corpus.dataset, corpus).duplicates
    assert [f.item.name for f in near] == ["original.jpg", "cropped.png", "rough.jpg"]
    assert [f.details["keep"] for f in near] == [True, False, False]
    assert 1 > near[1].details["likeness"] > near[2].details["likeness"]
    assert near[0].details["warning"] == "leaks from train to test"
    assert [f.item.path for f in exact] == ["train/city/1.jpg", "train/coast/a.jpg"]
    assert (exact[0].details["exact"], exact[0].details["warning"]) == (True, "crosses classes")


@pytest.mark.parametrize("make", synthetic.MAKERS.values())
def test_a_shared_form_frame_or_backdrop_makes_no_copy(tmp_path, make):
    random = np.random.default_rng(0)
    pictures = {f"{n}": make(random, 0) for n in range(12)}
    corpus = corpus_with(tmp_path, pictures | {"turned": np.rot90(pictures["0"])})
    assert list(map(sorted, names(corpus, find_copies(corpus).duplicates))) == [["0", "turned"]]


def test_products_on_one_backdrop_are_not_look_alikes(tmp_path):
    random = np.random.default_rng(0)
    copies = find_copies(
        corpus_with(tmp_path, {n: synthetic.product(random, 0) for n in range(16)})
    )
    assert copies.shares_backdrop.sum() >= 10
    assert len(set(copies.group)) >= 12


def test_symbols_that_turn_into_each_other_are_not_copies(tmp_path):
    corpus = corpus_with(tmp_path, dict(enumerate(synthetic.symbols())))
    assert find_copies(corpus).duplicates == []


def test_handwritten_digits_of_one_kind_are_not_look_alikes(tmp_path):
    random = np.random.default_rng(0)
    corpus = corpus_with(tmp_path, {n: synthetic.digit(random, n % 2) for n in range(24)})
    assert len(set(find_copies(corpus).group)) >= 22


def test_one_digit_or_another_colour_makes_another_picture(tmp_path):
    pictures = {}
    for total in ("1,230", "1,280"):
        page = Image.fromarray(synthetic.document(np.random.default_rng(0), 0))
        ImageDraw.Draw(page).text((680, 980), total, "black", ImageFont.load_default(18))
        pictures[total] = np.asarray(page)
    for name, colour in (("red", (200, 60, 60)), ("green", (30, 150, 40))):  # equally bright
        pictures[name] = photo(5).copy()
        pictures[name][60:100, 140:180] = colour
    assert find_copies(corpus_with(tmp_path, pictures)).duplicates == []


@pytest.mark.parametrize("make", [altered.burst, altered.augmented])
def test_all_versions_of_a_photo_are_one_group(tmp_path, make):
    random = np.random.default_rng(0)
    pictures = {
        f"{source}-{number}": version
        for source in (3, 40, 60, 95)
        for number, version in enumerate(make(photo(source, (240, 180)), random))
    }
    corpus = corpus_with(tmp_path, pictures)
    groups = names(corpus, find_copies(corpus).groups)
    assert [len({name.split("-")[0] for name in group}) for group in groups] == [1] * 4
    assert sum(map(len, groups)) == len(pictures)


def test_a_class_of_look_alikes_is_parted_but_its_copies_are_not(tmp_path):
    wide = photo(2, (480, 200))
    pictures = {f"views/{x}": wide[:, x : x + 300] for x in (0, 60, 120)}
    pictures |= {"views/mirrored": wide[:, 299::-1], "other/a": photo(30), "other/b": photo(60)}
    corpus = corpus_with(tmp_path, pictures, "paper")
    groups, parted = part_whole_classes(corpus, find_copies(corpus))
    assert (len(set(groups)), parted) == (5, ["views"])


@pytest.mark.parametrize("shape", [(16, 16), (20, 900), (64, 64)])
def test_tiny_thin_and_blank_pictures_are_compared_without_harm(tmp_path, shape):
    pixels = photo(2, shape[::-1])
    pictures = {"a": pixels, "b": pixels[::-1], "c": photo(50), "blank": pixels * 0}
    corpus = corpus_with(tmp_path, pictures)
    assert all(set(group) == {"a", "b"} for group in names(corpus, find_copies(corpus).groups))


def test_large_scans_that_differ_in_one_digit_of_fine_print_are_not_copies(tmp_path):
    def scan(total):
        page, random = np.full((2800, 2000), 250, np.uint8), np.random.default_rng(0)
        cv2.putText(page, "INVOICE", (200, 300), cv2.FONT_HERSHEY_SIMPLEX, 6, 20, 14, cv2.LINE_AA)
        for top in range(500, 2400, 90):
            line = " ".join(map(str, random.integers(10**5, size=random.integers(3, 9))))
            cv2.putText(page, line, (200, top), cv2.FONT_HERSHEY_SIMPLEX, 1.5, 20, 3, cv2.LINE_AA)
        cv2.putText(page, total, (200, 2600), cv2.FONT_HERSHEY_SIMPLEX, 0.4, 20, 1, cv2.LINE_AA)
        return page

    pages = {
        "one.jpg": encode(scan("Total 4180"), quality=92),
        "other.jpg": encode(scan("Total 4130"), quality=92),
        "one, saved again.jpg": encode(scan("Total 4180"), quality=60),
    }
    corpus = load_corpus(write_folder(tmp_path / "scans", pages))
    groups = [{corpus.items[row].name for row in own} for own in find_copies(corpus).duplicates]
    assert groups == [{"one.jpg", "one, saved again.jpg"}]
