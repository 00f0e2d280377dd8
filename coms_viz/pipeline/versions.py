"""Digests of the code behind a result, so that none is stale and none is discarded needlessly."""

import hashlib
import re
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from coms_viz.locations import PACKAGE

_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
_COMMENT = re.compile(r"(?:^ *|  )# .*", re.MULTILINE)
# These find and keep files. What is computed from a file's content does not depend on them.
_HOUSEKEEPING = re.compile(
    r"coms_viz\.(errors|locations|data\.(dataset|files|listing|limits|exports)"
    r"|pipeline\.(cache|workers|versions))$"
)
_LIBRARIES = {
    "av": "av",
    "cv2": "opencv-python-headless",
    "imagecodecs": "imagecodecs",
    "numpy": "numpy",
    "onnxruntime": "onnxruntime",
    "PIL": "pillow",
    "pillow_heif": "pillow-heif",
    "scenedetect": "scenedetect-headless",
    "sklearn": "scikit-learn",
    "tifffile": "tifffile",
}


@cache
def code_version(*modules: str) -> str:
    """A digest of these modules, all that they import, and the libraries' versions."""
    found: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        if (name := waiting.pop()) not in found:
            found[name], imported = _read(name, PACKAGE)
            waiting += imported
    return hashlib.sha256(
        ascii(sorted(pair for pair in found.items() if pair[1])).encode()
    ).hexdigest()


@cache
def _read(name: str, package: Path) -> tuple[str, list[str]]:
    """A module's version, and the modules that it imports."""
    if name in _LIBRARIES:  # another build of the library may stand in for it
        return "".join(d.version for d in metadata.distributions(name=_LIBRARIES[name])), []
    path = package.joinpath(*name.split(".")[1:]).with_suffix(".py")
    if not name.startswith("coms_viz.") or _HOUSEKEEPING.match(name) or not path.is_file():
        return "", []
    lines = _COMMENT.sub("", path.read_text("utf-8")).splitlines()
    code = "\n".join(filter(None, lines))
    return hashlib.sha256(code.encode()).hexdigest(), list(_imported(code))


def _imported(code: str) -> Iterator[str]:
    for source, names, whole in _IMPORT.findall(code):
        if source.startswith("coms_viz"):
            yield from (source, *(f"{source}.{name}" for name in re.findall(r"\w+", names)))
        else:
            yield (source or whole).partition(".")[0]
