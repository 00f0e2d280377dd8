import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import recall_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils import estimator_checks

import coms_viz as cv
from coms_viz.analysis.evaluation.uncertainty import calibration_error
from coms_viz.signatures import fusion, least_squares
from coms_viz.signatures.codebooks import BagOfWords
from coms_viz.signatures.encoder import Part
from coms_viz.signatures.kernels import KERNELS
from coms_viz.signatures.tuning import Tuning
from tests.pictures import PHOTOS


def blobs(sizes, dimensions=5, apart=2, seed=0):
    labels = np.repeat(range(len(sizes)), sizes)
    random = np.random.default_rng(seed)
    points = (
        random.normal(size=(len(labels), dimensions))
        + apart * np.eye(len(sizes), dimensions)[labels]
    )
    return points.astype(np.float32), labels


def descriptor_sets():
    random = np.random.default_rng(0)
    return [random.normal(size=(50, 3)) + n % 2 for n in range(8)], np.arange(8) % 2


def fitted(points, labels, groups=None, **settings):
    return cv.SignatureClassifier(**{"tuning": Tuning(c=5)} | settings).fit(points, labels, groups)


POINTS, LABELS = blobs([30] * 3)
NEW, _ = blobs([20] * 3, seed=1)
UNIT = cdist(POINTS, POINTS, "sqeuclidean").mean()


