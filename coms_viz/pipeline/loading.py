"""Opening a dataset: its files listed, its videos cut into shots and its labels applied."""

from collections.abc import Sequence
from pathlib import Path

from coms_viz.data import images, video
from coms_viz.data.dataset import Dataset, scan
from coms_viz.data.files import File, clean_path, single_file
from coms_viz.data.labels import Choices, apply_sheet
from coms_viz.errors import InputError
from coms_viz.pipeline.contents import cut_videos
from coms_viz.progress import Progress, silent

PREFIXES = "prefixes"


def open_dataset(
    location: str | Path,
    labels: str | Path | None = None,
    *,
    folder_level: int | None = None,
    name_encoding: str | None = None,
    file_column: str | None = None,
    label_column: str | Sequence[str] | None = None,
    split_column: str | None = None,
    label_separator: str | None = None,
    keep_case: bool = False,
    encoding: str | None = None,
    worksheet: str | None = None,
    progress: Progress = silent,
) -> Dataset:
    """List the images and video shots of a folder or a zip, with their labels.

    What is not given is inferred, and told in the dataset's `notes`.

    Parameters
    ----------
    location : str or Path
        A folder, a zip, or one image or video.
    labels : str or Path, optional
        A sheet (CSV, TSV, JSON Lines or a workbook), the name of one inside the dataset, or
        ``"prefixes"`` for names like ``coast_12.jpg``. By default, folders decide.
    folder_level : int, optional
        Which folders are the classes. At 1, the outermost ones that differ.
    name_encoding : str, optional
        The encoding of file names that are not UTF-8, such as ``"cp866"``.
    file_column : str, optional
        The sheet's column that names the files, by its title or its number from 1.
    label_column : str or sequence of str, optional
        The columns that give labels, or ``"none"``. Several 0/1 columns are each a class.
    split_column : str, optional
        The column that says train, val or test; or ``"none"``.
    label_separator : {"semicolon", "comma", "space", "none"}, optional
        What parts several labels in one cell.
    keep_case : bool, default False
        Keep labels apart that differ only in letter case.
    encoding : str, optional
        The sheet's encoding, such as ``"cp1250"``.
    worksheet : str, optional
        The workbook's worksheet to read.
    progress : callable, optional
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    dataset : Dataset
        Its ``items`` each have a ``path``, ``labels`` and a ``side``. ``skipped`` names every
        other file with the reason, and ``columns`` has the sheet's other columns by path.

    Raises
    ------
    InputError
        If there is nothing to read, or two readings of the sheet are equally good.

    Examples
    --------
    >>> open_dataset("sample_data/scenes").class_counts["coast"]
    20
    """
    choices = Choices(
        file_column=file_column,
        label_column=label_column if isinstance(label_column, str | None) else tuple(label_column),
        split_column=split_column,
        label_separator=label_separator,
        keep_case=keep_case,
        encoding=encoding,
        worksheet=worksheet,
    )
    if labels in (None, PREFIXES) and choices != Choices():
        raise InputError("Columns, encodings and worksheets are a sheet's. Give one as the labels.")
    dataset = cut_videos(scan(Path(location), name_encoding), progress)
    if folder_level is not None:
        dataset = dataset.with_folder_level(folder_level)
    if labels is None:
        return dataset
    if labels == PREFIXES:
        return dataset.with_prefix_labels()
    for sheet in _sheets_named(Path(labels), dataset):
        dataset = apply_sheet(dataset, sheet, choices)
    return dataset


def _sheets_named(name: Path, dataset: Dataset) -> list[File]:
    """A file on disk, or else each one of this name in the dataset, as in train/ and test/."""
    if name.exists():
        same = [s for s in dataset.sheets if not s.member and name.samefile(s.location)]
    else:
        ending = f"/{clean_path(str(name))}"
        same = [sheet for sheet in dataset.sheets if f"/{sheet.path}".endswith(ending)]
    return same or [single_file(name)]


def open_picture(location: Path, frame: int = 0) -> images.Picture:
    """An image, or a frame of a video."""
    file = single_file(location)
    try:
        is_video = video.looks_like_video(file.head())
        return video.read_frame(file, frame) if is_video else images.decode(file.read())
    except InputError as error:
        raise InputError(f"{location}: {error}") from error
