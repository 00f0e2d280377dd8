"""Likelihood maps: where a scene's tuples suit an object's model better than the scene's own."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from coms_viz.appearance.arrangement import ENOUGH, arrange
from coms_viz.appearance.model import ObjectModel, check_points, common_space
from coms_viz.appearance.points import OBJECT_SIDE, Points, find_points, make_tuples, training_views
from coms_viz.appearance.settings import Appearance
from coms_viz.arrays import Matrix, Pixels
from coms_viz.data import images

_ZOOMS = 2 ** (np.arange(-12, 4) / 3)  # of the scene
_USUAL_ZOOM = 1.3  # larger ones are slow, and tried only if the object is not found without them
_CELL = 4
_WINDOW = 0.2 * OBJECT_SIDE
_CLIP = (-1, 8)  # of a point's log-likelihood ratio, so that occlusion cannot veto a place
_SMALLEST_EXAMPLE = 24


@dataclass(frozen=True, eq=False)
class Level:
    """The scene at one zoom."""

    zoom: float
    shape: tuple[int, ...]
    points: Points


@dataclass(frozen=True, eq=False)
class LikelihoodMap:
    model: ObjectModel
    values: Matrix  # over the scene, coarser than its pixels

    @property
    def relative(self) -> Matrix:
        return self.values / max(self.values.max(), 1e-12)

    @property
    def peak(self) -> tuple[float, float]:
        """As shares of the scene's width and height."""
        y, x = (
            np.add(np.unravel_index(self.values.argmax(), self.values.shape), 0.5)
            / self.values.shape
        ).tolist()
        return x, y


class Sighting:
    """An example's points and a scene's at every scale, and whether the one is in the other."""

    def __init__(self, example: Pixels, scene: Pixels, settings: Appearance) -> None:
        colour = settings.colour and _has_colour(example) and _has_colour(scene)
        self.settings = replace(settings, colour=colour, for_scenes=True)
        self.scene, self.example = scene, images.to_area(example, OBJECT_SIDE**2)
        self.views = training_views(self.example, self.settings)
        # Enlarging a tiny region would make corners of its pixels.
        check_points(
            len(self.views[0]) if min(example.shape[:2]) >= _SMALLEST_EXAMPLE else 0, "object"
        )
        side = (scene.shape[0] * scene.shape[1]) ** 0.5
        zooms = [zoom for zoom in _ZOOMS.tolist() if side * zoom > 0.75 * OBJECT_SIDE] or [
            OBJECT_SIDE / side
        ]
        usual = [zoom for zoom in zooms if zoom < _USUAL_ZOOM] or zooms
        self.levels = [self._level(zoom) for zoom in usual]
        check_points(max(len(level.points) for level in self.levels), "scene")
        self.space = common_space(
            self.views + [level.points for level in self.levels], self.settings
        )
        fits = [self._arrange(level) for level in self.levels]
        for zoom in zooms[len(usual) :]:
            if max(agreeing for agreeing, _ in fits) < ENOUGH:
                self.levels.append(self._level(zoom))
                fits.append(self._arrange(self.levels[-1]))
        self.agreeing, outline = max(fits, key=lambda fit: fit[0])
        self.found = self.agreeing >= ENOUGH
        self.outline: Matrix | None = (
            outline if self.found else None
        )  # corners, as shares of the scene

    def likelihood(self, k: int) -> LikelihoodMap:
        """The smoothed sum of clipped log-likelihood ratios, at each place's best scale."""
        settings = replace(self.settings, k=k)
        model = ObjectModel.fit(self.views, self.space, settings)
        everywhere = [level.points for level in self.levels]
        background = ObjectModel.fit(
            everywhere, self.space, replace(settings, density="mixture", gaussians=3)
        )
        height, width = (max(side // _CELL, 1) for side in self.scene.shape[:2])
        best = np.zeros((height, width))
        for level in self.levels:
            if not len(points := level.points):
                continue
            tuples = make_tuples(points.places, k)
            ratios = model.log_likelihoods(points.values, tuples) - background.log_likelihoods(
                points.values, tuples
            )
            shape = (level.shape[0] // _CELL + 1, level.shape[1] // _CELL + 1)
            x, y = (points.places[tuples].mean(axis=1) // _CELL).astype(int).T
            votes = np.clip(ratios / k, *_CLIP) * len(points) / len(tuples)
            sums = np.bincount(y * shape[1] + x, votes, shape[0] * shape[1]).reshape(shape)
            smooth = cv2.GaussianBlur(sums, (0, 0), _WINDOW / _CELL, borderType=cv2.BORDER_CONSTANT)
            best = np.maximum(best, cv2.resize(smooth, (width, height)))
        return LikelihoodMap(model, best)

    def _level(self, zoom: float) -> Level:
        pixels = images.rescale(self.scene, zoom)
        return Level(zoom, pixels.shape[:2], find_points(pixels, self.settings))

    def _arrange(self, level: Level) -> tuple[int, Matrix]:
        places = np.vstack([view.places for view in self.views])
        example = Points(places, self.space(np.vstack([view.values for view in self.views])))
        fit = arrange(example, Points(level.points.places, self.space(level.points.values)))
        height, width = self.example.shape[:2]
        corners = np.array([[0, 0, 1], [width, 0, 1], [width, height, 1], [0, height, 1]])
        return fit.agreeing, corners @ fit.warp.T / level.shape[::-1]


def _has_colour(pixels: Pixels) -> bool:
    return bool(np.ptp(pixels[::4, ::4], axis=2).mean() > 1)
