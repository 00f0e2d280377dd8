import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage.feature import corner_harris, corner_peaks
from sklearn.decomposition import PCA

from coms_viz import describe, load_image, open_dataset
from coms_viz.features import dense, detectors, patches
from coms_viz.features.basis import Basis
from coms_viz.features.detectors import DETECTORS, ScaleSpace
from coms_viz.features.invariants import invariants, rooted_invariants
from coms_viz.features.keypoints import DESCRIPTORS, Keypoints
from coms_viz.pipeline.bases import fit_basis
from tests.pictures import SAMPLE_SCENES, photo

Y, X = np.mgrid[:161, :161].astype(np.float32)


@pytest.mark.parametrize("sigma", [2.5, 4, 7])
@pytest.mark.parametrize("detector", ["hessian", "dog"])
def test_a_gaussian_blob_is_found_at_its_place_and_scale(detector, sigma):
    blob = np.exp(-((X - 70.3) ** 2 + (Y - 90) ** 2) / (2 * sigma**2))
    x, y, scale = DETECTORS[detector](ScaleSpace(blob), 1)[0]
    assert (x, y) == pytest.approx((70.3, 90), abs=0.5)
    assert scale == pytest.approx(sigma, rel=0.15)


def test_harris_finds_the_corners_that_scikit_image_does():
    square = np.float32((abs(X - 80) < 30) & (abs(Y - 70) < 20))
    expected = corner_peaks(corner_harris(square), num_peaks=4)[:, ::-1]
    found = detectors.harris(ScaleSpace(square), 4)[:, :2]
    assert np.linalg.norm(found[:, None] - expected, axis=2).min(axis=0).max() < 2


def test_pca_sift_holds_the_unit_gradients_of_a_41_pixel_patch():
    (found,) = patches.patch_gradients(
        ScaleSpace((3 * X + 4 * Y) / 1200), np.array([[80, 80, 3.0]])
    )
    np.testing.assert_allclose(
        found.reshape(2, 39, 39), np.broadcast_to([[[0.6]], [[0.8]]], (2, 39, 39)) / 39, atol=1e-3
    )


def test_dense_descriptors_agree_with_opencv_s_sift():
    pixels = photo(0, (256, 256))
    measured = dense.Dense(scales=1).measure(pixels)
    spots = zip(measured.spots.x * 256 - 0.5, measured.spots.y * 256 - 0.5, strict=True)
    points = [cv2.KeyPoint(float(x), float(y), 4 / 1.5, 0) for x, y in spots]
    theirs = np.sqrt(cv2.SIFT.create(sigma=0.6).compute(pixels, points)[1].reshape(-1, 4, 4, 8))
    theirs = theirs[..., -np.arange(8)].transpose(0, 3, 1, 2).reshape(len(points), -1)
    agreement = [np.corrcoef(a, b)[0, 1] for a, b in zip(measured.values, theirs, strict=True)]
    assert np.median(agreement) > 0.85


def test_a_mirror_flips_the_odd_dense_dimensions_and_no_other():
    pixels = photo(0, (256, 256))
    grid = slice(-350, None)  # the coarser scales
    original, flipped = (describe(p, "dense")[grid] for p in (pixels, pixels[:, ::-1]))
    assert original.space.odd.sum() in range(24, 33)
    np.testing.assert_allclose(
        original.mirrored()[:, :60].mean(0), flipped.values[:, :60].mean(0), atol=0.02
    )
    assert original.space.names[60:62] == ("lightness", "green to red")


def test_dense_colours_are_those_of_each_patch():
    lab = cv2.cvtColor(photo(0, (64, 64)), cv2.COLOR_RGB2Lab)
    (found,) = dense._colours(lab, np.array([20.5 / 64]), np.array([30.5 / 64]), reach=2).T
    smooth = cv2.GaussianBlur(lab, (5, 5), 0).astype(float)
    np.testing.assert_allclose(found[:3], smooth[30, 20] / 255 - 0.5, atol=1e-6)
    np.testing.assert_allclose(128 * found[3:5], (smooth[28, 20] - smooth[32, 20])[1:])
    np.testing.assert_allclose(64 * found[5:], lab[26:35, 16:25, 1:].std(axis=(0, 1)), rtol=1e-5)


def test_a_grey_picture_has_no_colour_for_ranks_to_see():
    found = describe(np.repeat(photo()[..., :1], 3, axis=2), "dense")
    constant = np.array(found.space.names)[np.ptp(found.values, axis=0) == 0]
    assert tuple(constant) == dense.Dense.added_names[1:7]


def test_the_basis_is_scikit_learn_s_pca():
    values = (np.random.default_rng(0).normal(size=(500, 12)) * np.arange(1, 13) + 3).astype(
        np.float32
    )
    projected = Basis.fit(values, None, 4, None).project(values, None, 4)
    np.testing.assert_allclose(np.abs(projected), np.abs(PCA(4).fit_transform(values)), atol=1e-2)


def test_the_shipped_dense_basis_is_what_the_sample_photos_give():
    rebuilt = fit_basis(dense.Dense(), map(load_image, open_dataset(SAMPLE_SCENES).items))
    shipped = dense.Dense().projection
    assert np.vecdot(rebuilt.components, shipped.components).min() > 0.99
    np.testing.assert_allclose(rebuilt.percentiles[10:91], shipped.percentiles[10:91], atol=2e-3)


@pytest.mark.parametrize("descriptor", DESCRIPTORS)
@pytest.mark.parametrize("detector", DETECTORS)
def test_every_detector_works_with_every_descriptor(detector, descriptor):
    found = Keypoints.of(detector, descriptor, 120).describe(photo())
    assert found.values.shape == (120, 9 if descriptor == "invariants" else 36)
    assert (found.values.std(axis=0) > 0).all()


@pytest.mark.parametrize("degrees", [25, 90, 140])
def test_all_nine_invariants_survive_rotation(degrees):
    image = ndimage.gaussian_filter(np.random.default_rng(0).random((161, 161)), 4).astype(
        np.float32
    )
    centre = np.array([[80.0, 80.0]])
    turned = ndimage.rotate(image, degrees, reshape=False, order=5)
    np.testing.assert_allclose(
        invariants(turned, centre, 3), invariants(image, centre, 3), rtol=0.03
    )


def test_invariants_match_a_polynomial_s_derivatives():
    x, y = (X - 80) / 2, (Y - 80) / 2  # in units of sigma
    found = invariants(3 * x + 4 * y + x * x + 0.5 * y * y, np.array([[80.0, 80.0]]), 2)[0]
    np.testing.assert_allclose(found[1:5], [25, 2 * 9 + 16, 3, 5], rtol=0.02)


def test_relit_invariants_ignore_brightness_and_contrast():
    image = np.random.default_rng(0).random((80, 80), np.float32)
    places = np.array([[30.0, 40.0], [50.0, 20.0]])
    bright, dim = (
        rooted_invariants(own, places, 2, relight=True) for own in (image, 0.6 * image + 0.2)
    )
    np.testing.assert_allclose(dim, bright, rtol=0.02, atol=1e-3)
