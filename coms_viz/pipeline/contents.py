"""Files that hold more than one picture: videos are cut into shots."""

from dataclasses import astuple, replace

import numpy as np

from coms_viz.arrays import Matrix
from coms_viz.data import video
from coms_viz.data.dataset import Dataset, Item, Skipped
from coms_viz.data.files import natural_key
from coms_viz.errors import InputError
from coms_viz.pipeline.cache import Cache
from coms_viz.pipeline.digests import digests
from coms_viz.progress import Progress, silent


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
