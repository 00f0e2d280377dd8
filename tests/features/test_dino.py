import os
import re
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from coms_viz import InputError, evaluate, open_dataset
from coms_viz.analysis.evaluation.explanation import Reading
from coms_viz.analysis.evaluation.models import Setup, train
from coms_viz.analysis.search.ranking import Index
from coms_viz.features import graph, network, weights
from coms_viz.features.dino import Dino
from coms_viz.pipeline.corpus import corpus_of, descriptor_samples, signature_of
from coms_viz.pipeline.presets import PRESETS, find_presets
from coms_viz.progress import silent
from coms_viz.signatures.kernels import KERNELS
from tests.features import transformer
from tests.pictures import load_corpus, photo, small_dataset, unavailable, write_folder

DINO = PRESETS["dino"]
# Each process notes the switch as it imports the runtime, and stops there if it is not set.
WATCH = """
import os, sys
def watch(event, details):
    if event == "import" and details[0] == "onnxruntime":
        open(os.path.join(os.path.dirname(__file__), f"{os.getpid()}.process"), "w").close()
        assert os.environ.get("ORT_DISABLE_TELEMETRY") == "1"
sys.addaudithook(watch)
"""


@pytest.fixture(scope="module", autouse=True)
def path():
    try:
        return weights.on_disk(None) or weights.download(silent)
    except InputError as error:
        unavailable(str(error))


@pytest.fixture
def runs(monkeypatch):
    """The pictures that the network has read."""
    seen, measure = [], Dino.measure
    monkeypatch.setattr(Dino, "measure", lambda self, p: seen.append(p) or measure(self, p))
    return seen


@pytest.fixture
def hub(tmp_path):
    """An environment with no weights, whose hub is a server that refuses everything."""

    class Refusal(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, self.headers["User-Agent"]))
            self.send_error(403)

        do_GET = do_HEAD

    requests = []
    with HTTPServer(("127.0.0.1", 0), Refusal) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hub"),
            "COMS_VIZ_CACHE": str(tmp_path / "cache"),
        }
        yield SimpleNamespace(environment=without_switches() | settings, requests=requests)
        server.shutdown()


def without_switches():
    switch = re.compile("TELEMETRY|DO_NOT_TRACK|OFFLINE|HF_TOKEN")
    return {name: value for name, value in os.environ.items() if not switch.search(name)}


def command(folder, environment, before=()):
    words = [*before, sys.executable, "-m", "coms_viz", "evaluate", folder, "--preset", "dino"]
    return subprocess.run(
        words, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )


def test_tokens_are_the_published_model_s_in_float_and_nearly_so_in_eight_bits(path):
    pixels = photo(0, (168, 112))
    layers = list(transformer.layers(load_file(path), pixels))
    units = [layers[n] / np.linalg.norm(layers[n], axis=1, keepdims=True) for n in (9, 11)]
    expected = np.hstack(units) / 2**0.5
    exact = network.Network(network.stored_weights(path))
    np.testing.assert_allclose(exact.tokens(pixels), expected, atol=1e-4)
    assert network.load(path).quantised
    assert np.vecdot(network.load(path).tokens(pixels), expected).mean() > 0.98


def test_a_picture_keeps_its_shape():
    spots = Dino(side=140).describe(photo(0, (400, 100))).spots
    assert (len(np.unique(spots.x)), len(np.unique(spots.y))) == (20, 5)


