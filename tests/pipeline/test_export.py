import io
import json

import numpy as np

from coms_viz.pipeline.export import signatures_file
from coms_viz.pipeline.presets import find_presets
from tests.pictures import load_corpus


def test_a_signatures_file_keeps_format_1_and_names_its_presets_versions(folder):
    written = signatures_file(load_corpus(folder, "paper+dense"), find_presets("paper+dense"))
    saved = np.load(io.BytesIO(written))
    assert set(saved) == {"paths", "labels", "signatures", "settings", "format_version"}
    assert saved["format_version"] == 1
    settings = json.loads(saved["settings"].item())
    assert settings["preset"] == "paper+dense"
    assert settings["versions"] == {"paper": 2, "dense": 2}
    assert [part["stop"] for part in settings["parts"]] == [360, 990, 3120, 10050]
