import csv
import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from coms_viz import Signatures, evaluate
from coms_viz.cli import main
from tests.pictures import (
    BOX,
    BOX_SCENE,
    BOX_VIDEO,
    encode,
    photo,
    write_folder,
    write_video,
    zipped,
)


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr().out
        assert ending.value.code == 0, ending.value.code
        return json.loads(printed) if "--json" in arguments else printed

    return run


def test_signatures_are_saved_without_pickle_and_match_the_api(run, folder, tmp_path):
    write_folder(folder, {"city/bad.jpg": b"x"})
    assert (
        run("signatures", folder, "-o", tmp_path / "s.npz", "--json")["skipped"][0]["path"]
        == "city/bad.jpg"
    )
    saved = dict(np.load(tmp_path / "s.npz", allow_pickle=False))
    assert (saved["paths"][5], saved["labels"][5], saved["format_version"]) == (
        "coast/0.jpg",
        "coast",
        1,
    )
    assert json.loads(saved["settings"].item())["parts"][-1]["stop"] == saved["signatures"].shape[1]
    np.testing.assert_allclose(
        saved["signatures"][5], Signatures().transform([folder / "coast/0.jpg"])[0]
    )


def test_evaluate(run, folder):
    arguments = (
        "evaluate",
        folder,
        "--preset",
        "paper",
        "--methods",
        "coms,mvn",
        "--train-per-class",
        3,
        "--splits",
        2,
    )
    answer = run(*arguments, "--json")
    assert (answer["images"], answer["skipped"], list(answer["methods"])) == (
        15,
        [],
        ["coms", "mvn"],
    )
    coms = answer["methods"]["coms"]
    assert (coms["accuracy"], coms["std"]) == pytest.approx(
        (np.mean(coms["splits"]), np.std(coms["splits"], ddof=1))
    )
    assert f"{100 * coms['accuracy']:.1f}" in run(*arguments)


def test_inspect_s_csv_can_be_corrected_and_loaded_back(run, folder, clean_files, tmp_path):
    write_folder(folder, {"coast/misfiled.jpg": clean_files["city/1.jpg"]})
    before = {path: path.read_bytes() for path in folder.rglob("*.jpg")}
    answer = run("inspect", folder, "-o", tmp_path / "found.csv", "--json")
    assert answer["duplicates"] == [["city/1.jpg", "coast/misfiled.jpg"]]
    assert (
        answer["label_issues"][0].items()
        >= {"path": "coast/misfiled.jpg", "label": "coast", "suggested": "city"}.items()
    )
    sheet = tmp_path / "found.csv"
    sheet.write_bytes(sheet.read_bytes().replace(b"misfiled.jpg,coast", b"misfiled.jpg,city"))
    assert run("inspect", folder, "--labels", sheet, "--json")["classes"]["city"] == 6
    assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_search_finds_images_and_shots(run, folder, tmp_path):
    write_video(folder / "film.mp4", [60, 95])
    (tmp_path / "query.png").write_bytes(encode(photo(95)[:, :256], "PNG"))
    matches = run("search", tmp_path / "query.png", folder, "--top", 3, "--json")["matches"]
    assert (len(matches), matches[0]["path"], matches[0]["start"]) == (3, "film.mp4#2", 2)
    assert matches[0]["distance"] < matches[1]["distance"]


def test_predict_writes_a_csv(run, folder, tmp_path):
    (tmp_path / "new.zip").write_bytes(zipped({"=hall.jpg": encode(photo(82))}))
    run("predict", folder, tmp_path / "new.zip", "-o", tmp_path / "out.csv")
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["file"], row["label"]) == ("'=hall.jpg", "industrial_interior")


def test_concepts_scores_and_ranks(run, folder):
    answer = run("concepts", folder, "--folds", 2, "--json")["methods"]["coms"]
    assert answer["map"] == pytest.approx(np.mean(list(answer["average_precision"].values())))
    write_folder(folder, {"hall.jpg": encode(photo(82)), "hill.jpg": encode(photo(60))})
    ranking = run("concepts", folder, "--rank", "industrial_interior", "--json")["ranking"]
    assert [entry["path"] for entry in ranking] == ["hall.jpg", "hill.jpg"]


def test_objects_and_its_tables(run, tmp_path):
    views = {
        f"{n}/{shift}.png": encode(photo(n)[:, shift : shift + 160], "PNG")
        for n in (0, 40, 82)
        for shift in (0, 6)
    }
    answer = run(
        "objects", write_folder(tmp_path, views), "--k", 2, "--no-colour", "--tables", "--json"
    )
    assert (answer["accuracy"], answer["tested"]) == (1, 3)
    assert {row.get("table") for row in answer["tables"]} == {1, 2, 3, 4, None}


