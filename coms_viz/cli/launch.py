"""Starting the app. It imports little, so that the server is up sooner."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from coms_viz.cli import serving
from coms_viz.errors import InputError
from coms_viz.locations import APP_ROOT, SERVED_VARIABLE


def app(
    datasets: Annotated[list[Path] | None, typer.Argument(help="Folders or zips to offer.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535)] = None,
    serve: Annotated[bool, typer.Option("--serve", help="Let others on this network in.")] = False,
    proxy: Annotated[
        str | None, typer.Option(metavar="URL", help="The address at which a proxy offers the app.")
    ] = None,
) -> None:
    """Start the app."""
    from coms_viz.ui import internals

    for location in datasets or ():
        from coms_viz.pipeline.ahead import prepare

        prepare(location)  # a mistyped path is reported here, not in the browser
    os.environ[SERVED_VARIABLE] = json.dumps([str(path.resolve()) for path in datasets or ()])
    if serve and proxy:
        raise InputError("Choose --serve or --proxy: with both, visitors could go round the proxy.")
    options = [] if port is None else [("server.port", str(port))]
    if serve or proxy:
        audience = serving.behind(proxy) if proxy else serving.on_network(port)
        os.environ["COMS_VIZ_VISITORS"] = "1"
        serving.announce(audience, datasets or [])
        options += audience.options
    internals.serve(APP_ROOT / "app.py", options)
