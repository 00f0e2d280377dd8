from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from coms_viz.analysis.search.atlas import make_atlas
from coms_viz.analysis.search.geometry import Geometry
from coms_viz.analysis.search.ranking import Index


def test_search_is_by_the_cosine_of_rooted_offsets_from_the_mean(scenes):
    offsets = scenes.vectors - scenes.vectors.mean(axis=0, dtype=float)
    parts = np.hsplit(np.sign(offsets) * np.abs(offsets) ** 0.5, [scenes.parts[0].size])
    marginals, copula = (cdist(part, part, "cosine") for part in parts)
    index, points = Index(scenes), Geometry(scenes).points(scenes.vectors)
    expected = 0.3 * marginals + 0.7 * copula
    found = index.combine(index.by_part(scenes.vectors))
    np.testing.assert_allclose(found**2, expected, atol=1e-4)
    np.testing.assert_allclose(cdist(points, points, "sqeuclidean") / 2, expected, atol=1e-4)


def test_the_map_keeps_a_search_s_first_result_near(scenes):
    index, places = Index(scenes), make_atlas(scenes).places
    first = np.argsort(index.combine(index.by_part(scenes.vectors)), axis=1)[:, 1:2]
    on_map = np.argsort(cdist(places, places), axis=1)[:, 1:11]
    assert np.mean((on_map == first).any(axis=1)) > 0.8


def test_a_dataset_of_one_picture_repeated_has_finite_points(scenes):
    repeated = np.tile(scenes.vectors[:1], (len(scenes), 1))
    same = replace(scenes, matrix=replace(scenes.matrix, vectors=repeated))
    assert not Geometry(same).compressed().any()
    assert Index(same).rank(scenes.vectors[0])[1].max() == 0
