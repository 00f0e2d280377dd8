import csv
import io
import json

import pytest
import typer
from typer.testing import CliRunner

from coms_viz import InputError, open_dataset
from coms_viz.cli import options
from coms_viz.data import finder
from coms_viz.data.exports import item_rows, outcome_rows, to_csv
from coms_viz.data.labels import Choices, apply_sheet
from coms_viz.progress import silent
from tests.data.workbooks import workbook
from tests.pictures import HOSTILE_NAMES, write_folder, zipped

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
    "line for Excel": "sep=;\n" + CLEAN.replace(",", ";"),
    "two header rows": "Details,Values\n" + CLEAN,
    "R": 'file label\n"1" "a/1.jpg" "café"\n"2" "a/2.jpg" "sea"\n"3" "b/1.jpg" "sea"\n',
    "pandas without names": ",0,1\n0,a/1.jpg,café\n1,a/2.jpg,sea\n2,b/1.jpg,sea\n",
    "no header, more columns": "a/1.jpg,4,café,train\na/2.jpg,5,sea,test\nb/1.jpg,4,sea,train\n",
    "two spellings": "file,label,class_name\na/1.jpg,0,café\na/2.jpg,1,sea\nb/1.jpg,1,sea\n",
    "fine and coarse": "file,category,label\na/1.jpg,x,café\na/2.jpg,x,sea\nb/1.jpg,x,sea\n",
    "one-hot": "file,café,sea\na/1.jpg,1.0,0.0\na/2.jpg,0.0,1.0\nb/1.jpg,0.0,1.0\n",
    "ticks": "file,sea,site,café\na/1.jpg,,p,x\na/2.jpg,x,q,\nb/1.jpg,x,q,\n",
    "JSON Lines": "".join(
        json.dumps({"file_name": name, "about": {"n": 1}, "label": [label]}) + "\n"
        for name, label in csv.reader(ROWS.split())
    ),
    "JSON array": json.dumps(list(csv.DictReader(CLEAN.split())), indent=1),
    "JSON mapping": json.dumps(dict(csv.reader(ROWS.split()))),
    "short names": "file,label\na/1,café\n2.jpg,sea\n./b/1.jpg,sea\n",
}


@pytest.fixture
def dataset(tmp_path):
    return open_dataset(
        write_folder(tmp_path, dict.fromkeys(["a/1.jpg", "a/2.jpg", "b/1.jpg"], b"x"))
    )


def labels(dataset, text):
    return [item.labels for item in apply_sheet(dataset, text.encode()).items]


@pytest.mark.parametrize("variant", VARIANTS)
def test_sheets_as_people_save_them(dataset, variant):
    found = apply_sheet(dataset, VARIANTS[variant].encode())
    assert [item.label for item in found.items] == ["café", "sea", "sea"]
    assert not found.label_report.unmatched_rows


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(dataset, encoding):
    assert apply_sheet(dataset, CLEAN.encode(encoding)).items[0].label == "café"


@pytest.mark.parametrize(
    "text",
    [
        "file,label\na/1.jpg,x\na/1.jpg,y",
        "file,labels\na/1.jpg,x; y",
        "file,label1,label2\na/1.jpg,x,y",
        "a/1.jpg x y\na/2.jpg y\nb/1.jpg x",
        "file,tags\na/1.jpg,x y\na/2.jpg,p q x r\nb/1.jpg,s",
        "file,label,tag\na/1.jpg,x,y",
        "file,label\na/1.jpg,x,y",
        "file,class_1,x,y\na/1.jpg,x;y,1,1",
        "file,x,y,z\na/1.jpg,TRUE,TRUE,FALSE",
        "file,label\na/1.jpg,\"['x', 'y']\"",
        "file,label\na/1.jpg,['x' 'y']",
        "file,labels\na/1.jpg,x y\na/2.jpg,x\nb/1.jpg,y",
        'file,labels\na/1.jpg,"x, y"\na/2.jpg,x\nb/1.jpg,y',
    ],
)
def test_a_file_may_have_several_labels(dataset, text):
    assert labels(dataset, text)[0] == ("x", "y")


