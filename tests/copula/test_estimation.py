import numpy as np
import pytest
from scipy import optimize, stats

from coms_viz import PairCopula
from coms_viz.copula import bootstrap, extremes
from coms_viz.copula.estimation import intervals, likeliest, refitted
from coms_viz.copula.goodness import fit_families
from coms_viz.copula.ranks import Ranks


def elliptical(u, v, rho, freedom=None):
    shape, margin = [[1, rho], [rho, 1]], stats.t(freedom) if freedom else stats.norm
    joint = stats.multivariate_t(None, shape, freedom) if freedom else None
    z = margin.ppf(np.c_[u, v])
    return (joint or stats.multivariate_normal(None, shape)).logpdf(z) - margin.logpdf(z).sum(1)


def clayton(u, v, t):
    return np.log((1 + t) * (u * v) ** (-1 - t) * (u**-t + v**-t - 1) ** (-2 - 1 / t))


def gumbel(u, v, t):
    x, y = -np.log(u), -np.log(v)
    a = (x**t + y**t) ** (1 / t)
    return np.log(np.exp(-a) / (u * v) * (x * y) ** (t - 1) * a ** (1 - 2 * t) * (a + t - 1))


def frank(u, v, t):
    below = np.expm1(-t) + np.expm1(-t * u) * np.expm1(-t * v)
    return np.log(-t * np.expm1(-t) * np.exp(-t * (u + v)) / below**2)


def joe(u, v, t):
    s = (1 - u) ** t + (1 - v) ** t - ((1 - u) * (1 - v)) ** t
    return np.log(s ** (1 / t - 2) * ((1 - u) * (1 - v)) ** (t - 1) * (t - 1 + s))


ORACLES = {
    "gaussian": (elliptical, [(-0.99, 0.99)]),
    "student": (elliptical, [(-0.99, 0.99), (2, 50)]),
    "clayton": (clayton, [(0.01, 15)]),
    "gumbel": (gumbel, [(1, 10)]),
    "frank": (frank, [(-20, 21)]),
    "joe": (joe, [(1, 10)]),
}


@pytest.mark.parametrize(("truth", "tau"), [("student", 0.5), ("clayton", -0.6)])
def test_fits_agree_with_a_likelihood_written_in_scipy(truth, tau):
    values = PairCopula.with_tau(truth, tau).sample(400, seed=1)
    u, v = stats.rankdata(values, axis=0).T / 401
    fits = [fit for fit in fit_families(Ranks.of(values)) if fit.copula.parameters]
    assert len(fits) == 9
    for fit in fits:
        density, bounds = ORACLES[fit.copula.family]
        turn = fit.copula.rotation
        at = 1 - u if turn in (90, 180) else u, 1 - v if turn in (180, 270) else v
        best = optimize.minimize(
            lambda p, density=density, at=at: -density(*at, *p).sum(),
            [0.3 * np.sign(tau), 6][: len(bounds)] if density is elliptical else [2],
            bounds=bounds,
            method="Powell",
            options={"xtol": 1e-7, "ftol": 1e-12},
        )
        assert fit.copula.parameters == pytest.approx(best.x, rel=5e-4), fit.name
        assert fit.log_likelihood == pytest.approx(-best.fun, abs=1e-3)
        assert fit.aic == pytest.approx(2 * len(bounds) + 2 * best.fun, abs=2e-3)


def test_ties_are_intervals_and_do_not_bend_the_estimate():
    u = PairCopula("clayton", (2,)).sample(3000, seed=0)
    dry = np.c_[np.maximum(u[:, 0], 0.6), u[:, 1]]
    for values in (dry, dry[:, ::-1], np.ceil(u * [3, 4])):
        ranks = Ranks.of(values)
        fitted = likeliest("clayton", 0, ranks)
        ((low, high),) = intervals(fitted, ranks)
        assert low < 2 < high < low + 0.6
    naive = PairCopula.fit("clayton", stats.rankdata(dry, axis=0) / 3001)
    assert naive.rotation or abs(naive.parameters[0] - 2) > 0.5


