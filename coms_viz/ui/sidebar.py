"""The sidebar: the dataset, its labels, the preset and the visitor's uploads."""

import time
from collections.abc import Iterable

import streamlit as st

from coms_viz.data import limits, uploads
from coms_viz.data.dataset import Dataset
from coms_viz.data.labels import apply_sheet
from coms_viz.errors import InputError
from coms_viz.features.detectors import DETECTORS
from coms_viz.features.keypoints import DESCRIPTORS, Keypoints
from coms_viz.pipeline.loading import PREFIXES
from coms_viz.pipeline.presets import PRESETS
from coms_viz.signatures.meda import BINNINGS
from coms_viz.ui import context, sources, state, words

_Files = list[tuple[str, bytes]]
_TITLES = {
    "hessian": "Hessian (the paper's)",
    "dog": "Difference of Gaussians",
    "harris": "Harris",
    "pca-sift": "PCA-SIFT (the paper's)",
    "sift": "SIFT with PCA",
    "invariants": "Differential invariants",
    "kde": "Kernel estimate",
    "rank": "Ranks",
}
# Choices that name a dataset's images or classes, and so end with it.
_OF_THE_DATASET = ("labels", "photo", "region", "yes", "no")


def draw(with_preset: bool) -> None:
    own = sources.own_uploads()
    _dataset(own)
    if with_preset:
        _preset()
    if own:
        _uploads(own)


def _open(source: str) -> None:
    state.put(data=source, **dict.fromkeys(_OF_THE_DATASET))


def _dataset(own: list[uploads.Upload]) -> None:
    source = context.source()
    linked = uploads.find(source)
    names = {key: path.name for key, path in sources.served().items()} | {
        sources.SAMPLE: "Sample scenes"
    }
    names |= {u.id: u.name for u in [*own, *filter(None, [linked])] if u.kind != "labels"}
    if source not in names:
        words.warn("That upload has expired or was deleted.")
        state.put(data=None, labels=None)
    state.select("Dataset", "data", names, changed=_open)
    sources.uploader(
        "Your own: a zip of class folders, images or video", "dataset", _receive_dataset
    )
    with (
        more := st.popover(
            "Other ways to add images", width="stretch", key="more-ways", on_change="rerun"
        )
    ):
        if more.open:
            sources.uploader(
                "A folder of class folders",
                "folder",
                _receive_dataset,
                accept_multiple_files="directory",
            )
            st.text_input("Or type a class's name…", key="typed-class", placeholder="coast")
            sources.uploader("…and add its images. Repeat for each class.", "class", _receive_class)
    _labels(own)


def _receive_dataset(files: _Files) -> None:
    first = files[0][0]
    name = (
        first.partition("/")[0]
        if len(files) == 1 or "/" in first
        else f"{first} and {len(files) - 1:,} more"
    )
    _open(sources.keep(files, name, "dataset").id)


def _receive_class(files: _Files) -> None:
    name = (
        st.session_state.get("typed-class", "")
        .strip()
        .lstrip(".")
        .replace("/", "∕")
        .replace("\\", "∖")
    )
    if not name:
        raise InputError("Type the class's name first, then add its images.")
    files = [(f"{name}/{path}", data) for path, data in files]
    growing = uploads.find(context.source())
    if growing and growing.kind == "classes" and growing.owned_by(sources.secret()):
        growing.add(files)
        sources.changed(growing)
    else:
        _open(sources.keep(files, "Typed classes", "classes").id)
    st.session_state["typed-class"] = ""


def _labels(own: list[uploads.Upload]) -> None:
    try:
        plain = sources.listing(context.source())
    except InputError:
        return  # the page says why
    steps = context.label_steps()
    if (chain := ".".join(steps)) != state.text("labels"):
        words.warn("A table of labels has expired or was deleted, so it no longer applies.")
        state.put(labels=chain or None)
    if plain.offers_prefixes and not steps:
        st.button(
            "Take classes from file names",
            type="primary",
            width="stretch",
            on_click=state.put,
            kwargs={"labels": PREFIXES},
        )
    with (panel := st.popover("Labels", width="stretch", key="labels-panel", on_change="rerun")):
        if panel.open:
            state.select("Labels come from", "labels", _label_options(plain, own), width=320)
            sources.uploader(
                "Change them by a CSV with the columns file and label",
                "labels",
                _receive_labels,
                accept_multiple_files=False,
            )
            words.note(
                "Repeat a file's row to give it several labels. Files with no row keep theirs."
            )


