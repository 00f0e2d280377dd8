"""The command that fits copulas to a table."""

import csv
import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from coms_viz.analysis.tables.fitting import PairFit
from coms_viz.analysis.tables.table import MOST_COLUMNS, Table, columns_csv, read_table
from coms_viz.cli import output
from coms_viz.copula.extremes import once_in
from coms_viz.errors import InputError, printable
from coms_viz.progress import Progress

Columns = Annotated[
    str | None, Option(metavar="A,B", help="Two columns. By default, the most dependent pair.")
]
Returns = Annotated[bool, Option("--returns", help="Take differences of logarithms first.")]
Differences = Annotated[bool, Option("--differences", help="Take differences first.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The file's, such as cp1250.")]
Worksheet = Annotated[str | None, Option(metavar="NAME", help="The workbook's worksheet to read.")]


def table(
    file: Annotated[Path, Argument(metavar="FILE", help="A CSV, JSON Lines file or workbook.")],
    columns: Columns = None,
    returns: Returns = False,
    differences: Differences = False,
    by: Annotated[str | None, Option(metavar="COLUMN", help="Also fit each of its groups.")] = None,
    below: Annotated[
        str | None, Option(metavar="X,Y", help="Give the chance that both are at most these.")
    ] = None,
    above: Annotated[
        str | None, Option(metavar="X,Y", help="Give the chance that both are at least these.")
    ] = None,
    simulate: Annotated[
        int | None, Option(min=1, max=10**6, metavar="ROWS", help="Write new rows to --output.")
    ] = None,
    target: Annotated[Path | None, Option("--output", "-o", help="The CSV to write.")] = None,
    seed: Annotated[int, Option(min=0, help="Of the simulated rows.")] = 0,
    encoding: Encoding = None,
    worksheet: Worksheet = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Fit copula families to two columns of a table, and test each fit."""
    if (simulate is None) != (target is None):
        raise InputError("--simulate and --output go together.")
    if target:
        output.check_target(target, file)
    given = {"both low": below, "both high": above}
    thresholds = {corner: _thresholds(text) for corner, text in given.items() if text}
    whole = read_table(file, encoding=encoding, worksheet=worksheet)
    chosen, names = prepared(whole, columns, returns, differences, by)
    notes = list(chosen.notes)
    if len(chosen.numbers) > 2:
        notes.append(f"{names[0]} and {names[1]} are the most dependent of the columns.")
    with output.reporting() as progress:
        fit = chosen.fit(*names)
        answers = {"": _answer(fit, thresholds, progress)}
        notes += fit.notes
        for group, part in chosen.groups(by).items() if by else ():
            try:
                answers[group] = _answer(own := part.fit(*names), thresholds, progress)
                notes += [f"{group}: {note}" for note in own.notes]
            except InputError as error:
                notes.append(f"{group}: {error}")
    if target and simulate:
        rows = (chosen if len(chosen.numbers) > 2 else fit).simulate(simulate, seed=seed)
        output.write(target, columns_csv(rows))
    if as_json:
        groups = [{"group": group} | own for group, (own, _) in answers.items() if group]
        more = {"groups": groups} if by else {}
        print(
            json.dumps({"columns": names, **answers[""][0], **more, "skipped": [], "notes": notes})
        )
    for group, (_, tables) in () if as_json else answers.items():
        for title, listed in tables.items():
            output.show_table(listed, printable(f"{group}: {title}" if group else title))
    for note in notes:
        output.remark(note)


def prepared(
    whole: Table, columns: str | None, returns: bool, differences: bool, by: str | None = None
) -> tuple[Table, list[str]]:
    """The chosen columns, changed as asked, and the names of their most dependent pair."""
    if returns and differences:
        raise InputError("Choose --returns or --differences, not both.")
    # A name with a comma in it is quoted, as in the file.
    chosen = whole.select(next(csv.reader([columns])) if columns else whole.usual_columns)
    if not 2 <= len(chosen.numbers) <= MOST_COLUMNS:
        raise InputError(f"--columns takes 2 to {MOST_COLUMNS} different names, as A,B.")
    chosen = chosen.returns(by) if returns else chosen.differences(by) if differences else chosen
    names = list(chosen.numbers)
    return chosen, names if len(names) == 2 else [names[at] for at in chosen.overview.strongest]


def _answer(
    fit: PairFit, thresholds: dict[str, tuple[float, float]], progress: Progress
) -> tuple[dict[str, Any], dict[str, Any]]:
    """As JSON, and as titled tables."""
    p_values = fit.test(progress)
    chances = {corner: fit.chance(*at, corner) for corner, at in thresholds.items()}
    answer = {"rows": fit.rows, "tau": fit.tau, "families": fit.summary(p_values)}
    answer |= {"independent_rows": not fit.pair.serial, "verdict": fit.verdict(p_values)}
    tables = {f"{fit.pair.sentence} {answer['verdict']}": fit.readable(p_values)}
    for corner, own in chances.items():
        tables[f"The chance of {corner}"] = [
            {"by": name, "chance": f"{chance:.3%}", "that is": once_in(chance)}
            for name, chance in own.items()
        ]
    return answer | ({"chances": chances} if chances else {}), tables


def _thresholds(text: str) -> tuple[float, float]:
    try:
        first, second = map(float, text.split(","))
    except ValueError:
        raise InputError(f"Thresholds are two numbers, as -0.01,-0.02, not '{text}'.") from None
    return first, second
