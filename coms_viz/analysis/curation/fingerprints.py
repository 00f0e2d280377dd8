"""What is kept of each thumbnail to find its copies, however they were cropped or turned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from coms_viz.arrays import Array, Indices, Mask, Matrix, Vector
from coms_viz.data import images
from coms_viz.data.dataset import Dataset
from coms_viz.pipeline import workers
from coms_viz.pipeline.cache import Cache, make_key
from coms_viz.pipeline.corpus import thumbnails
from coms_viz.pipeline.digests import digests
from coms_viz.pipeline.extraction import product_key
from coms_viz.pipeline.products import Thumbnail
from coms_viz.pipeline.versions import code_version
from coms_viz.progress import Progress

_AREA, _KEYPOINTS, _SKETCH, _DIMENSIONS = 96**2, 64, 16, 32
# SIFT is 4 × 4 cells of 8 directions. A mirror reverses the cells' rows and the directions.
_MIRRORED = np.arange(128).reshape(4, 4, 8)[::-1, :, -np.arange(8)].ravel()
_HANDEDNESS: Vector = np.repeat(np.array([1, 1, -1, -1], np.float32), 32)
_WHOLE = np.dtype([("sketch", np.uint8, (_SKETCH, _SKETCH)), ("aspect", np.float64)])
_POINT = np.dtype([("place", np.complex64), ("frame", np.complex64), ("sift", np.uint8, 128)])
_BLOCK, _CHUNK, _FEW = 3000, 50, 200


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """Of several pictures. Places are complex numbers, in units of the root of the area."""

    sketches: Array  # (pictures, 16, 16): the whole picture, squeezed
    aspects: Vector  # width over height
    owners: Indices  # each keypoint's picture
    places: Vector
    frames: Vector  # a keypoint's size and direction
    mirrored: Mask  # whether its descriptor was mirrored, to give all the same handedness
    descriptors: Matrix

    @classmethod
    def join(cls, parts: Sequence[Fingerprints]) -> Fingerprints:
        return cls(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))

    @classmethod
    def unpack(cls, packed: Sequence[bytes], first: int) -> Fingerprints:
        """From `fingerprint`'s results for the pictures that are numbered from `first`."""
        whole = np.frombuffer(b"".join(own[: _WHOLE.itemsize] for own in packed), _WHOLE)
        points = np.frombuffer(b"".join(own[_WHOLE.itemsize :] for own in packed), _POINT)
        counts = [(len(own) - _WHOLE.itemsize) // _POINT.itemsize for own in packed]
        roots = points["sift"].astype(np.float32)
        roots /= np.maximum(roots.sum(axis=1, keepdims=True), 1)
        mirrored = np.sqrt(roots, out=roots) @ _HANDEDNESS < 0
        roots[mirrored] = roots[mirrored].take(_MIRRORED, axis=1)
        return cls(
            whole["sketch"],
            whole["aspect"],
            np.repeat(np.arange(first, first + len(packed), dtype=np.int32), counts),
            points["place"].copy(),
            points["frame"].copy(),
            mirrored,
            roots,
        )


def fingerprints_of(dataset: Dataset, progress: Progress) -> Fingerprints:
    """Each picture's is cached, so a dataset that grows costs only its new pictures."""
    blocks, axes, count, cache = [], None, len(dataset.items), Cache(dataset)
    blank = fingerprint(None)
    version = make_key(code_version(__name__), product_key(Thumbnail()))
    for start in range(0, count, _BLOCK):
        items = dataset.items[start : start + _BLOCK]
        keys = [make_key(version, digest) for digest in digests(items, cache)]
        known = dict(cache.read(keys))
        lacking = {key: item for key, item in zip(keys, items, strict=True) if key not in known}
        small = dict(zip(lacking, thumbnails(dataset, [*lacking.values()]), strict=True))
        for chunk in (
            workers.map_chunks(_describe, [*small.items()], _CHUNK, lambda t: (t[0], blank))
            if len(small) > _FEW
            else [_describe([*small.items()])]
        ):
            known.update(chunk)
            progress("Looking for copies", start + len(known), count)
        cache.write({key: known[key] for key, thumbnail in small.items() if thumbnail})
        block = Fingerprints.unpack([known[key] for key in keys], start)
        axes = _principal_axes(block.descriptors) if axes is None else axes
        blocks.append(replace(block, descriptors=(block.descriptors @ axes).astype(np.float16)))
    return Fingerprints.join(blocks)


def grey_of(thumbnail: bytes | None) -> Array:
    """A picture that can no longer be read is blank, and so matches nothing."""
    if not thumbnail:
        return np.zeros((_SKETCH, _SKETCH), np.uint8)
    return cv2.imdecode(np.frombuffer(thumbnail, np.uint8), cv2.IMREAD_GRAYSCALE)


def fingerprint(thumbnail: bytes | None) -> bytes:
    grey = grey_of(thumbnail)
    small = cv2.normalize(images.to_area(grey, _AREA, least=8), None, 0, 255, cv2.NORM_MINMAX)
    sift = cv2.SIFT_create(_KEYPOINTS, contrastThreshold=0.015, enable_precise_upscale=True)
    keypoints, found = sift.detectAndCompute(small, None)
    x, y, size, angle = np.reshape([(*p.pt, p.size, p.angle) for p in keypoints], (-1, 4)).T
    points = np.empty(len(keypoints), _POINT)
    points["place"] = (x + 0.5 + 1j * (y + 0.5)) / np.sqrt(small.size)
    points["frame"] = size * np.exp(1j * np.radians(angle))
    points["sift"] = found if keypoints else 0
    whole = images.resize(grey, _SKETCH, _SKETCH), small.shape[1] / small.shape[0]
    return np.array(whole, _WHOLE).tobytes() + points.tobytes()


def _describe(tasks: Sequence[tuple[bytes, bytes | None]]) -> list[tuple[bytes, bytes]]:
    return [(key, fingerprint(thumbnail)) for key, thumbnail in tasks]


def _principal_axes(descriptors: Matrix) -> Matrix:
    sample = descriptors[:: len(descriptors) // 20_000 + 1].astype(np.float32)
    sample -= sample.sum(axis=0) / max(len(sample), 1)
    return np.linalg.eigh(sample.T @ sample)[1][:, -_DIMENSIONS:]
