"""Choosing one picture: from the dataset, from an upload, or from a video."""

import contextlib
from dataclasses import dataclass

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
from coms_viz.ui import charts, context, gallery, sources, state, words
from coms_viz.ui.memory import remembered

FIRST_PHOTO = "sample/city/city6.jpg"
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


@remembered(16)
def _pixels(item: Item, frame: int | None) -> Pixels:
    return (item.picture() if frame is None else video.read_frame(item.file, frame)).pixels


@remembered(16)
def _photo(item: Item, frame: int | None, preset: Preset) -> Photo:
    return Photo(_pixels(item, frame), preset)


def current(key: str = "photo", default: str = "") -> Pick:
    """The picture that `key` names as "source/path"; or the default; or the first one."""
    if state.text(key):
        if found := _resolve(state.text(key), key):
            return found
        words.warn("The picture that was chosen is no longer there.")
        state.put(**{key: None})
    source = context.source()
    if found := _resolve(default or (FIRST_PHOTO if source == sources.SAMPLE else ""), key):
        return found
    dataset = context.dataset()
    return Pick(source, dataset, _first_readable(dataset))


def _resolve(reference: str, key: str) -> Pick | None:
    source, _, path = reference.partition("/")
    try:
        listed = sources.listing(source)
    except InputError:
        return None
    if film := next((item for item in listed.videos if item.path == path), None):
        return Pick(source, listed, film, state.number(f"{key}-frame", 0, _last_frame(film), 0))
    dataset = context.dataset() if source == context.source() else listed
    if path not in dataset.by_path:
        dataset = sources.with_shots(source)
    return Pick(source, dataset, dataset.by_path[path]) if path in dataset.by_path else None


@remembered(8)
def _last_frame(film: Item) -> int:
    return max(video.frame_count(film.file) - 1, 1)


@remembered(8)
def _first_readable(dataset: Dataset) -> Item:
    for item in dataset.items[:_TRIED]:
        with contextlib.suppress(InputError):
            check_picture(_pixels(item, None))
            return item
    if not dataset.items:
        raise InputError(f"{dataset.skipped[0].path}: {dataset.skipped[0].reason}")
    return dataset.items[0]


def choose(key: str, reference: str) -> None:
    state.put(**{key: reference, f"{key}-frame": None, _region_key(key): None})
    st.session_state[f"picker-{key}"] = False


def picker(key: str = "photo", noun: str = "photo", *, examples: bool = False) -> None:
    """A button that opens thumbnails, and an uploader. Call it in a horizontal container."""
    with (
        panel := st.popover(
            f"Choose {noun}",
            icon=":material/photo_library:",
            key=f"picker-{key}",
            on_change="rerun",
        )
    ):
        if panel.open:
            with st.container(width=620):
                _browse(key, examples)

    def receive(files: list[tuple[str, bytes]]) -> None:
        name = files[0][0] + (f" and {len(files) - 1} more" if len(files) > 1 else "")
        upload = sources.keep(files, name, "photos")
        listed = sources.listing(upload.id)
        choose(
            key,
            f"{upload.id}/{(listed.videos[0] if listed.videos else _first_readable(listed)).path}",
        )

    with st.container(width="content"):
        sources.uploader(f"Upload {noun}", key, receive, label_visibility="collapsed", width=100)


def _browse(key: str, examples: bool) -> None:
    source, dataset = context.source(), context.dataset()
    groups = {"": "All of the dataset"} | {f"={name}": name for name in dataset.class_counts}
    group = state.select(
        "Show",
        "browse",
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
                args=(key, f"{source}/{film.path}"),
            )
    items = [
        item for item in dataset.items if not group.startswith("=") or group[1:] in item.labels
    ]
    cards = gallery.Cards(items, gallery.Card)
    gallery.gallery(
        dataset,
        cards,
        "browse",
        per_page=18,
        width=92,
        verb="Choose",
        on_open=lambda item: choose(key, f"{source}/{item.path}"),
    )


def companions(pick: Pick, key: str = "photo") -> None:
    """The other frames of the picture's video, or the photos that were sent with it."""
    if pick.frame is not None:
        state.slider("Frame", f"{key}-frame", 0, _last_frame(pick.item), 0, 1)
    elif (
        pick.dataset.private_cache
        and pick.source != context.source()
        and len(pick.dataset.items) > 1
    ):
        cards = [gallery.Card(item) for item in pick.dataset.items]
        gallery.gallery(
            pick.dataset,
            cards,
            f"{key}-batch",
            per_page=14,
            width=60,
            chosen=pick.item,
            verb="Choose",
            on_open=lambda item: choose(key, f"{pick.source}/{item.path}"),
        )
        context.report_skipped(_checked(pick.dataset))


@remembered(8)
def _checked(dataset: Dataset) -> Dataset:
    return with_unreadable_named(dataset)


def region(pick: Pick, height: int, caption: str, key: str = "photo") -> tuple[float, ...] | None:
    """Show the picture for a rectangle to be dragged on it, and return the rectangle."""
    name = _region_key(key)
    box = state.box(name)

    def store(left: float, right: float, top: float, bottom: float) -> None:
        (left, right), (top, bottom) = (
            sorted(min(max(v, 0), 1) for v in side) for side in ((left, right), (top, bottom))
        )
        state.put(**{name: ",".join(f"{value:.3f}" for value in (left, top, right, bottom))})

    charts.chart(
        photo_plots.region(pick.pixels, box),
        name,
        height,
        caption,
        on_event=lambda event: store(*event["box"]),
    )
    left, top, right, bottom = box or (0.0, 0.0, 1.0, 1.0)
    with st.container(horizontal=True, vertical_alignment="center"):
        with (
            panel := st.popover(
                "Set the region", type="tertiary", key=f"{name}-panel", on_change="rerun"
            )
        ):
            if panel.open:
                st.slider(
                    "Left and right",
                    0.0,
                    1.0,
                    **state.widget(
                        f"{name}-x", (left, right), lambda new: store(new[0], new[1], top, bottom)
                    ),
                )
                st.slider(
                    "Top and bottom",
                    0.0,
                    1.0,
                    **state.widget(
                        f"{name}-y", (top, bottom), lambda new: store(left, right, *new)
                    ),
                )
        if box:
            st.button(
                "Whole picture",
                type="tertiary",
                key=f"{name}-clear",
                on_click=state.put,
                kwargs={name: None},
            )
    return box


def region_of(key: str = "photo") -> tuple[float, ...] | None:
    return state.box(_region_key(key))


def _region_key(key: str) -> str:
    return "region" if key == "photo" else f"{key}-region"
