"""The patch tokens of a vision transformer, DINOv2, as local descriptors."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from coms_viz.arrays import Pixels
from coms_viz.data import images
from coms_viz.features import network, weights
from coms_viz.features.descriptors import Descriptors, Extractor, Measurements, Spots
from coms_viz.features.graph import PATCH
from coms_viz.progress import Progress, silent


@dataclass(frozen=True)
class Dino(Extractor):
    dimensions: int = 96
    side: int = 196  # a picture keeps its shape, and gets the area of this square
    folder: tuple[str, int] | None = field(default_factory=weights.chosen_folder)

    point_name: ClassVar[str] = "patch"
    dear: ClassVar[bool] = True

    @property
    def basis_name(self) -> str:
        return "dino"

    def notice(self) -> str | None:
        if self._on_disk():
            return None
        return (
            f"The dino preset will download {weights.MODEL} (88 MB) from Hugging Face, once."
            " No image is sent."
        )

    def prepare(self, progress: Progress = silent) -> None:
        self._network(progress)

    def measure(self, pixels: Pixels) -> Measurements:
        pixels = self._resized(pixels)
        height, width = pixels.shape[:2]
        y, x = (np.mgrid[: height // PATCH, : width // PATCH].reshape(2, -1) + 0.5) * PATCH
        spots = Spots(x / width, y / height, np.full(len(x), PATCH / width))
        tokens = self._network().tokens(pixels)
        return Measurements(tokens[1:], spots, overall=tokens[0])

    def project(self, measured: Measurements) -> Descriptors:
        """Rounded as the cache stores them, so that no result depends on what it holds."""
        exact = super().project(measured)
        return replace(exact, values=exact.values.astype(np.float16).astype(np.float32))

    def seconds_for(self, pixels: Pixels) -> float:
        """What `measure` would take on one core of this machine."""
        return network.seconds_for(self._resized(pixels))

    def _resized(self, pixels: Pixels) -> Pixels:
        return images.to_area(pixels, self.side**2, multiple=PATCH, least=2 * PATCH)

    def _on_disk(self) -> Path | None:
        return weights.on_disk(self.folder[0] if self.folder else None)

    def _network(self, progress: Progress = silent) -> network.Network:
        return network.load(self._on_disk() or weights.download(progress))
