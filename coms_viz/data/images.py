"""From a file's bytes to upright 8-bit RGB pixels of a workable size."""

import contextlib
import io
import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from coms_viz.arrays import Array, Pixels
from coms_viz.data import depth, opening, profiles
from coms_viz.errors import InputError

WORKING_AREA = 720**2
FORMATS = opening.FORMATS
_UPRIGHT: dict[object, Image.Transpose] = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_JPEG_END = b"\xff\xd9"
# Noise, and each restart marker, for a decoder that still wants data.
_JPEG_FILLER = b"".join(bytes(range(37, 250, 3)) * 4 + bytes([255, 0xD0 + n]) for n in range(8)) * 2


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: Pixels
    full_size: tuple[int, int]  # upright width and height, before any reduction


def decode(data: bytes, *, area: int = WORKING_AREA) -> Picture:
    """Decode the first frame: upright, on white where transparent, with at most `area` pixels."""
    if not data:
        raise InputError("The file is empty.")
    kind = opening.format_of(data[:16])
    if kind is None:
        raise InputError(opening.why_unknown(data))
    with _explained():
        try:
            return _decode(data, kind, area)
        except OSError, ValueError, SyntaxError:
            if picture := _mended(data, kind, area):
                return picture
            raise


def from_image(image: Image.Image) -> Picture:
    """Read a Pillow image as its file would be read, and leave it as it is."""
    with _explained():
        stream = getattr(image, "fp", None)
        if stream and getattr(image, "tile", None) and not image.tell():  # not decoded yet
            stream.seek(0)
            if opening.format_of((data := stream.read())[:16]):
                return decode(data)
        opening.check_size(*image.size)
        if not image.width or not image.height:
            raise InputError("The image has no pixels.")
        image.load()
        orientation = opening.exif_of(image).get(opening.ORIENTATION)
        return _finish(image, image.size, orientation, WORKING_AREA)


def looks_like_image(head: bytes) -> bool:
    """Whether a file's first 16 bytes are those of a supported image."""
    return opening.format_of(head) is not None


def resize(pixels: Array, width: int, height: int) -> Array:
    """Average when shrinking and interpolate when enlarging."""
    size = (max(width, 1), max(height, 1))
    if size == pixels.shape[1::-1]:
        return pixels
    shrinking = size[0] * size[1] < pixels.shape[0] * pixels.shape[1]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)


def rescale(pixels: Array, factor: float, *, multiple: int = 1, least: int = 1) -> Array:
    """Scale both sides, each to the nearest `multiple` and to `least` pixels or more."""
    height, width = (
        max(round(side * factor / multiple) * multiple, least) for side in pixels.shape[:2]
    )
    return resize(pixels, width, height)


def to_area(pixels: Array, area: float, *, multiple: int = 1, least: int = 1) -> Array:
    factor = math.sqrt(area / (pixels.shape[0] * pixels.shape[1]))
    return rescale(pixels, factor, multiple=multiple, least=least)


def within(pixels: Array, side: int) -> Array:
    """Shrink until the longer side is at most `side`."""
    return rescale(pixels, min(1.0, side / max(pixels.shape[:2])))


def grey(pixels: Pixels) -> Array:
    """Luminance from 0 to 1, as float32."""
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) * np.float32(1 / 255)


def jpeg(pixels: Pixels, quality: int = 85) -> bytes:
    bgr = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()


def png(pixels: Pixels) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes()


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        raise InputError("The image is too large for its format's decoder. Reduce it.") from None
    except MemoryError:
        raise InputError("There is not enough memory to decode this image.") from None
    except Exception as error:  # each decoder raises its own kinds
        raise InputError(f"The image is damaged or cut short ({error}).") from error


def _decode(data: bytes, kind: str, area: int) -> Picture:
    image: Image.Image
    if kind == "TIFF":
        from coms_viz.data import tiff

        image, orientation = tiff.read(io.BytesIO(data))
        return _finish(image, image.size, orientation, area)
    image = opening.open_image(io.BytesIO(data), kind)
    width, height = image.size
    opening.check_size(width, height)
    if (shrink := math.sqrt(area / (width * height))) < 1:
        image.draft(None, (math.ceil(width * shrink), math.ceil(height * shrink)))
    if kind == "AVIF" and width * height > (Image.MAX_IMAGE_PIXELS or math.inf) / 2:
        image, info = _large_avif(data), image.info
        image.info = info
    image.load()
    orientation = opening.exif_of(image).get(opening.ORIENTATION)
    if kind == "PNG" and data[24] == 16:
        image, profile = _deep_png(image, data), image.info.get("icc_profile")
        image.info["icc_profile"] = profile
    return _finish(image, (width, height), orientation, area)


