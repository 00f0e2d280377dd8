import io
import struct
import subprocess
import sys
import warnings
import zlib

import cv2
import imagecodecs
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, PngImagePlugin

from coms_viz import InputError, Signatures, describe, load_image
from coms_viz.data import images, limits
from tests.data.pixels import GREY, gap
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


def oriented(pixels, orientation, kind, **options):
    exif, image = Image.Exif(), Image.fromarray(pixels)
    exif[274] = orientation
    return encode(
        image.transpose(STORED[orientation]) if orientation > 1 else image,
        kind,
        exif=exif,
        **options,
    )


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
        (b"%!PS-Adobe-3.0", "PostScript files are not read"),
        (b"<!DOCTYPE html><title>404</title>", "HTML files"),
        (imagecodecs.jpegxl_encode(GREY, effort=1), "JPEG XL files"),
        (imagecodecs.jpeg8_encode(GREY.astype(np.uint16), bitspersample=12), "12 bits"),
        (encode(photo(), "TIFF")[:3000], "cut short"),
    ],
    ids=["empty", "text", "jpeg", "png", "eps", "html", "jxl", "deep jpeg", "tiff"],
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


def test_pillows_settings_are_left_to_the_program_that_imports_us(tmp_path):
    (tmp_path / "a.jpg").write_bytes(encode(photo()))
    program = """
import sys, warnings
from PIL import Image, ImageFile
def settings():
    ours = [rule for rule in warnings.filters if rule[2] is Image.DecompressionBombWarning]
    return Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES, ours
before = settings()
import coms_viz
coms_viz.load_image(sys.argv[1])
assert settings() == before
"""
    subprocess.run([sys.executable, "-c", program, tmp_path / "a.jpg"], check=True)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "BMP", "AVIF"])
def test_our_limit_holds_whatever_pillows_is(kind, monkeypatch):
    data = oriented(photo(), 1 if kind == "BMP" else 6, kind)
    expected = images.decode(data, area=5000).pixels.astype(int)
    for theirs in (None, 20_000, 40_000):  # none, one that refuses, and one that warns
        monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", theirs)
        monkeypatch.setattr(limits, "MAX_PIXELS", 320 * 160)
        with warnings.catch_warnings(action="error"):
            assert np.abs(images.decode(data, area=5000).pixels - expected).mean() < 1
        monkeypatch.setattr(limits, "MAX_PIXELS", 320 * 160 - 1)
        with pytest.raises(InputError, match="megapixels"):
            images.decode(data)


@pytest.mark.parametrize(
    "options", [{}, {"progressive": True}, {"restart_marker_blocks": 2}], ids=str
)
def test_a_jpeg_may_lack_its_end_marker_but_no_rows(options):
    data = encode(photo(), **options)
    for lost in (1, 2):
        assert gap(data[:-lost], images.decode(data).pixels) == 0
    for kept in [*range(3000, 3060), len(data) - 200]:
        with pytest.raises(InputError, match="cut short"):
            images.decode(data[:kept])


@pytest.mark.parametrize("kind", ["PNG", "WEBP"])
@pytest.mark.parametrize("exif", [b"Exif\0\0rubbish!", b"Exif\0\0II", b"II*\0\xff\xff\0\0"])
@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_bad_exif_does_not_spoil_a_picture(kind, exif):
    assert gap(encode(photo(), kind, exif=exif, lossless=True), photo()) == 0


def test_large_xmp_or_a_bad_checksum_of_metadata_does_not_spoil_a_picture():
    xmp, text = "<x>" + "history " * 400_000, PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", xmp, zip=True)
    assert gap(oriented(photo(), 6, "PNG", pnginfo=text), photo()) == 0
    assert gap(encode(photo(), "WEBP", xmp=xmp.encode(), lossless=True), photo()) == 0
    assert gap(encode(photo(), "PNG", dpi=(72, 72)).replace(b"pHYs\0", b"pHYs\1"), photo()) == 0


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
# With these two primaries swapped, a file's red is the screen's blue.
SWAPPED = SRGB.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_an_rgb_profile_is_applied(kind):
    pillow_heif.register_heif_opener()
    stored = np.full((32, 32, 3), (30, 120, 220), np.uint8)
    assert gap(encode(stored, kind, icc_profile=SWAPPED), (220, 120, 30)) < 3


@pytest.mark.parametrize("profile", [SRGB, b"rubbish"], ids=["srgb", "damaged"])
def test_srgb_or_a_damaged_profile_changes_nothing(profile):
    assert gap(encode(photo(), "PNG", icc_profile=profile), photo()) == 0


PILLOW_FILES = {
    "palette": lambda: encode(Image.fromarray(photo()).quantize(), "PNG"),
    "rgba": lambda: encode(np.dstack([photo(), GREY]), "PNG"),
    "deep": lambda: encode(GREY.astype(np.uint16) * 200, "PNG"),
    "float": lambda: encode(GREY / np.float32(255), "TIFF"),
    "rotated": lambda: oriented(photo(), 6, "JPEG"),
    "rotated tiff": lambda: oriented(photo(), 6, "TIFF"),
    "profile": lambda: encode(photo(), "WEBP", icc_profile=SWAPPED),
    "cmyk": lambda: encode(Image.fromarray(photo()).convert("CMYK")),
}


@pytest.mark.parametrize("name", PILLOW_FILES)
@pytest.mark.parametrize("loaded", [False, True])
def test_a_pillow_image_is_read_as_its_file_and_left_as_it_is(name, loaded):
    data = PILLOW_FILES[name]()
    image = Image.open(io.BytesIO(data))
    if loaded:
        image.load()
    assert gap(data, load_image(image)) == 0
    assert np.array_equal(image, Image.open(io.BytesIO(data)))


def test_bad_input_to_the_api_is_an_input_error(tmp_path):
    closed = Image.new("RGB", (20, 20))
    closed.close()
    cut = Image.open(io.BytesIO(encode(photo())[:3000]))
    arrays = [np.zeros((20, 20)), np.zeros((20, 20, 4), np.uint8), [[1, 2], [3]]]
    paths = [tmp_path, tmp_path / "none.jpg", "", "a\0b"]
    for bad in [None, 3, b"bytes", closed, cut, Image.new("RGB", (0, 0)), *arrays, *paths]:
        with pytest.raises(InputError):
            load_image(bad)
