import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import psutil
import pytest

from coms_viz import Signatures, open_dataset
from coms_viz.analysis.evaluation.experiment import Experiment
from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.evaluation.splits import Protocol
from coms_viz.data import files
from coms_viz.locations import PACKAGE, SAMPLE_SCENES
from coms_viz.pipeline import extraction, products, versions
from coms_viz.pipeline.bases import refitted
from coms_viz.pipeline.cache import Cache
from coms_viz.pipeline.corpus import Corpus, coms_recipe, corpus_of
from coms_viz.pipeline.presets import PRESETS
from tests.pictures import encode, load_corpus, photo

DENSE = PRESETS["dense"]
COMMAND = [sys.executable, "-m", "coms_viz", "signatures", SAMPLE_SCENES, "-o"]


def computed(location, preset=DENSE):
    """The table, and how many images it had to describe."""
    totals = [0]
    corpus = corpus_of(
        open_dataset(location),
        [preset],
        lambda stage, _, n: totals.append(n * stage.startswith("Describing")),
    )
    return corpus, max(totals)


def close(a, b):
    return np.allclose(a, b, atol=0.01)


def test_results_are_cached_by_content_not_by_name(folder, cache):
    assert computed(folder)[1] == 15
    (folder / "city/0.jpg").rename(folder / "coast/moved.jpg")
    assert computed(folder)[1] == 0


