"""Descriptors that are dear to compute, cached for every method to share."""

import io
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from coms_viz.data import limits
from coms_viz.features.descriptors import Descriptors, Spots
from coms_viz.pipeline.products import STORED, Described, Subject

_CACHE_SHARE = 0.2  # for one dataset's descriptors, so that they don't push its other results out
_BYTES_EACH = 54_000  # at most, with what SQLite adds


@dataclass(frozen=True)
class Kept(Described):
    def compute(self, subject: Subject) -> bytes:
        found, buffer = subject.descriptors(self.extractor), io.BytesIO()
        np.savez(
            buffer,
            values=found.values.astype(STORED),
            spots=[found.spots.x, found.spots.y, found.spots.radius],
            whole=[found.mean] if found.overall is None else [found.mean, found.overall],
        )
        return buffer.getvalue()

    def restore(self, stored: bytes) -> Descriptors:
        with np.load(io.BytesIO(stored)) as arrays:
            values, spots = arrays["values"].astype(np.float32), Spots(*arrays["spots"])
            return Descriptors(values, spots, self.extractor.space, *arrays["whole"])


def with_room(digests: Iterable[str]) -> set[str]:
    """The pictures whose descriptors may be cached. They are the same ones on every pass."""
    return set(sorted(digests)[: int(_CACHE_SHARE * limits.cache_bytes() / _BYTES_EACH)])
