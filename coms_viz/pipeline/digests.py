"""Content digests, which name an image's results in the cache."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from coms_viz.data.dataset import Item
from coms_viz.data.files import File
from coms_viz.errors import InputError
from coms_viz.pipeline.cache import Cache, make_key
from coms_viz.progress import Progress, silent

_AT_ONCE = 1024
_LARGE = 300_000  # bytes, from which a file is worth a thread


def digests(
    items: Sequence[Item], cache: Cache, progress: Progress = silent
) -> list[str | InputError]:
    """Each item's digest, or why it has none. An unchanged file is not read again."""
    files = {make_key(item.file.stamp): item.file for item in items}
    known: dict[str, str | InputError] = {
        files[key].stamp: value.decode() for key, value in cache.read(list(files))
    }
    unread = [file for file in files.values() if file.stamp not in known]
    for start in range(0, len(unread), _AT_ONCE):
        progress("Reading files", start, len(unread))
        some, lasting = unread[start : start + _AT_ONCE], {}
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            large = sum(file.size for file in some) > _LARGE * len(some)
            for file, digest in zip(
                some, (threads.map if large else map)(_digest, some), strict=True
            ):
                known[file.stamp] = digest
                if isinstance(digest, str) and file.settled and file.unchanged():
                    lasting[make_key(file.stamp)] = digest.encode()
        cache.write(lasting)
    found = (known[item.file.stamp] for item in items)
    return [
        f"{digest}#{item.shot.keyframe}" if item.shot and isinstance(digest, str) else digest
        for item, digest in zip(items, found, strict=True)
    ]


def _digest(file: File) -> str | InputError:
    try:
        return file.digest()
    except InputError as error:
        return error
