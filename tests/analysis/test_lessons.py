import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from skimage import color

from coms_viz.analysis.tables.table import table_of
from coms_viz.analysis.teaching import homework
from coms_viz.analysis.teaching.lessons import arrivals, skewed
from coms_viz.analysis.teaching.material import LENDER, STRIKING, Pictured
from coms_viz.analysis.teaching.photo import Photo
from coms_viz.analysis.teaching.recolouring import Colours
from coms_viz.analysis.teaching.viewpoints import viewpoints
from coms_viz.pipeline.presets import PRESETS


@pytest.mark.parametrize("rho", [-0.9, 0, 0.6])
def test_leaning_sets_the_copula_and_leaves_the_marginals(rho):
    cloud = np.exp(np.random.default_rng(0).normal(size=(500, 2)) @ [[0.4, 0.2], [0, 0.3]])
    seen, other = viewpoints(cloud, rho), viewpoints(cloud, 0.3)
    scores = special.ndtri(stats.rankdata(seen.points, axis=0) / 501)
    assert np.corrcoef(scores.T)[0, 1] == pytest.approx(rho, abs=0.02)
    np.testing.assert_allclose(seen.marginals, other.marginals)
    np.testing.assert_allclose(seen.product, other.product)
    assert not np.allclose(seen.lattice, other.lattice)


def test_skewing_the_marginals_lowers_pearson_alone():
    (*_, straight, before), (*_, bent, after) = (skewed(0.9, skew, 0) for skew in (0, 0.8))
    assert bent < straight - 0.3
    assert after == pytest.approx(before) == pytest.approx(2 / np.pi * np.arcsin(0.9), abs=0.03)


@pytest.fixture(scope="module")
def colours():
    return [Colours(Pictured.sample(path).pixels[::3, ::3]) for path in (STRIKING, LENDER)]


@pytest.mark.parametrize("rho", [-0.9, 0, 0.9])
def test_recolouring_keeps_the_histograms_and_sets_the_copula(colours, rho):
    own = colours[0]
    lab = own.with_rho(rho)
    np.testing.assert_array_equal(np.sort(lab, axis=0), np.sort(own.lab, axis=0))
    scores = special.ndtri(stats.rankdata(lab, axis=0) / (len(lab) + 1))
    assert np.corrcoef(scores.T)[0, 2] == pytest.approx(rho, abs=0.06)
    # The picture too, though a screen lacks some of the new colours.
    seen = color.rgb2lab(own.picture(lab)).reshape(-1, 3)
    visible = 2  # about the least that an eye can see
    assert max(map(stats.wasserstein_distance, seen.T, own.lab.T, strict=True)) < visible
    assert np.abs(seen - own.lab).mean() > 1


def test_borrowing_marginals_keeps_each_pixel_s_ranks(colours):
    own, lender = colours
    lab = own.with_marginals(lender, 1)
    assert max(map(stats.wasserstein_distance, lab.T, lender.lab.T, strict=True)) < 0.3
    assert (np.diff(np.take_along_axis(lab, own.lab.argsort(axis=0), 0), axis=0) >= 0).all()


def test_the_first_dense_patches_come_from_all_over_the_photo():
    photo = Photo(Pictured.sample(STRIKING).pixels, PRESETS["dense"])
    spots = photo.descriptors.spots[arrivals(photo)[:20]]
    assert min(np.ptp(spots.x), np.ptp(spots.y)) > 0.6


def test_each_student_s_mystery_is_solved_as_the_key_says():
    archive = zipfile.ZipFile(io.BytesIO(homework.handouts("Blue  Heron", 6)))
    key = pd.read_csv(io.BytesIO(homework.answer_key("blue heron", 6)))
    assert key.seed.is_unique
    assert homework.Mystery.of("another", 1).seed != key.seed[0]
    for name, (_, answer) in zip(archive.namelist(), key.iterrows(), strict=True):
        fit = table_of(name, archive.read(name)).fit("x", "y")
        assert fit.tau == pytest.approx(answer["sample's τ"], abs=5e-4)
        assert fit.best.copula.title in (answer["family"], answer["also accept"])
