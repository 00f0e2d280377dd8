"""Starting the app. It imports little, so that the server is up sooner."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from coms_viz.locations import APP_ROOT, SERVED_VARIABLE


def app(
    datasets: Annotated[list[Path] | None, typer.Argument(help="Folders or zips to offer.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535)] = None,
) -> None:
    """Start the app."""
    from coms_viz.ui import internals

    for location in datasets or ():
        from coms_viz.data.dataset import scan

        scan(location)  # a mistyped path is reported here, not in the browser
    os.environ[SERVED_VARIABLE] = json.dumps([str(path.resolve()) for path in datasets or ()])
    internals.serve(APP_ROOT / "app.py", port)
