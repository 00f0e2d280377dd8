"""The part of the Classify page that labels new pictures, and saves or opens a model."""

from dataclasses import replace
from functools import partial
from typing import cast

import streamlit as st

from coms_viz.analysis.evaluation import model_file
from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.evaluation.predictor import Predictions, Predictor
from coms_viz.data.dataset import Dataset, Item
from coms_viz.data.exports import Row
from coms_viz.data.text import some
from coms_viz.data.uploads import Upload
from coms_viz.errors import InputError
from coms_viz.pipeline.corpus import Corpus
from coms_viz.signatures.kernels import KERNELS
from coms_viz.ui import jobs, view
from coms_viz.ui.inputs import context, experiments, presets, sources
from coms_viz.ui.memory import remembered
from coms_viz.ui.widgets import gallery, words


def label_new_images() -> None:
    headline = st.container(gap=None)
    left, right = st.columns([7, 5], gap="medium")
    with left:
        sources.uploader("Images to label, or a zip of them", "batch", _receive_batch)
    with right:
        label = "A saved model, in place of learning from the dataset"
        sources.uploader(label, "model", _receive_model, accept_multiple_files=False)
    bar = st.container(horizontal=True, vertical_alignment="center")
    saved, source = view.Classify.model.text, view.Classify.batch.text
    with bar:
        predictor = _uploaded(saved) if saved else _trained()
    if source:
        new = sources.with_shots(source)
    else:
        dataset, source = context.dataset(), context.source()
        new = dataset if saved else _unlabelled(context.described(dataset, context.preset()))
    with bar:
        words.note(
            f"The model knows {words.count(len(predictor.classes), 'class')}"
            f" ({some(predictor.classes)}), from {words.count(predictor.images, 'image')}."
        )
    if not new.items:
        with headline:
            words.headline("Drop in new images, and each gets a class or is marked unfamiliar.")
        return
    found = jobs.result(
        "batch", (new.files_fingerprint, predictor), partial(predictor.predict, new)
    )
    with headline:
        words.headline(_summary(found, own=not view.Classify.batch.text, saved=bool(saved)))
        if found.warnings:
            words.lead(" ".join(found.warnings))
    _cards(new, found, source, explain=not saved)


def _receive_batch(files: list[tuple[str, bytes]]) -> None:
    name = f"{words.count(len(files), 'file')} to label"
    view.Classify.batch.set(sources.keep(files, name, "photos").id)


def _receive_model(files: list[tuple[str, bytes]]) -> None:
    name, data = files[0]
    model_file.from_bytes(data, name)  # a file that is refused is not kept
    view.Classify.model.set(sources.keep([("model.npz", data)], name, "model").id)


def _trained() -> Predictor:
    """On every labelled image. Of the protocol, only the kernel and the basis matter."""
    method = experiments.method_menu(230)
    preset, protocol = context.preset(), view.CLASSIFY_PROTOCOL
    setup = Setup((preset,), method, protocol.kernel.among(KERNELS), protocol.refit.get())
    corpus = context.corpus(context.dataset(), preset)
    predictor = jobs.result("predictor", (corpus, setup), partial(Predictor.fit, corpus, setup))
    words.download("Save the model", "model.npz", partial(model_file.to_bytes, predictor))
    return predictor


def _uploaded(upload_id: str) -> Predictor:
    st.button("Learn from the dataset instead", on_click=view.Classify.model.set, args=(None,))
    upload = sources.find_upload(upload_id)
    if not upload or upload.kind != "model":
        raise InputError("That model has expired or was deleted.")
    predictor = _read(upload)
    for preset in predictor.presets:
        presets.ready(preset)
    return predictor


@remembered
def _read(upload: Upload) -> Predictor:
    return model_file.from_bytes(upload.sheet().read(), upload.name)


@remembered
def _unlabelled(corpus: Corpus) -> Dataset:
    return corpus.dataset.only(item for item in corpus.items if not item.labels)


def _summary(found: Predictions, *, own: bool, saved: bool) -> str:
    strange, count = found.unfamiliar, len(found.rows)
    whose = "" if not own else " of the dataset" if saved else " of the dataset with no label"
    if not strange:
        return f"Labelled {words.count(count, 'image')}{whose}. None is unfamiliar."
    return (
        f"Of {words.count(count, 'image')}{whose}, {strange:,} {'is' if strange == 1 else 'are'}"
        " unfamiliar: no class fits well. About 1 in 20 ordinary pictures is marked so."
    )


def _cards(new: Dataset, found: Predictions, source: str, *, explain: bool) -> None:
    def card(row: Row) -> gallery.Card:
        lines = (
            ("Unfamiliar", f"nearest to {row['label']}")
            if row["unfamiliar"]
            else (
                str(row["label"]),
                f"{words.chance(cast(float, row['probability']))} sure; else {row['runner_up']}",
            )
        )
        return gallery.Card(new.by_path[str(row["file"])], lines, tinted=bool(row["unfamiliar"]))

    def on_open(item: Item) -> None:
        view.Dataset.photo.set(f"{source}/{item.path}")
        if explain:
            view.Classify.results.set("why")
        else:
            st.session_state["go-to"] = "image"

    read = replace(new, skipped=found.skipped, label_report=None, remarks=(), layout=None)
    context.report_skipped(read, "batch")
    gallery.gallery(
        new,
        gallery.Cards(sorted(found.rows, key=lambda row: not row["unfamiliar"]), card),
        "predictions",
        on_open=on_open,
        verb="Explain" if explain else "Open",
        export=found.table,
    )
