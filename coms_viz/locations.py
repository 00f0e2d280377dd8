"""Where the app, the sample data, the cache and the reviews lie."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

PACKAGE = Path(__file__).resolve().parent
APP_ROOT = PACKAGE / "_app" if (PACKAGE / "_app" / "app.py").is_file() else PACKAGE.parent
SAMPLES = APP_ROOT / "sample_data"
SAMPLE_SCENES = SAMPLES / "scenes"
SERVED_VARIABLE = "COMS_VIZ_DATASETS"  # how the launcher tells the app of the folders to serve


def cache_folder() -> Path:
    return Path(os.environ.get("COMS_VIZ_CACHE") or user_cache_path("coms-viz")).absolute()


def data_folder() -> Path:
    """For the user's own work. On Windows the cache lies inside it, and not the other way."""
    return Path(os.environ.get("COMS_VIZ_DATA") or user_data_path("coms-viz")).absolute()
