"""The sidebar: the dataset, its labels, the preset and the visitor's uploads."""

import time
from collections import Counter

import streamlit as st

from coms_viz.data import limits, uploads
from coms_viz.data.dataset import Dataset
from coms_viz.data.files import distinct
from coms_viz.errors import InputError
from coms_viz.ui import parameters, view
from coms_viz.ui.inputs import context, labels, presets, reviews, sources
from coms_viz.ui.view import App
from coms_viz.ui.widgets import controls, words

_Files = list[tuple[str, bytes]]


def draw(*, with_menu: bool, of_dataset: bool, with_preset: bool) -> None:
    """A page that only takes a photo from the dataset needs neither its labels nor its preset."""
    own = sources.own_uploads()
    reviews.hold(None)
    if with_menu:
        _dataset(own)
    if of_dataset:
        _ways_to_add()
        labels.panel(context.source(), own)
    if with_preset:
        presets.for_dataset()
    if own:
        _uploads(own)


def _dataset(own: list[uploads.Upload]) -> None:
    source = context.source()
    linked = uploads.find(source)
    names = {key: path.name for key, path in sources.served().items()} | {
        sources.SAMPLE: "Sample scenes"
    }
    names |= {u.id: u.name for u in own if u.kind in ("dataset", "classes")}
    names |= {linked.id: linked.name} if linked and linked.kind not in uploads.SHEETS else {}
    if source not in names:
        words.warn("That dataset has expired or was deleted, or is no longer served.")
        App.data.set(None)
    taken: set[str] = set()  # the browser tells options apart by their text
    names = {key: distinct(name, taken) for key, name in names.items()}
    controls.select("Dataset", App.data, names)


def _ways_to_add() -> None:
    sources.uploader(
        "Your own: a zip of class folders, images or video", "dataset", sources.open_as_dataset
    )
    with controls.popover("Other ways to add images", "more-ways", width="stretch") as opened:
        if opened:
            sources.uploader(
                "A folder of class folders",
                "folder",
                sources.open_as_dataset,
                accept_multiple_files="directory",
            )
            _typed_classes()


def _typed_classes() -> None:
    st.text_input(
        "Or type a class's name…", key="typed-class", placeholder="coast", on_change=_add_class
    )
    sources.uploader("…and add its images. Repeat for each class.", "class", _receive_class)
    if refusal := st.session_state.pop("class-refusal", None):
        words.warn(refusal)
    if waiting := st.session_state.get("class-files"):
        with st.container(horizontal=True, vertical_alignment="center"):
            words.note(f"Enter a class's name above for {words.count(len(waiting), 'file')}.")
            st.button("Discard", on_click=waiting.clear)
    if growing := _growing():
        for name, count in _class_sizes(sources.listing(growing.id)):
            with st.container(horizontal=True, vertical_alignment="center"):
                words.note(f"{name}: {words.count(count, 'file')}")
                st.button("Remove", key=f"remove-{name}", on_click=_remove, args=(growing, name))


def _class_sizes(typed: Dataset) -> list[tuple[str, int]]:
    paths = [item.path for item in typed.items + typed.videos] + [s.path for s in typed.skipped]
    return list(Counter(path.partition("/")[0] for path in paths).items())


def _growing() -> uploads.Upload | None:
    """The open dataset, if it is one of the visitor's own typed classes."""
    upload = uploads.find(context.source())
    return (
        upload
        if upload and upload.kind == "classes" and upload.owned_by(sources.secret())
        else None
    )


def _receive_class(files: _Files) -> None:
    """Dropping files does not send a name that is still being typed, so they wait for it."""
    st.session_state.setdefault("class-files", []).extend(files)
    _add_class()


def _add_class() -> None:
    name = uploads.class_folder(st.session_state.get("typed-class", ""))
    if not name or not st.session_state.get("class-files"):
        return
    files = [(f"{name}/{path}", data) for path, data in st.session_state.pop("class-files")]
    try:
        if growing := _growing():
            growing.add(files)
        else:
            App.data.set(sources.keep(files, "Typed classes", "classes").id)
        st.session_state["typed-class"] = ""
    except InputError as error:
        st.session_state["class-refusal"] = str(error)


def _remove(upload: uploads.Upload, name: str) -> None:
    upload.remove_class(name)
    if not upload.folder.exists():
        _delete(upload)


def _uploads(own: list[uploads.Upload]) -> None:
    words.note(
        f"Uploads stay on this server for {limits.upload_hours():g} hours. Only you,"
        " and anyone you give a link to, can open them."
    )
    with controls.popover(f"Your uploads ({len(own)})", "uploads-panel", width="stretch") as opened:
        for upload in own if opened else ():
            with st.container(horizontal=True, vertical_alignment="center"):
                words.note(
                    f"{upload.name}: {max(upload.expires - time.time(), 0) / 3600:.1f} hours left"
                )
                st.button("Delete", key=f"delete-{upload.id}", on_click=_delete, args=(upload,))


def _delete(upload: uploads.Upload) -> None:
    upload.delete()
    sources.sweep()
    view.Dataset.labels.set(".".join(labels.steps()))
    if context.source() == upload.id:
        App.data.set(None)
    parameters.forget(upload.id)
