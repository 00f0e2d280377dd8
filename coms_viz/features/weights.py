"""Where DINOv2's weights lie, and their download."""

import os
from pathlib import Path
from typing import Any

from coms_viz.errors import InputError
from coms_viz.progress import Progress

MODEL, REVISION = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE = "model.safetensors"
_LONGEST_WAIT = 86_400  # seconds; a timeout of years, as set for slow mirrors, overflows a socket's


def chosen_folder() -> tuple[str, int] | None:
    """The user's own copy of the model, with its time of change so that no result is stale."""
    folder = os.environ.get("COMS_VIZ_DINO")
    if not folder:
        return None
    weights = Path(folder, FILE)
    return str(Path(folder).absolute()), weights.stat().st_mtime_ns if weights.exists() else 0


def on_disk(folder: str | None) -> Path | None:
    """The weights in the user's folder, or else in Hugging Face's cache. It connects to nothing."""
    if folder is None:
        found = _hub().try_to_load_from_cache(MODEL, FILE, revision=REVISION)
        return Path(found) if isinstance(found, str) else None
    if not Path(folder, FILE).is_file():
        raise InputError(f"The folder in COMS_VIZ_DINO must hold {FILE} of {MODEL}.")
    return Path(folder, FILE)


def download(progress: Progress) -> Path:
    from tqdm import tqdm

    class Reporter(tqdm):
        def display(self, *_: Any, **__: Any) -> None:
            progress("Downloading the model", self.n, max(self.total or 1, self.n))

    def reporter(**options: Any) -> tqdm:
        return Reporter(total=options.get("total"), leave=False)

    try:
        return Path(_hub().hf_hub_download(MODEL, FILE, revision=REVISION, tqdm_class=reporter))
    except Exception as error:  # the client's errors share no base class
        raise InputError(
            f"{MODEL} cannot be downloaded: {_cause(error)}. Mend that, or set COMS_VIZ_DINO to a"
            f" folder that holds its {FILE}."
        ) from error


def _cause(error: BaseException) -> str:
    """The client reports most failures as a file that its cache lacks, with the cause beneath."""
    settings = _hub().constants
    if settings.is_offline_mode():
        return "HF_HUB_OFFLINE forbids it"
    while True:
        if (response := getattr(error, "response", None)) is not None:
            return f"{settings.ENDPOINT} answered {response.status_code} {response.reason_phrase}"
        if hasattr(type(error), "request"):
            return f"{settings.ENDPOINT} is out of reach ({error})"
        if isinstance(error, OSError) and error.errno:
            return f"Hugging Face's cache cannot be written ({error.strerror})"
        if error.__cause__ is None:
            return str(error).rstrip(".")
        error = error.__cause__


def _hub() -> Any:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub.constants

    settings = huggingface_hub.constants
    settings.HF_HUB_DISABLE_TELEMETRY = True  # it may have been imported before
    settings.HF_HUB_ETAG_TIMEOUT = min(settings.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT)
    return huggingface_hub
