"""The command that writes the lessons to one file."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from coms_viz.cli import output, tables
from coms_viz.cli.options import AsJson, Output
from coms_viz.errors import InputError


def course(
    target: Output,
    photo: Annotated[Path | None, Option(help="Teach on this photo, and not on samples.")] = None,
    table: Annotated[Path | None, Option(help="Teach on two columns of this table.")] = None,
    columns: tables.Columns = None,
    returns: tables.Returns = False,
    differences: tables.Differences = False,
    encoding: tables.Encoding = None,
    worksheet: tables.Worksheet = None,
    as_json: AsJson = False,
) -> None:
    """Write the lessons and the lab as one HTML file that opens offline."""
    from coms_viz.analysis.tables.table import read_table
    from coms_viz.analysis.teaching import material
    from coms_viz.pipeline.api import load_image
    from coms_viz.plots.course import offline

    output.check_target(target, photo, table)
    if not table and (columns or returns or differences):
        raise InputError("--columns, --returns and --differences need --table.")
    own = material.Pictured(load_image(photo), f"{photo.name}.") if photo else None
    numbers, notes = None, []
    if table:
        whole = read_table(table, encoding=encoding, worksheet=worksheet)
        chosen, names = tables.prepared(whole, columns, returns, differences)
        numbers = material.Tabled(pair := chosen.pair(*names), f"{table.name}.")
        notes = [*chosen.notes, *pair.notes]
    with output.reporting() as progress:
        content = offline.course(material.Material.of(own, numbers), progress).encode()
    output.write(target, content)
    if as_json:
        print(json.dumps({"bytes": len(content), "skipped": [], "notes": notes}))
    for note in notes:
        output.remark(note)
