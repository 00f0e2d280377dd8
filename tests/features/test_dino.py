import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from coms_viz import InputError, evaluate
from coms_viz.features import dino
from tests.pictures import photo, unavailable


@pytest.fixture(scope="module")
def extractor():
    if not (find_spec("torch") and find_spec("transformers")):
        unavailable("The dino extra is not installed.")
    dino.Dino().prepare()
    return dino.Dino()


def test_tokens_are_the_real_model_s_and_keep_the_aspect_ratio(extractor):
    import torch
    from transformers import Dinov2Model

    pixels = photo(0, (308, 168))
    measured = extractor.measure_many([photo(1, (100, 100)), pixels])[1]
    assert (len(np.unique(measured.spots.x)), len(np.unique(measured.spots.y))) == (22, 12)
    scaled = (pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    with torch.no_grad():
        output = Dinov2Model.from_pretrained(dino.MODEL)(
            torch.tensor(scaled).float().permute(2, 0, 1)[None]
        )
    tokens = output.last_hidden_state[0, 1:].numpy()
    expected = tokens / np.linalg.norm(tokens, axis=1, keepdims=True) / 2**0.5
    np.testing.assert_allclose(measured.values[:, 384:], expected, atol=1e-3)


def test_it_classifies_alone_and_with_dense_and_runs_the_network_once(
    extractor, folder, cache, monkeypatch
):
    seen, tokens = [], dino.Dino._tokens
    monkeypatch.setattr(
        dino.Dino, "_tokens", lambda self, batch: seen.append(len(batch)) or tokens(self, batch)
    )
    results = evaluate(folder, ["coms", "mean"], preset="dino") | {
        "both": evaluate(folder, preset="dino+dense")["coms"]
    }
    assert min(result.accuracy for result in results.values()) > 0.9
    assert seen == [15]


def test_a_folder_can_stand_in_for_the_hub(extractor, tmp_path, monkeypatch):
    monkeypatch.setenv("COMS_VIZ_DINO", str(tmp_path))
    with pytest.raises(InputError, match="must hold"):
        dino.Dino().notice()
    shutil.copytree(extractor._local_folder(), tmp_path, dirs_exist_ok=True)
    assert dino.Dino().notice() is None
    np.testing.assert_array_equal(
        dino.Dino().describe(photo()).values, extractor.describe(photo()).values
    )


def test_without_a_network_the_message_says_so(extractor, folder, tmp_path):
    environment = os.environ | {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path / "hub"),
        "COMS_VIZ_CACHE": str(tmp_path / "c"),
    }
    command = [sys.executable, "-m", "coms_viz", "evaluate", folder, "--preset", "dino"]
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert run.returncode == 1
    assert "will download" in run.stderr
    assert "out of reach" in run.stderr


def test_without_the_extra_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(dino, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[dino\]"'):
        dino.Dino().describe(photo())
