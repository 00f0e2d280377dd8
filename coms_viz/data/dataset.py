"""A dataset: images and video shots with their labels, listed but not loaded."""

import hashlib
import os
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from coms_viz.data import images, video
from coms_viz.data.files import File, list_files, natural_key, single_file
from coms_viz.data.folders import Side, folder_labels, prefix_labels
from coms_viz.data.video import Shot
from coms_viz.errors import InputError

# An extension only saves a look at the content, or marks a file as worth naming when it fails.
_IMAGE_SUFFIXES = frozenset(
    [
        ".jpg",
        ".jpeg",
        ".jpe",
        ".jfif",
        ".png",
        ".webp",
        ".avif",
        ".heic",
        ".heif",
        ".tif",
        ".tiff",
        ".gif",
        ".bmp",
        ".jp2",
        ".ppm",
        ".pgm",
        ".pbm",
        ".jxl",
        ".psd",
        ".svg",
        ".eps",
        ".exr",
    ]
)
_VIDEO_SUFFIXES = frozenset(
    [
        ".mp4",
        ".m4v",
        ".mov",
        ".avi",
        ".mkv",
        ".webm",
        ".mpg",
        ".mpeg",
        ".wmv",
        ".flv",
        ".mts",
        ".ogv",
    ]
)
_RAW_SUFFIXES = frozenset([".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf", ".rw2"])


@dataclass(frozen=True, slots=True)
class Skipped:
    path: str
    reason: str


@dataclass(frozen=True)
class LabelReport:
    unmatched_rows: tuple[str, ...]  # name no file of the dataset
    files_without_row: tuple[str, ...]  # keep the labels that they had
    changes: tuple[tuple[str, tuple[str, ...], tuple[str, ...]], ...]  # path, before, after
    new_classes: tuple[str, ...]  # beside those that it had, so perhaps mistyped


@dataclass(frozen=True, slots=True)
class Item:
    """An image, or one shot of a video."""

    file: File
    labels: tuple[str, ...] = ()
    side: Side | None = None
    shot: Shot | None = None

    @property
    def path(self) -> str:
        return f"{self.file.path}#{self.shot.number}" if self.shot else self.file.path

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def label(self) -> str | None:
        """The item's class: its label, if it has exactly one."""
        return self.labels[0] if len(self.labels) == 1 else None

    @property
    def times(self) -> dict[str, float]:
        """A shot's start and end, in seconds."""
        return (
            dict(zip(("start", "end"), (round(t, 3) for t in self.shot.seconds), strict=True))
            if self.shot
            else {}
        )

    def picture(self) -> images.Picture:
        if self.shot:
            return video.read_frame(self.file, self.shot.keyframe)
        return images.decode(self.file.read())


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    items: tuple[Item, ...]
    videos: tuple[Item, ...] = ()  # not yet cut into shots
    skipped: tuple[Skipped, ...] = ()
    label_report: LabelReport | None = None  # where labels came from a table
    private_cache: Path | None = None  # an upload's results are deleted together with it

    @cached_property
    def class_counts(self) -> dict[str, int]:
        counts = Counter(label for item in self.items for label in item.labels)
        return {name: counts[name] for name in sorted(counts, key=natural_key)}

    @cached_property
    def by_path(self) -> dict[str, Item]:
        return {item.path: item for item in self.items}

    @cached_property
    def fingerprint(self) -> str:
        """Changes when any file or label does."""
        listing: list[object] = [self.label_report]
        listing += [(i.path, i.file.stamp, i.labels, i.side) for i in self.items + self.videos]
        return hashlib.sha256(ascii(listing).encode()).hexdigest()

    @cached_property
    def offers_prefixes(self) -> bool:
        """Whether it has no classes yet, but its file names look as if they held some."""
        return not self.class_counts and any(prefix_labels([item.path for item in self.items]))

    def only(self, items: Iterable[Item]) -> "Dataset":
        return replace(self, items=tuple(items), videos=(), skipped=())

    def with_labels(self, labels: Sequence[tuple[str, ...]]) -> "Dataset":
        pairs = zip(self.items, labels, strict=True)
        return replace(self, items=tuple(replace(item, labels=new) for item, new in pairs))

    def with_prefix_labels(self) -> "Dataset":
        prefixes = prefix_labels([item.path for item in self.items])
        if not any(prefixes):
            raise InputError("The file names don't begin with classes, as coast_12.jpg does.")
        return self.with_labels([(prefix,) if prefix else () for prefix in prefixes])


def scan(location: Path) -> Dataset:
    """List a folder or a zip, taking classes from its folders; or a single image or video."""
    if location.is_file() and not zipfile.is_zipfile(location) and _kind(single_file(location)):
        return from_files(location.name, [single_file(location)])
    return from_files(location.resolve().name, list_files(location))


def from_files(name: str, files: Sequence[File]) -> Dataset:
    """Keep the images and videos among `files`. Notes and the like are passed over."""
    kinds = [(file, kind) for file in files if (kind := _kind(file))]
    if not kinds:
        raise InputError(f"{name} holds no images or videos. Images may be {images.FORMATS}.")
    found: dict[str, list[Item]] = {"image": [], "video": [], "raw": []}
    placings = folder_labels([file.path for file, _ in kinds])
    for (file, kind), (label, side) in zip(kinds, placings, strict=True):
        found[kind].append(Item(file, (label,) if label else (), side))
    reason = "Camera raw files are not read. Export it as JPEG or TIFF."
    skipped = tuple(Skipped(item.path, reason) for item in found["raw"])
    return Dataset(name, tuple(found["image"]), tuple(found["video"]), skipped)


def _kind(file: File) -> str | None:
    suffix = os.path.splitext(file.path)[1].lower()
    if suffix in _IMAGE_SUFFIXES:
        return "image"
    if suffix in _RAW_SUFFIXES:
        return "raw"
    try:
        head = file.head()
    except InputError:
        head = b""
    if images.looks_like_image(head):
        return "image"
    return "video" if suffix in _VIDEO_SUFFIXES or video.looks_like_video(head) else None
