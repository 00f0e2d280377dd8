from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import linalg, stats
from skimage.feature import fisher_vector
from sklearn.base import clone
from sklearn.metrics import pairwise_distances_argmin
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import coms_viz as cv
from coms_viz.pipeline.presets import PRESETS
from coms_viz.signatures import kernels, matrices
from coms_viz.signatures.codebooks import Fisher
from coms_viz.signatures.coms import ComsEncoder
from coms_viz.signatures.other_copulas import kendall_matrix, likeliest_freedom
from tests.pictures import photo

MIX = np.array([[1, 0.8, 0], [0, 0.6, 0.3], [0, 0, 1]])
SETS = [
    noise @ (MIX if n % 2 else np.eye(3)) + 0.4 * (n % 2)
    for n, noise in enumerate(np.random.default_rng(0).normal(size=(24, 200, 3)))
]
LABELS = np.arange(24) % 2
TRANSFORMERS = [
    *(
        cv.MEDA(),
        cv.MultiMEDA(),
        cv.CoMEDA(),
        cv.COMS(),
        cv.StudentCOMS(),
        cv.ClaytonCOMS(),
        cv.MVN(),
    ),
    *(
        cv.BoW(words=16),
        cv.LatticeBoW(words=20, cuts=3),
        cv.FisherVectors(words=3),
        cv.VLAD(words=3),
    ),
]


@pytest.mark.parametrize("binning", ["percentile", "uniform", "fixed"])
def test_meda_is_a_histogram_on_common_edges(binning):
    pooled = np.vstack(SETS)
    found = cv.MEDA(binning=binning).fit(SETS).transform(SETS[:1]).reshape(3, 10)
    for own, everyone, shares in zip(SETS[0].T, pooled.T, found, strict=True):
        edges = {
            "percentile": np.percentile(everyone, np.arange(0, 101, 10)),
            "uniform": np.linspace(everyone.min(), everyone.max(), 11),
            "fixed": np.linspace(-0.5, 0.5, 11),
        }[binning]
        np.testing.assert_allclose(
            shares, np.histogram(own, [-np.inf, *edges[1:-1], np.inf])[0] / 200, atol=1e-7
        )


def test_comeda_correlates_normal_scores_across_descriptors():
    expected = np.corrcoef(stats.norm.ppf(stats.rankdata(SETS[1], axis=0) / 201).T)
    np.testing.assert_allclose(
        cv.CoMEDA(margins="rank").fit_transform(SETS)[1], expected[np.triu_indices(3, 1)], atol=1e-6
    )


def test_the_paper_preset_has_360_shares_and_630_correlations():
    paper = PRESETS["paper"]
    assert [part.size for part in paper.coms.parts(paper.extractor.space)] == [360, 630]


def test_coms_balances_its_halves():
    variance = cv.COMS().fit_transform(SETS).var(axis=0)
    assert variance[:30].sum() / variance.sum() == pytest.approx(0.3, abs=1e-3)


def test_log_r_keeps_the_log_euclidean_distance_and_can_be_undone():
    a, b = (np.corrcoef(SETS[n].T) for n in (0, 1))
    packed = np.array([matrices.pack(matrix, log=True) for matrix in (a, b)])
    logs = [linalg.logm(matrix + matrices.RIDGE * np.eye(3)) for matrix in (a, b)]
    assert 2 * np.sum((packed[0] - packed[1]) ** 2) == pytest.approx(
        np.sum((logs[0] - logs[1]) ** 2)
    )
    np.testing.assert_allclose(matrices.unpack(packed, 3, log=True), [a, b], atol=1e-6)


def test_each_region_sees_its_own_descriptors():
    descriptors = cv.describe(photo(), "dense")
    encoder = ComsEncoder(bands=2, centre=True, by_size=True, margins="rank")
    marginals, copula = encoder.parts(descriptors.space)
    found = kernels.correlations(encoder.encode(descriptors)[None, marginals.size :], copula)
    scores, spots = cv.normal_scores(descriptors.values, margins="rank"), descriptors.spots
    fine = spots.radius == spots.radius.min()
    central = (abs(spots.x - 0.5) < 0.25) & (abs(spots.y - 0.5) < 0.25)
    regions = (fine, ~fine, spots.y < 0.5, spots.y >= 0.5, central)
    for (matrix,), region in zip(found, regions, strict=True):
        expected = np.corrcoef(scores[region, :-1].T)  # the last dimension is the size itself
        np.testing.assert_allclose(matrix[:-1, :-1], expected, atol=1e-3)


def test_a_dense_signature_is_nearly_that_of_the_mirror_image():
    own, flipped, other = cv.Signatures().transform([photo(), photo()[:, ::-1], photo(1)])
    assert np.linalg.norm(own - flipped) < 0.45 * np.linalg.norm(own - other)


