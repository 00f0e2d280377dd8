import numpy as np
import pytest
from scipy import integrate, stats

from coms_viz import GaussianCopula, InputError, PairCopula
from coms_viz.copula.families import FAMILIES
from coms_viz.copula.goodness import compare_families, empirical_copula
from coms_viz.copula.grids import mesh

DEPENDENT = [name for name in FAMILIES if name != "indep"]
MEMBERS = {
    PairCopula.with_tau(name, tau, rotation=rotation)
    for name in FAMILIES
    for tau in (-0.6, 0.4)
    for rotation in (0, 90, 180, 270)
}


def debye(theta):
    return integrate.quad(lambda t: t / np.expm1(t), 0, theta)[0] / theta


CLOSED_TAU = {
    "gaussian": lambda rho: 2 / np.pi * np.arcsin(rho),
    "student": lambda rho: 2 / np.pi * np.arcsin(rho),
    "clayton": lambda theta: theta / (theta + 2),
    "gumbel": lambda theta: 1 - 1 / theta,
    "frank": lambda theta: 1 - 4 / theta * (1 - debye(theta)),
    "joe": lambda t: 1 - 4 * sum(1 / (k * (t * k + 2) * (t * (k - 1) + 2)) for k in range(1, 9999)),
}


@pytest.mark.parametrize("copula", sorted(MEMBERS, key=repr), ids=repr)
def test_axioms_hold_and_the_density_is_the_cdf_s_derivative(copula):
    axis = np.linspace(0, 1, 11)
    cdf = copula.cdf(mesh(axis))
    np.testing.assert_allclose([cdf[0], cdf[:, 0]], 0, atol=1e-6)
    np.testing.assert_allclose([cdf[-1], cdf[:, -1]], [axis, axis], atol=1e-6)
    assert np.diff(np.diff(cdf, axis=0), axis=1).min() > -1e-8
    u, h = mesh(axis[1:-1]), 1e-3
    corners = sum(a * b * copula.cdf(u + np.array([a, b]) * h) for a in (-1, 1) for b in (-1, 1))
    np.testing.assert_allclose(corners / (4 * h * h), copula.pdf(u), rtol=5e-3, atol=1e-4)


@pytest.mark.parametrize("family", DEPENDENT)
@pytest.mark.parametrize("tau", [-0.85, 0.2, 0.85])
def test_tau_matches_its_closed_form_and_the_sample(family, tau):
    copula = PairCopula.with_tau(family, tau)
    assert CLOSED_TAU[family](abs(copula.parameters[0])) == pytest.approx(abs(tau), abs=1e-4)
    sample = copula.sample(4000, seed=0)
    assert stats.kendalltau(*sample.T).statistic == pytest.approx(tau, abs=0.03)
    assert stats.spearmanr(sample).statistic == pytest.approx(copula.spearman, abs=0.04)


def test_tail_dependence_matches_closed_forms_and_turns_with_the_copula():
    assert PairCopula("clayton", (2,)).tails[0, 0] == pytest.approx(2**-0.5)
    assert PairCopula("gumbel", (2,)).tails[1, 1] == pytest.approx(2 - 2**0.5)
    turned, q = PairCopula("clayton", (2,), 90), 1e-4
    high_low = (q - turned.cdf(np.array([1 - q, q]))) / q
    assert turned.tails[1, 0] == pytest.approx(high_low, abs=1e-3)


@pytest.mark.parametrize("family", DEPENDENT)
def test_selection_recovers_the_true_family(family):
    truth = PairCopula.with_tau(family, 0.5)
    best = [compare_families(truth.sample(2000, seed=seed)).fits[0].copula for seed in range(10)]
    assert sum((found.family, found.rotation) == (family, 0) for found in best) >= 9


def test_the_empirical_copula_counts_points():
    u = np.array([[0.2, 0.8], [0.4, 0.2], [0.6, 0.4], [0.8, 0.6]])
    assert empirical_copula(u, np.array([0.3, 0.7])).tolist() == [[0, 0.25], [0, 0.5]]


@pytest.mark.parametrize(
    ("family", "words"),
    [("gaussian", "fits well"), ("clayton", "Clayton ranks first"), ("indep", "independence")],
)
def test_the_verdict_is_in_plain_words(family, words):
    assert words in compare_families(PairCopula.with_tau(family, 0.5).sample(1000, seed=1)).verdict


def test_a_constant_dimension_is_called_out():
    assert "share one value" in compare_families(np.c_[np.arange(50), np.zeros(50)]).verdict


POINTS = PairCopula.with_tau("gaussian", 0.7).sample(60, seed=0)


@pytest.mark.parametrize(
    "call",
    [
        lambda: PairCopula.fit("gaussian", np.c_[POINTS, POINTS[:, 0]]),
        lambda: PairCopula.fit("gaussian", POINTS.T),
        lambda: PairCopula.fit("gaussian", POINTS * 3),
        lambda: PairCopula.fit("gaussian", POINTS[:9]),
        lambda: PairCopula.fit("gaussian", np.r_[POINTS, [[np.nan, 0.5]]]),
        lambda: PairCopula.fit("gaussian", np.full((20, 2), 0.5)),
        lambda: PairCopula.fit("normal", POINTS),
        lambda: PairCopula.with_tau("frank", 0.95),
        lambda: PairCopula.with_tau("clayton", -0.99),
        lambda: PairCopula.with_tau("student", 0.5, freedom=0.5),
        lambda: PairCopula.with_tau("joe", 0.5, rotation=45),
        lambda: PairCopula("gumbel"),
        lambda: PairCopula("gumbel", (0.5,)),
        lambda: PairCopula("gumbel", (2,)).pdf([0.1, 0.2, 0.3, 0.4]),
        lambda: PairCopula("gumbel", (2,)).cdf([[0.1, 2]]),
        lambda: PairCopula("gumbel", (2,)).sample(-1),
        lambda: compare_families(POINTS[:9]),
        lambda: GaussianCopula.bivariate(1.5),
        lambda: GaussianCopula.bivariate(0.5).pdf([np.nan, 0.5]),
        lambda: GaussianCopula([[1, 2], [2, 1]]),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(InputError):
        call()