@pytest.mark.parametrize("name", ["mechanic 👨\u200d🔧 ✅", "海岸 x→y"])
def test_valid_utf8_is_never_taken_for_another_encoding(dataset, name):
    assert labels(dataset, f"file,label\na/1.jpg,{name}\n")[0] == (name,)


def test_unmatched_rows_and_files_without_a_row_are_reported(dataset):
    found = apply_sheet(dataset, b"file,label\ngone.jpg,x\na/1.jpg,b\nb/2.jpg,x\n")
    assert found.label_report.unmatched_rows == ("gone.jpg", "b/2.jpg")
    assert found.label_report.files_without_row == ("a/2.jpg", "b/1.jpg")
    assert found.label_report.changes == (("a/1.jpg", ("a",), ("b",)),)
    assert [item.label for item in found.items] == ["b", "a", "b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,label\n1.jpg,x", "Line 2 .* could be a/1.jpg or b/1.jpg"),
        ("a/1.jpg,x,y", "Which column gives the labels"),
        ("file,label\nother.jpg,x", "No row"),
        ('file,label\na/1.jpg,"x\na/2.jpg,y\n', "never closed"),
        ('{"file": "a/1.jpg"}\n{"file": }', "not valid JSON.*line 2"),
        ("image,file,label\na/1.jpg,a/2.jpg,x", "names the files: 'image', 'file'"),
        ("file,label,class\na/1.jpg,x,x\na/2.jpg,x,y\nb/1.jpg,y,y", "--label-column"),
        ("file,label,site\na/1.jpg,x,p,q", "Line 2 has more cells"),
        ("a/1.jpg\na/2.jpg", "only lists files"),
        ("", "empty"),
        ("PK\3\4", "damaged"),
        ("file,label\na/1.jpg,\n", "column is empty"),
    ],
)
def test_ambiguity_is_refused_with_its_cause(dataset, text, cause):
    with pytest.raises(InputError, match=cause):
        labels(dataset, text)


def test_awkward_names_are_inert_in_an_export_and_come_back_unchanged(tmp_path):
    names = [*HOSTILE_NAMES, "-x", "'=y", "@z", 'a,"b"; c', "NA", "x  y"]
    files = {f"{name}/{name}.jpg": b"x" for name in names}
    dataset = open_dataset(write_folder(tmp_path, {"set.zip": zipped(files)}) / "set.zip")
    exported = to_csv([row for item in dataset.items for row in item_rows(item)])
    cells = [cell for row in csv.reader(io.StringIO(exported.decode("utf-8-sig"))) for cell in row]
    assert not [cell for cell in cells if cell[0] in "=+-@"]
    assert apply_sheet(dataset, exported).items == dataset.items
    unlabelled = dataset.with_labels([()] * len(names))
    assert set(apply_sheet(unlabelled, exported).class_counts) >= set(names[:6])


def test_what_a_sheet_did_loads_back_as_the_same_labels(dataset):
    corrected = apply_sheet(dataset, b"file,label\na/1.jpg,bb\ngone.jpg,a\n")
    assert corrected.label_report.new_classes == ("bb",)
    assert apply_sheet(dataset, to_csv(outcome_rows(corrected))).items == corrected.items


def test_a_file_has_no_row_only_if_no_sheet_names_it(dataset):
    first = apply_sheet(dataset, b"file,label\na/1.jpg,b\n")
    second = apply_sheet(first, b"file,label\na/2.jpg,b\n")
    assert second.label_report.files_without_row == ("b/1.jpg",)


def flat(tmp_path, count, suffix=".png"):
    names = (f"{number}{suffix}" for number in range(1, count + 1))
    return open_dataset(write_folder(tmp_path / "flat", dict.fromkeys(names, b"x")))


