"""The COMS paper's Figure 2: what each method keeps of one two-dimensional cloud."""

from dataclasses import dataclass

import numpy as np

from coms_viz.arrays import Matrix, Vector
from coms_viz.copula import grids
from coms_viz.copula.gaussian import GaussianCopula
from coms_viz.copula.marginals import normal_scores
from coms_viz.copula.sample import leaning
from coms_viz.signatures.codebooks import BagOfWords, Fisher

REACH = 3.0
EDGES = np.linspace(-REACH, REACH, 7)
FINE = np.linspace(-REACH, REACH, 49)
_ANGLES = np.linspace(0, 2 * np.pi, 6, endpoint=False)
# Stand-ins for models learned from other images: fixed, whatever this cloud does.
WORDS = np.vstack([np.zeros(2), 1.5 * np.c_[np.cos(_ANGLES), np.sin(_ANGLES)]])
GAUSSIANS = 1.1 * np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
GAUSSIAN_VARIANCE = 0.6


@dataclass(frozen=True, eq=False)
class Viewpoints:
    points: Matrix
    marginals: list[Vector]  # MEDA
    product: Matrix  # Multi-MEDA
    joint: Matrix  # COMS, on FINE
    lattice: Matrix
    words: Matrix  # on FINE, the share of the word that each place belongs to
    pulls: Matrix  # Fisher: where the points would move each Gaussian's mean


def viewpoints(cloud: Matrix, rho: float) -> Viewpoints:
    standard = (cloud - cloud.mean(axis=0)) / np.maximum(cloud.std(axis=0), 1e-9)
    leant = leaning(standard[:, 1], normal_scores(standard, margins="rank"), rho)
    points = np.clip(np.c_[standard[:, 0], leant], -REACH, REACH)
    lattice = np.histogram2d(points[:, 1], points[:, 0], EDGES)[0] / len(points)
    first, second = lattice.sum(axis=0), lattice.sum(axis=1)
    joint = grids.joint_grid(
        GaussianCopula.fit(points), *(grids.Curve.of(c, FINE) for c in points.T)
    )
    bag = BagOfWords(words=len(WORDS), model=(WORDS,))
    shares = bag.total(points, bag.assign(points)) / len(points)
    word_at = bag.assign(grids.mesh(FINE).reshape(-1, 2)).reshape(len(FINE), -1)
    mixture = (np.full(4, 0.25), GAUSSIANS, np.full((4, 2), GAUSSIAN_VARIANCE))
    claims = Fisher(words=4, model=mixture).assign(points)
    pulls = claims.T @ points / claims.sum(axis=0)[:, None]
    return Viewpoints(
        points, [first, second], np.outer(second, first), joint.z, lattice, shares[word_at], pulls
    )
