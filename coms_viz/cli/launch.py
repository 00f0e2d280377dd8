"""Starting the app."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from coms_viz.data.dataset import scan
from coms_viz.locations import APP_ROOT, SERVED_VARIABLE


def launch(datasets: Sequence[Path], port: int | None) -> None:
    from streamlit.web import cli

    for location in datasets:
        scan(location)  # a mistyped path is reported here, not in the browser
    os.environ[SERVED_VARIABLE] = json.dumps([str(location.resolve()) for location in datasets])
    stay_offline()
    options = [] if port is None else ["--server.port", str(port)]
    cli.main(["run", str(APP_ROOT / "app.py"), *options], prog_name="streamlit")


def stay_offline() -> None:
    """On meeting a foreign origin, Streamlit would ask a web service for our address."""
    from streamlit import net_util

    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
