"""TIFF as instruments write it: deep, banded, planar, with no-data values and many pages."""

import contextlib
import re
from typing import IO

import numpy as np
import tifffile
from PIL import Image
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from coms_viz.arrays import Array
from coms_viz.data import depth, limits, opening
from coms_viz.errors import InputError

_TAGS = (271, 272, opening.ORIENTATION, 306)  # with the make, model and date
_TAKEN = 36867
_JPEG = 7
_GREY = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
_RAW = (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
_ALPHA = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
_STATED_BITS = re.compile(r"(?:SignificantBits|BitDepth)\W{1,4}(\d+)")  # OME and Micro-Manager


def read(stream: IO[bytes]) -> tuple[Image.Image, object]:
    """The first picture in eight bits, and the orientation that is still to be applied."""
    with _open(stream) as file:
        page = _first(file)
        _check(page, file.filehandle.size)
        decoded_as_rgb = page.photometric == PHOTOMETRIC.YCBCR and page.compression == _JPEG
        if not decoded_as_rgb and page.photometric not in (
            *_GREY,
            PHOTOMETRIC.RGB,
            PHOTOMETRIC.PALETTE,
            PHOTOMETRIC.SEPARATED,
        ):
            image: Image.Image = opening.open_image(stream, "TIFF")  # Pillow knows Lab and YCbCr
            image.load()
            return image, None
        planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]  # plane, row, column, sample
        image = _image(page, planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1))
        image.info["icc_profile"] = page.iccprofile
        return image, page.tags.valueof(opening.ORIENTATION)


def size_and_tags(stream: IO[bytes]) -> tuple[tuple[int, int], dict[int, object]]:
    """The stored width and height, and the EXIF tags."""
    with _open(stream) as file:
        page = _first(file)
        tags = {code: page.tags.valueof(code) for code in _TAGS}
        tags[_TAKEN] = page.tags.valueof("ExifTag", {}).get("DateTimeOriginal")
        return (page.imagewidth, page.imagelength), tags


def extent(stream: IO[bytes]) -> tuple[int, int]:
    """How many pages and bands it has, without previews, masks and alpha."""
    with _open(stream) as file:
        first = _first(file)
        pages = sum(page.aspage().imagedepth for page in file.pages if _is_picture(page.aspage()))
        stacked = (file.imagej_metadata or {}).get("images", 1)  # a large stack lists one page
        inks = first.photometric == PHOTOMETRIC.SEPARATED
        bands = 3 if inks else first.samplesperpixel - (_alpha_band(first) is not None)
        return max(pages, stacked), bands


def _open(stream: IO[bytes]) -> tifffile.TiffFile:
    stream.seek(0)
    # Otherwise an OME-TIFF could have its companion files opened.
    return tifffile.TiffFile(stream, name="picture.tif", _multifile=False)


def _is_picture(page: tifffile.TiffPage) -> bool:
    return not (page.is_reduced or page.is_mask)


def _first(file: tifffile.TiffFile) -> tifffile.TiffPage:
    if not file.pages:
        raise EOFError("it has no pages")
    return next(filter(_is_picture, (page.aspage() for page in file.pages)), file.pages.first)


def _check(page: tifffile.TiffPage, file_size: int) -> None:
    opening.check_size(page.imagewidth, page.imagelength)
    if page.photometric in _RAW or page.is_dng:
        raise InputError("Camera raw files are not read. Export it as JPEG or ordinary TIFF.")
    if page.dtype is None or page.dtype.kind == "c":
        raise InputError("The TIFF holds complex or unusual numbers. Save it with real ones.")
    if page.compression not in tifffile.TIFF.DECOMPRESSORS:
        name = getattr(page.compression, "name", page.compression)
        raise InputError(f"The TIFF's compression ({name}) is not read. Save it with another.")
    if max(page.nbytes, np.prod(page.chunks, dtype=float)) > 2 * limits.MAX_FILE_BYTES:
        most = 2 * limits.MAX_FILE_BYTES // limits.GB
        raise InputError(f"The TIFF's bands unpack to more than {most} GB. Reduce it first.")
    if max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))) > file_size:
        raise EOFError("its last rows are missing")


def _alpha_band(page: tifffile.TiffPage) -> int | None:
    """Writers often mark the second of many bands as alpha, so only a last one counts."""
    is_alpha = len(page.extrasamples) == 1 and page.extrasamples[0] in _ALPHA
    return page.samplesperpixel - 1 if is_alpha else None


def _image(page: tifffile.TiffPage, samples: Array) -> Image.Image:
    band = _alpha_band(page)
    alpha = None if band is None else samples[..., band]
    if page.photometric == PHOTOMETRIC.SEPARATED:
        colour = samples[..., :4]
        white = float(np.iinfo(samples.dtype).max) if samples.dtype.kind == "u" else None
        return Image.frombytes("CMYK", colour.shape[1::-1], depth.eight_bits(colour, white=white))
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        shades = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
        colour, white = shades.astype(np.uint8)[samples[..., 0].astype(np.uint16)], None
    else:
        colour = samples[..., :3] if samples[0, 0, :band].size >= 3 else samples[..., :1]
        white = _white(page, colour)
    inverted = page.photometric == PHOTOMETRIC.MINISWHITE
    no_data = None
    with contextlib.suppress(ValueError):
        no_data = float(page.tags.valueof("GDAL_NODATA", "").replace(",", "."))
    if colour.dtype != np.uint8 or white or inverted or alpha is not None or no_data:
        colour = depth.eight_bits(
            colour,
            alpha,
            white=white,
            no_data=no_data,
            inverted=inverted,
            premultiplied=EXTRASAMPLE.ASSOCALPHA in page.extrasamples,
        )
    return Image.fromarray(colour[..., 0] if colour.shape[2:] == (1,) else colour)


def _white(page: tifffile.TiffPage, colour: Array) -> float | None:
    """The top of the depth, where the file states one that is less than what holds it."""
    if colour.dtype.kind not in "ub" or not isinstance(page.bitspersample, int):
        return None
    if page.bitspersample != 8 * colour.itemsize:
        return 2.0**page.bitspersample - 1
    tops = [np.max(page.tags.valueof(name, 0)) for name in ("MaxSampleValue", "SMaxSampleValue")]
    described = f"{page.description} {page.tags.valueof('MicroManagerMetadata', '')}"
    tops += [2 ** int(bits[:2]) - 1 for bits in _STATED_BITS.findall(described)[:1]]
    # Some writers put the picture's own maximum there, and some the container's for any camera.
    depths = [2**bits - 1 for bits in range(8, min(page.bitspersample, 16))]
    return next((float(top) for top in tops if top in depths and top >= colour.max()), None)
