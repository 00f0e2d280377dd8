"""A review is never lost, and a cleaned copy holds just what it decided."""

import csv
import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import coms_viz
from coms_viz import InputError, open_dataset
from coms_viz.cli import main
from coms_viz.data import uploads
from coms_viz.data.exports import item_rows, to_csv
from coms_viz.data.labels import apply_sheet
from coms_viz.pipeline.review import Review, own_review
from tests.pictures import encode, link, photo, write_folder, write_video, zipped

SAMPLE = Path(__file__).parent / "data" / "review-1.jsonl"
PLAIN = {f"{name}/{n}.jpg": f"{name} {n}".encode() for name in "abc" for n in range(3)}


def labels_of(dataset):
    return {item.path: item.label for item in dataset.items}


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def rows_in(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


@pytest.fixture
def plain(tmp_path):
    return write_folder(tmp_path / "plain", PLAIN)


@pytest.fixture
def decided(plain):
    review = coms_viz.review(plain)
    review.relabel("a/0.jpg", "b")
    review.drop("c/1.jpg")
    return review


def is_decided(dataset, wrapper=""):
    found = labels_of(dataset)
    return found[f"{wrapper}a/0.jpg"] == "b" and f"{wrapper}c/1.jpg" not in found


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    return open_dataset(write_folder(tmp_path_factory.mktemp("plain"), PLAIN))


VERBS = st.sampled_from(["relabel", "drop", "keep", "rename", "undo", "undo", "redo"])


@given(st.lists(st.tuples(VERBS, st.sampled_from(list(PLAIN)[:4]), st.sampled_from("abx"))))
def test_any_run_of_steps_agrees_with_a_stack_of_snapshots(listed, steps):
    review, past, future = Review(listed), [(labels_of(listed), set())], []
    for verb, path, name in steps:
        labels, gone = past[-1]
        if verb == "undo":
            review.undo()
            future += [past.pop()] if len(past) > 1 else []
        elif verb == "redo":
            review.redo()
            past += [future.pop()] if future else []
        elif verb != "rename" or name != labels["b/2.jpg"]:
            future = []
            if verb == "rename":
                review.rename(old := labels["b/2.jpg"], name)
                labels = {p: name if own == old else own for p, own in labels.items()}
            elif verb == "relabel":
                review.relabel(path, name)
                labels = labels | {path: name}
            else:
                getattr(review, verb)(path)
                gone = gone | {path} if verb == "drop" else gone - {path}
            past.append((labels, gone))
        expected = {p: own for p, own in past[-1][0].items() if p not in past[-1][1]}
        assert labels_of(review.dataset) == expected
    assert labels_of(Review.of(listed, review.content, "x").dataset) == labels_of(review.dataset)


def test_a_write_cut_at_any_byte_loses_no_earlier_step_and_no_later_one(decided, plain):
    before = decided.path.read_bytes()
    decided.drop("b/0.jpg")
    whole, dataset = decided.path.read_bytes(), open_dataset(plain)
    for length in range(len(before), len(whole) - 1, 7):
        decided.path.write_bytes(whole[:length])
        own_review(dataset).drop("b/2.jpg")
        assert own_review(dataset).outcome.dropped.keys() == {"c/1.jpg", "b/2.jpg"}


def test_it_outlives_the_cache_a_move_added_files_and_a_new_upload(cache, decided, plain, tmp_path):
    shutil.rmtree(cache)
    moved = plain.rename(tmp_path / "moved")
    write_folder(moved, {f"d/{n}.jpg": b"new %d" % n for n in range(40)})
    assert is_decided(coms_viz.review(moved).dataset)
    wrapped = zipped({f"set/{path}": data for path, data in PLAIN.items()})
    upload = uploads.store([("set.zip", wrapped)], name="set.zip", kind="dataset", secret="s")
    again = own_review(upload.dataset())
    assert is_decided(again.dataset, "set/")
    again.drop("set/b/1.jpg")
    assert "b/1.jpg" not in coms_viz.review(moved).dataset.by_path


def test_a_decision_follows_neither_a_new_picture_nor_an_equal_file(plain):
    write_folder(plain, {"a/twin.jpg": PLAIN["a/1.jpg"]})
    coms_viz.review(plain).drop(["a/twin.jpg", "b/0.jpg"])
    (plain / "a/twin.jpg").unlink()
    (plain / "b/0.jpg").write_bytes(b"another picture")
    dataset = coms_viz.review(plain).dataset
    assert dataset.by_path.keys() == PLAIN.keys()
    assert "no longer there: 2" in dataset.notes[0]


def test_other_pictures_under_the_same_names_are_another_dataset(decided, tmp_path):
    other = write_folder(tmp_path / "other", {path: b"x" + data for path, data in PLAIN.items()})
    assert not coms_viz.review(other).steps
    with pytest.raises(InputError, match="is a review of plain"):
        coms_viz.review(other, decided.path)


def test_two_programs_add_to_one_review(plain, tmp_path):
    for file in (None, tmp_path / "shared.jsonl"):
        one, other = coms_viz.review(plain, file), coms_viz.review(plain, file)
        one.relabel("a/0.jpg", "b")
        other.drop("c/1.jpg")
        assert is_decided(one.dataset) and is_decided(other.dataset)


def test_it_can_be_saved_deleted_and_loaded_as_one_step(decided, data_folder):
    saved = decided.content
    decided.delete()
    assert not list(data_folder.rglob("*.*")) and decided.dataset is decided.original
    decided.load(saved, "review.jsonl")
    assert is_decided(decided.dataset)
    decided.undo()
    assert decided.dataset is decided.original


def test_a_review_that_cannot_be_saved_says_so_and_changes_nothing(plain, data_folder):
    data_folder.parent.mkdir(exist_ok=True)
    data_folder.write_text("a file is in the way")
    review = coms_viz.review(plain)
    with pytest.raises(InputError, match="cannot be saved"):
        review.drop("a/0.jpg")
    assert len(review.dataset.items) == len(PLAIN)


def test_text_that_cannot_be_written_is_refused_before_it_seems_saved(decided):
    with pytest.raises(InputError, match="cannot be saved"):
        decided.relabel("a/1.jpg", "\ud800")
    assert len(decided.steps) == 2


@pytest.mark.parametrize("content", [b"", b"file,label\n", b"[1]", b'{"format": 1}', b"\xff\xd8"])
def test_a_file_that_is_no_review_is_refused_and_left_alone(plain, tmp_path, content):
    (file := tmp_path / "x").write_bytes(content)
    with pytest.raises(InputError, match="not a review"):
        coms_viz.review(plain, file)
    assert file.read_bytes() == content


def test_version_1_opens_and_a_later_one_is_named(listed):
    review = Review.of(listed, SAMPLE.read_bytes(), SAMPLE.name)
    assert is_decided(review.dataset)
    assert review.dataset.class_counts == {"a": 1, "b": 5, "sea": 2}
    assert review.dataset.columns == {"site": {"a/1.jpg": "Oslo"}}
    assert [step.title for step in review.undone] == ["Drop 2.jpg"]
    with pytest.raises(InputError, match="later coms-viz"):
        Review.of(listed, SAMPLE.read_bytes().replace(b'"version":1', b'"version":2'), "x")


def test_an_exported_list_s_untouched_rows_undo_nothing(decided):
    def exported(dataset):
        return to_csv([row for item in dataset.items for row in item_rows(item)])

    edited = exported(decided.original).replace(b"b/2.jpg,b", b"b/2.jpg,c")
    found = labels_of(apply_sheet(decided.dataset, edited))
    assert (found["a/0.jpg"], found["b/2.jpg"]) == ("b", "c")
    assert labels_of(apply_sheet(decided.original, exported(decided.dataset)))["a/0.jpg"] == "b"
    back = exported(decided.dataset).replace(b"a/0.jpg,b", b"a/0.jpg,a")
    assert labels_of(apply_sheet(decided.dataset, back))["a/0.jpg"] == "a"


@pytest.mark.parametrize("name", ["out", "out.zip"])
def test_the_copy_has_each_kept_file_in_its_new_folder(tmp_path, clean_files, name):
    sides = {"0": "test", "1": "val"}
    files = {f"{sides.get(p[-5], 'train')}/{p}": data for p, data in clean_files.items()}
    root = write_folder(tmp_path / "set", files | {"train/city/broken.jpg": b"junk"})
    review = coms_viz.review(root)
    review.relabel("train/city/2.jpg", "coast")
    review.relabel("train/city/3.jpg", "../Up: a/b")
    review.drop("train/city/4.jpg")
    review.rename("industrial_interior", "CITY")
    before = contents(root)
    done = coms_viz.clean(root, target := tmp_path / name, review=review)
    if name == "out":
        found = contents(target)
    else:
        with zipfile.ZipFile(target) as archive:
            found = {path: archive.read(path) for path in archive.namelist()}
    changes = {row["file"]: row for row in rows_in(found.pop("changes.csv"))}
    moves = {
        "train/city/2.jpg": "train/coast/2 (2).jpg",
        "train/city/3.jpg": "train/_._Up_ a_b/3.jpg",
    }
    del files["train/city/4.jpg"]
    assert found == {
        moves.get(p) or p.replace("city", "city (2)").replace("industrial_interior", "CITY"): data
        for p, data in files.items()
    }
    assert changes["train/city/2.jpg"]["new_file"] == "train/coast/2 (2).jpg"
    assert changes["train/city/4.jpg"]["change"] == "dropped"
    assert changes["train/city/broken.jpg"]["change"] == "skipped"
    assert (done.kept, contents(root)) == (14, before)
    assert not open_dataset(target).skipped


def test_a_cleaned_copy_has_a_review_of_its_own(folder, tmp_path):
    (review := coms_viz.review(folder)).drop("city/0.jpg")
    coms_viz.clean(folder, tmp_path / "out", review=review)
    (other := coms_viz.review(tmp_path / "out")).drop("city/1.jpg")
    other.delete()
    assert review.outcome.dropped.keys() == {"city/0.jpg"}


def test_a_sheet_alone_loads_back_and_a_video_is_copied_whole(folder, tmp_path):
    film = write_video(folder / "city" / "film.mp4", [60, 95]).read_bytes()
    review = coms_viz.review(folder)
    review.drop(["city/0.jpg", "city/film.mp4#2"])
    review.relabel(["city/1.jpg", "city/film.mp4#1"], "coast")
    coms_viz.clean(folder, tmp_path / "out.csv", review=review)
    found = labels_of(open_dataset(folder, tmp_path / "out.csv"))
    assert {p: own for p, own in found.items() if own} == labels_of(review.dataset)
    done = coms_viz.clean(folder, tmp_path / "out", review=review)
    assert (tmp_path / "out/coast/film.mp4").read_bytes() == film
    assert "copied whole" in done.notes[-1]


def test_no_target_is_overwritten_or_lies_in_the_dataset(folder, tmp_path):
    (tmp_path / "there").mkdir()
    link(tmp_path / "link", folder / "city")
    link(folder / "linked", write_folder(tmp_path / "far", {"x.jpg": encode(photo(70))}))
    before = contents(tmp_path)
    for name in ("there", "set", "set/out", "set/city/o.zip", "link/out", "far/out", "no/out"):
        with pytest.raises(InputError, match=r"exists already|inside the dataset|does not exist"):
            coms_viz.clean(folder, tmp_path / name)
    assert contents(tmp_path) == before


def test_an_interrupted_copy_leaves_nothing(folder, tmp_path):
    def vanish(stage, done, total):
        if (stage, done) == ("Copying", 3):
            (folder / "coast/4.jpg").unlink()

    with pytest.raises(InputError, match=r"coast/4\.jpg: The file is no longer there"):
        coms_viz.clean(folder, tmp_path / "out", progress=vanish)
    assert [path.name for path in tmp_path.iterdir()] == ["set"]


def test_commands_mention_a_review_and_apply_it_only_when_asked(
    tmp_path, clean_files, capsys, data_folder
):
    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([*map(str, arguments), "--json"])
        assert ending.value.code == 0, ending.value.code
        return json.loads(capsys.readouterr().out)

    files = {f"{'test' if p[-5] == '0' else 'train'}/{p}": data for p, data in clean_files.items()}
    files["train/city/leak.jpg"] = files["test/city/0.jpg"]
    files["train/coast/twin.jpg"] = files["train/coast/1.jpg"]
    root = write_folder(tmp_path / "set", files)
    (review := coms_viz.review(root)).relabel("train/city/4.jpg", "coast")
    saved = contents(data_folder)
    unasked = run("clean", root, "-o", tmp_path / "a", "--auto")
    assert unasked["dropped"] == [
        {"path": "train/city/leak.jpg", "reason": "leak: copy of the test image test/city/0.jpg"},
        {"path": "train/coast/twin.jpg", "reason": "copy of train/coast/1.jpg"},
    ]
    assert (unasked["kept"], unasked["relabelled"]) == (15, [])
    assert str(review.path) in unasked["notes"][0]
    asked = run("clean", root, "-o", tmp_path / "b", "--auto", "--review", review.path)
    assert asked["relabelled"] == [{"path": "train/city/4.jpg", "from": "city", "to": "coast"}]
    assert contents(data_folder) == saved
    assert run("inspect", root, "--review", "mine")["classes"]["city"] == 5
    verdict = run("report", root, "-o", tmp_path / "r.html", "--review", "mine")["verdict"]
    assert "2 groups of copies (1 leaking into the test set)" in verdict[0]
    assert "relabelled 1 file" in verdict[1]
    assert verdict[2].startswith("On the same 2 held-out images")
    page = (tmp_path / "r.html").read_text("utf-8").partition("<body>")[2]
    assert page.index(verdict[0]) < page.index("<h2>Findings") < page.index("plotly-graph-div")


@pytest.mark.parametrize(
    ("pattern", "chosen"),
    [("{c}_{n}.jpg", {"labels": "prefixes"}), ("{c}/site{s}/{n}.jpg", {"folder_level": 1})],
)
def test_a_review_brings_the_classes_that_it_was_made_on(tmp_path, capsys, pattern, chosen):
    names = [pattern.format(c=c, n=n, s=n % 2) for c in ("cat", "dog") for n in range(4)]
    files = {name: encode(photo(number)) for number, name in enumerate(names)}
    folder = write_folder(tmp_path / "pets", files)
    assert "cat" not in open_dataset(folder).class_counts
    coms_viz.review(open_dataset(folder, **chosen)).relabel(names[0], "dog")
    assert coms_viz.review(folder).dataset.class_counts == {"cat": 3, "dog": 5}
    coms_viz.clean(folder, tmp_path / "by-call", review=coms_viz.review(folder).path)
    with pytest.raises(SystemExit, match="0"):
        main(["clean", str(folder), "-o", str(tmp_path / "by-command"), "--review", "mine"])
    for copy in ("by-call", "by-command"):
        assert open_dataset(tmp_path / copy).class_counts == {"cat": 3, "dog": 5}
    assert "as they did in the review" in capsys.readouterr().err
