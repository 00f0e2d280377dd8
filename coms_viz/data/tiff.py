"""TIFF as instruments write it: deep, banded, planar, with no-data values and many pages."""

from typing import IO

import tifffile

_TAGS = (271, 272, 274, 306)  # make, model, orientation and date


def size_and_tags(stream: IO[bytes]) -> tuple[tuple[int, int], dict[int, object]]:
    """The stored width and height, and the EXIF tags."""
    with _open(stream) as file:
        page = _pictures(file)[0]
        tags = {code: page.tags.valueof(code) for code in _TAGS}
        tags[36867] = page.tags.valueof("ExifTag", {}).get("DateTimeOriginal")
        return (page.imagewidth, page.imagelength), tags


def _open(stream: IO[bytes]) -> tifffile.TiffFile:
    stream.seek(0)
    # Otherwise an OME-TIFF would have its companion files opened.
    return tifffile.TiffFile(stream, name="picture.tif", _multifile=False)


def _pictures(file: tifffile.TiffFile) -> list[tifffile.TiffPage]:
    return [file.pages.first]
