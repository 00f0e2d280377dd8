"""Accuracy tables. Usage: accuracy.py TABLE DATASET ...

TABLE is methods, ingredients, kernels, presets, shortcuts or evidence.
Every figure is from seed 0. Defaults were chosen on seeds from 100 up.
"""

import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from sklearn.metrics import balanced_accuracy_score

from benchmarks import peers
from benchmarks.timing import coms_viz, heading, row, run
from coms_viz import evaluate, open_dataset
from coms_viz.analysis.evaluation.experiment import Experiment
from coms_viz.analysis.evaluation.explanation import Reading
from coms_viz.analysis.evaluation.models import Setup, train
from coms_viz.analysis.evaluation.splits import Protocol
from coms_viz.analysis.search.neighbours import nearest
from coms_viz.features.dense import Dense
from coms_viz.features.descriptors import Measurements
from coms_viz.pipeline.corpus import corpus_of
from coms_viz.pipeline.presets import PRESETS
from coms_viz.signatures.coms import ComsEncoder
from coms_viz.signatures.kernels import KERNELS
from coms_viz.signatures.machine import Machine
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


@dataclass(frozen=True)
class GradientsOnly(Dense):
    added_names = ()

    def measure(self, pixels):
        measured = super().measure(pixels)
        return Measurements(measured.values, measured.spots)


def protocol(dataset):
    """100 training images a class and three splits, or 5 folds where classes are smaller."""
    return (
        {"train_per_class": 100, "splits": 3}
        if peers.training_count(peers.images_in(dataset)) == 100
        else {}
    )


def options(dataset):
    return [
        word
        for name, value in protocol(dataset).items()
        for word in ("--" + name.replace("_", "-"), value)
    ]


def methods(datasets):
    for dataset in datasets:
        runs = [
            coms_viz("evaluate", dataset, "--preset", name, "--methods", "all", *options(dataset))
            for name in ("paper", "dense")
        ]
        heading(Path(dataset).name, "The paper, outdoor", "`paper`", "MAP", "`dense`", "MAP")
        for name, method in METHODS.items():
            scores = (one.answer["methods"][name] for one in runs)
            cells = [
                c
                for s in scores
                for c in (f"{100 * s['accuracy']:.1f} ± {100 * s['std']:.1f}", f"{s['map']:.3f}")
            ]
            row(method.title, PUBLISHED.get(name, ""), *cells)
        print("\nPeak memory with workers, GB:", *(f"{one.megabytes / 1000:.2f}" for one in runs))


def ingredients(datasets):
    dense = PRESETS["dense"]
    step = replace(
        dense, extractor=GradientsOnly(scales=2), coms=ComsEncoder(margins="rank"), hinge=True
    )
    steps = {"Dense RootSIFT at two scales, PCA 64, the paper's COMS": step}
    steps["+ colour, contrast and position"] = step = replace(step, extractor=Dense(scales=2))
    steps["+ log R and √MEDA"] = step = replace(step, coms=replace(step.coms, log=True, root=True))
    steps["+ two bands"] = step = replace(step, coms=replace(step.coms, bands=2))
    steps["+ four scales"] = step = replace(step, extractor=Dense())
    steps["+ mirror pooling"] = replace(dense, hinge=True)
    steps["+ least-squares SVM: the `dense` preset"] = dense
    steps["With three bands instead"] = replace(dense, coms=replace(dense.coms, bands=3))
    steps["With kernel-estimate marginals instead"] = replace(
        dense, coms=replace(dense.coms, margins="kde")
    )
    heading("Ingredient", *(Path(dataset).name for dataset in datasets))
    for title, preset in steps.items():
        row(
            title,
            *(
                f"{100 * evaluate(d, preset=preset, **protocol(d))['coms'].accuracy:.1f}"
                for d in datasets
            ),
        )


def kernels(datasets):
    heading("COMS with `paper`", *(Path(dataset).name for dataset in datasets))
    for name, kernel in KERNELS.items():
        results = (
            evaluate(d, preset="paper", kernel=name, **protocol(d))["coms"] for d in datasets
        )
        row(
            kernel.title,
            *(f"{100 * result.accuracy:.1f} ({result.seconds:.1f} s)" for result in results),
        )


def presets(datasets):
    first = datasets[0]
    heading("Preset", *(Path(dataset).name for dataset in datasets), "Whole run on the first, s")
    with tempfile.TemporaryDirectory() as folder:
        for name, method in (
            ("paper", "coms"),
            ("dense", "coms"),
            ("dino", "coms"),
            ("dino", "mean"),
            ("dino+dense", "coms"),
        ):
            cache = Path(folder, name.partition("+")[0])
            cold = not cache.exists()
            runs = [
                coms_viz(
                    "evaluate", d, "--preset", name, "--methods", method, *options(d), cache=cache
                )
                for d in datasets
            ]
            scores = (f"{100 * one.answer['methods'][method]['accuracy']:.1f}" for one in runs)
            row(
                f"`{name}`, {METHODS[method].title}",
                *scores,
                f"{runs[0].seconds:.0f}" if cold else "",
            )
    row(
        "The network's bare forward pass",
        *[""] * len(datasets),
        f"{run('benchmarks.peers', 'network', first).answer['seconds']:.0f}",
    )


def shortcuts(datasets):
    """The methods for large datasets, forced on ones small enough to be solved exactly."""
    heading("5 folds", "Exact", "Half as landmarks", "A tenth", "Nearest neighbour found in cells")
    for dataset in datasets:
        corpus = corpus_of(open_dataset(dataset), [PRESETS["dense"]])
        splits = Experiment.of(corpus, Protocol()).plan.splits
        accuracies = (
            np.mean([_on_landmarks(corpus, *split, share) for split in splits])
            for share in (1, 0.5, 0.1)
        )
        exact, by_cells = (nearest(corpus.vectors, 1, limit=n)[0] for n in (len(corpus), 0))
        row(
            Path(dataset).name,
            *(f"{100 * accuracy:.1f}" for accuracy in accuracies),
            f"{np.mean(exact == by_cells):.1%}",
        )


def _on_landmarks(corpus, trained, tested, share):
    machine = Machine(
        corpus.vectors[trained],
        corpus.members[trained],
        corpus.parts,
        KERNELS["rbf"],
        landmarks=round(share * len(trained)),
    )
    predicted = machine.scores(corpus.vectors[tested]).argmax(axis=1)
    return balanced_accuracy_score(corpus.labels[tested], predicted)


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
    for index in tested[:300]:
        reading = Reading(model, corpus.items[index].picture().pixels)
        label, (descriptors,) = reading.scores.argmax(), reading.descriptors
        orders = np.argsort(reading.explain(label).evidence), random.permutation(len(descriptors))
        top, chance = (
            reading.scores_of([descriptors[order[: len(order) * 4 // 5]]])[label]
            for order in orders
        )
        wins.append(top < chance)
    return np.mean(wins)


if __name__ == "__main__":
    parts = (methods, ingredients, kernels, presets, shortcuts, evidence)
    {part.__name__: part for part in parts}[sys.argv[1]](sys.argv[2:])
