"""Harris points with their invariants and colour, and the tuples that they form."""

from dataclasses import dataclass
from itertools import combinations, permutations

import cv2
import numpy as np

from coms_viz.appearance.settings import Appearance
from coms_viz.arrays import Indices, Matrix, Pixels
from coms_viz.data import images
from coms_viz.features.detectors import ScaleSpace, harris
from coms_viz.features.invariants import rooted_invariants, sample

OBJECT_SIDE = 128  # an example is brought to this many pixels squared
NEIGHBOURS = 5
MOST_TUPLES = 20_000
_MOST_POINTS = 20_000
_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)).astype(np.float32)
_DARK = 10  # added to each channel, so that black is grey and not noise


@dataclass(frozen=True, eq=False)
class Points:
    places: Matrix  # (n, 2) pixels, the strongest first
    values: Matrix  # nine invariants for each scale, then two of colour

    def __len__(self) -> int:
        return len(self.places)


def find_points(pixels: Pixels, settings: Appearance) -> Points:
    grey = images.grey(pixels)
    sigmas, pixels_each = ((2.0, 4.0), 100) if settings.for_scenes else ((2.0,), 200)
    places = harris(ScaleSpace(grey), min(grey.size // pixels_each + 1, _MOST_POINTS))[:, :2]
    if not len(places):
        return Points(places, np.empty((0, 9 * len(sigmas) + 2 * settings.colour), np.float32))
    values = [rooted_invariants(grey, places, s, relight=settings.for_scenes) for s in sigmas]
    if settings.colour:
        mean = sample(cv2.filter2D(pixels, cv2.CV_32F, _DISC / _DISC.sum()), places) + _DARK
        red, green, blue = (mean / mean.sum(axis=1, keepdims=True)).T
        # The three normalised channels sum to one, so two contrasts hold all that they say.
        values.append(np.c_[(red - green) / 2**0.5, (red + green - 2 * blue) / 6**0.5])
    return Points(places, np.hstack(values))


def training_views(pixels: Pixels, settings: Appearance) -> list[Points]:
    """The example's points, then those of two stretched copies, as if it had turned a little."""
    height, width = pixels.shape[:2]
    views = []
    for stretch in ((1, 1), (0.8, 1), (1, 0.8) if settings.for_scenes else (1.2, 1)):
        found = find_points(
            images.resize(pixels, round(width * stretch[0]), round(height * stretch[1])), settings
        )
        views.append(Points(found.places / stretch, found.values))
    return views


def make_tuples(places: Matrix, k: int, *, every_order: bool = False) -> Indices:
    """(t, k) indices: each point with k - 1 of its nearest neighbours, and at most MOST_TUPLES."""
    from scipy.spatial import KDTree

    if k == 1 or len(places) < k:
        tuples = np.repeat(np.arange(len(places))[:, None], k, axis=1)
    else:
        count = min(NEIGHBOURS, len(places) - 1)
        near = KDTree(places).query(places, count + 1)[1]
        others = (permutations if every_order else combinations)(range(1, count + 1), k - 1)
        tuples = near[:, [(0, *chosen) for chosen in others]].reshape(-1, k)
    if len(tuples) > MOST_TUPLES:
        tuples = tuples[np.random.default_rng(0).permutation(len(tuples))[:MOST_TUPLES]]
    return tuples
