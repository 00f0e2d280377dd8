"""Whether one picture is a copy of another. Thumbnails hide too much, so this reads the files."""

import cv2
import numpy as np

from coms_viz.analysis.curation.alignment import correlation, detail, overlay, refine
from coms_viz.arrays import Array, Mask, Matrix, Pixels
from coms_viz.data import images

_SAME_PICTURE, _NOISY_PICTURE = 0.85, 0.75  # least likenesses; the lower leaves less slack
_ALIGNED_AT, _JUDGED_AT = (128**2, 320**2), 256**2  # areas in pixels
_MOST_BEYOND = 0.03  # the share of a copy that the kept picture may lack
_EDGE_SLACK = 0.04, 0.13  # the share of an edge that may differ: at one size, and once resized
_SPECK = 0.003  # of the area
_MOST_CHROMA = 30  # levels of 255
_SIMPLE = 10  # the longest outline of a symbol, in multiples of its side


def copy_likeness(copy: Pixels, kept: Pixels, warp: Matrix) -> float:
    """The correlation of their detail, or 0 if `copy` shows anything that `kept` does not."""
    # Along each axis, the two are compared at the coarser one's resolution.
    spans = np.linalg.norm(warp[:2, :2].T * kept.shape[1::-1], axis=1)
    resized = np.abs(spans - copy.shape[1::-1]).max() > 2
    slack = _EDGE_SLACK[int(resized)]
    copy = images.resize(copy, *np.minimum(spans, copy.shape[1::-1]).round().astype(int))
    grey = to_grey(copy)
    if not _trimmed(warp) and is_symbol(to_grey(kept)):
        return 0.0
    # Most copies are whole, and their exact warp is better than any estimate.
    whole = np.abs(warp - warp.round()).max() < 0.01
    if whole and (found := _compare(copy, kept, warp.round(), slack)):
        return found
    for area in _ALIGNED_AT[: 1 + (grey.size > 1.5 * _ALIGNED_AT[1])]:
        small = images.to_area(grey, min(grey.size, area), least=16)
        warp = refine(small, to_grey(kept), warp)[0]
    return _compare(copy, kept, warp, slack)


def to_grey(pixels: Pixels) -> Array:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def content(grey: Array) -> Mask:
    """What is neither black nor white, as the corners of a turned picture are."""
    return (grey > 12) & (grey < 246)


def _compare(copy: Pixels, kept: Pixels, warp: Matrix, slack: float) -> float:
    moved, overlap = overlay(copy, kept, warp)
    grey, moved_grey = to_grey(copy), to_grey(moved)
    reached = cv2.dilate(overlap.astype(np.uint8), np.ones((11, 11), np.uint8)) > 0
    shown = content(grey)
    if overlap.mean() < 0.25 or (shown & ~reached).sum() > _MOST_BEYOND * shown.sum():
        return 0.0
    overlap = overlap & ~(_blank_corners(grey) | _blank_corners(moved_grey))
    area = min(grey.size / 2, _JUDGED_AT)
    a, b, inside = (
        images.to_area(v, area, least=16) for v in (grey, moved_grey, overlap.astype(np.uint8))
    )
    likeness = correlation(detail(a) * inside, detail(b) * inside)
    if likeness < _NOISY_PICTURE or _colour_change(copy, moved, overlap) > _MOST_CHROMA:
        return 0.0
    # Clipped tones can be matched in one direction only.
    limit = 1.2 if likeness >= _SAME_PICTURE else 0.7
    pairs = ((grey, moved_grey), (moved_grey, grey))
    return likeness if any(_worst_spot(*pair, overlap, slack) < limit for pair in pairs) else 0.0


def _blank_corners(grey: Array) -> Mask:
    """A speck of black in the very corner is missing data, not another subject."""
    corners = np.ix_([0, -1], [0, -1])
    if grey[corners].all():
        return np.zeros(grey.shape, bool)
    _, parts, stats, _ = cv2.connectedComponentsWithStats((grey == 0).astype(np.uint8))
    specks = [
        n for n in parts[corners].flat if n and stats[n, cv2.CC_STAT_AREA] < _SPECK * grey.size
    ]
    return cv2.dilate(np.isin(parts, specks).astype(np.uint8), np.ones((9, 9), np.uint8)) > 0


def _trimmed(warp: Matrix) -> bool:
    """Whether the warp does no more than cut a little off the sides."""
    starts, ends = warp[:2, 2], warp[:2].sum(axis=1)
    cuts = np.r_[starts, 1 - ends]
    return abs(warp[0, 1]) + abs(warp[1, 0]) < 0.02 and -0.01 < cuts.min() <= cuts.max() < 0.12


def is_page(grey: Array) -> bool:
    """Mostly blank paper, so that all its meaning may lie in a few small marks."""
    paper = np.median(grey)
    return bool(paper > 128 and np.mean(np.abs(grey - paper) < 25) > 0.6)


def is_symbol(grey: Array) -> bool:
    """A simple shape in a few flat tones is another when turned: 6 and 9, or two arrows."""
    steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    edges = steps > 0.15 * np.ptp(grey)
    left, top, width, height = cv2.boundingRect(edges.astype(np.uint8))
    box = np.s_[top : top + height, left : left + width]
    tones, shading = grey[box][~edges[box]], steps[box][~edges[box]] > 12
    if not tones.size or shading.mean() > 0.3:
        return False
    if np.sort(np.bincount(tones // 16))[-3:].sum() < 0.97 * tones.size:
        return False
    slopes = np.hypot(*np.gradient(np.float32(grey)))
    return slopes.sum() / np.ptp(grey) < _SIMPLE * max(width, height)


def _worst_spot(grey: Array, moved: Array, overlap: Mask, slack: float) -> float:
    """The largest difference, over what the pair's own noise and resampling would explain."""
    a, b = (cv2.GaussianBlur(v, (0, 0), 1.2) for v in (grey, moved))
    own, other = (
        np.cumsum(cv2.calcHist([v], [0], overlap.astype(np.uint8), [256], [0, 256])) for v in (a, b)
    )
    tones = np.searchsorted(own, other - np.diff(other, prepend=0) / 2).astype(np.float32)
    a, b = np.float32(a), cv2.LUT(b, tones)
    gap = (a - b) * overlap
    gap = np.abs(gap - cv2.blur(gap, (21, 21)))[overlap]
    edges = cv2.morphologyEx((a + b) / 2, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))[overlap]
    some = slice(None, None, len(gap) // 20_000 * 2 + 1)
    strong = edges[some] >= 0.3 * edges[some].max()
    slack += min(4 * np.median(gap[some][strong] / (edges[some][strong] + 1)), 0.3)
    return float((gap / (8 + 6 * np.median(gap[some]) + slack * edges)).max())


def _colour_change(copy: Pixels, moved: Pixels, overlap: Mask) -> float:
    """How far colours differ anywhere, beyond a cast and a change of saturation."""
    inside = images.resize(overlap.astype(np.uint8), 32, 32) > 0
    small = (images.resize(v, 32, 32).astype(np.float32)[inside] for v in (copy, moved))
    chromas = (v - v.mean(axis=1, keepdims=True) for v in small)
    pale, vivid = sorted((v - v.mean(axis=0) for v in chromas), key=np.linalg.norm)
    gain = max(np.vdot(pale, vivid) / (np.vdot(vivid, vivid) + 1), 0)
    return float(np.abs(pale - gain * vivid).max())
