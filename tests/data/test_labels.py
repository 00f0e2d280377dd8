import csv
import io

import pytest

from coms_viz import InputError, open_dataset
from coms_viz.data.exports import item_rows, outcome_rows, to_csv
from coms_viz.data.labels import apply_table
from tests.pictures import HOSTILE_NAMES, write_folder

ROWS = "a/1.jpg,café\na/2.jpg,sea\nb/1.jpg,sea\n"
CLEAN = "file,label\n" + ROWS
VARIANTS = {
    "no header": ROWS,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": ROWS.replace(",", " "),
    "padding": CLEAN.replace(",", " , "),
    "windows": CLEAN.replace("\n", "\r\n").replace("/", "\\"),
    "title": "My labels, March\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,\n\n"),
    "letter case": CLEAN.replace("file,label", "FILE,Label")
    .replace("jpg", "JPG")
    .replace("2.JPG,sea", "2.JPG,Sea")
    + "b/1.jpg,sea\n",
    "other headers": "picture,what\n" + ROWS,
    "more columns": "id,Class,note,File name\n1,café,x,a/1.jpg\n2,sea,,a/2.jpg\n3,sea,,b/1.jpg\n",
    "absolute paths": "file,label\n" + "".join(f"C:/me/set/{row}\n" for row in ROWS.split()),
    "short names": "file,label\na/1,café\n2.jpg,sea\n./b/1.jpg,sea\n",
}


@pytest.fixture
def dataset(tmp_path):
    return open_dataset(
        write_folder(tmp_path, dict.fromkeys(["a/1.jpg", "a/2.jpg", "b/1.jpg"], b"x"))
    )


def labels(dataset, text):
    return [item.labels for item in apply_table(dataset, text.encode()).items]


@pytest.mark.parametrize("variant", VARIANTS)
def test_tables_as_people_save_them(dataset, variant):
    found = apply_table(dataset, VARIANTS[variant].encode())
    assert [item.label for item in found.items] == ["café", "sea", "sea"]
    assert not found.label_report.unmatched_rows


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(dataset, encoding):
    assert apply_table(dataset, CLEAN.encode(encoding)).items[0].label == "café"


@pytest.mark.parametrize(
    "text",
    [
        "file,label\na/1.jpg,x\na/1.jpg,y",
        "file,labels\na/1.jpg,x; y",
        "file,label1,label2\na/1.jpg,x,y",
    ],
)
def test_a_file_may_have_several_labels(dataset, text):
    assert labels(dataset, text)[0] == ("x", "y")


@pytest.mark.parametrize("name", ["mechanic 👨\u200d🔧 ✅", "海岸 x→y"])
def test_valid_utf8_is_never_taken_for_another_encoding(dataset, name):
    assert labels(dataset, f"file,label\na/1.jpg,{name}\n")[0] == (name,)


def test_unmatched_rows_and_files_without_a_row_are_reported(dataset):
    found = apply_table(dataset, b"file,label\ngone.jpg,x\na/1.jpg,b\nb/2.jpg,x\n")
    assert found.label_report.unmatched_rows == ("gone.jpg", "b/2.jpg")
    assert found.label_report.files_without_row == ("a/2.jpg", "b/1.jpg")
    assert found.label_report.changes == (("a/1.jpg", ("a",), ("b",)),)
    assert [item.label for item in found.items] == ["b", "a", "b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,label\n1.jpg,x", "Line 2 .* could be a/1.jpg or b/1.jpg"),
        ("a/1.jpg,x,y", "which column"),
        ("file,label\nother.jpg,x", "No row"),
        ('file,label\na/1.jpg,"x\na/2.jpg,y\n', "never closed"),
        ("PK\3\4", "Save it as CSV"),
        ("file,label\na/1.jpg,\n", "column is empty"),
    ],
)
def test_ambiguity_is_refused_with_its_cause(dataset, text, cause):
    with pytest.raises(InputError, match=cause):
        labels(dataset, text)


def test_awkward_names_are_inert_in_an_export_and_come_back_unchanged(tmp_path):
    names = [*HOSTILE_NAMES, "-x", "'=y", "@z", 'a,"b"; c', "NA", "x  y"]
    dataset = open_dataset(write_folder(tmp_path, {f"{name}/{name}.jpg": b"x" for name in names}))
    exported = to_csv([row for item in dataset.items for row in item_rows(item)])
    cells = [cell for row in csv.reader(io.StringIO(exported.decode("utf-8-sig"))) for cell in row]
    assert not [cell for cell in cells if cell[0] in "=+-@"]
    assert apply_table(dataset, exported).items == dataset.items
    unlabelled = dataset.with_labels([()] * len(names))
    assert set(apply_table(unlabelled, exported).class_counts) >= set(names[:6])


def test_what_a_table_did_loads_back_as_the_same_labels(dataset):
    corrected = apply_table(dataset, b"file,label\na/1.jpg,bb\ngone.jpg,a\n")
    assert corrected.label_report.new_classes == ("bb",)
    assert apply_table(dataset, to_csv(outcome_rows(corrected))).items == corrected.items


def test_a_file_has_no_row_only_if_no_table_names_it(dataset):
    first = apply_table(dataset, b"file,label\na/1.jpg,b\n")
    second = apply_table(first, b"file,label\na/2.jpg,b\n")
    assert second.label_report.files_without_row == ("b/1.jpg",)
