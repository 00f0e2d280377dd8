"""Sklar's theorem on pixels: a photo's colours given another copula, or other marginals."""

from functools import cached_property

import cv2
import numpy as np
from scipy.special import ndtr

from coms_viz.arrays import Array, Matrix, Pixels, Vector
from coms_viz.copula.gaussian import correlation
from coms_viz.copula.marginals import normal_scores
from coms_viz.copula.sample import leaning
from coms_viz.data import images

CHANNELS = ("lightness", "green to red", "blue to yellow")
_AREA = 520 * 330
_BINS = 32


class Colours:
    """A photo as a sample with one row of Lab values for each pixel."""

    def __init__(self, pixels: Pixels) -> None:
        small = images.to_area(pixels, min(_AREA, pixels.shape[0] * pixels.shape[1]))
        self.shape = small.shape
        self.lab = cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_RGB2Lab).reshape(-1, 3)
        self.shown = np.random.default_rng(0).permutation(len(self.lab))[:900]

    @cached_property
    def scores(self) -> Matrix:
        return normal_scores(self.lab, margins="rank")

    @cached_property
    def rho(self) -> float:
        """Of lightness and blue to yellow."""
        return float(correlation(self.scores)[0, 2])

    @property
    def is_faint(self) -> bool:
        """Whether it has too little blue and yellow for their places to matter."""
        return bool(self.lab[:, 2].std() < 4)

    def with_rho(self, rho: float) -> Matrix:
        """The same blue-to-yellow values, dealt out so that they follow lightness by `rho`."""
        return np.c_[self.lab[:, :2], leaning(self.lab[:, 2], self.scores[:, ::2], rho)]

    def with_marginals(self, other: Colours, share: float) -> Matrix:
        """Each pixel keeps its ranks, and moves by `share` to the other's values at those ranks."""
        places = (ndtr(self.scores) * len(other.lab)).astype(int).clip(0, len(other.lab) - 1)
        theirs = np.take_along_axis(other.ordered, places, axis=0)
        return self.lab + np.float32(share) * (theirs - self.lab)

    @cached_property
    def ordered(self) -> Matrix:
        return np.sort(self.lab, axis=0)

    def picture(self, lab: Matrix) -> Pixels:
        return as_rgb(lab.reshape(self.shape))


def as_rgb(lab: Array) -> Pixels:
    """A colour that no screen can show becomes a near one that it can."""
    rgb = cv2.cvtColor(lab.astype(np.float32), cv2.COLOR_Lab2RGB)
    return np.rint(255 * rgb.clip(0, 1)).astype(np.uint8)


def edges_for(*photos: Colours) -> Matrix:
    """(3, bins + 1): each channel's bins, wide enough for all of these photos."""
    ends = np.array(
        [one.ordered[[len(one.lab) // 500, -1 - len(one.lab) // 500]] for one in photos]
    )
    return np.linspace(ends[:, 0].min(axis=0) - 1, ends[:, 1].max(axis=0) + 1, _BINS + 1).T


def histograms(lab: Matrix, edges: Matrix) -> list[Vector]:
    spans = zip(lab.T, edges, strict=True)
    return [np.histogram(own, _BINS, (e[0], e[-1]))[0] / len(lab) for own, e in spans]
