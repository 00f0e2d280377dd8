"""Accuracy tables. Usage: accuracy.py TABLE DATASET ...

TABLE is presets, search, methods, kernels, evidence or dino. Every figure is from seed 0, and
defaults were chosen on seeds from 100 up. All tables but the last use the cache.
"""

import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.timing import heading, row
from coms_viz import evaluate, open_dataset
from coms_viz.analysis.evaluation.experiment import Experiment
from coms_viz.analysis.evaluation.explanation import Reading
from coms_viz.analysis.evaluation.models import Setup, train
from coms_viz.analysis.evaluation.splits import Protocol
from coms_viz.analysis.search.ranking import Index
from coms_viz.data import images
from coms_viz.features import network, weights
from coms_viz.features.graph import PATCH
from coms_viz.pipeline.corpus import corpus_of
from coms_viz.pipeline.presets import PRESETS
from coms_viz.progress import silent
from coms_viz.signatures.kernels import KERNELS
from coms_viz.signatures.methods import METHODS

PUBLISHED = {
    "bow": 71.49,
    "meda": 71.65,
    "comeda": 71.62,
    "coms": 74.95,
    "posterior": 76.23,
    "fisher": 74.07,
    "mvn": 69.63,
}


def protocol(dataset):
    """Three splits with 100 or 20 training images a class, or 5 folds for smaller classes."""
    smallest = min(open_dataset(dataset).class_counts.values())
    count = next((count for count in (100, 20) if smallest >= 1.5 * count), None)
    return {"train_per_class": count, "splits": 3} if count else {}


def scored(dataset, preset, method="coms", kernel="rbf"):
    return evaluate(dataset, [method], preset=preset, kernel=kernel, **protocol(dataset))[method]


def spread(result):
    return f"{100 * result.accuracy:.1f} ± {100 * result.std:.1f}"


def names(datasets):
    return [Path(dataset).name for dataset in datasets]


def presets(datasets):
    heading("Preset and method", *names(datasets))
    for name, method in (
        ("dense", "coms"),
        ("dino", "coms"),
        ("dino", "mean"),
        ("dino+dense", "coms"),
        ("paper", "coms"),
        ("dense", "fisher"),
    ):
        row(
            f"`{name}`, {METHODS[method].title}",
            *(spread(scored(d, name, method)) for d in datasets),
        )


def search(datasets):
    heading("Precision at 10", *names(datasets))
    for name, preset in PRESETS.items():
        row(f"`{name}`", *(_precision(corpus_of(open_dataset(d), [preset])) for d in datasets))


def _precision(corpus):
    """The mean over images and, in brackets, over classes."""
    index, labels = Index(corpus), corpus.labels
    distances = index.combine(index.by_part(corpus.vectors))
    np.fill_diagonal(distances, np.inf)
    shares = np.mean(labels[np.argsort(distances)[:, :10]] == labels[:, None], axis=1)
    return f"{shares.mean():.3f} ({np.mean(np.bincount(labels, shares) / np.bincount(labels)):.3f})"


def methods(datasets):
    for dataset in datasets:
        heading(Path(dataset).name, "Published", "`paper`", "MAP")
        for name, published in PUBLISHED.items():
            result = scored(dataset, "paper", name)
            precision = f"{result.mean_average_precision:.3f}"
            row(METHODS[name].title, published, spread(result), precision)


def kernels(datasets):
    heading("COMS with `paper`", *names(datasets))
    for name, kernel in KERNELS.items():
        row(
            kernel.title,
            *(f"{100 * scored(d, 'paper', kernel=name).accuracy:.1f}" for d in datasets),
        )


def evidence(datasets):
    """How often dropping the top fifth of the evidence costs more than a random fifth."""
    heading("Dataset", "`paper`", "`dense`")
    for dataset in datasets:
        row(
            Path(dataset).name,
            *(f"{_deletion_wins(dataset, PRESETS[name]):.1%}" for name in ("paper", "dense")),
        )


def _deletion_wins(dataset, preset):
    corpus, random = corpus_of(open_dataset(dataset), [preset]), np.random.default_rng(0)
    trained, tested = Experiment.of(corpus, Protocol(**protocol(dataset))).plan.splits[0]
    model, wins = train(corpus, Setup((preset,)), trained), []
    for index in tested[:100]:
        reading = Reading(model, corpus.items[index].picture().pixels)
        label, (descriptors,) = reading.scores.argmax(), reading.descriptors
        orders = np.argsort(reading.explain(label).evidence), random.permutation(len(descriptors))
        top, chance = (
            reading.scores_of([descriptors[order[: len(order) * 4 // 5]]])[label]
            for order in orders
        )
        wins.append(top < chance)
    return np.mean(wins)


def dino(datasets):
    """The network on one core, in 8 bits and in float, on 20 images of each dataset."""
    path = weights.on_disk(None) or weights.download(silent)
    networks = network.load(path), network.Network(network.stored_weights(path))
    heading("Dataset", "8 bits, ms", "Float, ms", "Tokens' mean cosine")
    for dataset in datasets:
        items, seconds, cosines = open_dataset(dataset).items, np.zeros(2), []
        for item in items[:: len(items) // 20][:20]:
            area = PRESETS["dino"].extractor.side ** 2
            pixels, tokens = images.to_area(item.picture().pixels, area, multiple=PATCH), []
            for number, one in enumerate(networks):
                started = time.process_time()
                tokens.append(one.tokens(pixels))
                seconds[number] += time.process_time() - started
            cosines.append(np.vecdot(*tokens).mean())
        times = (f"{1000 * total / len(cosines):.0f}" for total in seconds)
        row(Path(dataset).name, *times, f"{np.mean(cosines):.3f}")


if __name__ == "__main__":
    tables = (presets, search, methods, kernels, evidence, dino)
    {table.__name__: table for table in tables}[sys.argv[1]](sys.argv[2:])