def test_fisher_vectors_match_scikit_image():
    mixture = GaussianMixture(4, covariance_type="diag", random_state=0).fit(np.vstack(SETS))
    encoder = Fisher(words=4, model=(mixture.weights_, mixture.means_, mixture.covariances_))
    found = encoder.total(SETS[1], encoder.assign(SETS[1])) / 200
    by_mean, by_deviation = fisher_vector(SETS[1], mixture)[4:].reshape(2, 4, 3)
    np.testing.assert_allclose(found, [by_mean, -by_deviation], atol=1e-6)


def test_bow_and_vlad_follow_the_nearest_word():
    bag, vlad = cv.BoW(words=5).fit(SETS), cv.VLAD(words=5).fit(SETS)
    (words,) = bag.encoder_.model
    nearest = pairwise_distances_argmin(SETS[0], words)
    np.testing.assert_allclose(
        bag.transform(SETS[:1])[0] ** 2, np.bincount(nearest) / 200, atol=1e-6
    )
    residuals = np.array(
        [(SETS[0][nearest == n] - word).sum(axis=0) for n, word in enumerate(words)]
    ).ravel()
    found = vlad.transform(SETS[:1])[0]
    np.testing.assert_allclose(
        found * np.abs(found), residuals / np.abs(residuals).sum(), atol=1e-5
    )


def test_the_lattice_counts_cells():
    found = cv.LatticeBoW(words=8).fit_transform(SETS)[0] ** 2
    cells = (np.median(np.vstack(SETS), axis=0) <= SETS[0]) @ [1, 2, 4]
    np.testing.assert_allclose(found, np.bincount(cells, minlength=8) / 200, atol=1e-6)


def test_mvn_holds_the_mean_and_covariance():
    low, high = np.percentile(np.vstack(SETS), [16, 84], axis=0)
    scaled = SETS[1] / ((high - low) / 2)
    expected = np.r_[scaled.mean(axis=0), np.cov(scaled.T, bias=True)[np.triu_indices(3)]]
    np.testing.assert_allclose(cv.MVN().fit_transform(SETS)[1], expected, atol=1e-5)


def test_multi_meda_s_inner_product_is_the_product_of_overlaps():
    multi = cv.MultiMEDA().fit(SETS)
    p, q = cv.MEDA().fit_transform(SETS)[:2].reshape(2, 3, 10)
    product = np.prod(np.vecdot(p, q) / np.linalg.norm(p, axis=1) / np.linalg.norm(q, axis=1))
    a, b = multi.transform(SETS[:2])
    assert a @ b == pytest.approx(product**multi.power_, abs=2e-3)


def test_the_t_signature_recovers_r_and_the_degrees_of_freedom():
    matrix = np.corrcoef(SETS[1].T)
    sample = stats.multivariate_t(shape=matrix, df=4, seed=0).rvs(5000)
    assert likeliest_freedom(cv.normal_scores(sample, margins="rank")) == 4
    found = cv.StudentCOMS(margins="rank").fit_transform([sample])[0, 30:]
    np.testing.assert_allclose(found, matrix[np.triu_indices(3, 1)], atol=0.03)


def test_the_clayton_signature_recovers_theta_from_scipy_s_tau():
    sample = cv.PairCopula("clayton", (2,)).sample(3000, seed=0)
    assert cv.ClaytonCOMS().fit_transform([sample])[0, -1] == pytest.approx(2, abs=0.2)
    tied = sample[:100].round(1)
    assert kendall_matrix(tied)[0, 1] == pytest.approx(stats.kendalltau(*tied.T).statistic)


@pytest.mark.parametrize("step", TRANSFORMERS, ids=lambda step: type(step).__name__)
def test_every_method_works_in_a_pipeline(step):
    assert cross_val_score(make_pipeline(clone(step), SVC()), SETS, LABELS, cv=2).mean() > 0.9


@pytest.mark.parametrize("estimator", [cv.SignatureSVM(), cv.PosteriorFusion()], ids=repr)
def test_the_estimators_work_in_a_grid_search(estimator):
    grid = {"signature": [cv.COMS(bins=5)], "kernel": list(kernels.KERNELS)}
    search = GridSearchCV(estimator, grid, cv=2, scoring="roc_auc", error_score="raise").fit(
        SETS, LABELS
    )
    assert search.cv_results_["mean_test_score"].min() > 0.95


@given(st.integers(1, 12), st.data())
def test_degenerate_descriptor_sets_give_finite_signatures(count, data):
    base = cv.describe(photo(), "dense")[np.arange(count) * 100]
    values = data.draw(
        arrays(np.float32, (count, 71), elements=st.sampled_from([0, 0.25, -1, 2.0**40]))
    )
    for encoder in (PRESETS["dense"].coms, ComsEncoder()):
        assert np.isfinite(encoder.encode(replace(base, values=values)).astype(np.float16)).all()
