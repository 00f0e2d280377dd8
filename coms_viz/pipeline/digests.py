"""Content digests, which name an image's results in the cache."""

from collections.abc import Sequence

from coms_viz.data.dataset import Item
from coms_viz.errors import InputError
from coms_viz.pipeline.cache import Cache, make_key
from coms_viz.progress import Progress, silent

_AT_ONCE = 256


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
        lasting = {}
        for file in unread[start : start + _AT_ONCE]:
            try:
                known[file.stamp] = digest = file.digest()
            except InputError as error:
                known[file.stamp] = error
                continue
            if file.settled and file.unchanged():
                lasting[make_key(file.stamp)] = digest.encode()
        cache.write(lasting)
    found = (known[item.file.stamp] for item in items)
    return [
        f"{digest}#{item.shot.keyframe}" if item.shot and isinstance(digest, str) else digest
        for item, digest in zip(items, found, strict=True)
    ]
