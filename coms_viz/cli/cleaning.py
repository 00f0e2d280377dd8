"""The command that writes a cleaned copy of a dataset."""

from pathlib import Path
from typing import Annotated

from typer import Option

from coms_viz.analysis.curation import api
from coms_viz.cli import options, output
from coms_viz.cli.options import AsJson, DatasetPath, Labels, PresetName
from coms_viz.data.text import count

_LISTED = 20


@options.labelled
def clean(
    dataset: DatasetPath,
    target: Annotated[
        Path, Option("--output", "-o", help="A new folder or .zip; or a .csv, for a sheet alone.")
    ],
    auto: Annotated[
        bool,
        Option("--auto", help="Drop copies and leaks, and correct labels 90% likely to be wrong."),
    ] = False,
    preset: PresetName = "dense",
    labels: Labels = None,
    as_json: AsJson = False,
) -> None:
    """Copy the files that are kept into folders by split and class, with changes.csv."""
    if auto:
        options.presets_named(preset)
    with output.reporting() as progress:
        review = options.reviewed(dataset, labels, progress)
        done = api.clean(
            review.original, target, review=review, auto=auto, preset=preset, progress=progress
        )
    output.remark(f"Wrote {target}, which keeps {count(done.kept, 'image')}.")
    lists = {"dropped": done.dropped, "relabelled": done.relabelled}
    tables = {
        f"{name.capitalize()} ({len(rows):,})" + f", the first {_LISTED}" * (len(rows) > _LISTED): (
            rows[:_LISTED]
        )
        for name, rows in lists.items()
    }
    unasked = ["Nothing was cleaned. Add --auto or --review."] * (not auto and not review.steps)
    answer = {"kept": done.kept, **lists}
    notes = [*done.notes, *unasked]
    output.finish(done.outcome.dataset, as_json, answer, tables, done.skipped, notes)
