"""Choosing one picture: from the dataset, from an upload, or from a video."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from coms_viz.analysis.teaching.photo import Photo
from coms_viz.arrays import Pixels
from coms_viz.data import video
from coms_viz.data.dataset import Dataset, Item
from coms_viz.errors import InputError
from coms_viz.features.descriptors import check_picture
from coms_viz.pipeline.corpus import with_unreadable_named
from coms_viz.pipeline.presets import Preset
from coms_viz.plots import photo as photo_plots
from coms_viz.ui import view
from coms_viz.ui.inputs import context, sources
from coms_viz.ui.memory import remembered
from coms_viz.ui.parameters import Rectangle, Region
from coms_viz.ui.view import Picture
from coms_viz.ui.widgets import charts, controls, gallery, words

FIRST_PHOTO = "sample/city/city6.jpg"
_FEW = 14
_TRIED = 20  # items looked through for one that can be read


@dataclass(frozen=True)
class Pick:
    source: str
    dataset: Dataset
    item: Item
    frame: int | None = None  # of a video that is not cut into shots

    @property
    def pixels(self) -> Pixels:
        return _pixels(self.item, self.frame)

    def photo(self, preset: Preset) -> Photo:
        try:
            return _photo(self.item, self.frame, preset)
        except InputError as error:
            raise InputError(f"{self.item.name}: {error}") from error


@remembered
def _pixels(item: Item, frame: int | None) -> Pixels:
    return (item.picture() if frame is None else video.read_frame(item.file, frame)).pixels


@remembered
def _photo(item: Item, frame: int | None, preset: Preset) -> Photo:
    return Photo(_pixels(item, frame), preset)


def current(picture: Picture = view.PHOTO, default: str = "") -> Pick:
    """The picture that was chosen; or the default; or the first one."""
    if picture.reference.text:
        if found := _resolve(picture.reference.text, picture):
            return found
        words.warn("The picture that was chosen is no longer there.")
        picture.reference.set(None)
    source = context.source()
    if found := _resolve(default or (FIRST_PHOTO if source == sources.SAMPLE else ""), picture):
        return found
    dataset = context.dataset()
    return Pick(source, dataset, _first_readable(dataset))


def _resolve(reference: str, picture: Picture) -> Pick | None:
    source, _, path = reference.partition("/")
    try:
        listed = sources.listing(source)
    except InputError:
        return None
    if film := next((item for item in listed.videos if item.path == path), None):
        return Pick(source, listed, film, picture.frame.get(high=_last_frame(film)))
    dataset = context.dataset() if source == context.source() else listed
    if path not in dataset.by_path:
        dataset = sources.with_shots(source)
    return Pick(source, dataset, dataset.by_path[path]) if path in dataset.by_path else None


@remembered
def _last_frame(film: Item) -> int:
    return max(video.frame_count(film.file) - 1, 1)


@remembered
def _first_readable(dataset: Dataset) -> Item:
    for item in dataset.items[:_TRIED]:
        with contextlib.suppress(InputError):
            check_picture(_pixels(item, None))
            return item
    if not dataset.items:
        raise InputError(f"{dataset.skipped[0].path}: {dataset.skipped[0].reason}")
    return dataset.items[0]


def choose(picture: Picture, reference: str) -> None:
    picture.reference.set(reference)
    st.session_state[f"picker-{picture.reference.key}"] = False


def picker(picture: Picture = view.PHOTO, noun: str = "photo", *, examples: bool = False) -> None:
    """A button that opens thumbnails, and an uploader. Call it in a horizontal container."""
    browser(picture, noun, examples=examples)
    with st.container(width="content"):
        receive = partial(_receive, picture)
        sources.uploader(
            f"Upload {noun}",
            picture.reference.key,
            receive,
            label_visibility="collapsed",
            width=100,
        )


def browser(picture: Picture = view.PHOTO, noun: str = "photo", *, examples: bool = False) -> None:
    name = f"picker-{picture.reference.key}"
    with controls.popover(f"Choose {noun}", name, icon=":material/photo_library:") as opened:
        if opened:
            with st.container(width=620):
                _browse(picture, examples)


def drop_zone() -> None:
    """A few loose photos stay on this page. A folder, a zip or a heap becomes the dataset."""

    def receive(files: list[tuple[str, bytes]]) -> None:
        if len(files) <= _FEW and not any(
            "/" in name or name.lower().endswith(".zip") for name, _ in files
        ):
            _receive(view.PHOTO, files)
        elif sources.open_as_dataset(files).class_counts:
            st.session_state["go-to"] = "classes"

    with st.container(key="drop-zone", width=290):
        sources.uploader(
            "Upload photos, a folder or a zip", "photo", receive, label_visibility="collapsed"
        )


def _receive(picture: Picture, files: list[tuple[str, bytes]]) -> None:
    name = files[0][0] + (f" and {len(files) - 1} more" if len(files) > 1 else "")
    upload = sources.keep(files, name, "photos")
    listed = sources.listing(upload.id)
    choose(
        picture,
        f"{upload.id}/{(listed.videos[0] if listed.videos else _first_readable(listed)).path}",
    )


def _browse(picture: Picture, examples: bool) -> None:
    source, dataset = context.source(), context.dataset()
    groups = {"": "All of the dataset"} | {f"={name}": name for name in dataset.class_counts}
    group = controls.select(
        "Show",
        view.Dataset.browse,
        ({sources.EXAMPLES: "Example objects"} if examples else {}) | groups,
        label_visibility="collapsed",
    )
    if group == sources.EXAMPLES:
        source, dataset = group, sources.listing(group)
        for film in dataset.videos:
            st.button(
                "The example video",
                icon=":material/movie:",
                on_click=choose,
                args=(picture, f"{source}/{film.path}"),
            )
    items = dataset.items
    if group.startswith("="):
        items = tuple(item for item in items if group[1:] in item.labels)
    cards = gallery.Cards(items, gallery.Card)
    gallery.gallery(
        dataset,
        cards,
        "browse",
        width=92,
        verb="Choose",
        on_open=lambda item: choose(picture, f"{source}/{item.path}"),
    )


def companions(pick: Pick, picture: Picture = view.PHOTO) -> None:
    """The other frames of the picture's video, or the photos that were sent with it."""
    if pick.frame is not None:
        controls.slider("Frame", picture.frame, 1, high=_last_frame(pick.item))
    elif (
        pick.dataset.private_cache
        and pick.source != context.source()
        and len(pick.dataset.items) > 1
    ):
        cards = [gallery.Card(item) for item in pick.dataset.items]
        gallery.gallery(
            pick.dataset,
            cards,
            f"{picture.reference.key}-batch",
            width=60,
            chosen=pick.item,
            verb="Choose",
            on_open=lambda item: choose(picture, f"{pick.source}/{item.path}"),
        )
        context.report_skipped(_checked(pick.dataset))


