"""Commands that train classifiers."""

from pathlib import Path
from typing import Annotated

import typer

from coms_viz.analysis.evaluation import model_file
from coms_viz.analysis.evaluation.experiment import Experiment
from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.evaluation.predictor import Predictor
from coms_viz.analysis.evaluation.results import Result, comparison_rows, precision_rows
from coms_viz.analysis.evaluation.splits import Protocol
from coms_viz.analysis.search.ranking import labelled_as, rank_concept
from coms_viz.cli import options as o
from coms_viz.cli import output
from coms_viz.data.dataset import Dataset, Skipped
from coms_viz.data.exports import to_csv
from coms_viz.errors import InputError
from coms_viz.pipeline.loading import open_dataset


@o.labelled
def evaluate(
    dataset: o.DatasetPath,
    preset: o.PresetName = "dense",
    methods: o.MethodNames = "coms",
    kernel: o.KernelName = "rbf",
    train_per_class: o.TrainCount = None,
    test_per_class: o.TestCount = None,
    folds: o.Folds = None,
    splits: o.Splits = None,
    split_by: o.SplitBy = None,
    seed: int = 0,
    refit: Annotated[
        bool, typer.Option("--refit", help="Fit the basis to the training images.")
    ] = False,
    labels: o.Labels = None,
    as_json: o.AsJson = False,
) -> None:
    """Score methods on held-out images: the dataset's own test side, or else held-out fifths."""
    presets = o.presets_named(preset)
    setups = [Setup(presets, name, kernel, refit) for name in o.method_names(methods)]
    protocol = Protocol(train_per_class, test_per_class, folds, splits, seed)
    with output.reporting() as progress:
        corpus = o.load_corpus(dataset, labels, presets, progress, split_by)
        experiment = Experiment.of(corpus, protocol, progress, split_by=split_by)
        results = [experiment.run(setup, progress) for setup in setups]
    plan = experiment.plan
    scores = {
        result.setup.method_name: {
            "accuracy": result.accuracy,
            "interval": result.interval,
            "recall": result.recall,
            "std": result.std,
            "splits": result.accuracies.tolist(),
            "map": result.mean_average_precision,
            "size": result.size,
        }
        for result in results
    }
    answer = {
        "images": len(experiment.corpus),
        "protocol": plan.description,
        "duplicate_groups": plan.copy_groups,
        "methods": scores,
    }
    tables = (
        {}
        if as_json
        else {f"{len(experiment.corpus):,} images, {plan.description}": comparison_rows(results)}
    )
    output.finish(
        experiment.corpus.dataset, as_json, answer, tables, _skipped(results), experiment.notes
    )


@o.labelled
def train(
    dataset: o.DatasetPath,
    target: o.Output,
    preset: o.PresetName = "dense",
    method: o.MethodName = "coms",
    kernel: o.KernelName = "rbf",
    labels: o.Labels = None,
    as_json: o.AsJson = False,
) -> None:
    """Learn from DATASET, and save the model as a .npz file for predict."""
    output.check_target(target, dataset, labels)
    setup = Setup(o.presets_named(preset), method, kernel)
    with output.reporting() as progress:
        corpus = o.load_corpus(dataset, labels, setup.presets, progress)
        predictor = Predictor.fit(corpus, setup, progress)
    output.write(target, model_file.to_bytes(predictor))
    answer = {"images": predictor.images, "classes": predictor.classes}
    notes = [f"Not learned from, as they have no class or several: {(corpus.labels < 0).sum():,}."]
    unused = notes if (corpus.labels < 0).any() else []
    output.finish(corpus.dataset, as_json, answer, {}, predictor.model.skipped, unused)


