"""The datasets that a visitor can reach: the samples, the served folders and uploads known by id.

A name from the URL is only ever looked up among these. It never becomes a path.
"""

import json
import os
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import streamlit as st

from coms_viz.data import uploads
from coms_viz.data.dataset import Dataset, from_files, scan
from coms_viz.data.files import natural_key
from coms_viz.data.listing import list_files
from coms_viz.errors import InputError
from coms_viz.locations import SAMPLE_SCENES, SAMPLES, SERVED_VARIABLE
from coms_viz.pipeline.contents import has_contents
from coms_viz.pipeline.loading import cut_videos
from coms_viz.ui import components, jobs, memory, words

SAMPLE, EXAMPLES = "sample", "examples"
_COOKIE = "coms_viz_visitor"
_listings: dict[str, tuple[Dataset, float]] = {}  # each with the time until which it is trusted
_has_contents = memory.remembered(8)(has_contents)


def served() -> dict[str, Path]:
    folders = json.loads(os.environ.get(SERVED_VARIABLE, "[]"))
    return {f"folder{number}": Path(folder) for number, folder in enumerate(folders, 1)}


def listing(source: str) -> Dataset:
    """A source's files as they are now, with videos uncut."""
    upload = uploads.find(source)
    folders = served() | {SAMPLE: SAMPLE_SCENES}
    if not upload and source not in folders and source != EXAMPLES:
        raise InputError("That upload has expired or was deleted.")
    key = str(folders.get(source, source))
    known, trusted_until = _listings.get(key, (None, 0.0))
    if known and time.monotonic() < trusted_until:
        return known
    started = time.monotonic()
    if upload:
        fresh = upload.dataset()
    elif source == EXAMPLES:
        fresh = from_files(
            "Examples", list_files(SAMPLES / "objects") + list_files(SAMPLES / "video")
        )
    else:
        fresh = scan(folders[source])
    # An unchanged listing stays the same object, so that what was remembered of it still applies.
    dataset = known if known and known.fingerprint == fresh.fingerprint else fresh
    lasting = float("inf") if source not in served() else max(2, 50 * (time.monotonic() - started))
    _listings[key] = dataset, time.monotonic() + lasting
    return dataset


def with_shots(source: str) -> Dataset:
    dataset = listing(source)
    if not _has_contents(dataset):
        return dataset
    return jobs.result(
        f"shots-{source}", dataset, None, lambda progress: cut_videos(dataset, progress)
    )


def secret() -> str:
    """What marks this browser as the owner of its uploads."""
    if "secret" not in st.session_state:
        sent = str(st.context.cookies.get(_COOKIE, ""))
        st.session_state.secret = (
            sent if re.fullmatch("[0-9a-f]{32}", sent) else uploads.new_secret()
        )
    return st.session_state.secret


def remember_visitor() -> None:
    if st.session_state.get("uploaded"):
        components.mount("visitor", "visitor", {"name": _COOKIE, "secret": secret()})


def own_uploads() -> list[uploads.Upload]:
    return uploads.owned_by(secret())


def keep(files: Sequence[tuple[str, bytes]], name: str, kind: str) -> uploads.Upload:
    st.session_state.uploaded = True
    return uploads.store(files, name=name, kind=kind, secret=secret())


def changed(upload: uploads.Upload) -> None:
    _listings.pop(upload.id, None)


def sweep() -> None:
    """Delete expired uploads, and drop from memory whatever came from uploads that are gone."""
    uploads.expire()
    gone = [
        s
        for s, (d, _) in list(_listings.items())
        if d.private_cache and not d.private_cache.exists()
    ]
    for source in gone:
        _listings.pop(source, None)
    if gone:
        memory.clear()
        jobs.forget_deleted()


def uploader(
    label: str, key: str, receive: Callable[[list[tuple[str, bytes]]], None], **options: object
) -> None:
    """Hands over the files at once and then empties itself, as it would on a page switch anyway."""
    rounds = st.session_state.setdefault("upload-rounds", {})
    name = f"upload-{key}-{rounds.get(key, 0)}"

    def deliver() -> None:
        sent = st.session_state.get(name) or []
        files = [
            (file.name, file.getvalue()) for file in (sent if isinstance(sent, list) else [sent])
        ]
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
