"""Files that hold more than one picture: videos are cut into shots, and TIFF stacks are named."""

import contextlib
from dataclasses import astuple, replace

import numpy as np

from coms_viz.arrays import Array
from coms_viz.data import video
from coms_viz.data.dataset import Dataset, Item, Skipped
from coms_viz.data.files import File, natural_key
from coms_viz.data.folders import some
from coms_viz.errors import InputError
from coms_viz.pipeline.cache import Cache, make_key
from coms_viz.pipeline.digests import digests
from coms_viz.pipeline.versions import code_version
from coms_viz.progress import Progress, silent

_TIFF_SUFFIXES = (".tif", ".tiff", ".btf", ".tf8", ".lsm", ".stk", ".svs")
_MOST_NAMED = 10


def has_contents(dataset: Dataset) -> bool:
    """Whether `cut_videos` has any file to look into."""
    return bool(dataset.videos or _tiffs(dataset))


def cut_videos(dataset: Dataset, progress: Progress = silent) -> Dataset:
    """Replace each video by its shots, and remark on the parts of files that are not used."""
    if not has_contents(dataset):
        return dataset
    cache = Cache(dataset)
    items, skipped = list(dataset.items), list(dataset.skipped)
    remarks = [*dataset.remarks, *_unused_in_tiffs(_tiffs(dataset), cache, progress)]
    for item, digest in zip(dataset.videos, digests(dataset.videos, cache, progress), strict=True):
        try:
            if isinstance(digest, InputError):
                raise digest
            shots, damage = _shots(item, digest, cache, progress)
        except InputError as error:
            skipped.append(Skipped(item.path, str(error)))
            continue
        items += [replace(item, shot=shot) for shot in shots]
        remarks += [f"{item.path} {damage}"] if damage else []
    if dataset.videos:
        items.sort(key=lambda item: natural_key(item.path))
    told = tuple(dict.fromkeys(remarks))
    return replace(dataset, items=tuple(items), videos=(), skipped=tuple(skipped), remarks=told)


def _shots(
    item: Item, digest: str, cache: Cache, progress: Progress
) -> tuple[list[video.Shot], str]:
    def find() -> dict[str, Array]:
        shots, damage = video.find_shots(item.file, progress)
        return {"shots": np.array([astuple(shot) for shot in shots]), "damage": np.array(damage)}

    found = cache.remember(("shots", digest), find)
    return [
        video.Shot(int(number), start, end, keyframe, bool(seekable))
        for number, start, end, keyframe, seekable in found["shots"].tolist()
    ], str(found["damage"])


def _tiffs(dataset: Dataset) -> list[File]:
    return [item.file for item in dataset.items if item.file.path.lower().endswith(_TIFF_SUFFIXES)]


def _unused_in_tiffs(files: list[File], cache: Cache, progress: Progress) -> list[str]:
    keys = [make_key("extent", code_version(__name__), file.stamp) for file in files]
    known, lasting = dict(cache.read(keys)), {}
    stacks, banded = [], []
    for done, (key, file) in enumerate(zip(keys, files, strict=True)):
        if key not in known:
            if done % 100 == 0:
                progress("Reading TIFF headers", done, len(files))
            known[key] = np.array(_extent(file), np.int64).tobytes()
            if file.settled:
                lasting[key] = known[key]
        pages, bands = np.frombuffer(known[key], np.int64).tolist()
        stacks += [f"{file.path} ({pages:,} pages)"] if pages > 1 else []
        banded += [f"{file.path} ({bands:,} bands)"] if bands not in (1, 3) else []
    cache.write(lasting)
    rules = {
        "Only the first page is used of {}. Save the others as files to use them.": stacks,
        "Only the first three bands are used, as red, green and blue (of two, the first),"
        " of {}.": banded,
    }
    return [rule.format(some(names, _MOST_NAMED)) for rule, names in rules.items() if names]


def _extent(file: File) -> tuple[int, int]:
    from coms_viz.data import tiff

    with contextlib.suppress(Exception), file.open() as stream:  # decoding it gives the reason
        return tiff.extent(stream)
    return 1, 1
