"""Sizes past which input is refused."""

import os

from coms_viz.errors import InputError

GB = 10**9

MAX_PIXELS = 250_000_000
MAX_FILES = 200_000
MAX_FILE_BYTES = 1 * GB  # an image, or a video inside a zip
MAX_UNPACKED_BYTES = 50 * GB
MAX_DEPTH = 100  # of folders
MAX_SWOLLEN_BYTES, MAX_SWELLING = 100_000_000, 50  # a file in a zip may pass one, but not both
MAX_SHEET_BYTES = 100_000_000
MAX_SHEET_CELLS = 20_000_000  # of a worksheet
MAX_VIDEO_HOURS = 4
MAX_REVIEW_BYTES = 200_000_000
MAX_DOWNLOAD_BYTES = 1 * GB  # the app holds a download in memory


def _setting(variable: str, default: float) -> float:
    try:
        return float(os.environ.get(variable) or default)
    except ValueError:
        raise InputError(f"{variable} must be a number, such as {default:g}.") from None


def cache_bytes() -> int:
    return int(_setting("COMS_VIZ_CACHE_GB", 10) * GB)


def memory_bytes() -> int:
    return int(_setting("COMS_VIZ_MEMORY_GB", 1) * GB)


def upload_bytes() -> int:
    return int(_setting("COMS_VIZ_UPLOADS_GB", 20) * GB)


def upload_hours() -> float:
    return _setting("COMS_VIZ_UPLOAD_HOURS", 24)
