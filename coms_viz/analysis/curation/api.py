"""Inspect, review and clean, for Python programs."""

from pathlib import Path

from coms_viz.analysis.curation import inspection
from coms_viz.analysis.curation.answers import apply_surest
from coms_viz.analysis.curation.inspection import LIKELY, Inspection
from coms_viz.analysis.curation.queue import questions
from coms_viz.data.cleaning import Cleaning, check_target
from coms_viz.data.dataset import Dataset
from coms_viz.data.reviews.outcome import Outcome
from coms_viz.errors import InputError
from coms_viz.pipeline.corpus import corpus_of, with_unreadable_named
from coms_viz.pipeline.loading import open_dataset
from coms_viz.pipeline.presets import Preset, find_presets
from coms_viz.pipeline.review import Review, own_review, saved_review
from coms_viz.progress import Progress, silent


def inspect(
    dataset: Dataset | str | Path,
    *,
    preset: str | Preset = "dense",
    min_probability: float = LIKELY,
    progress: Progress = silent,
) -> Inspection:
    """Find copies, look-alikes, doubtful labels, outliers and poor pictures.

    Parameters
    ----------
    dataset : Dataset, str or Path
        The result of `open_dataset`, a review's `dataset`, or a folder or zip.
    preset : str or Preset
        "dense", "paper" or "dino"; or several joined by "+".
    min_probability : float
        Labels at least this likely to be wrong are listed.
    progress : callable, optional
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    inspection : Inspection
        `label_issues`, `outliers` and `poor_pictures` are lists of findings, and `duplicates` and
        `lookalikes` lists of groups of them. A finding has an `item`, `evidence` and `details`.
    """
    if not 0 <= min_probability <= 1:
        raise InputError("A probability lies between 0 and 1.")
    opened = _opened(dataset, progress)
    corpus = corpus_of(opened, find_presets(preset), progress)
    return inspection.inspect(opened, corpus, progress, min_probability)


def review(dataset: Dataset | str | Path, file: str | Path | None = None) -> Review:
    """Open a dataset's review, or begin one.

    Parameters
    ----------
    dataset : Dataset, str or Path
        The result of `open_dataset`, or a folder or zip.
    file : str or Path, optional
        Where it is kept. By default it is your own, the one that the app shows on this machine.

    Returns
    -------
    review : Review
        It has `relabel`, `drop`, `keep`, `rename`, `undo` and `redo`, and the reviewed `dataset`.

    Raises
    ------
    InputError
        If `file` exists, and is no review of this dataset.
    """
    opened = _opened(dataset, silent)
    found = own_review(opened) if file is None else Review(opened, file=Path(file))
    return found if opened is dataset else found.over_its_classes()


def clean(
    dataset: Dataset | str | Path,
    target: str | Path,
    *,
    review: Review | str | Path | None = None,
    auto: bool = False,
    preset: str | Preset = "dense",
    progress: Progress = silent,
) -> Cleaning:
    """Copy a dataset's kept files, byte for byte, into folders by their split and class.

    Parameters
    ----------
    dataset : Dataset, str or Path
        The result of `open_dataset`, or a folder or zip. It is not changed.
    target : str or Path
        A new folder or .zip, outside the dataset; or a .csv, for a sheet in place of the copy.
    review : Review, str or Path, optional
        The decisions to apply, or their file. It is not changed.
    auto : bool, default False
        Also drop copies and leaks, and correct labels that are wrong with probability 0.9.
    preset : str or Preset
        The one that `auto` judges labels with.
    progress : callable, optional
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    cleaning : Cleaning
        With `kept`, `dropped`, `relabelled`, `skipped` and `notes`.

    Raises
    ------
    InputError
        If the target exists, lies inside the dataset or cannot be written. Nothing is left of it.
    """
    opened = _opened(dataset, progress)
    check_target(Path(target), opened)
    if isinstance(review, Review):
        steps = Review.of(opened, review.content, "The review")
    else:
        steps = Review(opened) if review is None else saved_review(opened, Path(review))
    steps = steps if opened is dataset else steps.over_its_classes()
    if auto:
        apply_surest(questions(inspect(steps.dataset, preset=preset, progress=progress)), steps)
    (cleaning := cleaning_of(steps.outcome)).write(Path(target), progress)
    return cleaning


def cleaning_of(outcome: Outcome) -> Cleaning:
    """Pictures that cannot be decoded are left out, as they would stop a training run."""
    dataset = outcome.dataset
    cleaning = Cleaning(outcome, with_unreadable_named(dataset.only(dataset.items)).skipped)
    if not cleaning.kept:
        first = "".join(f" {entry.path}: {entry.reason}" for entry in cleaning.skipped[:1])
        raise InputError(f"No file of {dataset.name} would be kept.{first}")
    return cleaning


def _opened(dataset: Dataset | str | Path, progress: Progress) -> Dataset:
    return dataset if isinstance(dataset, Dataset) else open_dataset(dataset, progress=progress)
