"""The patch tokens of a vision transformer, DINOv2, as local descriptors."""

import os
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from coms_viz.arrays import Matrix, Pixels
from coms_viz.data import images
from coms_viz.errors import InputError
from coms_viz.features.descriptors import Extractor, Measurements, Spots
from coms_viz.progress import Progress, silent

MODEL = "facebook/dinov2-small"
_FILES = ("config.json", "model.safetensors")
_LAYERS = (10, 12)  # the last knows what a patch shows; an earlier one still knows how it looks
_PATCH, _AREA, _WIDTH = 14, 224**2, 384
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255
_lock = threading.Lock()


def _chosen_folder() -> tuple[str, int] | None:
    """The user's own copy of the model, with its time of change so that no result is stale."""
    folder = os.environ.get("COMS_VIZ_DINO")
    if not folder:
        return None
    weights = Path(folder, _FILES[1])
    return str(Path(folder).absolute()), weights.stat().st_mtime_ns if weights.exists() else 0


@dataclass(frozen=True)
class Dino(Extractor):
    dimensions: int = 96
    folder: tuple[str, int] | None = field(default_factory=_chosen_folder)

    point_name: ClassVar[str] = "patch"
    batch_size: ClassVar[int] = 16

    @property
    def basis_name(self) -> str:
        return "dino"

    def notice(self) -> str | None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise InputError(
                "The dino preset needs an extra. With the pip that installed coms-viz, run"
                ' pip install ".[dino]" in the project\'s folder,'
                " or pip install torch transformers."
            )
        if self._local_folder():
            return None
        return (
            f"The dino preset will download {MODEL} (88 MB) from Hugging Face, once."
            " No image is sent."
        )

    def prepare(self, progress: Progress = silent) -> None:
        if self.notice():
            _download(progress)

    def measure(self, pixels: Pixels) -> Measurements:
        return self.measure_many([pixels])[0]

    def measure_many(self, pictures: Sequence[Pixels]) -> list[Measurements]:
        """Pictures keep their aspect ratio, so each batch holds pictures of one shape."""
        self.prepare()
        resized = [images.to_area(p, _AREA, multiple=_PATCH, least=2 * _PATCH) for p in pictures]
        by_shape = defaultdict(list)
        for index, pixels in enumerate(resized):
            by_shape[pixels.shape].append(index)
        results: dict[int, Measurements] = {}
        for (height, width, _), indices in by_shape.items():
            y, x = (np.mgrid[: height // _PATCH, : width // _PATCH].reshape(2, -1) + 0.5) * _PATCH
            spots = Spots(x / width, y / height, np.full(len(x), _PATCH / width))
            tokens = self._tokens(np.stack([resized[index] for index in indices]))
            results |= {i: Measurements(t, spots) for i, t in zip(indices, tokens, strict=True)}
        return [results[index] for index in range(len(pictures))]

    def _tokens(self, batch: Pixels) -> Matrix:
        import torch

        inputs = torch.from_numpy((batch - _MEAN) / _DEVIATION).permute(0, 3, 1, 2)
        with _lock, torch.inference_mode():
            network = _network(self._local_folder())
            layers = network(inputs.to(network.device), output_hidden_states=True).hidden_states
            tokens = (network.layernorm(layers[number][:, 1:]) for number in _LAYERS)
            units = [torch.nn.functional.normalize(layer, dim=-1) for layer in tokens]
            return (torch.cat(units, dim=-1) / len(units) ** 0.5).cpu().numpy()

    def _local_folder(self) -> str | None:
        from huggingface_hub import try_to_load_from_cache

        if self.folder:
            if not all(Path(self.folder[0], name).is_file() for name in _FILES):
                raise InputError(f"The folder in COMS_VIZ_DINO must hold {' and '.join(_FILES)}.")
            return self.folder[0]
        paths = [try_to_load_from_cache(MODEL, name) for name in _FILES]
        return os.path.dirname(paths[0]) if all(isinstance(path, str) for path in paths) else None


def _download(progress: Progress) -> None:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Reporter(tqdm):
        def display(self, *_: Any, **__: Any) -> None:
            progress("Downloading the model", self.n, max(self.total or 1, self.n))

    def reporter(**options: Any) -> tqdm:
        return Reporter(total=options.get("total"), leave=False)

    try:
        for name in _FILES:
            hf_hub_download(MODEL, name, tqdm_class=reporter)
    except Exception as error:  # the client's errors share no base class
        raise InputError(
            f"{MODEL} cannot be downloaded: huggingface.co is out of reach. Check the network, or "
            "set COMS_VIZ_DINO to a folder that holds the model."
        ) from error


@lru_cache(maxsize=1)
def _network(folder: str) -> Any:
    import torch
    from transformers import Dinov2Model, logging

    logging.disable_progress_bar()
    try:
        network = Dinov2Model.from_pretrained(folder, local_files_only=True, use_safetensors=True)
    except Exception as error:
        raise InputError(f"The files of the dino model cannot be loaded ({error}).") from error
    if network.config.hidden_size != _WIDTH:
        raise InputError(f"The folder in COMS_VIZ_DINO must hold {MODEL}, not a larger model.")
    return network.eval().to(torch.accelerator.current_accelerator(check_available=True) or "cpu")
