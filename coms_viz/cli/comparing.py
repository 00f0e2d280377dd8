"""The command that compares two sets of pictures."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from coms_viz.analysis.comparison import comparison
from coms_viz.cli import options as o
from coms_viz.cli import output
from coms_viz.errors import printable


@o.labelled
def compare(
    dataset: o.DatasetPath,
    other: Annotated[Path | None, Argument(help="A second folder or zip.")] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Such as split, label or a sheet's site.")
    ] = None,
    group: Annotated[
        list[str] | None,
        Option(metavar="VALUE", help="A value of that column: twice, or once against the rest."),
    ] = None,
    preset: o.PresetName = "dense",
    labels: o.Labels = None,
    as_json: o.AsJson = False,
) -> None:
    """Say whether OTHER differs from DATASET and how, or compare the values of a column."""
    o.presets_named(preset)
    with output.reporting() as progress:
        first = o.opened(dataset, labels, progress)
        second = o.opened(other, labels, progress) if other else None
        found = comparison.compare(
            first, second, by=by, groups=group or (), preset=preset, progress=progress
        )
        answer = found.to_dict()
    if not as_json:
        for line in (found.verdict, *(f"- {text}" for text in found.sentences), *found.causes):
            print(printable(line))
    output.finish(found.sides.corpus.dataset, as_json, answer, found.tables(), (), found.notes)
