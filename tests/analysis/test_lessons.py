import numpy as np
import pytest
from scipy import special, stats

from coms_viz.analysis.teaching.lessons import skewed
from coms_viz.analysis.teaching.viewpoints import viewpoints


@pytest.mark.parametrize("rho", [-0.9, 0, 0.6])
def test_leaning_sets_the_copula_and_leaves_the_marginals(rho):
    cloud = np.exp(np.random.default_rng(0).normal(size=(500, 2)) @ [[0.4, 0.2], [0, 0.3]])
    seen, other = viewpoints(cloud, rho), viewpoints(cloud, 0.3)
    scores = special.ndtri(stats.rankdata(seen.points, axis=0) / 501)
    assert np.corrcoef(scores.T)[0, 1] == pytest.approx(rho, abs=0.02)
    np.testing.assert_allclose(seen.marginals, other.marginals)
    np.testing.assert_allclose(seen.product, other.product)
    assert not np.allclose(seen.lattice, other.lattice)


def test_skewing_the_marginals_lowers_pearson_alone():
    (*_, straight, before), (*_, bent, after) = (skewed(0.9, skew, 0) for skew in (0, 0.8))
    assert bent < straight - 0.3
    assert after == pytest.approx(before) == pytest.approx(2 / np.pi * np.arcsin(0.9), abs=0.03)
