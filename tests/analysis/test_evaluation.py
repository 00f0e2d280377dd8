from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.pipeline import make_pipeline

from coms_viz import (
    Describe,
    InputError,
    Signatures,
    SignatureSVM,
    evaluate,
    load_image,
    open_dataset,
)
from coms_viz.analysis.evaluation.experiment import Experiment
from coms_viz.analysis.evaluation.explanation import Reading
from coms_viz.analysis.evaluation.models import Setup, train
from coms_viz.analysis.evaluation.splits import Protocol
from coms_viz.analysis.evaluation.uncertainty import accuracy_interval
from coms_viz.locations import SAMPLE_SCENES
from coms_viz.pipeline.presets import PRESETS
from coms_viz.signatures.kernels import KERNELS
from coms_viz.signatures.methods import METHODS
from tests.pictures import PHOTOS, encode, load_corpus, photo, write_folder

DENSE = Setup((PRESETS["dense"],))


def relabelled(corpus, labels):
    return replace(corpus, dataset=corpus.dataset.with_labels(labels))


@pytest.fixture(scope="module")
def experiment(scenes):
    return Experiment.of(scenes, Protocol())


def test_the_sample_is_classified_well_and_measures_match_scikit_learn(experiment):
    result = experiment.run(DENSE)
    assert result.accuracy > 0.8
    folds = [result.split == fold for fold in range(5)]
    assert result.accuracies == pytest.approx(
        [metrics.balanced_accuracy_score(result.truth[f], result.predicted[f]) for f in folds]
    )
    assert result.accuracy == pytest.approx(
        metrics.balanced_accuracy_score(result.truth, result.predicted)
    )
    assert np.array_equal(
        result.confusion, metrics.confusion_matrix(result.truth, result.predicted)
    )
    expected = np.mean(
        [
            metrics.average_precision_score(result.members[f], result.scores[f], average=None)
            for f in folds
        ],
        axis=0,
    )
    assert result.average_precisions == pytest.approx(expected)
    precision = metrics.precision_score(result.truth, result.predicted, average=None)
    assert [row["precision"] for row in result.class_rows()] == pytest.approx(precision, abs=1e-3)


@pytest.mark.parametrize("method", ["coms", "posterior"])
def test_shuffled_labels_score_at_chance(scenes, method):
    scores = []
    for seed in range(6):
        labels = [scenes.items[row].labels for row in np.random.default_rng(seed).permutation(108)]
        scores.append(
            Experiment.of(relabelled(scenes, labels), Protocol())
            .run(replace(DENSE, method_name=method))
            .accuracy
        )
    assert np.mean(scores) == pytest.approx(1 / 6, abs=0.05)


