import io
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from coms_viz.analysis.evaluation import model_file
from coms_viz.analysis.evaluation.model_file import from_bytes, load_model, to_bytes
from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.evaluation.predictor import Predictor, train
from coms_viz.errors import InputError
from coms_viz.features import dense
from coms_viz.locations import SAMPLE_SCENES
from coms_viz.pipeline.loading import open_dataset
from coms_viz.pipeline.presets import PRESETS, find_presets
from coms_viz.pipeline.traits import traits_of
from coms_viz.signatures.classifier import SignatureClassifier
from coms_viz.signatures.encoder import Part
from coms_viz.signatures.familiarity import TUNING, Familiarity
from coms_viz.signatures.tuning import tune
from tests.pictures import BOX, PHOTOS, encode, load_corpus, write_folder

# Trained with `dense` on the first five sample photos of city, coast and industrial_interior.
# Users hold files like it: never make it, or its answers, again.
FORMAT_1 = Path(__file__).parent / "models" / "format-1.npz"
ANSWERS = json.loads(FORMAT_1.with_suffix(".json").read_text())


def edited(settings=lambda own: None, **changes):
    arrays, buffer = dict(np.load(FORMAT_1, allow_pickle=False)), io.BytesIO()
    own = json.loads(str(arrays["settings"]))
    settings(own)
    arrays |= {"settings": json.dumps(own)} | changes
    np.savez(buffer, **{name: array for name, array in arrays.items() if array is not None})
    return buffer.getvalue()


def assert_as_released(rows):
    assert rows == [pytest.approx(answer, abs=0.02) for answer in ANSWERS]


def test_a_model_of_format_1_gives_its_answers_in_a_new_process_with_an_empty_cache(tmp_path):
    files = {answer["file"]: (SAMPLE_SCENES / answer["file"]).read_bytes() for answer in ANSWERS}
    command = [
        "-m",
        "coms_viz",
        "predict",
        FORMAT_1,
        write_folder(tmp_path / "new", files),
        "--json",
    ]
    environment = os.environ | {"COMS_VIZ_CACHE": str(tmp_path / "empty")}
    printed = subprocess.run([sys.executable, *command], env=environment, capture_output=True)
    assert_as_released(json.loads(printed.stdout)["predictions"])


def test_a_model_keeps_its_answers_when_the_shipped_basis_and_settings_change(monkeypatch):
    preset = PRESETS["dense"]
    basis = preset.extractor.projection
    other = replace(basis, components=basis.components[::-1], percentiles=basis.percentiles * 2)
    extractor, coms = replace(preset.extractor, basis=other, scales=3), replace(preset.coms, bins=9)
    monkeypatch.setitem(PRESETS, "dense", replace(preset, extractor=extractor, coms=coms))
    sample = open_dataset(SAMPLE_SCENES)
    new = sample.only(sample.by_path[answer["file"]] for answer in ANSWERS)
    assert_as_released(load_model(FORMAT_1).predict(new).rows)


def test_traits_are_measured_as_they_were_unless_their_version_has_risen():
    sample, reference = open_dataset(SAMPLE_SCENES), load_model(FORMAT_1).reference
    now = traits_of(sample.only(sample.items[:1]))
    assert reference is None or np.isclose(reference.traits, now, atol=0.2).all(axis=1).any()


def test_a_model_is_refused_where_pictures_are_described_differently(monkeypatch):
    monkeypatch.setattr(dense, "_FAINT", 0.05)
    with pytest.raises(InputError, match="described differently"):
        load_model(FORMAT_1).predict(BOX)


@pytest.mark.parametrize(
    ("preset", "method", "kernel", "refit"),
    [
        ("dense+paper", "posterior", "chi2", False),
        ("paper", "lattice", "linear", False),
        ("dense", "coms", "rbf", True),
    ],
)
def test_any_setup_survives_saving(folder, preset, method, kernel, refit):
    setup = Setup(find_presets(preset), method, kernel, refit)
    model = Predictor.fit(load_corpus(folder, preset), setup)
    assert from_bytes(to_bytes(model), "m").predict(BOX).rows == model.predict(BOX).rows