@remembered
def _checked(dataset: Dataset) -> Dataset:
    return with_unreadable_named(dataset)


def region(pick: Pick, parameter: Region, height: int, caption: str) -> Rectangle | None:
    """Show the picture for a rectangle to be dragged on it, and return the rectangle."""
    name, box = parameter.key, parameter.get()

    def store(across: Sequence[float], down: Sequence[float]) -> None:
        parameter.set((min(across), min(down), max(across), max(down)))

    figure = photo_plots.region(pick.pixels, box)
    charts.chart(
        figure, name, height, caption, on_event=lambda e: store(e["box"][:2], e["box"][2:])
    )
    edges = box or (0.0, 0.0, 1.0, 1.0)
    across, down = edges[::2], edges[1::2]
    with st.container(horizontal=True, vertical_alignment="center"):
        with controls.popover("Set the region", f"{name}-panel", type="tertiary") as opened:
            if opened:
                moved = controls.bound(f"{name}-x", across, lambda new: store(new, down))
                st.slider("Left and right", 0.0, 1.0, **moved)
                moved = controls.bound(f"{name}-y", down, lambda new: store(across, new))
                st.slider("Top and bottom", 0.0, 1.0, **moved)
        if box:
            st.button(
                "Whole picture",
                f"{name}-clear",
                type="tertiary",
                on_click=parameter.set,
                args=(None,),
            )
    return box
