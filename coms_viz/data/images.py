"""From a file's bytes to upright 8-bit RGB pixels of a workable size."""

import contextlib
import io
import math
import warnings
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from coms_viz.arrays import Array, Pixels
from coms_viz.data import limits
from coms_viz.errors import InputError

WORKING_AREA = 720**2
FORMATS = "JPEG, PNG, WebP, AVIF, HEIC, TIFF, GIF, BMP, JPEG 2000 or PPM"
_PILLOW_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "AVIF", "JPEG2000", "PPM")
_ORIENTATION, _BITS_PER_SAMPLE = 274, 258

# Pillow's own limit lies below a 200-megapixel phone photo; `decode` applies ours.
Image.MAX_IMAGE_PIXELS = limits.MAX_PIXELS
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: Pixels
    full_size: tuple[int, int]  # upright width and height, before any reduction


def decode(data: bytes, *, area: int = WORKING_AREA) -> Picture:
    """Decode the first frame: upright, on white where transparent, with at most `area` pixels."""
    if not data:
        raise InputError("The file is empty.")
    too_large = f"The image has more than {limits.MAX_PIXELS // 10**6} megapixels. Reduce it first."
    try:
        image = _open(data)
        width, height = image.size
        if width * height > limits.MAX_PIXELS:
            raise InputError(too_large)
        shrink = math.sqrt(area / (width * height))
        if shrink < 1:
            image.draft(None, (math.ceil(width * shrink), math.ceil(height * shrink)))
        deep_colour = _is_deep_colour(image)
        if image.format != "TIFF" and image.getexif().get(_ORIENTATION) in (5, 6, 7, 8):
            width, height = height, width  # Pillow reports a TIFF's size upright already
        ImageOps.exif_transpose(image, in_place=True)
        pixels = _rgb(image)
        if deep_colour and pixels.max() < 64:
            # Pillow keeps the high byte alone, which is nearly empty for 12 bits stored in 16.
            flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR_RGB
            pixels = _eight_bits(cv2.imdecode(np.frombuffer(data, np.uint8), flags))
    except InputError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(too_large) from None
    except UnidentifiedImageError:
        raise InputError(f"The file is damaged, or is not a {FORMATS} image.") from None
    except MemoryError:
        raise InputError("There is not enough memory to decode this image.") from None
    except Exception as error:  # each decoder raises its own kinds
        raise InputError(f"The image is damaged or cut short ({error}).") from error
    if shrink < 1:
        pixels = resize(pixels, round(width * shrink), round(height * shrink))
    return Picture(pixels, (width, height))


def looks_like_image(head: bytes) -> bool:
    """Whether a file's first 16 bytes are those of a supported image."""
    starts = (b"\xff\xd8\xff", b"\x89PNG", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*")
    brands = (b"WEBP", b"avif", b"avis", b"heic", b"heix", b"hevc", b"mif1", b"msf1")
    is_bitmap = head.startswith(b"BM") and head[6:10] == bytes(4)
    return head.startswith(starts) or head[8:12] in brands or is_bitmap or head[4:8] == b"jP  "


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


def _open(data: bytes) -> Image.Image:
    formats: tuple[str, ...] = _PILLOW_FORMATS
    if data[4:8] == b"ftyp":
        _register_heif()
        formats += ("HEIF",)
    return Image.open(io.BytesIO(data), formats=formats)


@cache
def _register_heif() -> None:
    from pillow_heif import register_heif_opener

    register_heif_opener()


def _is_deep_colour(image: Image.Image) -> bool:
    if image.mode != "RGB":
        return False
    if image.format == "TIFF":
        return 16 in np.atleast_1d(image.getexif().get(_BITS_PER_SAMPLE, 8))
    return image.format == "PNG" and ";16" in str(image.tile[0].args)  # type: ignore[attr-defined]


def _rgb(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):
        values = np.asarray(image)
        shades = _eight_bits(values)
        if "transparency" in image.info:
            shades[values == image.info["transparency"]] = 255
        return cv2.cvtColor(shades, cv2.COLOR_GRAY2RGB)
    if image.mode == "CMYK" and image.info.get("icc_profile"):
        from PIL import ImageCms

        inks, screen = io.BytesIO(image.info["icc_profile"]), ImageCms.createProfile("sRGB")
        with contextlib.suppress(ImageCms.PyCMSError):
            image = ImageCms.profileToProfile(image, inks, screen, outputMode="RGB") or image
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _eight_bits(values: Array) -> Array:
    """Rescale from the depth that the values use, which may be less than what holds them."""
    if values.dtype.kind == "f":
        values = np.nan_to_num(values, posinf=0, neginf=0)
    low, high = min(float(values.min()), 0.0), float(values.max())
    if values.dtype.kind == "f" and high <= 1:
        white = 1.0
    elif not (values % np.uint16(257)).any() or not (values % np.uint16(256)).any():
        white = max(65535.0, high)  # eight bits widened, however dark the picture
    else:
        white = next((2.0**bits - 1 for bits in (8, 10, 12, 14, 16) if high < 2**bits), high)
    scaled = (values.astype(np.float32) - low) * (255 / (white - low))
    return np.rint(scaled, out=scaled).astype(np.uint8)