def test_an_approximated_model_survives_saving(folder, monkeypatch):
    exact = Setup.classifier
    monkeypatch.setattr(Setup, "classifier", lambda own: exact(own).set_params(exact_limit=9))
    model = Predictor.fit(load_corpus(folder, "paper"), Setup(find_presets("paper")))
    assert model.model.classifier.svms_[0].slopes is not None
    assert from_bytes(to_bytes(model), "m").predict(BOX).rows == model.predict(BOX).rows


def flipped(data):
    return data[:90_000] + bytes([data[90_000] ^ 1]) + data[90_001:]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: b"", "damaged"),
        (lambda: FORMAT_1.read_bytes()[:-100], "damaged"),
        (lambda: flipped(FORMAT_1.read_bytes()), "damaged"),
        (lambda: edited(svm0_weights=None), "damaged"),
        (lambda: edited(svm0_weights=np.zeros((3, 3))), "damaged"),
        (lambda: edited(svm0_bias=np.full(3, np.nan)), "damaged"),
        (lambda: edited(svm0_bias=np.array([print], object)), "damaged"),
        (lambda: edited(reference_rows=np.arange(15) + 9), "damaged"),
        (lambda: edited(lambda own: own["classes"].pop()), "damaged"),
        (lambda: edited(lambda own: own["presets"][0]["encoder"].update(bins=10**9)), "damaged"),
        (lambda: edited(model_version=model_file.FORMAT_VERSION + 1), "newer than this release"),
        (lambda: edited(model_version=None, signatures=np.zeros(1)), "holds signatures"),
        (lambda: edited(lambda own: own["presets"][0].update(version=1)), "version 1 of the dense"),
        (lambda: edited(lambda own: own["presets"][0]["encoder"].update(new=1)), "does not know"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(make, words):
    with pytest.raises(InputError, match=f"m.npz .*{words}"):
        from_bytes(make(), "m.npz")


@pytest.mark.parametrize("sizes", [(200, 200), (400, 30, 30)])
def test_one_familiar_row_in_twenty_is_marked_and_nearly_all_strange_ones(sizes):
    random = np.random.default_rng(0)
    centres = random.normal(size=(len(sizes) + 1, 60))

    def draw(labels):
        return (centres[labels] + random.normal(size=(len(labels), 60))).astype(np.float32)

    labels = np.repeat(np.arange(len(sizes)), sizes)
    vectors, groups = draw(labels), np.arange(len(labels))
    classifier = SignatureClassifier().fit(vectors, labels)
    members = labels[:, None] == classifier.classes_
    similarity = tune(vectors, members, groups, [Part("all", 60)], "rbf", TUNING)[0]
    held_out = classifier.held_out_scores_, classifier.held_out_probabilities_.argmax(axis=1)
    familiarity = Familiarity.fit(similarity, vectors, labels, groups, *held_out)
    marked = []
    for label in range(len(centres)):
        new = draw(np.full(500, label))
        scores, logs = classifier.scores_and_log_proba(new)
        marked.append(familiarity.unfamiliar(new, scores, logs.argmax(axis=1)).mean())
    assert np.average(marked[:-1], weights=sizes) == pytest.approx(0.05, abs=0.025)
    assert max(marked[:-1]) < 0.25 and marked[-1] > 0.95


def test_a_blurred_batch_is_said_to_differ_and_a_batch_of_one_class_is_not(scenes, tmp_path):
    model = train(scenes.dataset.only(scenes.items[::2]))
    coasts = model.predict(scenes.dataset.only(i for i in scenes.items[1::2] if i.label == "coast"))
    assert not coasts.shift["differs"] and not coasts.shift["sentences"]
    files = {p.name: encode(cv2.blur(cv2.imread(p)[..., ::-1], (5, 5))) for p in PHOTOS[1::6]}
    blurred = model.predict(write_folder(tmp_path, files))
    assert blurred.shift["sentences"][0] == "This batch is blurrier, with less fine detail."
    assert any("differs from the training images" in note for note in blurred.notes)