def test_the_interval_has_the_width_known_for_the_gaussian():
    ranks = Ranks.of(PairCopula("gaussian", (0.6,)).sample(4000, seed=0))
    ((low, high),) = intervals(likeliest("gaussian", 0, ranks), ranks)
    assert high - low == pytest.approx(2 * 1.96 * (1 - 0.6**2) / 4000**0.5, rel=0.08)


@pytest.mark.parametrize("family", ["student", "gumbel"])
def test_the_bootstrap_s_short_refit_lands_on_the_full_one(family):
    truth = PairCopula.with_tau(family, 0.5)
    ranks = Ranks.of(truth.sample(1000, seed=2))
    full = likeliest(family, 0, ranks).parameters
    assert refitted(truth, ranks, len(full)).parameters == pytest.approx(full, rel=0.03)


def test_the_test_spares_true_models_and_rejects_clayton_offered_as_gumbel(monkeypatch):
    monkeypatch.setattr(bootstrap, "DRAWS", 99)

    def p_values(truth, count):
        for seed in range(count):
            ranks = Ranks.of(PairCopula.with_tau(truth, 0.5).sample(200, seed=seed))
            yield bootstrap.p_value(likeliest("gumbel", 0, ranks), ranks, seed + 99)

    assert stats.kstest(list(p_values("gumbel", 8)), "uniform").pvalue > 0.02
    assert max(p_values("clayton", 2)) <= 0.05


def test_bootstrap_draws_have_the_data_s_ties():
    random = np.random.default_rng(0)
    ranks, draws = Ranks.of(random.poisson(2, (50, 2))), random.random((50, 2))
    like = ranks.like(draws)
    np.testing.assert_array_equal(np.sort(like.low, axis=0), np.sort(ranks.low, axis=0))
    assert (np.diff(np.take_along_axis(like.low, draws.argsort(axis=0), 0), axis=0) >= 0).all()


@pytest.mark.parametrize("steps", [10**9, 4])
def test_the_rosenblatt_transform_is_even_only_for_the_right_family(steps):
    ranks = Ranks.of(np.ceil(steps * PairCopula("clayton", (3,)).sample(2000, seed=0)))

    def evenness(family):
        points = bootstrap.rosenblatt(likeliest(family, 0, ranks), ranks)
        return stats.chisquare(np.histogram2d(*points.T, 4, [(0, 1)] * 2)[0].ravel()).pvalue

    assert evenness("clayton") > 0.05 > 1e-6 > evenness("gumbel")


def test_prices_are_not_independent_rows_but_their_returns_are_even_sorted():
    steps = stats.norm.ppf(PairCopula("gumbel", (2,)).sample(500, seed=0))
    assert bootstrap.serial_dependence(steps.cumsum(axis=0)) > 0.9
    assert bootstrap.serial_dependence(np.c_[np.arange(500), steps[:, 0].cumsum()]) > 0.5
    assert bootstrap.serial_dependence(steps) == 0
    assert bootstrap.serial_dependence(steps[steps[:, 1].argsort()]) == 0


@pytest.mark.parametrize("corner", extremes.CORNERS)
def test_joint_chances_match_a_count_of_the_rows(corner):
    copula, signs = PairCopula("gumbel", (1.6,)), np.array(extremes.CORNERS[corner])
    values = np.round(stats.norm.ppf(copula.sample(40_000, seed=0)), 1)
    counts = extremes.Counts.at_shares(values, corner, [0.5, 0.2, 0.05])
    passed = (values * signs)[:, None] >= counts.thresholds * signs
    np.testing.assert_array_equal(counts.both, 1 * passed[..., 0].T @ passed[..., 1])
    np.testing.assert_allclose(counts.expected(copula), counts.both / 40_000, atol=0.004)
    exact = stats.binomtest(int(counts.both[2, 1]), 40_000).proportion_ci()
    assert counts.interval(2, 1) == pytest.approx(tuple(exact), abs=1e-9)
