"""Opening a dataset: its files listed, its videos cut into shots and its labels applied."""

from dataclasses import astuple, replace
from pathlib import Path

import numpy as np

from coms_viz.arrays import Matrix
from coms_viz.data import images, video
from coms_viz.data.dataset import Dataset, Item, Skipped, scan
from coms_viz.data.files import natural_key, single_file
from coms_viz.data.labels import apply_table
from coms_viz.errors import InputError
from coms_viz.pipeline.cache import Cache
from coms_viz.pipeline.digests import digests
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


def cut_videos(dataset: Dataset, progress: Progress = silent) -> Dataset:
    """Replace each video by its shots."""
    if not dataset.videos:
        return dataset
    cache = Cache(dataset)
    items, skipped = list(dataset.items), list(dataset.skipped)
    for item, digest in zip(dataset.videos, digests(dataset.videos, cache, progress), strict=True):
        try:
            if isinstance(digest, InputError):
                raise digest
            items += [replace(item, shot=shot) for shot in _shots(item, digest, cache, progress)]
        except InputError as error:
            skipped.append(Skipped(item.path, str(error)))
    items.sort(key=lambda item: natural_key(item.path))
    return replace(dataset, items=tuple(items), videos=(), skipped=tuple(skipped))


def _shots(item: Item, digest: str, cache: Cache, progress: Progress) -> list[video.Shot]:
    def find() -> dict[str, Matrix]:
        return {
            "shots": np.array([astuple(shot) for shot in video.find_shots(item.file, progress)])
        }

    rows = cache.remember(("shots", digest), find)["shots"].tolist()
    return [
        video.Shot(int(number), int(start), int(stop), rate) for number, start, stop, rate in rows
    ]
