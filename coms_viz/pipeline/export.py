"""Signatures as a file that NumPy opens without pickle."""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import asdict
from typing import IO

import numpy as np

from coms_viz.pipeline.corpus import Corpus
from coms_viz.pipeline.presets import Preset
from coms_viz.signatures.encoder import columns
from coms_viz.signatures.kernels import widen

FORMAT_VERSION = 1
_ROWS = 1024


def signatures_file(corpus: Corpus, presets: Sequence[Preset]) -> bytes:
    write_signatures(corpus, presets, buffer := io.BytesIO())
    return buffer.getvalue()


def write_signatures(corpus: Corpus, presets: Sequence[Preset], target: IO[bytes]) -> None:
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
    arrays = {
        "paths": [item.path for item in corpus.items],
        "labels": [";".join(item.labels) for item in corpus.items],
        "settings": json.dumps(settings),
        "format_version": FORMAT_VERSION,
    }
    with zipfile.ZipFile(target, "w") as archive:
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, np.array(values), allow_pickle=False)
        # Block by block, as `savez` would need them all in memory.
        with archive.open("signatures.npy", "w", force_zip64=True) as member:
            header = {"descr": "<f4", "fortran_order": False, "shape": corpus.vectors.shape}
            np.lib.format.write_array_header_1_0(member, header)
            signatures = corpus.signatures()
            for start in range(0, len(corpus), _ROWS):
                member.write(widen(signatures[start : start + _ROWS]).tobytes())
