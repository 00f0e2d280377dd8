"""The classifier on uneven classes: python -m benchmarks.classifier SCENES8 OTHER...

Each photo of each dataset is also turned and inverted, and each of those forms is a further class.
"""

import sys
import time
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import balanced_accuracy_score, recall_score

from benchmarks.timing import heading, row
from coms_viz import SignatureClassifier, open_dataset
from coms_viz.analysis.evaluation.uncertainty import calibration_error
from coms_viz.pipeline.corpus import corpora_of
from coms_viz.pipeline.presets import PRESETS
from coms_viz.pipeline.products import STORED, Encoding
from coms_viz.signatures.svm import EXACT_LIMIT

PAIRS = [("insidecity", "tallbuilding"), ("coast", "opencountry"), ("opencountry", "coast")]


@dataclass(frozen=True)
class Altered(Encoding):
    form: str

    def compute(self, subject):
        pixels = subject.picture.pixels
        pixels = np.ascontiguousarray(np.rot90(pixels)) if self.form == "turned" else 255 - pixels
        return self.encoder.encode(self.extractor.describe(pixels)).astype(STORED).tobytes()


def forms(dataset):
    from benchmarks.classifier import Altered  # by the name that workers can import

    dense = PRESETS["dense"]
    steps = [Encoding(dense.extractor, dense.coms)]
    steps += [Altered(dense.extractor, dense.coms, form) for form in ("turned", "inverted")]
    return corpora_of(open_dataset(dataset), [(step,) for step in steps])


def rare_classes(corpus, draws=30):
    random = np.random.default_rng(0)
    for large, rare in PAIRS:
        recalls = []
        for _ in range(draws):
            many, few = (
                random.permutation(np.flatnonzero(corpus.labels == corpus.classes.index(name)))
                for name in (large, rare)
            )
            train, test = np.r_[many[:200], few[:4]], np.r_[many[-30:], few[-30:]]
            is_rare = np.isin(np.arange(len(corpus)), few)
            model = SignatureClassifier(corpus.parts).fit(corpus.vectors[train], is_rare[train])
            answers = (
                model.predict(corpus.vectors[test]),
                model.scores(corpus.vectors[test]).argmax(1),
            )
            recalls.append([recall_score(is_rare[test], own, average=None) for own in answers])
        (of_large, of_rare), (_, raw) = 30 * np.mean(recalls, axis=0)
        yield {
            "200 photos against 4": f"{large}, {rare}",
            "Large class, of 30": f"{of_large:.1f}",
            "Rare class, of 30": f"{of_rare:.1f}",
            "Rare, uncalibrated": f"{raw:.1f}",
        }


def growth(datasets):
    """All forms of a photo are one group, on one side. Each training set holds the smaller ones."""
    random, labels, places, photos = np.random.default_rng(0), [], [], []
    for number, corpora in enumerate(datasets):
        place = np.zeros(len(corpora[0]))
        for own in corpora[0].members.T:
            place[own] = random.permutation(own.sum()) / own.sum()
        labels += [3 * (1000 * number + corpora[0].labels) + form for form in range(3)]
        places += [place] * 3
        photos += [10**6 * number + np.arange(len(place))] * 3
    vectors = np.vstack([corpus.vectors for corpora in datasets for corpus in corpora])
    labels, places, photos = map(np.concatenate, (labels, places, photos))
    test = places >= 0.8
    weights = 1 / np.bincount(labels[test])[labels[test]]
    for share, limit in [
        *((share, EXACT_LIMIT) for share in (0.1, 0.2, 0.4, 0.6, 0.8)),
        (0.8, 10**6),
    ]:
        train, started = places < share, time.process_time()
        model = SignatureClassifier(datasets[0][0].parts, exact_limit=limit)
        p = model.fit(vectors[train], labels[train], photos[train]).predict_proba(vectors[test])
        predicted = model.classes_[p.argmax(axis=1)]
        error = calibration_error(p.max(axis=1), predicted == labels[test], weights)
        yield {
            f"Training images in {len(np.unique(labels))} classes": f"{train.sum():,}",
            "Solved": "exactly" if train.sum() <= limit else "approximately",
            "Accuracy": f"{100 * balanced_accuracy_score(labels[test], predicted):.1f}",
            "Calibration error": f"{error:.3f}",
            "Processor, s": f"{time.process_time() - started:.0f}",
        }


def show(rows):
    for number, cells in enumerate(rows):
        if not number:
            heading(*cells)
        row(*cells.values())


if __name__ == "__main__":
    described = [forms(dataset) for dataset in sys.argv[1:]]
    show(rare_classes(described[0][0]))
    show(growth(described))
