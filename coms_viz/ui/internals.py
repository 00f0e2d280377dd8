"""All that relies on what Streamlit does not promise; `web/internals.*` is the browser's half.

Each has a test, and requirements.txt allows only the releases that pass them.
"""

from collections.abc import Iterable
from pathlib import Path

from streamlit import net_util, runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile


def serve(script: Path, options: Iterable[tuple[str, str]]) -> None:
    from streamlit.web import cli

    stay_offline()
    flags = [f"--{name}={value}" for name, value in options]
    cli.main(["run", str(script), *flags], prog_name="streamlit")


def stay_offline() -> None:
    """On meeting a foreign origin, Streamlit would ask a web service for our address."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def serve_folder(name: str, folder: Path) -> str:
    """Serve plain files, which browsers cache, as if they were a component. Returns their address,
    relative to the app's own, since a proxy may put any path before that."""
    from streamlit.components.v1 import declare_component

    return f"component/{declare_component(name, path=folder).name}"


def release(files: Iterable[UploadedFile]) -> None:
    """Streamlit would keep an upload's bytes until its tab closes."""
    if context := get_script_run_ctx():
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]


def server() -> object:
    """What components are registered with. Tests start several in one process."""
    return runtime.get_instance()


def serve_picture(jpeg: bytes, name: str) -> str:
    """An address that holds while the page shows the picture. Browsers cache it, so it is not sent
    again with every run."""
    return runtime.get_instance().media_file_mgr.add(jpeg, "image/jpeg", name).lstrip("/")