@o.labelled
def predict(
    dataset: Annotated[
        Path, typer.Argument(metavar="DATASET", help="A folder, a zip, or a model from train.")
    ],
    images: Annotated[Path, typer.Argument(help="An image, a folder or a zip to label.")],
    target: Annotated[Path | None, typer.Option("--output", "-o", help="A CSV to write.")] = None,
    preset: o.PresetName = "dense",
    method: o.MethodName = "coms",
    kernel: o.KernelName = "rbf",
    labels: o.Labels = None,
    as_json: o.AsJson = False,
) -> None:
    """Give each of IMAGES a class, by a saved model or by learning from DATASET."""
    if target:
        output.check_target(target, dataset, images, labels)
    saved = _saved(dataset, labels, preset, method, kernel)
    setup = Setup(o.presets_named(saved.preset_name if saved else preset), method, kernel)
    with output.reporting() as progress:
        new = open_dataset(images, progress=progress)
        if saved:
            # How the new images' folders would give classes is of no interest here.
            predictor, read = saved, Dataset(new.name, (), remarks=new.remarks)
        else:
            corpus = o.load_corpus(dataset, labels, setup.presets, progress)
            predictor, read = Predictor.fit(corpus, setup, progress), corpus.dataset
        found = predictor.predict(new, progress)
    if target:
        output.write(target, to_csv(found.table()))
    shown = [
        {key: row[key] for key in ("file", "label", "probability", "runner_up")}
        | {"unfamiliar": "yes" if row["unfamiliar"] else ""}
        for row in found.rows
    ]
    output.finish(
        read,
        as_json,
        {"predictions": found.rows, "shift": found.shift},
        {} if target else {"Predictions": shown},
        predictor.model.skipped + found.skipped,
        found.notes,
    )


def _saved(
    path: Path, labels: str | None, preset: str, method: str, kernel: str
) -> Predictor | None:
    if not model_file.is_model(path):
        return None
    saved = model_file.load_model(path)
    if (
        labels
        or preset not in ("dense", saved.preset_name)
        or method not in ("coms", saved.method)
        or kernel not in ("rbf", saved.model.classifier.kernel)
    ):
        raise InputError("A saved model has its own labels, preset, method and kernel. Give none.")
    return saved


@o.labelled
def concepts(
    dataset: o.DatasetPath,
    rank: Annotated[
        str | None, typer.Option(help="List the unlabelled items likeliest to show this label.")
    ] = None,
    top: o.Top = 20,
    preset: o.PresetName = "dense",
    methods: o.MethodNames = "coms",
    kernel: o.KernelName = "rbf",
    train_per_class: o.TrainCount = None,
    folds: o.Folds = None,
    splits: o.Splits = None,
    split_by: o.SplitBy = None,
    seed: int = 0,
    labels: o.Labels = None,
    as_json: o.AsJson = False,
) -> None:
    """Average precision for each label on held-out images and shots, which may have several."""
    presets = o.presets_named(preset)
    setups = [Setup(presets, name, kernel) for name in o.method_names(methods)]
    protocol = Protocol(train_per_class, None, folds, splits, seed)
    with output.reporting() as progress:
        corpus = o.load_corpus(dataset, labels, presets, progress, split_by)
        if rank is None:
            experiment = Experiment.of(corpus, protocol, progress, concepts=True, split_by=split_by)
            results = [experiment.run(setup, progress) for setup in setups]
        else:
            order, scores = rank_concept(corpus, setups[0], *labelled_as(corpus, rank), progress)
    if rank is not None:
        best = [
            (corpus.items[row], round(score, 4))
            for row, score in zip(order[:top], scores.tolist(), strict=False)
        ]
        ranking = [{"path": item.path, **item.times, "score": score} for item, score in best]
        output.finish(
            corpus.dataset, as_json, {"ranking": ranking}, {f"Likeliest to show {rank}": ranking}
        )
        return
    answer = {
        result.setup.method_name: {
            "map": result.mean_average_precision,
            "average_precision": dict(
                zip(result.classes, result.average_precisions.tolist(), strict=True)
            ),
        }
        for result in results
    }
    tables = {f"Average precision, by {experiment.plan.description}": precision_rows(results)}
    output.finish(
        corpus.dataset,
        as_json,
        {"images": len(corpus), "methods": answer},
        tables,
        _skipped(results),
        experiment.notes,
    )


def _skipped(results: list[Result]) -> list[Skipped]:
    return [entry for result in results for entry in result.skipped]
