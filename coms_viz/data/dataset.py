"""A dataset: images and video shots with their labels, listed but not loaded."""

import contextlib
import hashlib
import os
import zipfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from coms_viz.data import images, kinds, video
from coms_viz.data.files import File, clean_path, natural_key, single_file
from coms_viz.data.folders import Layout, Side, archive_folder, prefix_labels
from coms_viz.data.listing import check_count, in_order, list_files
from coms_viz.data.sheets.columns import Value
from coms_viz.data.text import some
from coms_viz.data.video import Shot
from coms_viz.errors import InputError

_PICTURES = ("image", "video", "picture")
CHANGES = "changes.csv"  # lies in a cleaned copy
CHANGES_COLUMNS = ("file", "change", "from", "to", "new_file", "reason")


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
            return video.keyframe(self.file, self.shot)
        return images.decode(self.file.read())


class _Files:
    """What follows from the files alone. A dataset hands it on to its relabelled forms."""

    def __init__(self, items: tuple[Item, ...], videos: tuple[Item, ...]) -> None:
        self._items, self._videos = items, videos

    @cached_property
    def paths(self) -> list[str]:
        return [item.path for item in self._items]

    @cached_property
    def row_of(self) -> dict[str, int]:
        return dict(zip(self.paths, range(len(self._items)), strict=True))

    @cached_property
    def fingerprint(self) -> str:
        return _digest("\n".join([f"{i.path}\0{i.file.stamp}" for i in self._items + self._videos]))


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    items: tuple[Item, ...]
    videos: tuple[Item, ...] = ()  # not yet cut into shots
    skipped: tuple[Skipped, ...] = ()
    label_report: LabelReport | None = None  # where labels came from a sheet
    private_cache: Path | None = None  # an upload's results are deleted together with it
    remarks: tuple[str, ...] = ()  # on how it was read; `notes` adds the offers to them
    layout: Layout | None = None
    folder_level: int | None = None  # where one was chosen
    by_prefixes: bool = False  # whether file names were chosen to give the classes
    sheets: tuple[File, ...] = ()  # that lie among its files, and have not been applied
    columns: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)  # by name and path
    columns_key: str = ""  # changes when they do
    location: Path | None = None  # unless it was uploaded
    cleaned: str = ""  # for a cleaned copy, the digest of its list of changes
    relabelled_paths: frozenset[str] = frozenset()  # by a sheet or a review
    whole: Dataset | None = None  # with the files that a review has dropped, if it has

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """All that a person should be told of how it was read."""
        notes = list(self.remarks)
        if self.layout and self.folder_level is None and not self.label_report:
            notes += self.layout.notes
        if self.sheets:
            first = self.sheets[0].path.rpartition("/")[2]
            names = some([sheet.path for sheet in self.sheets])
            notes.append(
                f"The dataset holds {names}, which may give labels and other columns."
                f" Choose it under Labels, or add: --labels {first}"
            )
        if self.offers_prefixes:
            notes.append(
                "The file names seem to hold classes."
                " Choose them under Labels, or add: --labels prefixes"
            )
        return tuple(notes)

    @cached_property
    def class_counts(self) -> dict[str, int]:
        counts = Counter(chain.from_iterable([item.labels for item in self.items]))
        return {name: counts[name] for name in sorted(counts, key=natural_key)}

    @cached_property
    def by_path(self) -> dict[str, Item]:
        return dict(zip(self._files.paths, self.items, strict=True))

    @property
    def row_of(self) -> dict[str, int]:
        return self._files.row_of

    @property
    def files_fingerprint(self) -> str:
        """Changes when any item's file does, and never with labels or columns."""
        return self._files.fingerprint

    @cached_property
    def fingerprint(self) -> str:
        """Changes when any file, label or column does."""
        items = self.items + self.videos
        labels = "\n".join(["\0".join(item.labels) for item in items])
        sides = ",".join([item.side or "" for item in items])
        stamps = [sheet.stamp for sheet in self.sheets]
        rest = ascii((self.skipped, self.remarks, stamps, self.columns_key))
        return _digest("|".join((self.files_fingerprint, labels, sides, rest)))

    @cached_property
    def offers_prefixes(self) -> bool:
        """Whether it has no classes yet, but its file names look as if they held some."""
        return not self.class_counts and any(prefix_labels(self._files.paths))

    @cached_property
    def _files(self) -> _Files:
        return _Files(self.items, self.videos)

    def only(self, items: Iterable[Item]) -> Dataset:
        return replace(self, items=tuple(items), videos=(), skipped=(), whole=None)

    def relabelled(self, labels: Mapping[str, tuple[str, ...]]) -> Dataset:
        """With new labels for the items of these paths. Other paths are passed over."""
        items, row_of = list(self.items), self._files.row_of
        for path in labels.keys() & row_of.keys():
            items[row_of[path]] = replace(items[row_of[path]], labels=labels[path])
        return self.with_same_files(items=tuple(items))

    def with_labels(self, labels: Sequence[tuple[str, ...]]) -> Dataset:
        items = [
            item if new == item.labels else Item(item.file, new, item.side, item.shot)
            for item, new in zip(self.items, labels, strict=True)
        ]
        return self.with_same_files(items=tuple(items))

    def with_same_files(self, **changes: object) -> Dataset:
        """As `replace`, for changes that leave each item's file and place alone."""
        changed = replace(self, **changes)  # type: ignore[arg-type]
        vars(changed)["_files"] = self._files
        return changed

    def with_prefix_labels(self) -> Dataset:
        prefixes = prefix_labels(self._files.paths)
        if not any(prefixes):
            raise InputError("The file names don't begin with classes, as coast_12.jpg does.")
        labels = [(prefix,) if prefix else () for prefix in prefixes]
        return self.with_labels(labels).with_same_files(by_prefixes=True)

    def with_folder_level(self, level: int) -> Dataset:
        labels = (self.layout or Layout(())).labels((i.file.path for i in self.items), level)
        return self.with_labels(labels).with_same_files(folder_level=level)


