import numpy as np
import pytest
from scipy import stats
from statsmodels.distributions.copula.api import GaussianCopula as Oracle

from coms_viz import GaussianCopula
from coms_viz.copula import grids
from coms_viz.copula.shapes import SHAPES

R = np.array([[1, 0.6, -0.3], [0.6, 1, 0.1], [-0.3, 0.1, 1]])


def test_density_and_cdf_match_statsmodels():
    u = np.random.default_rng(0).uniform(0.02, 0.98, (8, 3))
    oracle = Oracle(R, k_dim=3)
    np.testing.assert_allclose(GaussianCopula(R).pdf(u), oracle.pdf(u), rtol=1e-9)
    np.testing.assert_allclose(GaussianCopula(R).cdf(u), oracle.cdf(u), atol=1e-4)


@pytest.mark.parametrize("rho", [-0.95, -0.3, 0, 0.7])
def test_the_bivariate_cdf_matches_scipy_on_and_off_the_medians(rho):
    u = grids.mesh(np.array([0.01, 0.3, 0.5, 0.9])).reshape(-1, 2)
    expected = stats.multivariate_normal(cov=[[1, rho], [rho, 1]]).cdf(stats.norm.ppf(u))
    np.testing.assert_allclose(GaussianCopula.bivariate(rho).cdf(u), expected, atol=1e-7)


@pytest.mark.parametrize("margins", ["kde", "rank"])
def test_fitting_recovers_r_whatever_the_marginals(margins):
    u = GaussianCopula(R).sample(8000, seed=0)
    sample = np.c_[stats.gamma.ppf(u[:, 0], 3), stats.t.ppf(u[:, 1], 4), u[:, 2]]
    np.testing.assert_allclose(
        GaussianCopula.fit(sample, margins=margins).correlation, R, atol=0.03
    )


def test_a_constant_dimension_correlates_with_nothing():
    sample = np.c_[np.random.default_rng(0).random((50, 2)), np.full(50, 0.1)]
    assert GaussianCopula.fit(sample).correlation[2].tolist() == [0, 0, 1]


def test_sklar_with_normal_marginals_gives_the_bivariate_normal():
    curve = SHAPES["normal"].curve()
    joint = grids.joint_grid(GaussianCopula.bivariate(0.5), curve, curve)
    expected = stats.multivariate_normal(cov=[[1, 0.5], [0.5, 1]]).pdf(grids.mesh(curve.at))
    np.testing.assert_allclose(joint.z, expected, atol=1e-4)


def test_an_ellipse_holds_its_share():
    ring = grids.ellipse(np.zeros(2), R[:2, :2], 0.9)
    distances = np.sum(ring @ np.linalg.inv(R[:2, :2]) * ring, axis=1)
    np.testing.assert_allclose(distances, stats.chi2.ppf(0.9, 2))


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_each_named_marginal_agrees_with_itself(shape):
    u = np.linspace(0.05, 0.95, 10)
    x = shape.quantile(u)
    np.testing.assert_allclose(shape.cdf(x), u, atol=1e-5)
    np.testing.assert_allclose(
        (shape.cdf(x + 1e-5) - shape.cdf(x - 1e-5)) / 2e-5, shape.density(x), atol=1e-5
    )
