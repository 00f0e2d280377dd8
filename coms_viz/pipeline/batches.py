"""Descriptors that are dear to compute: made in batches, and cached for every method to share."""

import contextlib
from collections.abc import Mapping

import numpy as np

from coms_viz.errors import InputError
from coms_viz.features.basis import Space
from coms_viz.features.descriptors import Descriptors, Extractor, Spots, check_picture
from coms_viz.pipeline.cache import Cache, make_key
from coms_viz.pipeline.products import Subject
from coms_viz.pipeline.versions import code_version


def describe_together(subjects: Mapping[str, Subject], extractor: Extractor, cache: Cache) -> None:
    """Fill in the subjects' descriptors. They are given by content digest."""
    waiting = {
        make_key(code_version(type(extractor).__module__), extractor, digest): s
        for digest, s in subjects.items()
    }
    for key, stored in cache.read(list(waiting)):
        waiting.pop(key).described[extractor] = _unpack(stored, extractor.space)
    usable = {}
    for key, subject in waiting.items():
        with contextlib.suppress(InputError):  # raised again, and reported, when it is described
            check_picture(subject.picture.pixels)
            usable[key] = subject
    if not usable:
        return
    measured = extractor.measure_many([subject.picture.pixels for subject in usable.values()])
    fresh = {}
    for (key, subject), measurements in zip(usable.items(), measured, strict=True):
        with contextlib.suppress(InputError):
            subject.described[extractor] = descriptors = extractor.project(measurements)
            if subject.item.file.unchanged():
                fresh[key] = _pack(descriptors)
    cache.write(fresh)


def _pack(descriptors: Descriptors) -> bytes:
    spots = descriptors.spots
    rows = np.vstack([spots.x, spots.y, spots.radius, descriptors.values.T])
    return np.r_[descriptors.mean, rows.ravel()].astype(np.float32).tobytes()


def _unpack(stored: bytes, space: Space) -> Descriptors:
    mean, rest = np.split(np.frombuffer(stored, np.float32), [space.unprojected])
    rows = rest.reshape(3 + len(space), -1)
    return Descriptors(rows[3:].T, Spots(*rows[:3]), space, mean)
