import cv2
import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA, FastICA
from sklearn.mixture import GaussianMixture

from coms_viz import InputError, load_image, open_dataset
from coms_viz.analysis.evaluation.objects import ObjectSet
from coms_viz.appearance import points
from coms_viz.appearance.densities import fit_density
from coms_viz.appearance.detection import Sighting
from coms_viz.appearance.mixture import Mixture
from coms_viz.appearance.model import ObjectModel, common_space, independent_axes
from coms_viz.appearance.settings import DENSITY_KINDS, Appearance
from coms_viz.copula.grids import mesh
from coms_viz.pipeline.loading import open_picture
from tests.pictures import BOX, BOX_SCENE, BOX_VIDEO, encode, photo, write_folder

THREE_CLUSTERS = np.vstack(
    np.random.default_rng(0).normal([[[-1.5, 0]], [[1, 1.2]], [[1, -1.2]]], 0.35, (3, 200, 2))
)


def test_the_mixture_matches_scipy_and_fits_as_well_as_scikit_learn_s():
    mixture = Mixture.fit(THREE_CLUSTERS, 3, blur=1e-6, steps=60)
    parts = zip(mixture.weights, mixture.means, mixture.covariances, strict=True)
    density = sum(
        w * stats.multivariate_normal(mean, cov).pdf(THREE_CLUSTERS) for w, mean, cov in parts
    )
    np.testing.assert_allclose(mixture.log_density(THREE_CLUSTERS), np.log(density), atol=1e-3)
    oracle = GaussianMixture(3, random_state=0).fit(THREE_CLUSTERS)
    assert np.log(density).mean() == pytest.approx(oracle.score(THREE_CLUSTERS), abs=0.01)


def test_description_length_finds_the_number_of_clusters():
    random = np.random.default_rng(0)
    assert len(Mixture.shortest(THREE_CLUSTERS, 600).weights) == 3
    assert len(Mixture.shortest(random.normal(size=(600, 2)), 600).weights) == 1


@pytest.mark.parametrize("kind", DENSITY_KINDS)
def test_every_density_integrates_to_one(kind):
    density = fit_density(THREE_CLUSTERS, Appearance(density=kind), 600)
    grid = mesh(np.arange(-3.975, 4, 0.05)).reshape(-1, 2)
    assert np.exp(density.log_density(grid)).sum() * 0.05**2 == pytest.approx(1, abs=0.02)


def test_ica_finds_scikit_learn_s_axes():
    random = np.random.default_rng(0)
    white = PCA(whiten=True).fit_transform(
        random.laplace(size=(3000, 4)) @ random.normal(size=(4, 4))
    )
    oracle = FastICA(whiten=False, random_state=0).fit(white).components_
    assert np.abs(independent_axes(white) @ oracle.T).max(axis=1).min() > 0.999


def test_ica_separates_mixed_sources():
    random = np.random.default_rng(0)
    sources = random.uniform(-1, 1, (1500, 3))
    views = [points.Points(random.random((1500, 2)), sources @ random.normal(size=(3, 3)))]
    model = ObjectModel.fit(views, common_space(views, Appearance()), Appearance())
    assert (
        np.abs(np.corrcoef(model.components(views[0].values).T, sources.T)[:3, 3:])
        .max(axis=1)
        .min()
        > 0.98
    )
    before, after = (matrix[np.triu_indices(3, 1)].max() for matrix in model.dependence(views))
    assert after < 0.15 < before


@pytest.mark.parametrize("k", [1, 2, 3])
def test_tuples_are_local_and_bounded_in_number(k):
    random = np.random.default_rng(0)
    places = random.random((30_000, 2))
    tuples = points.make_tuples(places, k)
    assert tuples.shape == (points.MOST_TUPLES, k)
    assert np.ptp(places[tuples], axis=1).max() < 0.05
    assert all(len(set(row)) == k for row in tuples[:200].tolist())


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    files = {
        f"object{number}/view_{angle}.png": encode(
            cv2.warpAffine(
                photo(9 * number, (256, 128)),
                cv2.getRotationMatrix2D((128, 64), angle, 1) - [[0, 0, 64], [0, 0, 0]],
                (128, 128),
                borderMode=cv2.BORDER_REFLECT,
            ),
            "PNG",
        )
        for number in range(6)
        for angle in (5, 10, 20)
    }
    return ObjectSet(open_dataset(write_folder(tmp_path_factory.mktemp("objects"), files)))


@pytest.mark.parametrize(
    "settings",
    [
        Appearance(1),
        Appearance(2),
        Appearance(colour=False),
        Appearance(ica=False),
        Appearance(components=4),
        *(Appearance(density=kind) for kind in DENSITY_KINDS),
    ],
)
def test_turned_views_are_recognised_from_the_first_in_natural_order(objects, settings):
    found = objects.recognise(settings)
    assert {item.name for item in found.examples} == {"view_5.png"}
    assert found.accuracy > 0.9


def true_outline(example, scene):
    sift = cv2.SIFT.create()
    (keys, values), (scene_keys, scene_values) = (
        sift.detectAndCompute(p, None) for p in (example, scene)
    )
    good = [
        a
        for a, b in cv2.BFMatcher().knnMatch(values, scene_values, 2)
        if a.distance < 0.8 * b.distance
    ]
    source, target = np.float32(
        [(keys[m.queryIdx].pt, scene_keys[m.trainIdx].pt) for m in good]
    ).transpose(1, 0, 2)
    corners = np.float32([[[0, 0], [1, 0], [1, 1], [0, 1]]]) * np.float32(example.shape[1::-1])
    return cv2.perspectiveTransform(corners, cv2.findHomography(source, target, cv2.RANSAC, 5)[0])[
        0
    ]


def inside(outline, place, scene):
    return cv2.pointPolygonTest(outline, np.multiply(place, scene.shape[1::-1]).tolist(), False) > 0


@pytest.mark.parametrize("zoom", [0.65, 1, 1.6])
def test_the_map_peaks_on_the_box_at_any_scale(zoom):
    example, scene = load_image(BOX), load_image(BOX_SCENE)
    truth = true_outline(example, scene)
    sighting = Sighting(
        example,
        cv2.resize(scene, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA),
        Appearance(),
    )
    assert all(inside(truth, sighting.likelihood(k).peak, scene) for k in (1, 2, 3))
    assert np.abs(sighting.outline * scene.shape[1::-1] - truth).max() < 25


def test_the_map_peaks_on_the_box_through_the_video():
    example = open_picture(BOX_VIDEO).pixels[20:230, 300:590]
    frames = [
        open_picture(BOX_VIDEO, index).pixels for index in np.linspace(0, 454, 10).astype(int)
    ]
    hits = [
        inside(true_outline(example, f), Sighting(example, f, Appearance()).likelihood(3).peak, f)
        for f in frames
    ]
    assert sum(hits) >= 8


@pytest.mark.parametrize("index", [3, 40, 80])
def test_an_absent_object_is_not_found(index):
    assert not Sighting(load_image(BOX), photo(index, (512, 256)), Appearance()).found


@pytest.mark.parametrize("example", [np.full((90, 90, 3), 99, np.uint8), photo()[:9, :9]])
def test_a_region_with_too_few_points_says_what_to_try(example):
    with pytest.raises(InputError, match="Try a larger region"):
        Sighting(example, photo(), Appearance())
