"""Signatures as a file that NumPy opens without pickle."""

import io
import json
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from coms_viz.pipeline.corpus import Corpus
from coms_viz.pipeline.presets import Preset
from coms_viz.signatures.encoder import columns
from coms_viz.signatures.kernels import widen

FORMAT_VERSION = 1


def signatures_file(corpus: Corpus, presets: Sequence[Preset]) -> bytes:
    settings = {
        "preset": "+".join(preset.name for preset in presets),
        "versions": {preset.name: preset.version for preset in presets},
        "descriptors": [
            {
                "basis": preset.extractor.basis_name,
                "basis_digest": preset.extractor.projection.digest,
                **{k: v for k, v in vars(preset.extractor).items() if isinstance(v, int | str)},
            }
            for preset in presets
        ],
        "coms": [asdict(preset.coms) for preset in presets],
        "parts": [
            {"name": part.name, "start": span.start, "stop": span.stop}
            for part, span in zip(corpus.parts, columns(corpus.parts), strict=True)
        ],
    }
    buffer = io.BytesIO()
    np.savez(
        buffer,
        allow_pickle=False,
        paths=np.array([item.path for item in corpus.items]),
        labels=np.array([";".join(item.labels) for item in corpus.items]),
        signatures=widen(corpus.vectors),
        settings=np.array(json.dumps(settings)),
        format_version=np.array(FORMAT_VERSION),
    )
    return buffer.getvalue()