def test_a_changed_file_is_never_stale_even_with_its_size_and_time_kept(folder, cache, monkeypatch):
    monkeypatch.setattr(files, "_CLOCK_TICK_NS", 0)
    path = folder / "city/0.bmp"
    path.write_bytes(encode(photo(50), "BMP"))
    before = path.stat()
    load_corpus(folder)
    path.write_bytes(encode(photo(90), "BMP"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert close(load_corpus(folder).vectors[0], Signatures().transform([photo(90)])[0])


@pytest.mark.parametrize(("stage", "method"), [("Describing", "coms"), ("Training", "mvn")])
def test_files_overwritten_meanwhile_leave_no_wrong_result_behind(
    folder, cache, tmp_path, monkeypatch, stage, method
):
    def score(progress=lambda *_: None):
        corpus = corpus_of(open_dataset(folder), [DENSE], progress)
        experiment = Experiment.of(corpus, Protocol())
        progress("Training", 0, 1)
        return experiment.run(Setup((DENSE,), method)).scores

    def overwrite(now, *_):
        for number in range(2) if now.startswith(stage) else ():
            (folder / f"city/{number}.jpg").write_bytes(encode(photo(40 + number)))

    originals = {path: path.read_bytes() for path in folder.glob("city/*")}
    score(overwrite)
    for path, data in originals.items():
        path.write_bytes(data)
    again = score()
    monkeypatch.setenv("COMS_VIZ_CACHE", str(tmp_path / "fresh"))
    assert np.array_equal(again, score())


def test_a_locked_cache_is_waited_for_only_once(folder, cache, monkeypatch):
    expected, connect, waits = load_corpus(folder).vectors, sqlite3.connect, []

    def counted(path, timeout):
        waits.append(timeout)
        return connect(path, timeout=min(timeout, 0.01))

    with closing(connect(cache / "results.sqlite")) as other:
        other.execute("BEGIN EXCLUSIVE")
        monkeypatch.setattr(sqlite3, "connect", counted)
        assert close(load_corpus(folder).vectors, expected)
    assert len(waits) > 2
    assert np.count_nonzero(waits) == 1


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_workers_end_with_the_command(tmp_path, cache, stop):
    run = psutil.Popen(
        [*COMMAND, tmp_path / "a.npz", "--preset", "paper"], stderr=subprocess.DEVNULL
    )
    stored = cache / "results.sqlite"
    while run.poll() is None and (not stored.exists() or stored.stat().st_size < 100_000):
        time.sleep(0.005)
    workers = run.children(recursive=True)
    getattr(run, stop)()
    run.wait()
    assert workers

    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 30
    while any(map(alive, workers)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_changed_setting_or_basis_is_never_stale(folder, cache):
    corpus, _ = computed(folder)
    for changed in (
        replace(DENSE, coms=replace(DENSE.coms, binning="uniform")),
        replace(DENSE, extractor=refitted(DENSE.extractor, corpus.items)),
    ):
        other, count = computed(folder, changed)
        assert count == 15
        assert not close(other.vectors[:, :100], corpus.vectors[:, :100])


@pytest.mark.parametrize(
    ("changed", "line", "stale"),
    [
        ("signatures/coms.py", "x = 1", True),
        ("copula/marginals.py", "x = 1", True),
        ("data/tiff.py", "x = 1", True),
        ("features/dense.py", "x = 1", True),
        ("features/dense.py", "# a comment", False),
        ("features/dino.py", "x = 1", False),
        ("data/uploads.py", "x = 1", False),
        ("signatures/classifier.py", "x = 1", False),
    ],
)
def test_a_signature_s_key_follows_the_code_that_it_depends_on(
    tmp_path, monkeypatch, changed, line, stale
):
    (step,) = coms_recipe([DENSE])
    before = extraction.product_key(step)
    copy = shutil.copytree(
        PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__", "*.npz")
    )
    (copy / changed).write_bytes((copy / changed).read_bytes() + line.encode())
    monkeypatch.setattr(versions, "PACKAGE", copy)
    monkeypatch.setattr(extraction, "code_version", versions.code_version.__wrapped__)
    assert (extraction.product_key(step) != before) == stale


def test_a_rebuilt_basis_changes_the_key(monkeypatch):
    (step,) = coms_recipe([DENSE])
    before, basis = extraction.product_key(step), DENSE.extractor.projection
    rebuilt = replace(basis, components=-basis.components)
    monkeypatch.setattr("coms_viz.features.descriptors.shipped_basis", lambda _: rebuilt)
    assert extraction.product_key(step) != before


def test_new_labels_are_laid_over_the_same_signatures(folder):
    (folder / "city/1.jpg").write_bytes(b"broken")
    dataset = open_dataset(folder)
    before = corpus_of(dataset, [DENSE])
    after = Corpus.of(dataset.relabelled({"city/2.jpg": ("town",)}), before.matrix)
    assert after.vectors is before.vectors
    assert after.key == before.key
    assert [after.classes[label] for label in after.labels[:3]] == ["city", "town", "city"]
    assert close(after.vectors[1], Signatures().transform([folder / "city/2.jpg"])[0])


def test_a_damaged_entry_is_recomputed(folder, cache):
    corpus, _ = computed(folder)
    with closing(sqlite3.connect(cache / "results.sqlite")) as database, database:
        database.execute("UPDATE results SET value = zeroblob(length(value))")
    again, count = computed(folder)
    assert count == 15
    assert close(again.vectors, corpus.vectors)


def test_a_damaged_file_is_replaced(folder, cache):
    corpus, _ = computed(folder)
    (cache / "results.sqlite").write_bytes(b"rubbish" * 9999)
    assert close(computed(folder)[0].vectors, corpus.vectors)
    assert computed(folder)[1] == 0


@pytest.mark.parametrize(
    "pragma", ["query_only = ON", "max_page_count = 4"], ids=["read-only", "full"]
)
def test_an_unwritable_cache_gives_the_right_result_and_says_so(
    folder, tmp_path, monkeypatch, caplog, pragma
):
    expected, connect = load_corpus(folder).vectors, sqlite3.connect

    def limited(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute(f"PRAGMA {pragma}")
        return database

    monkeypatch.setenv("COMS_VIZ_CACHE", str(tmp_path / "limited"))
    monkeypatch.setattr(sqlite3, "connect", limited)
    assert close(load_corpus(folder).vectors, expected)
    assert "cannot be used" in caplog.text


def test_the_cache_keeps_to_its_limit_by_dropping_the_oldest(folder, cache, monkeypatch):
    monkeypatch.setenv("COMS_VIZ_CACHE_GB", "0.002")
    store, keys = Cache(open_dataset(folder)), [b"%d" % n for n in range(600)]
    for start in range(0, 600, 10):
        store.write(dict.fromkeys(keys[start : start + 10], bytes(10_000)))
    kept = dict(store.read(keys))
    assert (keys[0] in kept, keys[-1] in kept) == (False, True)
    assert (cache / "results.sqlite").stat().st_size < 2_300_000


def test_a_file_that_vanishes_is_skipped_and_named(folder, cache):
    dataset = open_dataset(folder)
    (folder / "coast/1.jpg").unlink()
    (entry,) = corpus_of(dataset, [DENSE]).dataset.skipped
    assert (entry.path, entry.reason) == ("coast/1.jpg", "The file is no longer there.")


@dataclass(frozen=True)
class Fatal(products.Product):
    """Kills its worker always on one image, and once on another."""

    marker: str

    def compute(self, subject):
        name = subject.item.path
        if name == "city/0.jpg" or (name == "coast/0.jpg" and not Path(self.marker).exists()):
            Path(self.marker).touch()
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return name.encode()


def test_a_killed_worker_loses_only_the_file_that_kills_it(folder, cache, tmp_path, monkeypatch):
    monkeypatch.setattr(extraction, "_FEW", 0)
    dataset = open_dataset(folder)
    outcomes = {
        index: outcome
        for index, _, outcome in extraction.Extraction(dataset, [Fatal(str(tmp_path / "m"))])
    }
    assert "stopped the worker" in str(outcomes.pop(0))
    assert outcomes == {
        index: item.path.encode() for index, item in enumerate(dataset.items) if index
    }


def test_two_processes_share_one_cache(tmp_path, scenes, cache):
    runs = [
        subprocess.Popen([*COMMAND, tmp_path / f"{n}.npz"], stderr=subprocess.PIPE, text=True)
        for n in "ab"
    ]
    assert ["cannot" in run.communicate()[1] or run.returncode for run in runs] == [0, 0]
    assert all(close(np.load(tmp_path / f"{n}.npz")["signatures"], scenes.vectors) for n in "ab")


@pytest.mark.skipif(os.name == "nt", reason="It signals a process group.")
def test_ctrl_c_ends_quietly_and_a_rerun_resumes(tmp_path, cache):
    command = [*COMMAND, tmp_path / "a.npz", "--preset", "paper"]
    run = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    stored = cache / "results.sqlite"
    while run.poll() is None and (not stored.exists() or stored.stat().st_size < 200_000):
        time.sleep(0.005)
    os.killpg(run.pid, signal.SIGINT)
    assert "Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == 130
    assert not (tmp_path / "a.npz").exists()
    assert 0 < computed(SAMPLE_SCENES, PRESETS["paper"])[1] < 108