def test_locate(run):
    answer = run("locate", BOX, BOX_SCENE, "--json")
    assert answer["found"]
    assert np.all(
        (np.min(answer["outline"], 0) < answer["peak"])
        & (answer["peak"] < np.max(answer["outline"], 0))
    )
    assert run(
        "locate", BOX_VIDEO, BOX_VIDEO, "--region", "300,20,590,230", "--frame", 200
    ).startswith("\nFound")


def test_an_unlabelled_folder_still_gets_a_report(run, folder, tmp_path):
    run("report", folder / "city", "-o", tmp_path / "r.html")
    assert "The images have no classes" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("evaluate {}/nowhere", "does not exist"),
        ("evaluate {} --preset fast", "Choose from: paper"),
        ("evaluate {} --methods coms,best", "no method called 'best'"),
        ("evaluate {} --splits 0", "at least one"),
        ("signatures {} -o {}/no/s.npz", "cannot be written"),
        ("search {}/nothing.jpg {}", "cannot be read"),
        ("predict {} {}/city/0.jpg -o {}/city/0.jpg", "would be overwritten"),
        ("inspect {} -o {}/coast/1.jpg", "would be overwritten"),
        ("signatures {} -o {}/city/../coast/1.jpg", "would be overwritten"),
        ("locate {}/city/0.jpg {}/city/1.jpg --region 1,2", "LEFT,TOP"),
        ("app {}/nowhere", "does not exist"),
    ],
)
def test_failures_exit_with_one_line(folder, arguments, cause):
    with pytest.raises(SystemExit, match=cause):
        main([word.replace("{}", str(folder)) for word in arguments.split()])


def oversized_zip(claimed, members):
    data = bytearray(zipped({f"{n}.png": bytes(99) for n in range(members)}, zipfile.ZIP_DEFLATED))
    at = -1
    while (at := data.find(b"PK\1\2", at + 1)) >= 0:
        data[at + 24 : at + 28] = claimed.to_bytes(4, "little")
    return data


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces this cap on memory.")
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: oversized_zip(4 * 10**9, 13), "more than 50 GB"),
        (lambda: oversized_zip(2 * 10**9, 1), "Unpack the zip"),
        (lambda: zipped({f"{n}.jpg": b"" for n in range(200_001)}), "more than 200,000 files"),
        (lambda: zipped({"vast.pbm": b"P4 30000 30000 " + bytes(99)}), "250 megapixels"),
    ],
    ids=["unpacked", "one file", "files", "pixels"],
)
def test_limits_refuse_under_a_memory_cap(tmp_path, content, cause):
    (tmp_path / "big.zip").write_bytes(content())
    capped = (
        "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30));"
        " from coms_viz.cli import main; main()"
    )
    threads = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")
    ended = subprocess.run(
        [sys.executable, "-c", capped, "inspect", tmp_path / "big.zip"],
        capture_output=True,
        text=True,
        env=os.environ | threads,
    )
    assert ended.returncode == 1
    assert cause in ended.stderr
    assert "Traceback" not in ended.stderr


def test_a_sheet_is_never_written_over_under_another_name(folder, tmp_path):
    """A hard link stands for the other spelling on a disk that ignores case."""
    sheet = tmp_path / "L.csv"
    sheet.write_text("file,label\ncity/0.jpg,coast\n")
    (tmp_path / "other.csv").hardlink_to(sheet)
    with pytest.raises(SystemExit, match="would be overwritten"):
        main(["inspect", str(folder), "--labels", str(sheet), "-o", str(tmp_path / "other.csv")])


def test_an_earlier_result_beside_the_pictures_may_be_replaced(folder, run):
    (folder / "s.npz").write_bytes(b"old")
    run("signatures", folder, "-o", folder / "s.npz", "--json")
    assert len(np.load(folder / "s.npz")["paths"]) == 15


def test_command_and_api_tell_the_same_notes_and_skipped_files(folder, clean_files, run):
    write_folder(folder, {"city/again.jpg": clean_files["city/0.jpg"], "city/broken.jpg": b"no"})
    said, result = run("evaluate", folder, "--json"), evaluate(folder)["coms"]
    assert said["notes"] == list(result.notes) != []
    assert (
        [entry["path"] for entry in said["skipped"]]
        == [entry.path for entry in result.skipped]
        == ["city/broken.jpg"]
    )
    assert said["methods"]["coms"]["interval"] == list(result.interval)
    assert said["methods"]["coms"]["recall"] == result.recall


def test_the_predictions_file_has_a_row_for_every_file_given(folder, tmp_path, run):
    new = write_folder(tmp_path / "new", {"a.jpg": encode(photo(10)), "b.jpg": b"no"})
    (answer,) = run("predict", folder, new, "-o", tmp_path / "p.csv", "--json")["predictions"]
    assert 1 / 3 < answer["probability"] < 1
    rows = list(csv.DictReader((tmp_path / "p.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["file"], bool(row["skipped"])) for row in rows] == [
        ("a.jpg", False),
        ("b.jpg", True),
    ]