@pytest.mark.parametrize(
    ("method", "refit"), [("posterior", False), ("vlad", False), ("coms", True)]
)
def test_nothing_is_learned_from_test_images(tmp_path, clean_files, method, refit):
    training = {f"train/{name}": data for name, data in clean_files.items()}
    scores = []
    for run, others in enumerate(([50, 51], [90, 100])):
        tests = {
            f"test/{'city' if n == 30 else 'coast'}/{n}.jpg": encode(photo(n))
            for n in [30, *others]
        }
        corpus = load_corpus(write_folder(tmp_path / str(run), training | tests))
        result = Experiment.of(corpus, Protocol()).run(
            replace(DENSE, method_name=method, refit=refit)
        )
        scores.append(result.scores[[item.name for item in result.items].index("30.jpg")])
    np.testing.assert_allclose(*scores, atol=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_beats_chance_on_photos(folder, method):
    protocol = {"train_per_class": 3, "splits": 1} if METHODS[method].encoder_type.learns else {}
    assert evaluate(folder, [method], **protocol)[method].accuracy > 0.55


@pytest.mark.parametrize("kernel", KERNELS)
def test_every_kernel_beats_chance_on_photos(kernel):
    assert evaluate(SAMPLE_SCENES, preset="paper", kernel=kernel, folds=3)["coms"].accuracy > 0.4


@pytest.mark.parametrize(
    ("protocol", "side", "count"),
    [
        (Protocol(train_per_class=7), 0, 7),
        (Protocol(test_per_class=4), 1, 4),
        (Protocol(5, 3), 1, 3),
    ],
)
def test_protocols_deal_out_the_asked_number(scenes, protocol, side, count):
    splits = Experiment.of(scenes, protocol).plan.splits
    assert len({tuple(split[0]) for split in splits}) == 3
    for split in splits:
        assert np.bincount(scenes.labels[split[side]]).tolist() == [count] * 6
        assert not set(split[0]) & set(split[1])


def test_folds_test_every_image_once(experiment):
    assert sorted(np.concatenate([test for _, test in experiment.plan.splits])) == list(range(108))


@pytest.mark.parametrize("protocol", [Protocol(folds=3), Protocol(train_per_class=4, splits=8)])
def test_copies_stay_on_one_side(folder, clean_files, protocol):
    write_folder(
        folder,
        {f"{name}.copy.jpg": encode(load_image(folder / name)[8:, 16:]) for name in clean_files},
    )
    corpus = load_corpus(folder)
    plan = Experiment.of(corpus, protocol).plan
    assert plan.copy_groups == 15
    for sides in plan.splits:
        trained, tested = (
            {corpus.items[row].path.removesuffix(".copy.jpg") for row in rows} for rows in sides
        )
        assert not trained & tested


def test_classes_that_are_views_of_one_picture_are_scored_with_a_warning(tmp_path):
    views = {
        f"{n}/{shift}.jpg": encode(photo(n)[:, shift : shift + 300])
        for n in (0, 50)
        for shift in (0, 4, 8)
    }
    experiment = Experiment.of(load_corpus(write_folder(tmp_path, views)), Protocol())
    assert "flatter the score: 0, 50" in experiment.plan.notes[0]
    assert experiment.run(DENSE).accuracy == 1


def test_a_class_of_one_image_is_left_out_and_named(folder):
    write_folder(folder, {"lonely/1.jpg": encode(photo(60))})
    plan = Experiment.of(load_corpus(folder), Protocol()).plan
    assert [entry.path for entry in plan.left_out] == ["lonely/1.jpg"]
    assert len(plan.classes) == 3


def test_hopeless_protocols_get_a_plain_message(folder):
    dataset = open_dataset(folder)
    with pytest.raises(InputError, match="only one class"):
        evaluate(dataset.with_labels([("a",)] * 15))
    with pytest.raises(InputError, match="no classes"):
        evaluate(folder / "city")
    with pytest.raises(InputError, match="'city' has 5 images"):
        evaluate(dataset, train_per_class=5)


def test_noise_is_told_from_a_real_difference(experiment):
    coms, posterior = (
        experiment.run(replace(DENSE, method_name=name)) for name in ("coms", "posterior")
    )
    paper = experiment.run(Setup((PRESETS["paper"],)))
    assert coms.within_noise_of(posterior)
    assert not coms.within_noise_of(paper)
    assert len(coms.disagreements(paper)) == np.sum(coms.predicted != paper.predicted)


def test_the_weight_curve_ends_at_comeda_and_meda(experiment):
    ends = [
        experiment.run(replace(DENSE, method_name=name)).accuracy for name in ("comeda", "meda")
    ]
    assert experiment.run(replace(DENSE, method_name="posterior")).weight_curve[
        [0, -1]
    ] == pytest.approx(ends)


def test_concepts_may_overlap(scenes):
    labels = [
        item.labels + ("built",) * (item.label in ("city", "industrial_interior"))
        for item in scenes.items
    ]
    result = Experiment.of(relabelled(scenes, labels), Protocol(), concepts=True).run(DENSE)
    assert result.average_precisions[result.classes.index("built")] > 0.9


@pytest.mark.parametrize("preset", ["paper", "dense"])
def test_removing_the_top_evidence_lowers_the_score_more_than_removing_any(preset):
    corpus, random = load_corpus(SAMPLE_SCENES, preset), np.random.default_rng(0)
    trained, tested = Experiment.of(corpus, Protocol()).plan.splits[0]
    model, wins = train(corpus, Setup((PRESETS[preset],)), trained), []
    for row in tested:
        reading = Reading(model, corpus.items[row].picture().pixels)
        label, (descriptors,) = reading.scores.argmax(), reading.descriptors
        found = reading.explain(label)
        assert found.baseline + sum(found.effects.values()) == pytest.approx(
            reading.scores[label], abs=1e-3
        )
        orders = np.argsort(found.evidence), random.permutation(len(descriptors))
        top, chance = (
            reading.scores_of([descriptors[order[: len(order) * 4 // 5]]])[label]
            for order in orders
        )
        wins.append(top < chance)
    assert np.mean(wins) >= 0.9


def test_folds_without_a_small_class_do_not_flatter_the_score(tmp_path):
    """The small class is three strangers, which no model can learn from each other."""
    coasts = [n for n, path in enumerate(PHOTOS) if path.parent.name == "coast"]
    files = {f"{'odd' if n in coasts[:3] else 'coast'}/{n}.jpg": encode(photo(n)) for n in coasts}
    result = evaluate(write_folder(tmp_path, files))["coms"]
    assert result.accuracy == pytest.approx(
        metrics.balanced_accuracy_score(result.truth, result.predicted)
    )
    assert result.accuracy == pytest.approx(np.mean(list(result.recall.values())))
    assert result.interval[0] < 0.5 < result.interval[1]


@pytest.mark.parametrize("sizes", [(24, 3), (5,) * 40, (200, 200, 10)])
@pytest.mark.parametrize("recall", [0.5, 0.95])
def test_the_interval_covers_the_true_accuracy_however_often_images_are_tested(sizes, recall):
    random, truth = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    items, covered = np.arange(len(truth)), []
    for _ in range(200):
        right = random.random(len(truth)) < recall
        low, high = accuracy_interval(right, truth, items)
        covered.append(low <= recall <= high)
    assert np.mean(covered) >= 0.9
    assert accuracy_interval(*(np.tile(a, 3) for a in (right, truth, items))) == pytest.approx(
        (low, high)
    )


def test_an_own_split_has_an_interval_and_names_its_leaks_and_untrained_classes(
    tmp_path, clean_files
):
    files = {
        f"{'test' if name[-5] in '34' else 'train'}/{name}": data
        for name, data in clean_files.items()
    }
    files |= {f"test/desert/{n}.jpg": encode(photo(n)) for n in (40, 41)}
    files |= {"test/city/leak.jpg": clean_files["city/0.jpg"], "test/city/broken.jpg": b"no"}
    result = evaluate(write_folder(tmp_path, files))["coms"]
    assert result.interval[1] - result.interval[0] > 0.2
    assert "desert" not in result.recall
    assert "no training image: 2 (desert)" in " ".join(result.notes)
    assert "copy in the training" in " ".join(result.notes)
    assert {entry.path for entry in result.skipped} == {
        "test/city/broken.jpg",
        "test/desert/40.jpg",
        "test/desert/41.jpg",
    }


def test_an_image_that_only_one_preset_cannot_describe_is_skipped_and_named(folder):
    ramp = np.dstack([np.tile(np.arange(256, dtype=np.uint8), (128, 1))] * 3)
    write_folder(folder, {"city/ramp.png": encode(ramp, "PNG")})
    result = Experiment.of(load_corpus(folder), Protocol()).run(Setup((PRESETS["paper"],)))
    assert [(entry.path, "too plain" in entry.reason) for entry in result.skipped] == [
        ("city/ramp.png", True)
    ]
    assert len(result.items) == 15


@pytest.mark.parametrize("preset", ["paper", "dense"])
def test_a_pipeline_of_the_api_is_the_app_s_model(folder, preset):
    corpus, new = load_corpus(folder, preset), [photo(n) for n in (12, 30, 100)]
    items = [corpus.items[row] for row in corpus.by_content]
    pipeline = make_pipeline(Describe(preset), SignatureSVM()).fit(items, [i.label for i in items])
    signatures = pipeline[-1].signature_.transform(pipeline[0].transform(new))
    np.testing.assert_allclose(signatures, Signatures(preset).transform(new), atol=5e-3)
    model = train(corpus, Setup((PRESETS[preset],)))
    np.testing.assert_allclose(
        pipeline.predict_proba(new), model.classifier.predict_proba(signatures), atol=0.02
    )
