"""DINOv2 on ONNX Runtime, in the fastest way that gives right answers on this machine."""

import contextlib
import hashlib
import logging
import os
import platform
import threading
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from coms_viz.arrays import Array, Matrix, Pixels
from coms_viz.data import images
from coms_viz.errors import InputError
from coms_viz.features import graph
from coms_viz.features.graph import PATCH, WIDTH, Weights
from coms_viz.features.weights import MODEL
from coms_viz.locations import SAMPLE_SCENES, cache_folder

_CPU = "CPUExecutionProvider"
_GPUS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider")
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255
_TRAINED_GRID = 37
_LEAST_COSINE = 0.98  # to the float tokens; sound 8-bit products give over 0.99
_lock = threading.Lock()
_log = logging.getLogger("coms_viz")


class Network:
    """It reads one picture at a time, as 8-bit scales are taken from the whole input."""

    def __init__(self, weights: Weights, provider: str = _CPU, *, quantised: bool = False) -> None:
        runtime = _runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # each core has a worker of its own
        options.enable_mem_pattern = False  # DirectML forbids it, and pictures' shapes vary
        model = graph.build(weights, quantised=quantised)
        self.quantised = quantised
        self._session = runtime.InferenceSession(model, options, providers=[provider])
        self.provider: str = self._session.get_providers()[0]  # the CPU, if a GPU failed to start
        places = weights("embeddings.position_embeddings", (1, 1 + _TRAINED_GRID**2, WIDTH))[0]
        self._class_token = places[:1] + weights("embeddings.cls_token", (1, 1, WIDTH))[0]
        bias = weights("embeddings.patch_embeddings.projection.bias", (WIDTH,))
        # OpenCV resizes at most 128 channels at once.
        self._places = np.dsplit((places[1:] + bias).reshape(_TRAINED_GRID, -1, WIDTH), 3)
        self._offsets = lru_cache(32)(self._offsets_of)

    def tokens(self, pixels: Pixels) -> Matrix:
        """The class token, then each patch's. A row has unit length, and holds every layer's."""
        rows, columns = (side // PATCH for side in pixels.shape[:2])
        scaled = ((pixels - _MEAN) / _DEVIATION).reshape(rows, PATCH, columns, PATCH, 3)
        patches = np.zeros((1, 1 + rows * columns, 3 * PATCH**2), np.float32)
        patches[0, 1:] = scaled.transpose(0, 2, 4, 1, 3).reshape(rows * columns, -1)
        inputs = {"patches": patches, "offsets": self._offsets(rows, columns)}
        layers = np.concatenate(self._session.run(None, inputs))
        return np.hstack(layers / np.sqrt(len(layers) * np.vecdot(layers, layers))[..., None])

    def _offsets_of(self, rows: int, columns: int) -> Array:
        places = [
            cv2.resize(p, (columns, rows), interpolation=cv2.INTER_CUBIC) for p in self._places
        ]
        return np.vstack([self._class_token, np.dstack(places).reshape(-1, WIDTH)])[None]


def load(path: Path) -> Network:
    with _lock:
        return _fastest_sound(path, path.stat().st_mtime_ns)


def seconds_for(pixels: Pixels) -> float:
    """One picture's time on one core. It needs no download, as any weights take as long."""
    network = Network(lambda _, shape: np.full(shape, 0.01, np.float32), quantised=True)
    times = []
    for _ in range(3):
        started = time.perf_counter()
        network.tokens(pixels)
        times.append(time.perf_counter() - started)
    return min(times)


def stored_weights(path: Path) -> Weights:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        arrays = load_file(path)
    except (SafetensorError, OSError, TypeError) as error:
        raise InputError(
            f"The dino model's {path.name} cannot be read ({error}). Replace it in the folder of"
            " COMS_VIZ_DINO or, if that is not set, delete the model from Hugging Face's cache."
        ) from error

    def weights(name: str, shape: tuple[int, ...]) -> Array:
        if name not in arrays or arrays[name].shape != shape:
            raise InputError(f"The folder in COMS_VIZ_DINO holds another model than {MODEL}.")
        return arrays[name].astype(np.float32, copy=False)

    return weights


@lru_cache(maxsize=1)
def _fastest_sound(path: Path, changed: int) -> Network:
    """A GPU, else 8 bits, else float. What agrees with float is not checked again."""
    weights, runtime = stored_weights(path), _runtime()
    for provider in [*(p for p in _GPUS if p in runtime.get_available_providers()), _CPU]:
        # The name of the machine counts, as a cluster's machines may share a home folder.
        facts = (platform.node(), platform.machine(), runtime.__version__, provider, path, changed)
        digest = hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
        mark = cache_folder() / f"dino-checked-{digest}"
        network = Network(weights, provider, quantised=provider == _CPU)
        if network.provider == provider and (os.path.exists(mark) or _agrees(network, weights)):
            with contextlib.suppress(OSError):
                mark.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                mark.touch()
            return network
    _log.warning("This processor's 8-bit results are off, so dino runs in float, and more slowly.")
    return Network(weights)


def _agrees(network: Network, weights: Weights) -> bool:
    photo = images.decode(min(SAMPLE_SCENES.glob("*/*.jpg")).read_bytes()).pixels
    pixels = images.to_area(photo, (10 * PATCH) ** 2, multiple=PATCH)
    cosines = np.vecdot(network.tokens(pixels), Network(weights).tokens(pixels))
    return bool(cosines.mean() > _LEAST_COSINE)


def _runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is read on import
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows' own kind ignores the variable
    return onnxruntime
