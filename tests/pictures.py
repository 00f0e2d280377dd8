"""Files for tests, made from the sample photos."""

import io
import os
import zipfile
from contextlib import suppress
from functools import cache
from importlib import import_module

import cv2
import numpy as np
import pytest
from PIL import Image

from coms_viz.locations import SAMPLE_SCENES, SAMPLES
from coms_viz.pipeline.corpus import corpus_of
from coms_viz.pipeline.loading import open_dataset
from coms_viz.pipeline.presets import find_presets

PHOTOS = sorted(SAMPLE_SCENES.glob("*/*.jpg"))
BOX, BOX_SCENE = SAMPLES / "objects" / "box.png", SAMPLES / "objects" / "box_in_scene.png"
BOX_VIDEO = SAMPLES / "video" / "box.mp4"
HOSTILE_NAMES = ["![x](y)", "<b>x<b>", "=1+1"]


def unavailable(reason):
    """Skip with a visible reason, except in CI."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def imported(module):
    try:
        return import_module(module)
    except ModuleNotFoundError:
        return unavailable(f"{module} is not installed.")


@cache
def photo(index=0, size=(320, 160)):
    return np.asarray(Image.open(PHOTOS[index]).convert("RGB").resize(size, Image.Resampling.BOX))


def encode(image, kind="JPEG", **options):
    buffer = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(
        buffer, kind, **options
    )
    return buffer.getvalue()


def small_dataset(classes=("city", "coast", "industrial_interior"), each=5):
    return {
        f"{name}/{number}.jpg": encode(photo(PHOTOS.index(path)), quality=90)
        for name in classes
        for number, path in enumerate(sorted((SAMPLE_SCENES / name).iterdir())[:each])
    }


def write_folder(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


def link(path, target):
    with suppress(OSError):
        path.symlink_to(target)
    if not path.is_symlink():
        unavailable("This system does not let us make symbolic links.")


def zipped(files, method=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def write_video(path, photos, frames=20, rate=10):
    """A slow pan over each photo in turn."""
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), rate, (256, 160))
    for index in photos:
        for shift in range(frames):
            writer.write(np.ascontiguousarray(photo(index)[:, shift : shift + 256, ::-1]))
    writer.release()
    return path


def load_corpus(location, preset="dense", labels=None):
    return corpus_of(open_dataset(location, labels), find_presets(preset))
