import io
import struct
import zlib

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from coms_viz import InputError, open_dataset
from coms_viz.data import images, limits
from tests.data.pixels import GREY, gap
from tests.pictures import encode, photo, write_folder

RGB = photo()


def tiff(values, **options):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, values, **options)
    return buffer.getvalue()


def counts(pixels, white):
    return np.rint(pixels * (white / 255)).astype(np.uint16)


def png(values, bits=None):
    data = imagecodecs.png_encode(values, level=1)
    if bits is None:
        return data
    chunk = b"sBIT" + bytes([bits] * np.atleast_3d(values).shape[2])
    checksum = struct.pack(">I", zlib.crc32(chunk))
    return data[:33] + struct.pack(">I", len(chunk) - 4) + chunk + checksum + data[33:]


def shades(data):
    return images.decode(data).pixels[..., 0]


def likeness(shown, expected=GREY):
    return np.corrcoef(shown.ravel(), expected.ravel())[0, 1]


def with_alpha(values, opaque):
    return np.dstack([values, np.full_like(values[..., 0], opaque)])


def palette():
    return np.vstack([np.arange(256, dtype=np.uint16)[::-1] * 257] * 3)


DEEP, TWELVE = counts(RGB, 65535), counts(RGB, 4095)
BANDS = {"photometric": "minisblack", "planarconfig": "contig"}
IN_COLOUR = {
    "16 bits": lambda: tiff(DEEP),
    "16-bit PNG": lambda: png(DEEP),
    "planar": lambda: tiff(np.moveaxis(DEEP, 2, 0), photometric="rgb", planarconfig="separate"),
    "tiled, LZW, big-endian": lambda: tiff(DEEP, tile=(64, 64), compression="lzw", byteorder=">"),
    "BigTIFF": lambda: tiff(RGB, bigtiff=True),
    "12-bit RGBA": lambda: tiff(with_alpha(TWELVE, 4095)),
    "12-bit RGBA PNG": lambda: png(with_alpha(TWELVE, 4095)),
    "float RGB": lambda: tiff(RGB / np.float32(255), photometric="rgb"),
    "float RGBA": lambda: tiff(with_alpha(RGB / 255, 1), photometric="rgb"),
    "three bands": lambda: tiff(DEEP, **BANDS),
    "five bands": lambda: tiff(np.dstack([RGB, RGB[..., :2]]) / np.float32(255), **BANDS),
    "a fourth band that is no alpha": lambda: tiff(
        with_alpha(RGB, 0), photometric="rgb", extrasamples=["unspecified"]
    ),
}
IN_GREY = {
    "16 bits": lambda: tiff(counts(GREY, 65535)),
    "16-bit PGM": lambda: encode(counts(GREY, 65535), "PPM"),
    "float16": lambda: tiff((GREY / 255).astype(np.float16)),
    "float64": lambda: tiff(GREY / 255, compression="zlib", predictor=True),
    "floats up to 255": lambda: tiff(GREY.astype(np.float32)),
    "int32": lambda: tiff(GREY.astype(np.int32)),
    "MinIsWhite": lambda: tiff(255 - GREY, photometric="miniswhite"),
    "deep MinIsWhite": lambda: tiff(counts(255 - GREY, 65535), photometric="miniswhite"),
    "palette": lambda: tiff(255 - GREY, colormap=palette()),
}


@pytest.mark.parametrize("name", IN_COLOUR)
def test_colour_comes_out_as_it_went_in(name):
    assert gap(IN_COLOUR[name](), RGB) == 0


@pytest.mark.parametrize("name", IN_GREY)
def test_grey_comes_out_as_it_went_in(name):
    assert gap(IN_GREY[name](), GREY) == 0


@pytest.mark.parametrize(
    ("mode", "compression"),
    [("1", "group4"), ("1", "raw"), ("RGB", "jpeg"), ("YCbCr", "jpeg"), ("YCbCr", "raw")],
)
def test_scanners_tiffs_look_as_they_do_in_pillow(mode, compression):
    data = encode(Image.fromarray(RGB).convert(mode), "TIFF", compression=compression)
    assert gap(data, Image.open(io.BytesIO(data)).convert("RGB")) < 1


def test_a_lab_tiff_has_its_colours():
    assert gap(encode(Image.fromarray(RGB).convert("LAB"), "TIFF"), RGB) < 2


@pytest.mark.parametrize("kind", ["assocalpha", "unassalpha"])
def test_deep_transparency_lies_on_white(kind):
    colour = DEEP // 2 if kind == "assocalpha" else DEEP
    top = np.where(np.arange(160) < 80, 32768, 0)[:, None, None]
    stored = np.dstack([colour * (top > 0), np.broadcast_to(top, (160, 320, 1))]).astype(np.uint16)
    stored[0, 0] = 65535
    shown = images.decode(tiff(stored, extrasamples=[kind])).pixels
    assert (shown[80:] == 255).all()
    assert np.abs(shown[:80] - (RGB[:80] / 2 + 127.5)).mean() < 1


STATING = {
    "sBIT": png,
    "sBIT, shifted": lambda values, bits: png(values << (16 - bits), bits),
    "BitsPerSample": lambda values, bits: tiff(values, bitspersample=bits),
    "MaxSampleValue": lambda values, bits: tiff(values, extratags=[(281, "H", 1, 2**bits - 1)]),
    "OME": lambda values, bits: tiff(values, ome=True, metadata={"SignificantBits": bits}),
}