def test_eight_bits_are_checked_once_and_give_way_to_float_if_they_are_off(
    path, cache, monkeypatch, caplog
):
    def choose():
        return network._fastest_sound.__wrapped__(path, 0)

    with monkeypatch.context() as broken:
        broken.setattr(graph, "_LARGEST_WEIGHT", 12)
        assert not choose().quantised
        assert "in float" in caplog.text
    assert choose().quantised
    monkeypatch.setattr(network, "_agrees", lambda *_: pytest.fail("It was checked again."))
    assert choose().quantised


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_gpu_is_tried_first_and_one_that_does_not_start_is_passed_over(path, monkeypatch):
    runtime, tried = network._runtime(), []
    start = runtime.InferenceSession

    def on_the_cpu(model, options, providers):
        tried.extend(providers)
        return start(model, options, providers=["CPUExecutionProvider"])

    installed = ["CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(runtime, "get_available_providers", lambda: installed)
    monkeypatch.setattr(runtime, "InferenceSession", on_the_cpu)
    assert network._fastest_sound.__wrapped__(path, 0).quantised
    assert tried[:2] == installed


def test_all_methods_share_one_pass_of_the_network(folder, cache, runs):
    corpus = load_corpus(folder, "dino")
    assert len(runs) == 15
    both = load_corpus(folder, "dense+dino")
    descriptor_samples(corpus.dataset, Dino(), 5)
    assert len(runs) == 15
    np.testing.assert_array_equal(both.vectors[:, -corpus.vectors.shape[1] :], corpus.vectors)
    alone = signature_of(corpus.items[3].picture().pixels, corpus.recipe)
    np.testing.assert_array_equal(alone, corpus.vectors[3])


def test_descriptors_leave_room_for_signatures_in_a_small_cache(folder, cache, runs, monkeypatch):
    monkeypatch.setenv("COMS_VIZ_CACHE_GB", "0.0006")  # less than the two would take together
    dataset = open_dataset(folder)
    corpus_of(dataset, [DINO])
    corpus_of(dataset, [DINO])
    assert len(runs) == 15


def test_it_classifies_by_every_kind_of_method_and_kernel(folder):
    results = evaluate(folder, ["coms", "mean", "meda", "comeda", "posterior", "t"], preset="dino")
    assert min(result.accuracy for result in results.values()) > 0.7
    assert results["coms"].size - results["meda"].size - results["comeda"].size == 2 * 384
    corpus, new = load_corpus(folder, "dino"), photo(8)
    for method, kernel in [("clayton", "rbf"), *(("coms", kernel) for kernel in KERNELS)]:
        model = train(corpus, Setup((DINO,), method, kernel))
        assert model.classes[Reading(model, new).probabilities.argmax()] == "city"


@pytest.mark.parametrize("by", ["both", "marginals", "copula"])
def test_search_finds_the_picture_itself_and_then_its_class(folder, by):
    corpus = load_corpus(folder, "dino")
    index = Index(corpus)
    order = np.argsort(index.combine(index.by_part(corpus.vectors), by))
    assert np.array_equal(order[:, 0], np.arange(15))
    assert np.mean(corpus.labels[order[:, 1]] == corpus.labels) > 0.7


@pytest.mark.parametrize(
    ("preset", "method", "parts"),
    [
        ("dino", "coms", ["marginals", "copula", "summary"]),
        ("dense+dino", "coms", ["marginals", "copula", "summary"]),
        ("dino", "posterior", ["marginals", "copula"]),
        ("dino", "comeda", ["copula"]),
    ],
)
def test_the_split_of_a_score_and_the_evidence_add_up(folder, preset, method, parts):
    model = train(load_corpus(folder, preset), Setup(find_presets(preset), method))
    reading = Reading(model, photo(8))
    found = reading.explain(0)
    assert list(found.effects) == list(found.evidence_from) == parts
    assert found.baseline + sum(found.effects.values()) == pytest.approx(
        reading.scores[0], abs=1e-4
    )
    for evidence in found.evidence_from.values():
        assert len(evidence) == len(found.spots.x)
        assert abs(evidence.sum()) < 1e-3 * np.abs(evidence).sum()


def test_a_patch_s_summary_evidence_is_the_score_s_slope_in_its_weight(folder):
    reading = Reading(train(load_corpus(folder, "dino"), Setup((DINO,))), photo(8))
    evidence, (found,) = reading.explain(0).evidence_from["summary"], reading.descriptors
    tokens, patch = Dino().measure(photo(8)).values, evidence.argmax()
    step = (tokens[patch] - found.mean) / len(tokens)
    more, less = (
        reading.scores_of([replace(found, mean=found.mean + sign * step)])[0] for sign in (1, -1)
    )
    assert (more - less) / 2 == pytest.approx(evidence[patch], rel=0.02)


def test_a_folder_stands_in_for_the_hub_and_its_faults_are_named(path, tmp_path, monkeypatch):
    expected, copy = Dino().describe(photo()).values, tmp_path / "model.safetensors"
    monkeypatch.setenv("COMS_VIZ_DINO", str(tmp_path))
    with pytest.raises(InputError, match="must hold"):
        Dino().notice()
    copy.write_bytes(path.read_bytes()[:100_000])
    with pytest.raises(InputError, match="cannot be read"):
        Dino().prepare()
    save_file({"embeddings.cls_token": np.zeros((1, 1, 768), np.float32)}, copy)
    with pytest.raises(InputError, match="another model"):
        Dino().prepare()
    shutil.copyfile(path, copy)
    assert Dino().notice() is None
    np.testing.assert_array_equal(Dino().describe(photo()).values, expected)


def test_the_download_is_announced_pinned_and_anonymous_and_a_refusal_is_named(folder, hub):
    run = command(folder, hub.environment)
    assert run.returncode == 1
    assert re.search("will download.*403", run.stderr, re.S)
    assert {path for path, _ in hub.requests} == {
        f"/{weights.MODEL}/resolve/{weights.REVISION}/model.safetensors"
    }
    assert not any(re.search("torch|agent", agent) for _, agent in hub.requests)


def test_an_endless_timeout_still_reaches_the_hub(folder, hub):
    run = command(folder, hub.environment | {"HF_HUB_ETAG_TIMEOUT": str(10**12)})
    assert hub.requests and "403" in run.stderr


def test_offline_mode_is_named_as_the_cause(folder, hub):
    assert "HF_HUB_OFFLINE" in command(folder, hub.environment | {"HF_HUB_OFFLINE": "1"}).stderr
    assert not hub.requests


def test_with_the_weights_on_disk_no_process_tries_to_connect(tmp_path):
    if not shutil.which("strace"):
        unavailable("strace is not installed.")
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    environment = without_switches() | {
        "COMS_VIZ_CACHE": str(tmp_path / "cache"),
        "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]),
    }
    folder, log = write_folder(tmp_path / "set", small_dataset(each=9)), tmp_path / "calls"
    run = command(folder, environment, ["strace", "-f", "--seccomp-bpf", "-e%network", "-o", log])
    assert run.returncode == 0, run.stderr
    assert len(list(tmp_path.glob("*.process"))) > 1  # workers ran the network too
    assert "exited with 0" in log.read_text()
    assert not re.findall(r"(?:connect|send\w*)\(.*AF_INET.*", log.read_text())
