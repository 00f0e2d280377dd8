"""Opening a picture in Pillow, whose settings belong to the program that imports us."""

import contextlib
import io
import re
import struct
from collections.abc import Iterator
from typing import IO

from PIL import ExifTags, Image, ImageFile, JpegImagePlugin

from coms_viz.data import limits
from coms_viz.errors import InputError

FORMATS = "JPEG, PNG, WebP, AVIF, HEIC, TIFF, GIF, BMP, JPEG 2000 or PPM"
_STARTS = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "WebP": rb"RIFF....WEBP",
    "AVIF": rb"....ftypavi[fs]",
    "HEIC": rb"....ftyp(he[iv][cxms]|m[is]f1)",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0",
    "JPEG 2000": rb"....jP  |\xff\x4f\xff\x51",
    "PPM": rb"P[1-6f]\s+[#\d]",
}
_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_PNG_TEXT = (b"tEXt", b"zTXt", b"iTXt")
_PNG_PICTURE = (b"IHDR", b"PLTE", b"tRNS", b"IDAT")
_OTHERS = {
    "JPEG XL": rb"\xff\x0a|....JXL ",
    "Photoshop": rb"8BPS",
    "OpenEXR": rb"v/1\x01",
    "PostScript": rb"%!PS|\xc5\xd0\xd3\xc6",
    "PDF": rb"%PDF",
    "FITS": rb"SIMPLE  =",
    "DICOM": rb".{128}DICM",
    "HTML": rb"(?i)\s*<(!doctype html|html)",
    "SVG": rb".*<svg",
    "Git LFS pointer": rb"version https://git-lfs",
}
ORIENTATION = 274


def format_of(head: bytes) -> str | None:
    """The format that a file's first 16 bytes announce."""
    return next((name for name, start in _STARTS.items() if re.match(start, head, re.S)), None)


def why_unknown(data: bytes) -> str:
    """The reason to give for a file of no format that is read."""
    for name, start in _OTHERS.items():
        if re.match(start, data[:1000], re.S):
            return f"{name} files are not read. Images may be {FORMATS}."
    return f"The file is damaged, or is not a {FORMATS} image."


def check_size(width: int, height: int) -> None:
    if width * height > limits.MAX_PIXELS:
        most = limits.MAX_PIXELS // 10**6
        raise InputError(f"The image has more than {most} megapixels. Reduce it first.")


def open_image(stream: IO[bytes], kind: str) -> ImageFile.ImageFile:
    """Read the header. `Image.open` would apply Pillow's limit, below a phone's 200 megapixels."""
    stream.seek(0)
    if kind == "HEIC" and b"avif" in stream.read(32):
        kind = "AVIF"  # under HEIF's general brand
    stream.seek(0)
    if kind == "JPEG":
        return _Jpeg(stream)
    if kind == "HEIC":
        from pillow_heif import HeifImageFile

        return HeifImageFile(stream)
    Image.init()
    reader, _ = Image.OPEN[kind.upper().replace(" ", "")]
    return reader(stream, "")


def exif_of(image: Image.Image, *, details: bool = False) -> dict[int, object]:
    """The orientation, or all tags with `details`. A picture with damaged EXIF is still sound."""
    tags: dict[int, object] = {}
    if image.format == "JPEG" and "exif" not in image.info and "xmp" not in image.info:
        return tags
    with contextlib.suppress(Exception):  # the parser raises many kinds
        exif = Image.Image.getexif(image)  # a PNG's own method would decode the pixels
        tags[ORIENTATION] = exif.get(ORIENTATION)
        if details:
            tags.update(exif)
            tags.update(exif.get_ifd(ExifTags.IFD.Exif))
    return tags


def png_chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Each chunk's name, and all of its bytes."""
    start = 8
    while start + 8 <= len(data):
        length, name = struct.unpack_from(">I4s", data, start)
        yield name, memoryview(data)[start : start + length + 12]
        start += length + 12


def png_without_metadata(data: bytes) -> Iterator[bytes]:
    """The file without its text, which Pillow refuses when large, and then its picture alone."""
    chunks, end = list(png_chunks(data)), b"\0\0\0\0IEND\xaeB`\x82"
    yield b"".join([data[:8], *(chunk for name, chunk in chunks if name not in _PNG_TEXT)])
    yield b"".join([data[:8], *(chunk for name, chunk in chunks if name in _PNG_PICTURE), end])


class _Jpeg(JpegImagePlugin.JpegImageFile):
    """Pillow's reader checks the size as it parses, so it is shown a large photo as one pixel."""

    def _open(self) -> None:
        stream = self.fp
        assert stream
        place, bits, width, height = _jpeg_frame(stream)
        if bits != 8:
            raise InputError(f"JPEG with {bits} bits a sample is not read. Save it as TIFF or PNG.")
        stream.seek(0)
        if width * height <= (Image.MAX_IMAGE_PIXELS or width * height):
            super()._open()
            return
        data = stream.read()
        self.fp = io.BytesIO(data[:place] + b"\0\1\0\1" + data[place + 4 :])
        super()._open()
        self.fp, self._size = stream, (width, height)


def _jpeg_frame(stream: IO[bytes]) -> tuple[int, int, int, int]:
    """Where the size is written, the bits of a sample, the width and the height."""
    stream.seek(2)
    while byte := stream.read(1):
        while byte == b"\xff" and (marker := stream.read(1)) == b"\xff":
            pass
        if byte != b"\xff" or marker < b"\xc0":  # padding between segments
            continue
        (length,) = struct.unpack(">H", stream.read(2))
        if marker[0] in _FRAME_MARKERS:
            bits, height, width = struct.unpack(">BHH", stream.read(5))
            return stream.tell() - 4, bits, width, height
        stream.seek(max(length - 2, 0), io.SEEK_CUR)
    raise EOFError("it has no picture")
