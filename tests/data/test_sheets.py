from datetime import date, datetime

import pytest

from coms_viz import InputError
from coms_viz.data.sheets.columns import Column
from coms_viz.data.sheets.reading import read_sheet
from coms_viz.data.text import decode
from tests.data.workbooks import workbook

CLEAN = "place,day,rain\nOslo,2024-01-31,1234.5\nBergen,2024-02-01,\nVoss,2024-02-02,-0.25\n"
EXPECTED = {
    "place": ("text", ["Oslo", "Bergen", "Voss"]),
    "day": ("date", ["2024-01-31", "2024-02-01", "2024-02-02"]),
    "rain": ("number", [1234.5, None, -0.25]),
}
VARIANTS = {
    "clean": CLEAN,
    "title": "Rain, by day\n# Exported: 2024-03-01\n\n" + CLEAN,
    "units and total": CLEAN.replace("rain\n", "rain\n,,mm\n") + "Total,,1234.25\n",
    "units in cells": CLEAN.replace("5\n", "5 mm\n"),
    "counted days": "place,day,rain\nOslo,45322,1234.5\nBergen,45323,\nVoss,45324,-0.25\n",
    "groups above": "Where,Values,\n" + CLEAN,
    "German": "place;day;rain\nOslo;31.01.2024;1.234,5\nBergen;01.02.2024;NA\n"
    "Voss;02.02.2024;-0,25",
    "American": 'place,day,rain\nOslo,1/31/2024,"1,234.5"\nBergen,2/1/2024,#N/A\n'
    "Voss,2/2/2024,(.25)",
    "British": "place\tday\train\nOslo\t31/01/2024\t1234.5\nBergen\t01/02/2024\n"
    "Voss\t02/02/2024\t-.25",
    "JSON Lines": '{"place": "Oslo", "day": "2024-01-31", "rain": 1234.5}\n\n'
    '{"day": "2024-02-01", "place": "Bergen"}\n'
    '{"place": "Voss", "day": "2024-02-02", "rain": -0.25}',
}


def contents(sheet):
    return {column.name: (column.kind, column.values) for column in sheet.columns}


@pytest.mark.parametrize("variant", VARIANTS)
def test_text_gives_named_and_typed_columns(variant):
    assert contents(read_sheet(VARIANTS[variant].encode())) == EXPECTED


def test_a_workbook_gives_the_same():
    rows = [
        ["place", "day", "rain"],
        ["Oslo", date(2024, 1, 31), 1234.5],
        ["Bergen", datetime(2024, 2, 1), None],
        ["Voss", "2024-02-02", "-0.25"],
    ]
    data = workbook(about=[["Rain"]], days=[[], *([None, *row] for row in rows)])
    sheet = read_sheet(data)
    assert (contents(sheet), sheet.lines) == (EXPECTED, [3, 4, 5])
    with pytest.raises(InputError, match="It has: about, days"):
        read_sheet(data, worksheet="other")


def test_numbers_alone_have_no_header():
    assert contents(read_sheet(b"1 2.5\n3 4\n")) == {
        "column 1": ("number", [1, 3]),
        "column 2": ("number", [2.5, 4]),
    }


@pytest.mark.parametrize(
    ("cells", "kind", "doubt"),
    [
        ("01/02/2024 03/04/2024", "text", "day or the month"),
        ("1,234 5", "number", "read as 1234, not 1.234"),
        ("1 2 3 4 5x", "text", "'5x' is not a number"),
        ("007 012", "text", ""),
        ("1.234 5", "number", ""),
    ],
)
def test_a_doubt_about_a_column_is_told(cells, kind, doubt):
    column = Column("x", "x", cells.split())
    assert (column.kind, bool(column.doubt)) == (kind, bool(doubt))
    assert doubt in column.doubt


def test_a_merged_cell_holds_for_each_of_its_rows():
    data = workbook(["B2:B3"], one=[["n", "kind"], [1, "x"], [2], [3]])
    assert read_sheet(data).column("kind").values == ["x", "x", None]


@pytest.mark.parametrize("unit", ["m³/s", "°C", "€", "µg/m²", "£", "‰"])
def test_a_sign_in_a_western_sheet_is_not_taken_for_another_script(unit):
    written = f"Ort;Wert ({unit})\nA;1,5\nB;2,5\n"
    assert decode(written.encode("cp1252")) == (written, "cp1252")