def _mended(data: bytes, kind: str, area: int) -> Picture | None:
    """The picture of a file whose fault lies outside its pixels."""
    if kind == "PNG":
        for plain in opening.png_without_metadata(data):
            with contextlib.suppress(OSError, ValueError, SyntaxError):
                return _decode(plain, kind, area)
    if kind == "JPEG":
        # The decoder would make up missing rows. If none are missing, it never reads the filler.
        body = data.removesuffix(b"\xff")
        ended, filled = (_decode(body + end + _JPEG_END, kind, area) for end in (b"", _JPEG_FILLER))
        if np.array_equal(ended.pixels, filled.pixels):
            return ended
    return None


def _large_avif(data: bytes) -> Image.Image:
    """Pillow's decoder stops at half of Pillow's limit, which is below a phone's 48 megapixels."""
    import imagecodecs

    samples = imagecodecs.avif_decode(data, index=0)
    if samples.dtype != np.uint8:
        twelve_bits = data[data.index(b"av1C") + 6] & 0x20
        samples = (samples >> (4 if twelve_bits else 2)).astype(np.uint8)
    return Image.fromarray(samples)


def _deep_png(image: Image.Image, data: bytes) -> Image.Image:
    """Pillow keeps only the high byte of colour, which is nearly empty for 12 bits stored in 16."""
    if image.mode.startswith("I"):
        colour, alpha = _deep_grey(image)
    else:
        *_, plain = opening.png_without_metadata(data)
        samples = cv2.imdecode(np.frombuffer(plain, np.uint8), cv2.IMREAD_UNCHANGED)
        if samples is None:
            raise OSError("its pixels fail their checksum")
        colour, alpha = samples[..., 2::-1], samples[..., 3] if samples.shape[2] == 4 else None
    white = None
    for name, chunk in opening.png_chunks(data):
        if name == b"sBIT" and 8 <= (bits := chunk[8]) <= 16:
            # The standard shifts such samples to the top bits, but cameras often leave them low.
            is_low = colour.max() < 2**bits and (colour % 2 ** (16 - bits)).any()
            white = 2 ** (bits if is_low else 16) - 1
    return Image.fromarray(depth.eight_bits(colour, alpha, white=white))


def _deep_grey(image: Image.Image) -> tuple[Array, Array | None]:
    """Its samples, and which of them are opaque."""
    values = np.asarray(image)
    if image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PPM"):
        values = values.astype(np.uint16)
    key = image.info.get("transparency")
    return values[..., None], None if key is None else values != key


def _finish(image: Image.Image, size: tuple[int, int], orientation: object, area: int) -> Picture:
    """Flatten and reduce it, and only then apply its profile and turn it, which costs less."""
    (width, height), profile = size, image.info.get("icc_profile")
    image = _opaque(image)
    if (shrink := math.sqrt(area / (width * height))) < 1:
        small = resize(np.asarray(image), round(width * shrink), round(height * shrink))
        if not profile and image.mode == "RGB" and orientation not in _UPRIGHT:
            return Picture(small, size)
        image = Image.frombytes(image.mode, small.shape[1::-1], small)
    image = profiles.to_srgb(image, profile)
    if orientation in _UPRIGHT:
        image = image.transpose(_UPRIGHT[orientation])
    pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    return Picture(pixels, (height, width) if orientation in (5, 6, 7, 8) else size)


def _opaque(image: Image.Image) -> Image.Image:
    """In eight bits, as L, RGB or CMYK."""
    if image.mode.startswith(("I", "F")):
        return Image.fromarray(depth.eight_bits(*_deep_grey(image)))
    if image.has_transparency_data:
        is_grey = image.mode in ("L", "LA", "La")
        layer = image.convert("LA" if is_grey else "RGBA")
        image = Image.new("L" if is_grey else "RGB", image.size, "white")
        image.paste(layer, mask=layer)
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")
