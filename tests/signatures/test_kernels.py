import numpy as np
import pytest
from scipy import linalg, stats
from scipy.spatial.distance import cdist

from coms_viz.signatures import kernels
from coms_viz.signatures.encoder import Part
from coms_viz.signatures.kernels import KERNELS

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
    rows = (np.random.default_rng(0).normal(size=(6, 9000)) + 50).astype(np.float16)
    np.testing.assert_allclose(
        kernels.squared_distances(rows[:2], rows[2:]),
        cdist(rows[:2], rows[2:], "sqeuclidean"),
        rtol=1e-4,
    )
