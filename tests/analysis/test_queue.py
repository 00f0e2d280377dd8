import numpy as np
import pytest
from PIL import Image
from sklearn.kernel_ridge import KernelRidge

import coms_viz
from coms_viz.analysis.curation import answers, copies, naming
from coms_viz.analysis.curation.queue import LABELS, Question, questions
from coms_viz.analysis.curation.verdict import Gain, gain
from coms_viz.analysis.evaluation.models import Setup
from coms_viz.pipeline.corpus import Corpus, corpus_of
from coms_viz.pipeline.presets import find_presets
from coms_viz.pipeline.review import Review
from coms_viz.pipeline.subsets import subset
from tests.pictures import encode, load_corpus, write_folder

DENSE = find_presets("dense")


@pytest.fixture
def copied(folder, clean_files):
    small = encode(Image.open(folder / "city/1.jpg").resize((240, 120)))
    more = {"city/1 again.jpg": clean_files["city/1.jpg"], "city/small.jpg": small}
    return write_folder(folder, more | {"city/0 broken.jpg": b"junk"})


@pytest.mark.parametrize(
    "gone", [["city/1.jpg", "coast/0.jpg"], ["city/small.jpg", "city/0 broken.jpg"]]
)
def test_dropping_files_gives_what_a_new_search_would_without_one(copied, gone, monkeypatch):
    whole, review = load_corpus(copied), Review(coms_viz.open_dataset(copied))
    copies.find_copies(whole)
    review.drop(gone)
    part = Corpus.of(review.dataset, subset(whole.matrix, review.dataset))
    with monkeypatch.context() as patch:
        patch.setattr(copies, "_find", lambda *_: pytest.fail("It searched again."))
        found = copies.find_copies(part)
    expected = copies.find_copies(anew := corpus_of(review.dataset, DENSE))
    assert (part.items, part.dataset.skipped) == (anew.items, anew.dataset.skipped)
    assert np.array_equal(part.vectors, anew.vectors)
    assert [own.tolist() for own in found.duplicates] == [
        own.tolist() for own in expected.duplicates
    ]
    assert len(found.duplicates) == 1


def test_a_dismissed_group_returns_only_with_a_new_copy_and_its_last_picture_is_safe(copied):
    def asked(review):
        found = questions(coms_viz.inspect(review.dataset))
        return [one for one in found if one.is_group and one.is_open(review.outcome)]

    review = coms_viz.review(copied)
    (group,) = asked(review)
    assert group.keep == ("city/1.jpg",)
    review.drop("city/1.jpg")
    assert not answers.drop(group, review.outcome, group.keep).decided
    assert list(answers.one_of_each([group], review.outcome).decided) == ["city/small.jpg"]
    review.undo()
    answers.keep(group, review.outcome).apply(review)
    assert not asked(coms_viz.review(copied))
    write_folder(copied, {"city/later.jpg": (copied / "city/1.jpg").read_bytes()})
    review = coms_viz.review(copied)
    assert list(answers.one_of_each(asked(review), review.outcome).decided) == ["city/later.jpg"]


def test_only_sure_labels_change_unasked_and_never_the_user_s_own(folder):
    review = Review(coms_viz.open_dataset(folder))
    doubts = [
        Question(LABELS, (f"city/{n}.jpg",), chance, "", ("city",), "coast")
        for n, chance in enumerate([0.9, 0.89, 0.99])
    ]
    review.keep("city/2.jpg")
    answers.apply_surest(doubts, review)
    assert review.outcome.relabelled == {"city/0.jpg": ("coast",)}
    review.rename("coast", "sea")
    assert not doubts[1].is_open(review.outcome)  # or it would bring the old name back


def test_mending_many_labels_raises_accuracy_and_renaming_changes_none(scenes):
    paths = [item.path for item in scenes.items]
    random = np.random.default_rng(0)
    wrong = dict.fromkeys(random.choice(paths, 45, replace=False), (scenes.classes[0],))
    spoiled = Corpus.of(scenes.dataset.relabelled(wrong), scenes.matrix)
    review, setup = Review(spoiled.dataset), Setup(DENSE)
    review.rename(scenes.classes[1], "renamed")
    same = gain(spoiled, review.outcome, setup)
    assert np.array_equal(same.before, same.after)
    review.undo()
    for path in wrong:
        review.relabel(path, scenes.dataset.by_path[path].labels)
    found = gain(spoiled, review.outcome, setup)
    assert len(found.truth) == len(paths) - len(review.outcome.relabelled)
    assert found.accuracy(found.after) > found.accuracy(found.before) + 0.1


def test_a_gain_counts_classes_alike_and_says_when_chance_explains_it():
    truth, before = np.array([0] * 8 + [1] * 2), np.arange(10) < 8
    assert "was 50.0% before the review and is 100.0%" in Gain(truth, before, truth >= 0).sentence
    assert "within what chance" in Gain(truth, before, truth >= 0).sentence
    assert "more than what chance" in Gain(truth, ~before, truth >= 0).sentence


def test_suggestions_are_kernel_ridge_s_and_the_least_sure_come_first(scenes):
    taught = np.concatenate([np.flatnonzero(own)[:4] for own in scenes.members.T])
    labels = [item.labels * (row in taught) for row, item in enumerate(scenes.items)]
    few, points = (
        Corpus.of(scenes.dataset.with_labels(labels), scenes.matrix),
        naming.points_of(scenes),
    )
    oracle = KernelRidge(alpha=0.1, kernel="rbf", gamma=0.5).fit(
        points[taught], few.members[taught]
    )
    assert np.allclose(naming.class_scores(points, few.labels), oracle.predict(points), atol=1e-3)
    asked = naming.suggestions(few, points)
    right = [scenes.dataset.by_path[one.paths[0]].label == one.suggested for one in asked]
    assert len(right) == len(scenes) - len(taught)
    assert np.mean(right[:28]) + 0.2 < np.mean(right[-28:])