def column_read(tmp_path, cells, title="label", **choices):
    text = to_csv([{"file": f"{n}.png", title: cell} for n, cell in enumerate(cells, 1)])
    found = apply_sheet(flat(tmp_path, len(cells)), text, Choices(**choices))
    return ["+".join(item.labels) for item in found.items], " ".join(found.notes)


@pytest.mark.parametrize(
    "header", [",id,label\n", "Unnamed: 0,id,label\n", "index,image,label\n", ",number,label\n", ""]
)
def test_pandas_index_is_not_taken_for_the_file(tmp_path, header):
    rows = "".join(f"{row},{row + 1},{'xyz'[row % 3]}\n" for row in range(12))
    found = apply_sheet(flat(tmp_path, 12), (header + rows).encode())
    assert [item.label for item in found.items] == list("xyz" * 4)
    assert "row numbers" in found.notes[0]


def test_an_index_does_not_stand_in_for_names_that_match_nothing(tmp_path):
    with pytest.raises(InputError, match="No row"):
        apply_sheet(flat(tmp_path, 3), b",file,label\n1,p.png,x\n2,q.png,y\n")


def test_an_index_of_the_files_own_numbers_names_them(tmp_path):
    dataset = open_dataset(write_folder(tmp_path, {"007.png": b"x", "012.png": b"x"}))
    assert labels(dataset, ",label\n12,1.0\n7,0.0\n") == [("0",), ("1",)]


@pytest.mark.parametrize(
    ("cells", "expected", "told"),
    [
        ("NA|EU|n/a|None", "NA|EU||None", "'NA' is read as a class"),
        ("A|a|B|b", "A|a|B|b", ""),
        ("letter_A|letter_a|Aa|aa", "letter_A|letter_a|Aa|aa", ""),
        ("sea|Sea|sea", "sea|sea|sea", "'Sea' as 'sea'"),
        ("sea|lion|sea lion|cat", "sea|lion|sea lion|cat", "one label"),
        ("red car|red bus|blue car", "red car|red bus|blue car", ""),
        ("No|no|No", "No|No|No", "'no' as 'No'"),
        ("16 0|7 1 2|5", "16+0|7+1+2|5", "A space parts"),
        ("[0, 1, 0]|[1, 0, 0]", "1|0", ""),
    ],
)
def test_labels_are_taken_as_they_are_meant(tmp_path, cells, expected, told):
    found, notes = column_read(tmp_path, cells.split("|"))
    assert found == expected.split("|")
    assert told in notes


def test_choices_overrule_what_is_inferred(tmp_path):
    assert column_read(tmp_path, ["sea", "Sea"], keep_case=True)[0] == ["sea", "Sea"]
    assert column_read(tmp_path, ["p q", "r"], label_separator="space")[0] == ["p+q", "r"]
    assert column_read(tmp_path, ["p;q", "r"], label_separator="none")[0] == ["p;q", "r"]
    with pytest.raises(InputError, match=r"no column 'kind'\. It has: file, label"):
        column_read(tmp_path, ["p", "q"], label_column="kind")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [("cp1251", "кошка собака"), ("cp1252", "forêt montaña"), ("cp932", "海岸の道路 森林")],
)
def test_an_assumed_encoding_is_told_and_can_be_changed(dataset, encoding, names):
    data = "file,label\na/1.jpg,{}\na/2.jpg,{}\n".format(*names.split()).encode(encoding)
    found = apply_sheet(dataset, data)
    assert [item.label for item in found.items[:2]] == names.split()
    assert f"read as {encoding}, as in" in found.notes[1]
    assert apply_sheet(dataset, data, Choices(encoding="cp850")).items != found.items


def test_the_worksheet_that_names_files_is_read(dataset):
    rows = list(csv.reader(CLEAN.split()))
    data = workbook(notes=[["Read", "me"]] * 9, labels=[["March"], [], *rows])
    found = apply_sheet(dataset, data)
    assert [item.label for item in found.items] == ["café", "sea", "sea"]
    assert "'labels' is read, and not notes" in found.notes[1]


