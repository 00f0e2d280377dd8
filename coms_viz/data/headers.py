"""What a picture's file says of itself, read without decoding its pixels."""

import contextlib
import io
from dataclasses import dataclass
from datetime import datetime
from typing import IO

from PIL import Image

from coms_viz.data import limits, opening

_MAKE, _MODEL, _TAKEN, _DIGITISED, _SAVED = 271, 272, 36867, 36868, 306


@dataclass(frozen=True, slots=True)
class Header:
    width: int  # upright
    height: int
    format: str  # as in "JPEG"
    date: datetime | None  # by the camera's clock
    camera: str | None


def read_header(stream: IO[bytes]) -> Header | None:
    """None if it is no picture that can be read; decoding it gives the reason."""
    kind = opening.format_of(stream.read(16))
    if kind is None:
        return None
    try:
        if kind == "TIFF":
            from coms_viz.data import tiff

            (width, height), tags = tiff.size_and_tags(stream)
        else:
            image = _open(stream, kind)
            (width, height), tags = image.size, opening.exif_of(image, details=True)
    except Exception:  # each parser raises its own kinds
        return None
    if tags.get(opening.ORIENTATION) in (5, 6, 7, 8):
        width, height = height, width
    return Header(width, height, kind, _date(tags), _camera(tags))


def _open(stream: IO[bytes], kind: str) -> Image.Image:
    try:
        return opening.open_image(stream, kind)
    except ValueError:
        if kind != "PNG":
            raise
        stream.seek(0)
        plain = next(opening.png_without_metadata(stream.read(limits.MAX_FILE_BYTES)))
        return opening.open_image(io.BytesIO(plain), kind)


def _text(value: object) -> str:
    return " ".join(value.partition("\0")[0].split()) if isinstance(value, str) else ""


def _date(tags: dict[int, object]) -> datetime | None:
    for tag in (_TAKEN, _DIGITISED, _SAVED):
        with contextlib.suppress(ValueError):  # a clock that was never set writes zeros
            return datetime.fromisoformat(_text(tags.get(tag))[:19].replace(":", "-", 2))
    return None


def _camera(tags: dict[int, object]) -> str | None:
    make, model = _text(tags.get(_MAKE)), _text(tags.get(_MODEL))
    repeated = model.casefold().startswith(make.casefold().partition(" ")[0])
    return (model if repeated else f"{make} {model}".strip()) or None
