"""Whether an object's points stand in a scene as they do in the example.

Tuples ignore layout, so the right kind of clutter raises a likelihood map too, but fails here.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from coms_viz.appearance.points import Points
from coms_viz.arrays import Matrix

ENOUGH = 7  # agreeing points; chance seldom gives more than 6
_BEST_MATCHES, _TOLERANCE = 80, 4


@dataclass(frozen=True, eq=False)
class Arrangement:
    agreeing: int
    warp: Matrix  # (2, 3), from the example's pixels to the scene's


def arrange(example: Points, scene: Points) -> Arrangement:
    """Match points that are each other's nearest, and fit one affine map to most of them."""
    nothing = Arrangement(0, np.eye(2, 3))
    if len(scene) < ENOUGH:
        return nothing
    matcher = cv2.BFMatcher(cv2.NORM_L2, crossCheck=True)
    matches = sorted(matcher.match(example.values, scene.values), key=lambda match: match.distance)
    source = example.places[[match.queryIdx for match in matches]]
    target = scene.places[[match.trainIdx for match in matches]]
    # One corner is in every training view, and must count once.
    distinct = np.sort(np.unique(source // 5, axis=0, return_index=True)[1])[:_BEST_MATCHES]
    if len(distinct) < ENOUGH:
        return nothing
    warp, agreeing = cv2.estimateAffine2D(
        source[distinct], target[distinct], ransacReprojThreshold=_TOLERANCE
    )
    if warp is None or not np.isfinite(warp).all() or np.linalg.det(warp[:, :2]) <= 0:
        return nothing
    most, least = np.linalg.svd(warp[:, :2], compute_uv=False)
    return Arrangement(int(agreeing.sum()), warp) if least > 0.55 and most < 1.45 else nothing