def test_a_sheet_without_labels_gives_columns_and_the_split(dataset):
    text = "file;site;set;kg\na/1.jpg;NA;train;1,5\na/2.jpg;EU;val;NA\nb/1.jpg;EU;Test;2\nTotal;;;x"
    found = apply_sheet(dataset, text.encode())
    assert [(i.label, i.side) for i in found.items] == [
        ("a", "train"),
        ("a", "train"),
        ("b", "test"),
    ]
    assert found.columns["kg"] == {"a/1.jpg": 1.5, "b/1.jpg": 2}
    assert list(found.columns["site"].values()).count("NA") == 1
    assert "'val' in 'set' are on the train side" in " ".join(found.notes)
    assert not found.label_report  # or a file without a label would count as judged to have none
    assert found.files_fingerprint == dataset.files_fingerprint
    assert apply_sheet(dataset, text.replace("1,5", "3").encode()).fingerprint != found.fingerprint


def test_a_split_is_not_made_of_classes_or_numbers(dataset):
    found = apply_sheet(dataset, b"file,label,split\na/1.jpg,train,0\na/2.jpg,test,1\n")
    assert [(i.label, i.side) for i in found.items[:2]] == [("train", None), ("test", None)]
    assert "'split' is not the split" in found.notes[1]


def test_a_row_for_a_skipped_file_is_told_apart(tmp_path):
    dataset = open_dataset(write_folder(tmp_path, {"1.jpg": b"x", "2.dcm": b"x"}))
    found = apply_sheet(dataset, b"file,label\n1.jpg,x\n2.dcm,y\n")
    assert not found.label_report.unmatched_rows
    assert "Rows for files that were skipped: 2.dcm." in found.notes


def test_sheets_inside_a_zip_are_offered_and_name_files_from_their_own_folder(tmp_path):
    files = {f"{side}/1.jpg": b"x" for side in ("test", "train")}
    files |= {
        f"{s}/metadata.csv": f"file_name,label\n1.jpg,of {s}".encode() for s in ("test", "train")
    }
    (location := tmp_path / "a.zip").write_bytes(zipped(files))
    assert "--labels metadata.csv" in open_dataset(location).notes[0]
    found = open_dataset(location, "metadata.csv")
    assert [item.label for item in found.items] == ["of test", "of train"]
    assert not found.skipped + found.sheets + found.label_report.files_without_row


def test_a_command_takes_the_options_by_one_decorator(tmp_path):
    write_folder(tmp_path / "set", {"a/p/1.jpg": b"x", "b/p/q/2.jpg": b"x"})
    (tmp_path / "s.csv").write_text("file,one,two\n1.jpg,x,y\n")
    app = typer.Typer()

    @app.command()
    @options.labelled
    def classes(dataset: options.DatasetPath, labels: options.Labels = None):
        print(*options.opened(dataset, labels, silent).class_counts)

    def run(*words):
        return CliRunner().invoke(app, [str(word) for word in (tmp_path / "set", *words)])

    assert run("--folder-level", 1).output == "a b\n"
    assert run("--labels", tmp_path / "s.csv", "--label-column", "3").output == "q y\n"
    assert "Give one as the labels" in str(run("--encoding", "cp1250").exception)


@pytest.mark.parametrize(
    "columns", ["altitude\na/1.jpg,120", "site\na/1.jpg,p", "u,v\na/1.jpg,p,q"]
)
def test_other_columns_do_not_replace_the_folders_classes(dataset, columns):
    assert apply_sheet(dataset, f"file,{columns}".encode()).items == dataset.items


def test_an_unmatched_row_costs_the_same_however_many_classes_share_its_name(monkeypatch):
    def work(classes):
        paths = [f"c{number}/1.jpg" for number in range(classes)]
        found, folded = finder.Finder(list(zip(paths, paths, strict=True))), []
        assert found.find("C0/1.jpg") == [0]
        with monkeypatch.context() as patch:
            patch.setattr(finder, "tidy", lambda text: folded.append(text) or text)
            assert not found.find("other/1.jpg")
        return len(folded)

    assert 0 < work(3) == work(300)