def _label_options(plain: Dataset, own: list[uploads.Upload]) -> dict[str, str]:
    """Each stage on the way to the present labels, and each table that could come next."""
    steps = context.label_steps()
    options = {"": "Folder names"}
    if plain.offers_prefixes:
        options[PREFIXES] = "File names, as in coast_12.jpg"
    chains = [steps[:count] for count in range(1, len(steps) + 1)]
    chains += [(*steps, u.id) for u in own if u.kind == "labels" and u.id not in steps]
    for chain in chains:
        names = (table.name if (table := uploads.find(s)) else "File names" for s in chain)
        options.setdefault(".".join(chain), " + ".join(names))
    return options


def _receive_labels(files: _Files) -> None:
    if not (plain := sources.listing(context.source())).videos:
        apply_sheet(plain, files[0][1])  # refuses a bad table before it is kept
    table = sources.keep(files, files[0][0], "labels")
    state.put(labels=".".join((*context.label_steps(), table.id)))


def _preset() -> None:
    name = state.segments(
        "Preset", "preset", {name: name for name in PRESETS}, context.preset_name(), width="stretch"
    )
    words.note(PRESETS[name].summary + ".")
    base = PRESETS[name]
    keys = ("detector", "descriptor", "keypoints", "bins", "binning", "margins")
    adjusted = context.adjusted(base) != base
    if isinstance(base.extractor, Keypoints):
        state.select("Detector", "detector", _titled(DETECTORS), base.extractor.detector)
        state.slider(
            "Keypoints, at most", "keypoints", *context.KEYPOINT_RANGE, base.extractor.count, 50
        )
    with (
        panel := st.popover(
            "More settings", width="stretch", key="settings-panel", on_change="rerun"
        )
    ):
        if panel.open:
            if isinstance(base.extractor, Keypoints):
                state.select(
                    "Descriptor", "descriptor", _titled(DESCRIPTORS), base.extractor.descriptor
                )
            state.slider("MEDA's bins", "bins", *context.BIN_RANGE, base.coms.bins, 1)
            state.segments("Bin edges", "binning", _titled(BINNINGS), base.coms.binning)
            state.segments(
                "Marginals for the copula", "margins", _titled(("kde", "rank")), base.coms.margins
            )
    if adjusted:
        st.button(
            "Back to the preset's settings",
            type="tertiary",
            on_click=state.put,
            kwargs=dict.fromkeys(keys),
        )


def _titled(names: Iterable[str]) -> dict[str, str]:
    return {name: _TITLES.get(name, name.capitalize()) for name in names}


def _uploads(own: list[uploads.Upload]) -> None:
    words.note(
        f"Uploads stay on this server for {limits.upload_hours():g} hours. Only you,"
        " and anyone you give a link to, can open them."
    )
    with (
        panel := st.popover(
            f"Your uploads ({len(own)})", width="stretch", key="uploads-panel", on_change="rerun"
        )
    ):
        for upload in own if panel.open else ():
            with st.container(horizontal=True, vertical_alignment="center"):
                words.note(
                    f"{upload.name}: {max(upload.expires - time.time(), 0) / 3600:.1f} hours left"
                )
                st.button("Delete", key=f"delete-{upload.id}", on_click=_delete, args=(upload,))


def _delete(upload: uploads.Upload) -> None:
    upload.delete()
    sources.sweep()
    state.put(labels=".".join(context.label_steps()) or None)
    if context.source() == upload.id:
        state.put(data=None, **dict.fromkeys(_OF_THE_DATASET))
    state.forget(upload.id)
