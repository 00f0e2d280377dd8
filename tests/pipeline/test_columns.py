import io

import numpy as np
import pytest
from PIL import Image

from coms_viz import InputError, open_dataset
from coms_viz.data.labels import apply_sheet
from coms_viz.pipeline import columns
from coms_viz.pipeline.columns import column_names, column_of
from tests.pictures import write_folder


def saved(size, kind, tags):
    exif, data = Image.Exif(), io.BytesIO()
    exif.update(tags)
    Image.new("RGB", size).save(data, kind, exif=exif)
    return data.getvalue()


@pytest.fixture
def dataset(tmp_path):
    files = {
        "a/1.jpg": saved((40, 30), "JPEG", {272: "Box 9", 306: "2020:05:17 10:00:00"}),
        "a/2.jpg": saved((20, 30), "PNG", {}),
        "b/3.jpg": b"junk",
    }
    sheet = b"file,site,Size\n1.jpg,10,big\n3.jpg,9,small\n"
    return apply_sheet(open_dataset(write_folder(tmp_path / "set", files)), sheet)


def test_a_sheet_s_columns_follow_the_items(dataset):
    assert column_names(dataset)[:5] == ["label", "site", "Size", "folder", "size (file)"]
    site = column_of(dataset, "SITE")
    assert (site.is_numeric, site.categories, site.codes.tolist()) == (
        True,
        ("9", "10"),
        [1, -1, 0],
    )
    np.testing.assert_array_equal(site.numbers, [10, np.nan, 9])
    assert column_of(dataset.only(dataset.items[2:]), "size").values == ["small"]
    assert column_of(dataset, "size (file)").values[2] == len(b"junk")
    with pytest.raises(InputError, match=r"no column called 'sight'\. Choose from: label, site"):
        column_of(dataset, "sight")


def test_headers_are_read_once(dataset, cache, monkeypatch):
    assert column_of(dataset, "format").values == ["JPEG", "PNG", None]
    monkeypatch.delattr(columns, "read_header")
    found = [column_of(dataset, name).values[0] for name in ("width", "date", "camera")]
    assert found == [40, "2020-05-17", "Box 9"]
