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
    from streamlit.web import cli

    for location in datasets or ():
        from coms_viz.data.dataset import scan

        scan(location)  # a mistyped path is reported here, not in the browser
    os.environ[SERVED_VARIABLE] = json.dumps([str(path.resolve()) for path in datasets or ()])
    stay_offline()
    options = [] if port is None else ["--server.port", str(port)]
    cli.main(["run", str(APP_ROOT / "app.py"), *options], prog_name="streamlit")


def stay_offline() -> None:
    """On meeting a foreign origin, Streamlit would ask a web service for our address."""
    from streamlit import net_util

    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
