import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from statsmodels.nonparametric.kernel_density import KDEMultivariate

from coms_viz import GaussianCopula, InputError, describe, normal_scores, uniforms
from coms_viz.copula.marginals import kernel_estimate
from coms_viz.locations import SAMPLE_SCENES

degenerate = arrays(
    st.sampled_from([np.float32, np.float64]),
    st.tuples(st.integers(1, 30), st.integers(2, 6)),
    elements=st.sampled_from([0.0, -0.0, 1.0, 2.0, -3.5, 2.0**40, -(2.0**70)])
    | st.floats(-8, 8, width=32),
)


def shortest(values, steps):
    ordered = sorted(values)
    return min(high - low for low, high in zip(ordered, ordered[steps:], strict=False))


def test_ties_share_their_mid_rank():
    assert uniforms([[1], [1], [3]], margins="rank").ravel().tolist() == [0.375, 0.375, 0.75]


@pytest.mark.parametrize("dtype", [np.float32, np.float64, int])
def test_rank_scores_match_scipy(dtype):
    sample = (np.random.default_rng(0).standard_cauchy((3000, 40)) * 30).round(1).astype(dtype)
    expected = stats.norm.ppf(stats.rankdata(sample.astype(float), axis=0) / 3001)
    np.testing.assert_allclose(normal_scores(sample, margins="rank"), expected, atol=1e-6)


@pytest.mark.parametrize("outlier", [3, 1e12])
def test_kernel_marginals_match_statsmodels_even_with_a_far_outlier(outlier):
    sample = np.random.default_rng(1).gamma(2, size=(400, 3))
    sample[0] = outlier
    for column, found in zip(sample.T, uniforms(sample).T, strict=True):
        oracle = KDEMultivariate(column, "c", bw=[shortest(column, 20) / 3], rng=0)
        np.testing.assert_allclose(found, oracle.cdf(column), atol=3e-4)


def test_the_drawn_curve_is_scipy_s_kernel_estimate():
    sample, at = np.random.default_rng(2).gamma(2, size=300), np.linspace(0, 8, 60)
    oracle = stats.gaussian_kde(
        sample, 1.06 * shortest(sample, 75) / 0.637 * 300**-0.2 / sample.std(ddof=1)
    )
    density, cdf = kernel_estimate(sample, at)
    np.testing.assert_allclose(density, oracle(at), rtol=1e-6, atol=1e-12)
    np.testing.assert_allclose(cdf, [oracle.integrate_box_1d(-np.inf, x) for x in at], atol=1e-6)


@given(degenerate, st.sampled_from(["kde", "rank"]))
def test_degenerate_samples_keep_their_order_and_give_a_usable_copula(sample, margins):
    scores = normal_scores(sample, margins=margins)
    assert np.isfinite(scores).all()
    ordered = np.take_along_axis(scores, np.argsort(sample, axis=0), axis=0)
    assert (np.diff(ordered, axis=0) > -1e-6).all()
    copula = GaussianCopula.fit(sample, margins=margins)
    assert np.linalg.eigvalsh(copula.correlation).min() > 0
    np.testing.assert_allclose(np.diagonal(copula.correlation), 1)
    assert np.isfinite(copula.pdf(copula.sample(5, seed=0))).all()


@pytest.mark.parametrize(
    "sample",
    [
        [],
        [1, 2, 3],
        [[1, np.nan]],
        [[np.inf, 1]],
        [["a", "b"]],
        [[1, 2], [3]],
        [[1j, 2]],
        [[None, 1]],
    ],
)
def test_bad_samples_are_refused(sample):
    with pytest.raises(InputError):
        normal_scores(sample)


@pytest.mark.parametrize("margins", ["rank", "kde"])
@pytest.mark.parametrize(
    ("start", "dtype"),
    [(1.7e12, float), (1.7e15, float), (17 * 10**17, np.int64), (-(2**62), np.int64)],
)
def test_consecutive_timestamps_stay_distinct(start, dtype, margins):
    order = np.random.default_rng(0).permutation(10_000)
    times = np.tile(order[:, None], 3).astype(dtype) + dtype(start)
    u = uniforms(times, margins=margins)
    assert np.array_equal(stats.rankdata(u, axis=0), stats.rankdata(times, axis=0))
    assert GaussianCopula.fit(times[:, :2], margins=margins).correlation[0, 1] > 0.999


def test_uniforms_are_flat_whatever_the_shape():
    random = np.random.default_rng(0)
    peaks = random.normal(size=500) + 40 * (random.random(500) < 0.4)
    shapes = np.c_[
        peaks, random.lognormal(0, 3, 500), random.random(500), random.standard_cauchy(500)
    ]
    for sample in (shapes, describe(SAMPLE_SCENES / "city/city6.jpg").values):
        counts = [np.histogram(column, 20, (0, 1))[0] for column in uniforms(sample).T]
        assert np.abs(np.subtract(counts, 25)).max() <= 6  # chance alone would give 15
