"""Opening a dataset: its files listed, its videos cut into shots and its labels applied."""

from pathlib import Path

from coms_viz.data import images, video
from coms_viz.data.dataset import Dataset, scan
from coms_viz.data.files import single_file
from coms_viz.data.labels import apply_table
from coms_viz.errors import InputError
from coms_viz.pipeline.contents import cut_videos
from coms_viz.progress import Progress, silent

PREFIXES = "prefixes"


def open_dataset(
    location: str | Path, labels: str | Path | None = None, *, progress: Progress = silent
) -> Dataset:
    """Open a folder or a zip. `labels` is a CSV or "prefixes"; by default, folders decide."""
    dataset = cut_videos(scan(Path(location)), progress)
    if labels is None:
        return dataset
    if labels == PREFIXES:
        return dataset.with_prefix_labels()
    return apply_table(dataset, single_file(Path(labels)).read())


def open_picture(location: Path, frame: int = 0) -> images.Picture:
    """An image, or a frame of a video."""
    file = single_file(location)
    try:
        is_video = video.looks_like_video(file.head())
        return video.read_frame(file, frame) if is_video else images.decode(file.read())
    except InputError as error:
        raise InputError(f"{location}: {error}") from error
