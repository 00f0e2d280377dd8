"""Arguments that several commands share, and what they open."""

import contextlib
import inspect
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, confirm

from coms_viz.cli.output import remark
from coms_viz.data.cells import LABEL_SEPARATORS
from coms_viz.data.dataset import Dataset
from coms_viz.data.text import count
from coms_viz.errors import InputError
from coms_viz.pipeline.columns import column_of
from coms_viz.pipeline.corpus import Corpus, corpus_of
from coms_viz.pipeline.loading import open_dataset
from coms_viz.pipeline.presets import PRESETS, Preset, find_presets
from coms_viz.pipeline.review import Review, own_review, saved_review
from coms_viz.progress import Progress
from coms_viz.signatures.kernels import KERNELS
from coms_viz.signatures.methods import METHODS

DatasetPath = Annotated[Path, Argument(metavar="DATASET", help="A folder or a zip.")]
PresetName = Annotated[
    str, Option("--preset", help=f"{', '.join(PRESETS)}; or several joined by +.")
]
Labels = Annotated[
    str | None,
    Option(
        metavar="SHEET",
        help=(
            'A CSV, JSON Lines file or workbook, or "prefixes" for names like coast_12.jpg.'
            " By default, folders."
        ),
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Output = Annotated[Path, Option("--output", "-o", help="The file to write.")]
MethodName = Annotated[str, Option("--method", help=", ".join(METHODS))]
MethodNames = Annotated[str, Option("--methods", help=f"Some of {', '.join(METHODS)}; or all.")]
KernelName = Annotated[str, Option("--kernel", help=", ".join(KERNELS))]
TrainCount = Annotated[int | None, Option(help="Train on this many images of each class.")]
TestCount = Annotated[int | None, Option(help="Test on this many images of each class.")]
Folds = Annotated[int | None, Option(help="Cross-validate with this many folds.")]
Splits = Annotated[int | None, Option(help="The number of random splits; 3 if a count is given.")]
SplitBy = Annotated[
    str | None, Option(metavar="COLUMN", help="Hold out whole groups, such as a sheet's sites.")
]
Top = Annotated[int, Option(min=1, help="How many to list.")]

MINE = "mine"
# What `labelled` adds to a command: the review, and keywords of open_dataset.
_READING: dict[str, tuple[object, str, str]] = {
    "review": (str | None, "FILE", f'Apply a saved review; or "{MINE}", the one made in the app.'),
    "file_column": (str | None, "COLUMN", "The sheet's column that names the files."),
    "label_column": (str | None, "COLUMNS", "The columns that give labels, as A,B; or none."),
    "split_column": (str | None, "COLUMN", "The column that says train or test; or none."),
    "label_separator": (str | None, "NAME", f"Within a cell: {', '.join(LABEL_SEPARATORS)}."),
    "keep_case": (bool, "", "Keep labels apart that differ only in letter case."),
    "encoding": (str | None, "NAME", "The sheet's encoding, such as cp1250."),
    "worksheet": (str | None, "NAME", "The workbook's worksheet to read."),
    "folder_level": (int | None, "N", "Which folders are the classes; 1 is the outermost."),
    "name_encoding": (str | None, "NAME", "The encoding of file names that are not UTF-8."),
}


class _Labelling(str):
    """The value of --labels, carrying the options that say how to read the dataset."""

    reading: dict[str, Any]
    notes: tuple[str, ...] = ()  # of the dataset, once it is open


def labelled(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of `_READING` to a command. They travel in `labels`, on to `opened`."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        labels = _Labelling(arguments.pop("labels") or "")
        labels.reading = {name: arguments.pop(name) for name in _READING}
        try:
            command(labels=labels, **arguments)
        except InputError:
            for note in labels.notes:  # "no classes" is of little help without their offers
                remark(note)
            raise

    own = inspect.signature(command)
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if kind is bool else None,
            annotation=Annotated[
                kind, Option(f"--{name.replace('_', '-')}", metavar=metavar or None, help=text)
            ],
        )
        for name, (kind, metavar, text) in _READING.items()
    ]
    vars(run)["__signature__"] = own.replace(parameters=[*own.parameters.values(), *added])
    run.__annotations__ = command.__annotations__ | {one.name: one.annotation for one in added}
    return run


def presets_named(name: str) -> tuple[Preset, ...]:
    presets = find_presets(name)
    for preset in presets:
        if notice := preset.extractor.notice():
            remark(notice)
            if sys.stdin.isatty() and sys.stderr.isatty():  # Windows takes NUL for a terminal
                confirm("Go ahead?", default=True, abort=True, err=True)
    return presets


def method_names(listed: str) -> list[str]:
    names = (name.strip().lower() for name in listed.split(","))
    return (
        list(METHODS) if listed == "all" else list(dict.fromkeys(filter(None, names))) or [listed]
    )


def opened(location: Path, labels: str | None, progress: Progress) -> Dataset:
    return reviewed(location, labels, progress).dataset


def reviewed(location: Path, labels: str | None, progress: Progress) -> Review:
    """The dataset under the review that was asked for, or under an empty one. Neither is saved."""
    reading = dict(labels.reading) if isinstance(labels, _Labelling) else {}
    asked = reading.pop("review", None)
    dataset = open_dataset(location, str(labels) if labels else None, progress=progress, **reading)
    if asked is None:
        review = Review(_mentioning_review(dataset) if reading else dataset)
    elif asked != MINE:
        review = saved_review(dataset, Path(asked))
    elif path := own_review(dataset).path:
        review = saved_review(dataset, path)
    else:
        raise InputError(f"You have no review of {dataset.name}. Make one on the Inspect page.")
    if not labels and dataset.folder_level is None:
        review = review.over_its_classes()
    if isinstance(labels, _Labelling):
        labels.notes = review.dataset.notes
    return review


def _mentioning_review(dataset: Dataset) -> Dataset:
    with contextlib.suppress(InputError, OSError):  # a review not asked for must stop nothing
        if steps := (own := own_review(dataset)).steps:
            remark = (
                f"Your review of this dataset, with {count(len(steps), 'step')}, is not applied."
                f" It lies in {own.path}. To apply it, add: --review {MINE}"
            )
            return dataset.with_same_files(remarks=(*dataset.remarks, remark))
    return dataset


def load_corpus(
    location: Path,
    labels: str | None,
    presets: tuple[Preset, ...],
    progress: Progress,
    column: str | None = None,
) -> Corpus:
    """A `column` that will be needed is looked up first, so that a typing error costs no wait."""
    dataset = opened(location, labels, progress)
    if column is not None:
        column_of(dataset, column, progress)
    return corpus_of(dataset, presets, progress)