@pytest.mark.parametrize("how", STATING)
@pytest.mark.parametrize("bits", [10, 12, 14])
@pytest.mark.parametrize("exposure", [1, 0.06])
def test_a_stated_depth_is_exact_at_any_exposure(how, bits, exposure):
    data = STATING[how](counts(GREY * exposure, 2**bits - 1), bits)
    assert gap(data, GREY * exposure) < 0.6


@pytest.mark.parametrize("write", [tiff, png])
@pytest.mark.parametrize("source", [GREY, RGB], ids=["grey", "colour"])
def test_with_no_stated_depth_less_light_is_always_darker_and_never_jumps(write, source):
    peaks = np.geomspace(65535, 255, 17)  # half a stop apart
    means = np.array([shades(write(counts(source, peak))).mean() for peak in peaks])
    assert (means[1:] < means[:-1]).all()
    assert (means[1:] > 0.7 * means[:-1]).all()
    full, dim, dark = (shades(write(counts(source, 65535 * e))).mean() for e in (1, 0.24, 0.06))
    assert dim < 0.65 * full
    assert dark < 0.45 * full


@pytest.mark.parametrize(("bits", "levels"), [(8, 45), (10, 65), (12, 95), (14, 135)])
def test_fewer_bits_in_sixteen_keep_their_detail(bits, levels):
    shown = shades(tiff(counts(GREY, 2**bits - 1)))
    assert shown.max() > levels
    assert likeness(shown) > 0.999


def test_eight_bits_widened_stay_exactly_as_dark():
    assert gap(png(counts(GREY // 8, 65535)), GREY // 8) == 0


@pytest.mark.parametrize(
    ("values", "stray"),
    [
        (GREY / np.float32(255), 1.02),
        (GREY / np.float32(255), 5e4),
        (GREY / np.float32(255), np.inf),
        (counts(GREY, 4095), 65535),
        (counts(GREY, 1000), 4095),
    ],
)
def test_one_hot_pixel_does_not_set_the_scale(values, stray):
    spoilt = values.copy()
    spoilt[5, 5] = stray
    assert gap(tiff(spoilt), shades(tiff(values))) < 0.2


@pytest.mark.parametrize(
    "values",
    [(GREY - GREY.mean()) / GREY.std(), 280 + GREY / 10, GREY * 1e-9, GREY * 1e9, GREY - 300.0],
    ids=["z-scores", "kelvins", "tiny", "huge", "negative"],
)
def test_measurements_in_other_units_fill_the_range(values):
    shown = shades(tiff(values))
    assert (shown.min(), shown.max()) == (0, 255)
    assert likeness(shown) > 0.999


@pytest.mark.parametrize(
    ("values", "fill", "declared"),
    [
        (GREY / np.float32(255), -9999, True),
        (GREY / np.float32(255), -9999, False),
        (GREY / np.float32(255), -3.4028234663852886e38, True),
        (GREY / np.float32(255), np.nan, False),
        (GREY.astype(np.int16), -32768, True),
        (GREY.astype(np.int16), -32768, False),
        (counts(GREY, 30000), 65535, True),
    ],
)
def test_no_data_is_black_and_does_not_set_the_scale(values, fill, declared):
    holed = values.copy()
    holed[:, :100] = fill
    shown = shades(tiff(holed, extratags=[(42113, "s", 0, str(fill))] * declared))
    assert not shown[:, :100].any()
    assert np.array_equal(shown[:, 100:], shades(tiff(values[:, 100:])))


def test_a_few_stars_on_an_empty_sky_and_no_values_at_all_are_read():
    sky = np.zeros((200, 200), np.float32)
    sky[3, 4] = 7
    assert np.array_equal(shades(tiff(sky)), (sky > 0) * 255)
    assert not shades(tiff(sky * np.nan)).any()


def test_a_preview_before_the_picture_is_passed_over():
    buffer = io.BytesIO()
    with tifffile.TiffWriter(buffer) as writer:
        writer.write(cv2.resize(RGB, (32, 16)), subfiletype=1)
        writer.write(RGB)
    assert gap(buffer.getvalue(), RGB) == 0


def test_sound_tiffs_that_are_not_read_are_not_called_damaged(monkeypatch):
    with pytest.raises(InputError, match="complex"):
        images.decode(tiff(GREY.astype(np.complex64)))
    with pytest.raises(InputError, match="Camera raw"):
        images.decode(tiff(counts(GREY, 4095), photometric="cfa"))
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100_000)
    with pytest.raises(InputError, match="bands unpack to more than"):
        images.decode(tiff(np.zeros((160, 320, 9), np.uint8), compression="zlib", **BANDS))


def test_pages_and_bands_that_are_not_used_are_named(tmp_path):
    pyramid = io.BytesIO()
    with tifffile.TiffWriter(pyramid) as writer:
        writer.write(with_alpha(RGB, 255))
        writer.write(RGB[::2, ::2], subfiletype=1)
    stack = np.stack([GREY] + [255 - GREY] * 4)
    files = {
        "stack.tif": tiff(stack),
        "imagej.TIF": tiff(stack, imagej=True, truncate=True),
        "bands.tiff": IN_COLOUR["five bands"](),
        "pyramid.tif": pyramid.getvalue(),
        "broken.tif": b"II*\0",
    }
    dataset = open_dataset(write_folder(tmp_path / "set", files))
    pages, bands = dataset.remarks
    assert "first page is used of imagej.TIF (5 pages), stack.tif (5 pages)." in pages
    assert bands.endswith(" of bands.tiff (5 bands).")
    assert gap(files["stack.tif"], GREY) == 0
