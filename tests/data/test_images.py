import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from coms_viz import InputError, Signatures, describe
from coms_viz.data import images
from tests.pictures import encode, photo

T = Image.Transpose
# What a camera stores for each EXIF orientation.
STORED = {
    2: T.FLIP_LEFT_RIGHT,
    3: T.ROTATE_180,
    4: T.FLIP_TOP_BOTTOM,
    5: T.TRANSPOSE,
    6: T.ROTATE_90,
    7: T.TRANSVERSE,
    8: T.ROTATE_270,
}
GREY = cv2.cvtColor(photo(), cv2.COLOR_RGB2GRAY)


def oriented(pixels, orientation, kind, **options):
    exif, image = Image.Exif(), Image.fromarray(pixels)
    exif[274] = orientation
    return encode(
        image.transpose(STORED[orientation]) if orientation > 1 else image,
        kind,
        exif=exif,
        **options,
    )


def gap(data, expected):
    return np.abs(images.decode(data).pixels.astype(int) - expected).mean()


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_upright(orientation, kind):
    picture = images.decode(oriented(photo(), orientation, kind, lossless=True))
    assert np.array_equal(picture.pixels, photo())
    assert picture.full_size == (320, 160)


@pytest.mark.parametrize("preset", ["paper", "dense"])
def test_a_large_rotated_jpeg_has_nearly_the_signature_of_its_upright_twin(preset):
    large = photo(0, (3000, 1500))
    files = (
        encode(large, "PNG", compress_level=1),
        oriented(large, 6, "JPEG", quality=95),
        encode(photo(1, (3000, 1500))),
    )
    upright, rotated, other = Signatures(preset).transform([images.decode(f).pixels for f in files])
    assert np.linalg.norm(upright - rotated) < 0.3 * np.linalg.norm(upright - other)


@pytest.mark.parametrize("suffix", [".png", ".tiff"])
@pytest.mark.parametrize("white", [65535, 4095])
@pytest.mark.parametrize("colour", [False, True])
def test_sixteen_bits_and_twelve_in_sixteen_give_the_same_pixels(suffix, white, colour):
    source = photo()[..., ::-1] if colour else GREY
    data = cv2.imencode(suffix, np.rint(source * (white / 255)).astype(np.uint16))[1].tobytes()
    assert gap(data, photo() if colour else GREY[..., None]) == 0


def test_a_dark_sixteen_bit_picture_stays_dark():
    dark = GREY // 8
    assert gap(encode(dark.astype(np.uint16) * 257, "PNG"), dark[..., None]) == 0


def test_floats_are_rescaled():
    assert gap(encode(GREY / np.float32(255), "TIFF"), GREY[..., None]) == 0


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        ("P", "PNG"),
        ("P", "GIF"),
        ("CMYK", "JPEG"),
        ("CMYK", "TIFF"),
        ("RGB", "AVIF"),
        ("RGB", "WEBP"),
        ("RGB", "BMP"),
        ("RGB", "HEIF"),
    ],
)
def test_ordinary_formats_look_right(mode, kind):
    pillow_heif.register_heif_opener()
    image = Image.fromarray(photo())
    data = encode(
        image.quantize() if mode == "P" else image.convert(mode),
        kind,
        **({} if kind == "TIFF" else {"quality": 90}),
    )
    assert gap(data, photo()) < 6
    assert images.looks_like_image(data[:16])


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_shows_white_and_never_the_hidden_colour(mode):
    image = Image.new(mode, (20, 20))
    data = encode(image, "PNG", **({"transparency": 0} if mode == "P" else {}))
    assert (images.decode(data).pixels == 255).all()


def test_an_animation_gives_its_first_frame():
    data = encode(
        photo(), "WEBP", save_all=True, append_images=[Image.fromarray(photo(50))], lossless=True
    )
    assert gap(data, photo()) == 0


@pytest.mark.parametrize("size", [(8000, 6000), (12000, 600), (600, 12000), (32, 32), (16, 400)])
@pytest.mark.parametrize("preset", ["paper", "dense"])
def test_extreme_sizes_give_a_result(size, preset):
    picture = images.decode(encode(cv2.resize(photo(), size)))
    assert picture.full_size == size
    assert picture.pixels.size / 3 < 1.01 * images.WORKING_AREA
    assert np.isfinite(Signatures(preset).transform([picture.pixels])).all()


@pytest.mark.parametrize(
    ("pixels", "reason"),
    [(np.zeros((1, 1), np.uint8), "too small"), (np.full((64, 64), 9, np.uint8), "blank")],
)
def test_a_pixel_or_a_blank_gets_a_plain_reason(pixels, reason):
    with pytest.raises(InputError, match=reason):
        describe(pixels, "dense")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"some notes", "not a"),
        (encode(photo())[:3000], "cut short"),
        (encode(photo(), "PNG")[:3000], "cut short"),
        (b"%!PS-Adobe-3.0", "not a"),
    ],
    ids=["empty", "text", "jpeg", "png", "eps"],
)
def test_bad_files_are_refused_with_the_cause(data, reason):
    with pytest.raises(InputError, match=reason):
        images.decode(data)


@pytest.mark.parametrize("side", [17_000, 90_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    data = bytearray(encode(GREY, "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(InputError, match="250 megapixels"):
        images.decode(bytes(data))
