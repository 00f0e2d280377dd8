"""Fitting projection bases: the shipped ones on the sample photos, or a user's own."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from coms_viz.arrays import Pixels
from coms_viz.data.dataset import Item, scan
from coms_viz.errors import InputError
from coms_viz.features.basis import Basis, shipped_basis
from coms_viz.features.descriptors import Extractor, check_picture
from coms_viz.features.detectors import DETECTORS
from coms_viz.features.keypoints import DESCRIPTORS, Keypoints
from coms_viz.locations import SAMPLE_SCENES
from coms_viz.pipeline.dimensions import save_faces
from coms_viz.pipeline.presets import PRESETS

MOST_PICTURES = 120
_PER_PICTURE = 200


def fit_basis(extractor: Extractor, pictures: Iterable[Pixels]) -> Basis:
    """The basis and the percentiles behind MEDA's bin edges, from these pictures alone."""
    random = np.random.default_rng(0)
    values, added = [], []
    for pixels in pictures:
        measured = extractor.measure(pixels)
        some = random.permutation(len(measured.values))[:_PER_PICTURE]
        if len(some):
            values.append(measured.values[some])
            added += [] if measured.added is None else [measured.added[some]]
    if not values:
        raise InputError("None of the images has descriptors to fit a basis to.")
    extra = np.vstack(added) if added else None
    return Basis.fit(np.vstack(values), extra, extractor.dimensions, extractor.mirror_order())


def refitted(extractor: Extractor, items: Sequence[Item]) -> Extractor:
    some = items[:: -(-len(items) // MOST_PICTURES)]
    return replace(extractor, basis=fit_basis(extractor, _pictures(some)))


def rebuild_shipped() -> Iterator[str]:
    """Refit and save every shipped basis, yielding a line on each."""
    extractors = [preset.extractor for preset in PRESETS.values()]
    extractors += [Keypoints.of(detector, kind) for detector in DETECTORS for kind in DESCRIPTORS]
    pictures = list(_pictures(scan(SAMPLE_SCENES).items))
    for name, extractor in {e.basis_name: e for e in extractors}.items():
        try:
            fit_basis(extractor, pictures).save(name)
            shipped_basis.cache_clear()
            save_faces(extractor, pictures)
            yield f"{name}: rebuilt"
        except InputError as error:
            yield f"{name}: left as it was. {error}"


def _pictures(items: Iterable[Item]) -> Iterator[Pixels]:
    for item in items:
        with contextlib.suppress(InputError):
            pixels = item.picture().pixels
            check_picture(pixels)
            yield pixels
