import io
from datetime import datetime

import pytest
from PIL import Image

from coms_viz.data.headers import Header, read_header
from tests.pictures import encode, photo


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WebP", "TIFF", "AVIF"])
def test_a_header_gives_the_upright_size_date_and_camera(kind):
    exif = Image.Exif()
    exif.update({274: 6, 271: "NIKON CORPORATION", 272: "NIKON D70", 306: "2024:01:01 00:00:00"})
    exif.get_ifd(0x8769)[36867] = "2021:03:04 05:06:07"
    header = read_header(io.BytesIO(encode(photo(), kind, exif=exif.tobytes())))
    assert header == Header(160, 320, kind, datetime(2021, 3, 4, 5, 6, 7), "NIKON D70")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "BMP", "PPM", "JPEG 2000"])
def test_a_header_needs_no_pixels(kind):
    data = encode(photo(), kind.replace(" ", ""))[:1500]
    assert read_header(io.BytesIO(data)) == Header(320, 160, kind, None, None)


def test_an_unset_clock_is_no_date_and_a_make_is_added_to_its_model():
    exif = Image.Exif()
    exif.update({271: "Apple", 272: "iPhone 12\0", 306: "0000:00:00 00:00:00"})
    header = read_header(io.BytesIO(encode(photo(), exif=exif)))
    assert (header.date, header.camera) == (None, "Apple iPhone 12")


@pytest.mark.parametrize("data", [b"", b"notes", b"\xff\xd8\xff\xe0", b"II*\0\xff\xff"])
def test_other_files_have_no_header(data):
    assert read_header(io.BytesIO(data)) is None
