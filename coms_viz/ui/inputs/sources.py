"""The datasets that a visitor can reach: the samples, the served folders and uploads known by id.

A name from the URL is only ever looked up among these. It never becomes a path.
"""

import json
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from pathlib import Path
from zlib import crc32

import streamlit as st

from coms_viz.data import uploads
from coms_viz.data.dataset import Dataset, from_files, scan
from coms_viz.data.files import natural_key
from coms_viz.data.listing import list_files
from coms_viz.errors import InputError
from coms_viz.locations import SAMPLE_SCENES, SAMPLES, SERVED_VARIABLE
from coms_viz.pipeline import ahead
from coms_viz.pipeline.contents import has_contents
from coms_viz.pipeline.loading import cut_videos
from coms_viz.progress import Progress, silent
from coms_viz.ui import internals, jobs, memory, parameters, view
from coms_viz.ui.memory import remembered
from coms_viz.ui.widgets import components, words

SAMPLE, EXAMPLES = "sample", "examples"
_COOKIE = "coms_viz_visitor"
_FILES_A_SECOND = 1000
_due: dict[Path, float] = {}  # when each served folder is to be looked through again


def served() -> dict[str, Path]:
    """Each folder under its own name, so that a link outlives a restart, a move and a new order."""
    folders = [Path(folder) for folder in json.loads(os.environ.get(SERVED_VARIABLE, "[]"))]
    counts = Counter([SAMPLE, EXAMPLES, *(folder.name for folder in folders)])
    return {
        folder.name
        if counts[folder.name] == 1
        else f"{folder.name}-{crc32(bytes(folder)):08x}": folder
        for folder in folders
    }


def listing(source: str) -> Dataset:
    """A source's files, with videos uncut."""
    if folder := served().get(source):
        return _watched(folder)
    if source in (SAMPLE, EXAMPLES):
        return _shipped(source)
    if not (upload := find_upload(source)):
        raise InputError("That upload has expired or was deleted.")
    return _uploaded(
        upload, tuple((p.name, p.stat().st_mtime_ns) for p in upload.folder.glob("*.zip"))
    )


def find_upload(upload_id: str) -> uploads.Upload | None:
    if upload := uploads.find(upload_id):
        memory.opening(upload.id)
    return upload


@remembered
def _shipped(source: str) -> Dataset:
    if source == SAMPLE:
        return scan(SAMPLE_SCENES)
    return from_files("Examples", list_files(SAMPLES / "objects") + list_files(SAMPLES / "video"))


@remembered
def _uploaded(upload: uploads.Upload, parts: Hashable) -> Dataset:
    return upload.dataset()


def _watched(folder: Path) -> Dataset:
    """Only the first look through a folder keeps a page waiting."""

    def rescan(known: Dataset | None, progress: Progress = silent) -> Dataset:
        started, fresh = time.monotonic(), scan(folder)
        _due[folder] = time.monotonic() + max(2, 50 * (time.monotonic() - started))
        # An unchanged listing stays the same object, so that what was made from it still applies.
        dataset = known if known and known.fingerprint == fresh.fingerprint else fresh
        memory.store.put(folder, dataset)
        return dataset

    if run := memory.current.get():
        run.keys.add(folder)
    try:
        known = memory.store[folder]
    except KeyError:
        if not (listed := ahead.listings.pop(folder, None)):
            return rescan(None)
        # Files may have come since the launch, so it is looked through again before long.
        _due[folder] = time.monotonic() + len(listed.items) / _FILES_A_SECOND
        memory.store.put(folder, known := listed)
    if run and time.monotonic() > (due := _due[folder]):
        return jobs.peek(f"scan-{folder}", due, partial(rescan, known), quiet=True) or known
    return known


def with_shots(source: str) -> Dataset:
    dataset = listing(source)
    if not _has_contents(dataset):
        return dataset
    return jobs.result(f"shots-{source}", dataset, partial(cut_videos, dataset))


def with_shots_if_ready(source: str) -> Dataset | None:
    """For the sidebar, which must not wait."""
    dataset = listing(source)
    if not _has_contents(dataset):
        return dataset
    return jobs.peek(f"shots-{source}", dataset, partial(cut_videos, dataset), quiet=True)


_has_contents = remembered(has_contents)


def secret() -> str:
    """What marks this browser as the owner of its uploads."""
    if "secret" not in st.session_state:
        sent = str(st.context.cookies.get(_COOKIE, ""))
        st.session_state.secret = (
            sent if re.fullmatch("[0-9a-f]{32}", sent) else uploads.new_secret()
        )
    return st.session_state.secret


def remember_visitor() -> None:
    def adopt(known: str) -> None:
        if re.fullmatch("[0-9a-f]{32}", str(known)):
            st.session_state.secret = known

    components.mount("visitor", "visitor", {"name": _COOKIE, "secret": secret()}, adopt)


def own_uploads() -> list[uploads.Upload]:
    return uploads.owned_by(secret())


def keep(files: Sequence[tuple[str, bytes]], name: str, kind: str) -> uploads.Upload:
    return uploads.store(files, name=name, kind=kind, secret=secret())


def open_as_dataset(files: Sequence[tuple[str, bytes]]) -> Dataset:
    """With no classes there is nothing to compare or classify, so such a one opens on its map."""
    first = files[0][0]
    several = f"{first} and {len(files) - 1:,} more"
    upload = keep(
        files, first.partition("/")[0] if len(files) == 1 or "/" in first else several, "dataset"
    )
    view.App.data.set(upload.id)
    if not (dataset := listing(upload.id)).class_counts and parameters.page() in (
        "image",
        "classes",
        "classify",
    ):
        st.session_state["go-to"] = "inspect"
    return dataset


def sweep() -> None:
    """Delete expired uploads, and drop from memory whatever came from uploads that are gone."""
    for gone in memory.scheduler.owners() - {upload.id for upload in uploads.expire()}:
        memory.scheduler.forget(gone)


def uploader(
    label: str, key: str, receive: Callable[[list[tuple[str, bytes]]], object], **options: object
) -> None:
    """Hands over the files at once and then empties itself, as it would on a page switch anyway."""
    rounds = st.session_state.setdefault("upload-rounds", {})
    name = f"upload-{key}-{rounds.get(key, 0)}"

    def deliver() -> None:
        sent = st.session_state.get(name) or []
        sent = sent if isinstance(sent, list) else [sent]
        files = [(file.name, file.getvalue()) for file in sent]
        internals.release(sent)
        if files:
            rounds[key] = rounds.get(key, 0) + 1
            st.session_state.pop(f"refused-{key}", None)
            try:
                receive(sorted(files, key=lambda file: natural_key(file[0])))
            except InputError as error:
                st.session_state[f"refused-{key}"] = str(error)

    st.file_uploader(
        label, key=name, on_change=deliver, **{"accept_multiple_files": True, **options}
    )  # type: ignore[call-overload]
    if refusal := st.session_state.pop(f"refused-{key}", None):
        words.warn(refusal)
