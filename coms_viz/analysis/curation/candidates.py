"""Pairs that may show one picture, each with a first guess at the warp between them."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from scipy.fft import dctn

from coms_viz.analysis.curation.fingerprints import Fingerprints
from coms_viz.analysis.search.neighbours import nearest_in_forest
from coms_viz.arrays import Array, Indices, Mask, Matrix, Vector
from coms_viz.progress import Progress

_SKETCHES_AGREE = 0.75
_FARTHEST_MATCH = 0.2  # squared distance between descriptors of unit length
_LEAST_MATCHES, _TRIED = 2, 3
_BLOCK = 8192
_SWAP = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 1.0]])
_QUARTER = np.array([[0, 1, 0], [-1, 0, 1], [0, 0, 1.0]])
_TURNS = [np.linalg.matrix_power(_QUARTER, k) @ m for m in (np.eye(3), _SWAP) for k in range(4)]


class Candidate(NamedTuple):
    first: int
    second: int
    warp: Matrix  # 3 × 3, from the first to the second, each as the unit square


def by_sketch(
    prints: Fingerprints, asked: Mask, new: Mask, groups: Indices, progress: Progress
) -> Iterator[Candidate]:
    """Whole pictures, at any proportions, turned by quarters or flipped. The likeliest first."""
    rows = np.flatnonzero(asked)
    sketches = prints.sketches[rows].astype(np.float32)
    frequency = np.hypot(*np.indices(sketches.shape[1:], np.float32))
    spectra = _unit(dctn(sketches, axes=(1, 2), norm="ortho") * frequency)
    # A flip changes only the signs of cosine coefficients, and a quarter turn transposes them too.
    sizes = np.abs(spectra[:, :8, :8])
    swapped = sizes.swapaxes(1, 2)
    invariant = np.triu(sizes + swapped) + np.tril(np.abs(sizes - swapped))
    first, second, _ = nearest_in_forest(
        _unit(invariant).reshape(-1, 64), groups[rows], 2, progress=progress, wanted=new[rows]
    )
    agreement = np.zeros((len(first), len(_TURNS)), np.float32)
    signs = np.where(np.arange(len(frequency)) % 2, -1, 1).astype(np.float32)[:, None]
    for start in range(0, len(first), _BLOCK):
        some = slice(start, start + _BLOCK)
        one, other = spectra[first[some]], spectra[second[some]]
        for turn in range(len(_TURNS)):
            agreement[some, turn] = np.einsum("nij,nij->n", one, other)
            one = one.swapaxes(1, 2) * signs
            one = one.swapaxes(1, 2) if turn == 3 else one
    agreement[:, 0] += 0.001  # a symmetric picture is taken as not turned
    best = agreement.max(axis=1)
    for at in np.argsort(-best, kind="stable")[: np.sum(best > _SKETCHES_AGREE)]:
        yield Candidate(rows[first[at]], rows[second[at]], _TURNS[agreement[at].argmax()])


def by_keypoints(
    prints: Fingerprints, asked: Mask, new: Mask, groups: Indices, progress: Progress
) -> Iterator[Candidate]:
    """Pictures whose matched keypoints agree on a zoom, turn and shift. The likeliest first."""
    points = np.flatnonzero(asked[prints.owners])
    descriptors = prints.descriptors if asked.all() else prints.descriptors[points]
    owners = prints.owners[points]
    one, other, _ = nearest_in_forest(
        descriptors, groups[owners], 2, _FARTHEST_MATCH, progress, wanted=new[owners]
    )
    one, other = points[one], points[other]
    mirror = prints.mirrored[one] != prints.mirrored[other]
    pair = (prints.owners[one].astype(np.int64) * len(asked) + prints.owners[other]) * 2 + mirror
    start, frame = (np.where(mirror, v[one].conj(), v[one]) for v in (prints.places, prints.frames))
    zoom, end = prints.frames[other] / frame, prints.places[other]
    order = np.lexsort((np.angle(zoom * np.exp(0.4j)), pair))
    kept = order[_supported(pair[order], start[order], end[order], zoom[order])]
    pairs, begins, votes = np.unique(pair[kept], return_index=True, return_counts=True)
    tried = np.zeros(len(asked), int)
    for at in np.argsort(-votes, kind="stable")[: np.sum(votes >= _LEAST_MATCHES)]:
        both = list(divmod(pairs[at] // 2, len(asked)))
        if tried[both].min() < _TRIED:
            tried[both] += 1
            own = kept[begins[at] : begins[at] + votes[at]]
            if (warp := _fit(start[own], end[own])) is not None:
                to_first, to_second = (np.diag([a**0.5, a**-0.5, 1]) for a in prints.aspects[both])
                flip = np.diag([1, -1 if pairs[at] % 2 else 1, 1])
                yield Candidate(both[0], both[1], np.linalg.inv(to_second) @ warp @ flip @ to_first)


def _supported(pair: Indices, start: Vector, end: Vector, zoom: Vector) -> Mask:
    """Which matches agree with one of the next few of the same pair of pictures."""
    supported = np.zeros(len(pair), bool)
    for step in range(1, 5):
        a = np.flatnonzero(pair[step:] == pair[:-step])
        b = a + step
        span = end[b] - end[a]
        agree = (
            (np.abs(zoom[b] / zoom[a] - 1) < 0.35)
            & (np.abs(span - (zoom[a] + zoom[b]) / 2 * (start[b] - start[a])) < 0.22 * np.abs(span))
            & (np.abs(span) > 0.05)
        )
        supported[a[agree]] = supported[b[agree]] = True
    return supported


def _fit(start: Vector, end: Vector) -> Matrix | None:
    source, target = (np.c_[v.real, v.imag] for v in (start, end))
    settings = {"ransacReprojThreshold": 0.03, "maxIters": 50}
    warp, inliers = cv2.estimateAffinePartial2D(source, target, **settings)
    if warp is None or len(np.unique(start[inliers.ravel() > 0])) < _LEAST_MATCHES:
        return None
    if len(start) >= 6:
        stretched, more = cv2.estimateAffine2D(source, target, **settings)
        if stretched is not None and more.sum() > inliers.sum() + 1:
            warp = stretched
    return np.vstack([warp, [0, 0, 1]])


def _unit(arrays: Array) -> Array:
    return arrays / (np.linalg.norm(arrays, axis=(1, 2), keepdims=True) + 1e-6)
