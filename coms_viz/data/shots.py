"""Where a video's shots begin: at cuts, and where a dissolve or a long take changes the scene."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise

import cv2
import numpy as np
from scenedetect import AdaptiveDetector, FrameTimecode

from coms_viz.arrays import Array, Mask, Matrix, Pixels, Vector
from coms_viz.data import images

# All in seconds.
_SHORTEST_SHOT = 0.25
_HELD = 0.15  # a frame that shows for longer is a still, as in a screen recording
_GLANCE = 0.25  # from one thumbnail to the next
_SHORTEST_SCENE, _SHORTEST_SPLIT, _LONGEST_SHOT = 1, 3, 300

_QUARTERS = np.array([0.25, 0.5, 0.75])
_SIDE = 16  # of a thumbnail
_UNLIKE = 0.4  # unrelated pictures lie about 0.9 apart, and a shift by 5% makes 0.2
_FLAT = 5  # grey levels; less contrast than this is mostly noise


def boundaries(frames: Iterable[tuple[float, float, Pixels]]) -> list[float]:
    """Each shot's start, and then the last one's end. A frame is its start, end and pixels."""
    detector = AdaptiveDetector(min_scene_len=0)
    cuts: list[float] = []
    times: list[float] = []  # of the frames that the detector has seen
    glances: list[float] = []
    thumbnails: list[Pixels] = []
    recent: deque[Pixels] = deque(maxlen=detector.window_width + 2)  # it reports a cut this late
    for start, end, pixels in frames:
        if not cuts:
            cuts.append(start)
        bgr = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
        # The detector looks for a change that stands out among its neighbours'.
        for _ in range(3 if end - start > _HELD else 1):
            recent.append(pixels)
            for cut in detector.process_frame(FrameTimecode(len(times), 25.0), bgr):
                is_new = times[cut.frame_num] - cuts[-1] >= _SHORTEST_SHOT
                if is_new and _differ(recent[0], recent[1]):
                    cuts.append(times[cut.frame_num])
            times.append(start)
        if not glances or start >= glances[-1] + _GLANCE or end - start > _HELD:
            glances.append(start)
            thumbnails.append(images.resize(pixels, _SIDE, _SIDE))
    if not cuts:
        return []
    starts = []
    for begin, stop in pairwise([*cuts, end]):
        starts.append(begin)
        first, last = bisect_left(glances, begin), bisect_left(glances, stop)
        while first < last:  # a bounded stretch at a time
            after = min(bisect_left(glances, glances[first] + _LONGEST_SHOT), last)
            edges = np.array([*glances[first:after], glances[after] if after < last else stop])
            rows = np.array([_detail(thumbnail) for thumbnail in thumbnails[first:after]])
            starts += [*_scene_changes(edges, rows), *glances[after : min(after + 1, last)]]
            first = after
    return [*starts, end]


def _differ(one: Pixels, other: Pixels) -> bool:
    """In a nearly grey picture, a codec's key frame changes the hues as much as a cut does."""
    return cv2.absdiff(*(images.resize(frame, _SIDE, _SIDE) for frame in (one, other))).mean() > 3


def _detail(thumbnail: Pixels) -> Vector:
    """Without the broad shading, such as sky above ground, that unrelated scenes share."""
    shades = thumbnail.astype(np.float32)
    return (shades - cv2.GaussianBlur(shades, (0, 0), 3)).ravel()


def _unlike(rows: Array, row: Vector) -> Mask:
    return (rows - row).var(axis=-1) > _UNLIKE * (rows.var(axis=-1) + row.var() + _FLAT**2)


def _scene_changes(edges: Vector, rows: Matrix) -> Iterator[float]:
    """Split until each part's middle frame stands for it. Row i shows from edge i to the next."""
    length, weights = edges[-1] - edges[0], np.diff(edges)
    early, middle, late = rows[np.searchsorted(edges, edges[0] + length * _QUARTERS, "right") - 1]
    unlike_seconds = weights[_unlike(rows, middle)].sum()
    # A middle that lies in a dissolve is somewhat like both of its scenes.
    if length <= _SHORTEST_SPLIT or (unlike_seconds < _SHORTEST_SCENE and not _unlike(early, late)):
        return
    # Binary segmentation: take the split that leaves the least variance within the two parts.
    before = edges[1:-1] - edges[0]
    centred = rows - np.average(rows, axis=0, weights=weights)
    sums = np.cumsum(centred * weights[:, None], axis=0)[:-1]
    gains = (sums**2).sum(axis=1) / (before * (length - before))
    gains[np.minimum(before, length - before) < _SHORTEST_SCENE] = 0
    if gains.any():
        split = int(gains.argmax()) + 1
        yield from _scene_changes(edges[: split + 1], rows[:split])
        yield float(edges[split])
        yield from _scene_changes(edges[split:], rows[split:])
