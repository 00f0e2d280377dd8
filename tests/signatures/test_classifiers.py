import numpy as np
import pytest
from scipy import linalg, stats
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC

from coms_viz.signatures import fusion, kernels, ridge
from coms_viz.signatures.encoder import Part
from coms_viz.signatures.kernels import KERNELS
from coms_viz.signatures.machine import Machine, Tuning

RANDOM = np.random.default_rng(0)
LABELS = np.arange(600) % 3
POINTS = (RANDOM.normal(size=(600, 5)) + 2 * np.eye(3, 5)[LABELS]).astype(np.float32)
MEMBERS = LABELS[:, None] == np.arange(3)
PARTS = [Part("all", 5)]
A, B = np.array([[1, 0.6], [0.6, 1]]), np.array([[1, -0.2], [-0.2, 1]])


def test_distances_between_copulas_match_their_integrals():
    axis = np.linspace(-8, 8, 321)
    p, q = (
        stats.multivariate_normal(cov=m).pdf(np.dstack(np.meshgrid(axis, axis))) * 0.05**2
        for m in (A, B)
    )
    assert kernels.bhattacharyya(A[None], B[None]).item() == pytest.approx(
        -np.log(np.sqrt(p * q).sum())
    )
    assert kernels.symmetric_divergence(A[None], B[None]).item() == pytest.approx(
        np.sum((p - q) * np.log(p / q))
    )
    assert kernels.log_euclidean(A[None], B[None]).item() == pytest.approx(
        np.sum((linalg.logm(A) - linalg.logm(B)) ** 2), rel=1e-5
    )


def test_distances_between_histograms_match_their_definitions():
    p, q = np.array([[0.5, 0.3, 0.2], [0.1, 0.1, 0.8]])
    part = Part("h", 3, "histograms", 1, (3,), (1.0,), warped=True)
    expected = {
        "chi2": np.sum((p - q) ** 2 / (p + q)),
        "bhattacharyya": -np.log(np.sqrt(p * q).sum()),
        "kl": stats.entropy(p, q) + stats.entropy(q, p),
    }
    for name, value in expected.items():
        assert KERNELS[name].distances(np.sqrt([p]), np.sqrt([q]), part).item() == pytest.approx(
            value, rel=0.02
        )


def test_squared_distances_survive_float16_and_many_columns():
    rows = (RANDOM.normal(size=(6, 9000)) + 50).astype(np.float16)
    np.testing.assert_allclose(
        kernels.squared_distances(rows[:2], rows[2:]),
        cdist(rows[:2], rows[2:], "sqeuclidean"),
        rtol=1e-4,
    )


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_hinge_machine_is_scikit_learn_s_svm(kernel):
    train, unit = POINTS[:90], cdist(POINTS[:90], POINTS[:90], "sqeuclidean").mean()
    machine = Machine(
        train, MEMBERS[:90], PARTS, KERNELS[kernel], hinge=True, tuning=Tuning((1,), c=5)
    )
    oracle = SVC(C=5, kernel=kernel, gamma=1).fit(train / unit**0.5, MEMBERS[:90, 1])
    np.testing.assert_allclose(
        machine.scores(POINTS[90:])[:, 1],
        oracle.decision_function(POINTS[90:] / unit**0.5),
        atol=0.02,
    )


def test_leave_one_out_scores_are_those_of_really_leaving_one_out():
    gram, targets = np.exp(-cdist(POINTS[:40], POINTS[:40])), 2.0 * MEMBERS[:40] - 1
    oracle = KernelRidge(alpha=0.1, kernel="precomputed").fit(gram[1:, 1:] + 1, targets[1:])
    np.testing.assert_allclose(
        ridge.leave_one_out(gram, targets, 0.1)[0], oracle.predict(gram[:1, 1:] + 1)[0]
    )
    features = POINTS[:40]
    oracle = KernelRidge(alpha=0.1).fit(features[1:], targets[1:])
    np.testing.assert_allclose(
        ridge.FeatureRidge(features, targets, 0.1).leave_one_out()[0],
        oracle.predict(features[:1])[0],
        atol=1e-4,
    )


def test_a_kernel_that_is_not_positive_definite_is_replaced_by_its_positive_part():
    gram, targets = np.cos(3 * cdist(POINTS[:200], POINTS[:200])), 2.0 * MEMBERS[:200] - 1
    values, vectors = np.linalg.eigh(gram + 1)
    assert values.min() < -1
    clipped = vectors * np.maximum(values, 0) @ vectors.T
    oracle = KernelRidge(alpha=0.1, kernel="precomputed").fit(clipped, targets)
    np.testing.assert_allclose(
        (gram + 1) @ ridge.fit_kernel(gram, targets, 0.1), oracle.predict(clipped), atol=1e-3
    )
    np.testing.assert_allclose(
        ridge.leave_one_out(gram, targets, 0.1),
        ridge.leave_one_out(clipped - 1, targets, 0.1),
        atol=1e-6,
    )


def test_landmarks_keep_the_exact_machine_s_answers():
    exact, scaled = (
        Machine(
            POINTS[:400],
            MEMBERS[:400],
            PARTS,
            KERNELS["rbf"],
            tuning=Tuning((1,), c=1),
            landmarks=count,
        )
        for count in (400, 80)
    )
    assert not scaled.exact
    np.testing.assert_allclose(scaled.scores(POINTS[400:]), exact.scores(POINTS[400:]), atol=0.25)
    assert np.mean(scaled.held_out_scores.argmax(1) == exact.held_out_scores.argmax(1)) > 0.97


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_gradient_matches_finite_differences(kernel):
    machine = Machine(
        POINTS[:90], MEMBERS[:90], [Part("a", 2, weight=3), Part("b", 3)], KERNELS[kernel]
    )
    steps = 0.02 * np.eye(5, dtype=np.float32)
    slopes = (machine.scores(POINTS[99] + steps) - machine.scores(POINTS[99] - steps))[:, 2] / 0.04
    np.testing.assert_allclose(machine.gradient(POINTS[99], 2), slopes, atol=5e-3)


def test_fusion_leans_on_the_better_model():
    good, noise = (
        2.0 * MEMBERS - 1 + RANDOM.normal(size=MEMBERS.shape),
        RANDOM.normal(size=MEMBERS.shape),
    )
    assert fusion.choose_weight(np.stack([good, noise]), MEMBERS) > 0.8
    assert fusion.choose_weight(np.stack([noise, good]), MEMBERS) < 0.2
