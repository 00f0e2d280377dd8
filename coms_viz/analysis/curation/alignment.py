"""Whether two thumbnails show one picture: align them, then correlate their fine detail."""

from functools import lru_cache

import cv2
import numpy as np

from coms_viz.arrays import Array, Matrix
from coms_viz.data import images

_COARSE, _FINE = 40, 96  # both thumbnails are squeezed to squares of these sides
_ZOOMS = 1.07 ** np.array([0, 1, -1, 2, -2, 3, -3, 4, -4])
_CORE = 24  # the centre of one, looked for in the other
_PROMISING, _CLEAR, _CERTAIN = 0.6, 0.8, 0.9
_LEAST_OVERLAP = 0.5
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 2e-3)


def likeness(first: bytes, second: bytes) -> float:
    """From 0 to 1, allowing for a crop, another size or tone, a slight turn and a mirror."""
    (coarse, fine), (other_coarse, other_fine) = _detail(first), _detail(second)
    views = [(other_coarse, other_fine), (cv2.flip(other_coarse, 1), cv2.flip(other_fine, 1))]
    direct = max(_agreement(fine, view, np.ones(fine.shape, bool)) for _, view in views)
    if direct > _CERTAIN:
        return direct
    placings = []
    for small, large in views:
        placings.append((*_place(coarse, small), small, large))
        if placings[-1][0] > _CLEAR:
            break
    match, warp, small, large = max(placings, key=lambda placing: placing[0])
    if match < _PROMISING:
        return max(direct, 0.0)
    try:
        warp = cv2.findTransformECC(coarse, small, warp, cv2.MOTION_AFFINE, _STOP, None, 1)[1]
    except cv2.error:  # it did not converge
        return max(direct, 0.0)
    scale = _FINE / _COARSE
    warp[:, 2] = scale * warp[:, 2] + (scale - 1) / 2 * (1 - warp[:, :2].sum(axis=1))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    moved = cv2.warpAffine(large, warp, fine.shape, flags=flags, borderValue=np.nan)
    return max(direct, _agreement(fine, moved, np.isfinite(moved)), 0.0)


@lru_cache(maxsize=64)
def _detail(thumbnail: bytes) -> tuple[Array, Array]:
    grey = cv2.imdecode(np.frombuffer(thumbnail, np.uint8), cv2.IMREAD_GRAYSCALE).astype(np.float32)
    return _band(images.resize(grey, _COARSE, _COARSE), 3), _band(
        images.resize(grey, _FINE, _FINE), 2
    )


def _band(image: Array, sigma: float) -> Array:
    """Detail at even contrast, so that one strong edge, such as a horizon, cannot decide."""
    detail = cv2.GaussianBlur(image, (0, 0), 0.7) - cv2.GaussianBlur(image, (0, 0), sigma)
    energy = cv2.blur(detail * detail, (9, 9))
    return detail / np.sqrt(energy + 0.1 * energy.mean() + 0.25)


def _place(reference: Array, other: Array) -> tuple[float, Matrix]:
    """The zoom and shift at which the centre of `reference` best matches `other`."""
    margin = (_COARSE - _CORE) // 2
    core = reference[margin:-margin, margin:-margin]
    best: tuple[float, Matrix] = (-1.0, np.eye(2, 3, dtype=np.float32))
    for side in np.rint(_COARSE * _ZOOMS).astype(int).tolist():
        matches = cv2.matchTemplate(cv2.resize(other, (side, side)), core, cv2.TM_CCORR_NORMED)
        _, match, _, place = cv2.minMaxLoc(matches)
        if match > best[0]:
            zoom = _COARSE / side
            x, y = (np.array(place) - margin + 0.5) * zoom - 0.5
            best = match, np.array([[zoom, 0, x], [0, zoom, y]], np.float32)
        if match > _CERTAIN:
            break
    return best


def _agreement(first: Array, second: Array, overlap: Array) -> float:
    if overlap.mean() < _LEAST_OVERLAP:
        return 0.0
    a, b = first[overlap], second[overlap]
    return float(a @ b / max(np.sqrt((a @ a) * (b @ b)), 1e-6))