def test_scikit_learn_s_checks_pass():
    results = estimator_checks.check_estimator(cv.SignatureClassifier(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50


@pytest.mark.parametrize(
    "name", [name for name in cv.__all__ if hasattr(getattr(cv, name), "get_params")]
)
def test_every_estimator_passes_the_checks_that_need_no_matrix(name):
    for check in (
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "get_params_invariance",
        "set_params",
        "estimator_cloneable",
        "estimator_repr",
        "valid_tag_types",
        "mixin_order",
        "do_not_raise_errors_in_init_or_set_params",
    ):
        getattr(estimator_checks, f"check_{check}")(name, getattr(cv, name)())


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_hinge_svm_is_scikit_learn_s(kernel):
    oracle = SVC(C=5, kernel=kernel, gamma=1).fit(POINTS / UNIT**0.5, LABELS == 1)
    found = fitted(POINTS, LABELS, kernel=kernel, hinge=True).scores(NEW)[:, 1]
    np.testing.assert_allclose(2 * found - 1, oracle.decision_function(NEW / UNIT**0.5), atol=0.02)


def test_the_span_rule_comes_near_really_leaving_one_out():
    points, labels = blobs([25, 25], 200, 5)
    gram = cdist(points, points, "sqeuclidean")
    gram = np.exp(-gram / gram.mean())
    really = [
        SVC(C=30, kernel="precomputed")
        .fit(gram[np.ix_(rest, rest)], labels[rest])
        .decision_function(gram[~rest][:, rest])[0]
        for rest in ~np.eye(50, dtype=bool)
    ]
    found = fitted(points, labels, hinge=True, tuning=Tuning()).held_out_scores_[:, 1]
    np.testing.assert_allclose(2 * found - 1, really, atol=0.1)


def test_least_squares_is_kernel_ridge_and_its_held_out_scores_leave_whole_groups_out(monkeypatch):
    monkeypatch.setattr("coms_viz.signatures.similarity.BLOCK", 32)
    groups, targets = np.minimum(np.arange(90) % 40, 35), np.eye(3)[LABELS]
    found, oracle = (
        fitted(POINTS, LABELS, groups),
        KernelRidge(alpha=0.1, kernel="rbf", gamma=1 / UNIT),
    )
    np.testing.assert_allclose(
        found.scores(NEW), oracle.fit(POINTS, targets).predict(NEW), atol=1e-4
    )
    for out in (groups == 0, groups == 20, groups == 35):
        expected = oracle.fit(POINTS[~out], targets[~out]).predict(POINTS[out])
        np.testing.assert_allclose(found.held_out_scores_[out], expected, atol=1e-4)


def test_solving_on_features_is_weighted_ridge_with_whole_groups_left_out(monkeypatch):
    monkeypatch.setattr(least_squares, "BLOCK", 16)
    groups, targets = np.arange(90) % 70, np.eye(3, dtype=np.float32)[LABELS]
    unexplained = np.linspace(0, 1, 90, dtype=np.float32)[:, None]
    _, held_out = least_squares.solve_features(
        lambda r: (POINTS[r], unexplained[r]), targets, 0.1, groups
    )
    for out in (groups == 3, groups == 50):
        oracle = KernelRidge(alpha=1).fit(
            POINTS[~out], targets[~out], 1 / (0.1 + unexplained[~out, 0])
        )
        np.testing.assert_allclose(held_out[out], oracle.predict(POINTS[out]), atol=1e-4)


def test_a_kernel_that_is_not_positive_definite_gets_a_larger_ridge():
    gram = np.cos(3 * cdist(*[blobs([300])[0]] * 2)).astype(np.float32)
    least = np.linalg.eigvalsh(gram)[0]
    root = least_squares.inverse_root(np.tril(gram), 0.1).astype(float)
    added = np.linalg.inv(root @ root.T) - gram
    assert 1 < -least < added[0, 0] < -3.1 * least
    np.testing.assert_allclose(added, added[0, 0] * np.eye(300), atol=0.01)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_approximation_keeps_the_exact_answers_with_fewer_landmarks_than_dimensions(kernel):
    points, labels = blobs([80, 40, 20] * 4, 120, 4)
    new = blobs([20] * 12, 120, 4, seed=1)[0]
    exact, near = (fitted(points, labels, kernel=kernel, exact_limit=n) for n in (1000, 40))
    assert len(near.svms_[0].anchors) == 40
    assert np.std(near.scores(new) - exact.scores(new)) < 0.2 * exact.scores(new).std()
    assert (
        np.std(near.held_out_scores_ - exact.held_out_scores_) < 0.2 * exact.held_out_scores_.std()
    )


@pytest.mark.parametrize("limit", [1000, 20])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_gradient_matches_finite_differences(kernel, limit):
    parts = [Part("a", 2, weight=3), Part("b", 3)]
    (svm,) = fitted(POINTS, LABELS, parts=parts, kernel=kernel, exact_limit=limit).svms_
    steps = 0.02 * np.eye(5, dtype=np.float32)
    slopes = (svm.scores(NEW[0] + steps) - svm.scores(NEW[0] - steps))[:, 2] / 0.04
    np.testing.assert_allclose(svm.gradient(NEW[0], 2), slopes, atol=2e-3)


@pytest.mark.parametrize("hinge", [False, True])
def test_a_rare_class_is_recognised_beside_a_large_one(hinge):
    new, truth = blobs([200, 200], 300, 5, seed=9)
    models = [
        cv.SignatureClassifier(hinge=hinge).fit(*blobs([200, 4], 300, 5, seed)) for seed in range(3)
    ]
    assert (
        np.mean([recall_score(truth, m.predict(new), average=None) for m in models], 0).min() > 0.85
    )
    assert np.mean(models[0].scores(new[truth == 1]).argmax(axis=1)) < 0.5  # without calibration


@pytest.mark.parametrize("apart", [0, 2, 4])
def test_probabilities_are_calibrated_on_uneven_classes(apart):
    model = cv.SignatureClassifier().fit(*blobs([150, 60, 30, 15] * 3, 40, apart))
    new, truth = blobs([300] * 12, 40, apart, seed=1)
    p = model.predict_proba(new)
    assert calibration_error(p.max(axis=1), p.argmax(axis=1) == truth, np.ones(len(p))) < 0.05


def test_copies_do_not_make_random_labels_look_certain():
    points, labels = blobs([12, 12], 50, 0)
    rows = np.repeat(range(24), 4)
    model = cv.SignatureClassifier().fit(points[rows], labels[rows], rows)
    assert model.predict_proba(blobs([50], 50, 0, seed=1)[0]).max() < 0.8


def test_fusion_leans_on_the_better_model():
    members = np.eye(3, dtype=bool)[np.arange(600) % 3]
    good, noise = np.random.default_rng(0).normal(size=(2, 600, 3))
    assert fusion.choose_weight(np.stack([good + 2 * members, noise]), members) > 0.8
    assert fusion.choose_weight(np.stack([noise, good + 2 * members]), members) < 0.2


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_fitted_estimator_survives_pickling(kernel):
    sets, labels = descriptor_sets()
    model = cv.PosteriorFusion(kernel=kernel).fit(sets, labels)
    assert np.array_equal(
        pickle.loads(pickle.dumps(model)).predict_proba(sets), model.predict_proba(sets)
    )


@pytest.mark.parametrize(
    "y", [[0, 1], [0] * 8, np.linspace(0, 1, 8), [np.nan, 1] * 4, None, np.eye(8, 3)]
)
def test_bad_labels_are_refused(y):
    with pytest.raises(cv.InputError):
        cv.SignatureSVM().fit(descriptor_sets()[0], y)


@pytest.mark.parametrize("X", [[], "a.jpg", pd.DataFrame({"a": ["a.jpg"], "b": ["b.jpg"]})])
def test_what_is_not_a_list_of_images_is_refused(X):
    with pytest.raises(cv.InputError, match="X "):
        cv.Signatures().transform(X)


@pytest.mark.parametrize("steps", [[cv.Signatures("paper")], [cv.Describe(), cv.COMS()]])
def test_frames_go_in_and_come_out(steps):
    paths = [str(path) for path in PHOTOS[:2]]
    frame = (
        make_pipeline(*steps)
        .set_output(transform="pandas")
        .fit_transform(pd.DataFrame({"file": paths}))
    )
    assert isinstance(frame, pd.DataFrame)
    np.testing.assert_allclose(frame, cv.Signatures("paper").transform(paths), atol=2e-3)


def test_codebooks_are_equal_only_if_their_words_are():
    first, again, other = (BagOfWords(words=4).fit(points, 0) for points in (POINTS, POINTS, NEW))
    assert (first == again, first == other, repr(first) == repr(other)) == (True, False, False)