def scan(location: Path, name_encoding: str | None = None) -> Dataset:
    """List a folder or a zip, taking classes from its folders; or a single image or video."""
    if os.path.isfile(location) and not zipfile.is_zipfile(location):
        file = single_file(location)
        if kinds.kind_of(file)[0] in _PICTURES:
            return replace(from_files(file.path, [file]), location=location.resolve())
    files = list_files(location, name_encoding)
    if not any(kinds.kind_of(file)[0] in _PICTURES for file in files):
        files = _with_zips_opened(files, name_encoding)
    location = location.resolve()
    return replace(from_files(clean_path(location.name), files), location=location)


def from_files(name: str, files: Sequence[File]) -> Dataset:
    """Each file becomes an item or is named as skipped, unless it is a note such as a README."""
    images_named = (file.path for file in files if kinds.named_as_image(file.path))
    stems = {path.rpartition("/")[2].rpartition(".")[0] for path in images_named}
    changes = [file for file in files if _lists_changes(file)]
    found = [
        (file, *kinds.kind_of(file, stems)) for file in files if not changes or file not in changes
    ]
    skipped = tuple(Skipped(file.path, reason) for file, _, reason in found if reason)
    pictures = [(file, kind) for file, kind, _ in found if kind in _PICTURES]
    if all(kind == "picture" for _, kind in pictures):
        first = next((s for s in skipped if not pictures or s.path == pictures[0][0].path), None)
        why = f"{first.path}: {first.reason}" if first else f"Images may be {images.FORMATS}."
        raise InputError(f"{name} holds no images or videos that can be read. {why}")
    layout = Layout(paths := [file.path for file, _ in pictures])
    items: dict[str, list[Item]] = {kind: [] for kind in _PICTURES}
    for (file, kind), labels in zip(pictures, layout.labels(paths), strict=True):
        items[kind].append(Item(file, labels, layout.side(file.path)))
    sheets = [file for file, kind, _ in found if kind == "sheet"]
    return Dataset(
        name,
        tuple(items["image"]),
        tuple(items["video"]),
        skipped,
        remarks=_doubts_about_names(files),
        layout=layout,
        sheets=tuple(sorted(sheets, key=lambda sheet: sheet.path.count("/"))),
        cleaned="".join(file.digest() for file in changes),
    )


def _lists_changes(file: File) -> bool:
    if file.path.rpartition("/")[2] == CHANGES:
        with contextlib.suppress(InputError):
            return ",".join(CHANGES_COLUMNS).encode() in file.head(64)
    return False


def one_of_several(name: str, files: Sequence[File]) -> list[File]:
    """The files of the zip `name`, under the paths that they have beside other zips' files."""
    folder = archive_folder(name, (f.path for f in files if kinds.kind_of(f)[0] in _PICTURES))
    return [replace(file, path=folder + file.path) for file in files]


def _with_zips_opened(files: Sequence[File], name_encoding: str | None) -> list[File]:
    """For a folder that holds its pictures in zips, such as one for each class."""
    opened: list[File] = []
    for file in files:
        if file.member or not file.path.lower().endswith(".zip"):
            opened.append(file)
            continue
        try:
            opened += one_of_several(file.path, list_files(Path(file.location), name_encoding))
        except InputError as error:
            opened.append(replace(file, fault=str(error)))
        check_count(opened)
    return in_order(opened)


def _doubts_about_names(files: Sequence[File]) -> tuple[str, ...]:
    examples = {file.name_encoding: file.path for file in reversed(files) if file.name_encoding}
    return tuple(
        f"Some names are not UTF-8. They were read as {encoding}, as in {path}."
        " If that is garbled, rename them, or give their encoding with --name-encoding."
        for encoding, path in examples.items()
    )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
