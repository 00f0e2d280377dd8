"""The Labels panel, and the labels that its choices lay over a dataset."""

import contextlib
import hashlib
import json
from collections.abc import Container, Mapping, Sequence
from dataclasses import fields, replace
from functools import partial
from typing import Any

import streamlit as st

from coms_viz.data import uploads
from coms_viz.data.dataset import Dataset
from coms_viz.data.files import File
from coms_viz.data.labels import Choices, Reading, apply_sheet, check_sheet
from coms_viz.data.reviews.steps import BY_SHEET, Edit, SheetRead, Step
from coms_viz.data.text import some
from coms_viz.errors import InputError
from coms_viz.pipeline.loading import PREFIXES
from coms_viz.pipeline.review import Review
from coms_viz.ui import view
from coms_viz.ui.inputs import reviews, sources
from coms_viz.ui.memory import remembered
from coms_viz.ui.parameters import Text
from coms_viz.ui.widgets import controls, words

_INSIDE = "in-"  # begins the step of a sheet that lies in the dataset
_MOST_OFFERED = 8
_NOT_APPLIED = "is not applied."
_PANEL = "labels-panel"

_Steps = tuple[tuple[str, Choices], ...]


def review_of(plain: Dataset) -> Review:
    """The visitor's review, over the chosen folder level and whatever sheets a link has brought."""
    return reviews.of(_applied(plain, _level(plain), _chosen(_linked(_read(plain)))))


def _read(plain: Dataset) -> dict[str, SheetRead]:
    """The sheets that are steps of the review, by their marks."""
    return {step.sheet.mark: step.sheet for step in reviews.of(plain).steps if step.sheet}


def _linked(read: Container[str]) -> list[str]:
    return [step for step in steps() if _mark(step) not in read]


def steps() -> tuple[str, ...]:
    """PREFIXES, the ids of uploaded sheets, and marks for sheets inside the dataset."""
    return tuple(filter(_is_step, dict.fromkeys(view.Dataset.labels.text.split("."))))


def panel(source: str, own: Sequence[uploads.Upload]) -> None:
    try:
        plain = sources.listing(source)
        cut = sources.with_shots_if_ready(source)
        read = _read(cut) if cut else {}
    except InputError:
        return  # the page says why
    if cut:
        _mend_link(source, read)
    trial = view.Dataset.sheet.text if _files(plain, view.Dataset.sheet.text) else ""
    draft, review = _choices(_json(view.Dataset.draft)), review_of(cut) if cut else None
    for remark in review.original.remarks if review else ():
        if _NOT_APPLIED in remark:
            words.warn(remark)
    if not trial:
        _offers(plain, read)
    if trial and _PANEL not in st.session_state:  # a link or a reload
        st.session_state[_PANEL] = True
    with controls.popover("Labels", _PANEL, width="stretch") as opened:
        if opened and trial:
            with st.container(width=660):
                _trial(plain, cut, trial, draft)
        elif opened:
            _sources(plain, review, read, own)
    if trial and not opened:
        words.note(f"{_name(plain, trial)} waits under Labels, and does not apply yet.")
    if review:
        reviews.hold(review)
        reviews.panel(review)


def _mend_link(source: str, read: Mapping[str, SheetRead]) -> None:
    """A sheet leaves the URL when it expires, and when its step is undone."""
    seen = st.session_state.setdefault("sheets-read", {})
    undone, seen[source] = seen.get(source, set()) - read.keys(), {*read}
    written = list(filter(None, view.Dataset.labels.text.split(".")))
    if any(step not in steps() and _mark(step) not in read for step in written):
        words.warn("A sheet of labels has expired or was deleted, so it no longer applies.")
    if (chain := [step for step in steps() if _mark(step) not in undone]) != written:
        view.Dataset.labels.set(".".join(chain))


def _is_step(step: str) -> bool:
    upload = sources.find_upload(step)
    return step == PREFIXES or step.startswith(_INSIDE) or bool(upload and upload.kind == "labels")


def _inside(plain: Dataset) -> dict[str, list[File]]:
    """The dataset's own sheets. Those of one name, as in train/ and test/, are one step."""
    found: dict[str, list[File]] = {}
    for sheet in plain.sheets:
        name = sheet.path.rpartition("/")[2].encode()
        found.setdefault(_INSIDE + hashlib.sha256(name).hexdigest()[:8], []).append(sheet)
    return found


def _files(plain: Dataset, step: str) -> list[File]:
    upload = sources.find_upload(step)
    return [upload.sheet()] if upload and upload.kind == "labels" else _inside(plain).get(step, [])


def _name(plain: Dataset, step: str) -> str:
    if upload := sources.find_upload(step):
        return upload.name
    files = _inside(plain).get(step)
    return (
        files[0].path.rpartition("/")[2]
        if files
        else "File names"
        if step == PREFIXES
        else "(missing)"
    )


def _level(plain: Dataset) -> int | None:
    offered = plain.layout.levels if plain.layout else {}
    return next((level for level in offered if str(level) == view.Dataset.level.text), None)


def _json(parameter: Text) -> Mapping[str, Any]:
    return _parsed(parameter.text)


def _parsed(text: str) -> Mapping[str, Any]:
    try:
        found = json.loads(text)
    except ValueError, RecursionError:
        return {}
    return found if isinstance(found, dict) else {}


def _choices(written: object) -> Choices:
    """Whatever a URL says, as choices of the right types."""
    found: dict[str, Any] = {}
    for field in fields(Choices) if isinstance(written, dict) else ():
        value = written.get(field.name)  # type: ignore[attr-defined]
        if field.name == "keep_case":
            found[field.name] = value is True
        elif field.name == "label_column" and isinstance(value, list):
            found[field.name] = tuple(map(str, value))
        elif isinstance(value, str):
            found[field.name] = value
    return Choices(**found)


def _stored(sheet: SheetRead) -> Choices:
    return _choices(_parsed(sheet.choices))


def _written(choices: Choices) -> dict[str, object]:
    return {name: value for name, value in vars(choices).items() if value}


def _text(value: Mapping[str, object]) -> str | None:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")) if value else None


def _mark(step: str) -> str:
    """Short of the whole id, or deleting one sheet would forget the choices for all."""
    return step[:11]


def _chosen(chain: Sequence[str]) -> _Steps:
    written = _json(view.Dataset.reading)
    return tuple((step, _choices(written.get(_mark(step)))) for step in chain)


@remembered
def _applied(plain: Dataset, level: int | None, chain: _Steps) -> Dataset:
    if not chain:
        return plain.with_folder_level(level) if level else plain
    dataset, (step, choices) = _applied(plain, level, chain[:-1]), chain[-1]
    if step == PREFIXES:
        return dataset.with_prefix_labels() if dataset.offers_prefixes else dataset
    try:
        if not (files := _files(plain, step)):
            raise InputError("It is no longer in the dataset.")
        for file in files:
            dataset = apply_sheet(dataset, file, choices)
    except InputError as error:  # a link may be older than the files, and must not block the pages
        before = _applied(plain, level, chain[:-1])
        remark = f"The sheet {_name(plain, step)} {_NOT_APPLIED} {error}"
        return before.with_same_files(remarks=(remark, *before.remarks))
    return dataset


def _digest(files: Sequence[File]) -> str:
    with contextlib.suppress(InputError):
        return "".join(map(_file_digest, files))
    return ""


_file_digest = remembered(File.digest)


def _offers(plain: Dataset, read: Mapping[str, SheetRead]) -> None:
    inside = _inside(plain)
    offers = {
        f"Read {sheet.sheet} again: it has changed": partial(_try, step, _stored(sheet))
        for step, sheet in read.items()
        if step in inside and sheet.sha256 != _digest(inside[step])
    }
    if not steps() and not read:
        offers = {f"Read {_name(plain, s)}": partial(_try, s) for s in list(inside)[:1]}
        if plain.offers_prefixes:
            offers["Take classes from file names"] = partial(view.Dataset.labels.set, PREFIXES)
    for at, (title, accept) in enumerate(offers.items()):
        st.button(
            words.literal(title),
            type="secondary" if at or plain.class_counts else "primary",
            width="stretch",
            on_click=accept,
        )


def _sources(
    plain: Dataset,
    review: Review | None,
    read: Mapping[str, SheetRead],
    own: Sequence[uploads.Upload],
) -> None:
    """Each stage on the way to the present labels, and each sheet that could come next."""
    linked = _linked(read)
    others = [*list(_inside(plain))[:_MOST_OFFERED], *(u.id for u in own if u.kind == "labels")]
    names = {step: _name(plain, step) for step in (*linked, *others)}
    names |= {mark: sheet.sheet for mark, sheet in read.items()}
    now, options = (*linked, *read), {"": "Folder names"}
    if plain.offers_prefixes:
        options[PREFIXES] = "File names, as in coast_12.jpg"
    next_ones = {".".join((*now, s)): s for s in others if s not in now and _mark(s) not in read}
    for chain in (*(".".join(now[: n + 1]) for n in range(len(now))), *next_ones):
        options.setdefault(chain, " + ".join(names[step] for step in chain.split(".")))

    def go_back(chain: list[str]) -> None:
        for step in reversed(review.steps) if review else ():
            if review and step.sheet and step.sheet.mark not in chain:
                review.undo(step)
        kept = [step for step in steps() if step in chain or _mark(step) in chain]
        _put_steps(_chosen([PREFIXES] if chain == [PREFIXES] else kept))

    def choose(chain: str) -> None:
        if chain in next_ones:
            _try(next_ones[chain])
        else:
            reviews.attempt(partial(go_back, chain.split(".")))

    shown = controls.bound("labels", ".".join(now), choose, options)
    st.selectbox(
        "Labels come from", list(options), format_func=options.__getitem__, width=340, **shown
    )
    if plain.layout and plain.layout.levels:
        levels = {"": f"Usual: {some([*plain.class_counts])}"}
        levels |= {str(n): f"Level {n}: {some(names)}" for n, names in plain.layout.levels.items()}
        controls.select("Class folders", view.Dataset.level, levels, width=340)
    again = {s: _stored(read[_mark(s)]) for s in (*steps(), *others) if _mark(s) in read}
    for step, choices in (dict(_chosen(linked)) | again).items():
        if step != PREFIXES:
            title = words.literal(f"See how {_name(plain, step)} is read")
            st.button(title, key=f"see-{step}", on_click=_try, args=(step, choices))
    sources.uploader(
        "Add a sheet: CSV, JSON Lines or a workbook",
        "labels",
        partial(_receive, plain),
        accept_multiple_files=False,
    )
    words.note("It may give labels, a split or any other column. You see it before it applies.")


def _receive(plain: Dataset, files: list[tuple[str, bytes]]) -> None:
    check_sheet(plain, files[0][1])
    st.session_state["new-sheet"] = step = sources.keep(files, files[0][0], "labels").id
    _try(step)


def _try(step: str, choices: Choices | None = None) -> None:
    view.Dataset.sheet.set(step)
    view.Dataset.draft.set(_text(_written(choices or Choices())))
    st.session_state[_PANEL] = True


def _put_steps(chain: _Steps) -> None:
    reading = {_mark(step): written for step, choices in chain if (written := _written(choices))}
    view.Dataset.labels.set(".".join(dict(chain)))
    view.Dataset.reading.set(_text(reading))
    view.Dataset.sheet.set(None)


def _before(cut: Dataset, step: str) -> tuple[Review, Dataset]:
    """The review that a sheet would join, and the dataset that it would be laid over."""
    linked = [other for other in _linked(_read(cut)) if other != step]
    review = reviews.of(_applied(cut, _level(cut), _chosen(linked)))
    marks = [one.sheet and one.sheet.mark for one in review.steps]
    return review, _played(review, review.steps[: [*marks, _mark(step)].index(_mark(step))])


@remembered
def _played(review: Review, earlier: tuple[Step, ...]) -> Dataset:
    dataset = review.outcome_of(earlier).dataset
    return dataset.whole or dataset


def _accept(cut: Dataset, step: str, choices: Choices) -> None:
    """The review keeps all that the sheet said. The URL names it too, for those given a link."""
    (review, dataset), files = _before(cut, step), _files(cut, step)
    name, edits = _name(cut, step), list[Edit]()
    for file in files:
        reading = Reading(dataset, file, choices)
        sheet = SheetRead(
            name,
            _mark(step),
            _digest(files),
            _text(_written(choices)) or "",
            bool(reading.label_columns),
            (file.path,) * (file in dataset.sheets),
            reading.notes,
            reading.report.unmatched_rows,
        )
        edits += [*review.each(reading.decided()), sheet]
        dataset = reading.result
    review.record(f"Read {name}", edits, BY_SHEET)
    st.session_state.pop("new-sheet", None)
    st.session_state[_PANEL] = False  # it would cover the page that says what changed
    _put_steps(tuple((dict(_chosen(steps())) | {step: choices}).items()))


def _cancel(step: str) -> None:
    if st.session_state.pop("new-sheet", None) == step and (upload := sources.find_upload(step)):
        upload.delete()
    view.Dataset.sheet.set(None)


@remembered
def _reading(dataset: Dataset, file: File, choices: Choices) -> Reading:
    return Reading(dataset, file, choices)


def _trial(plain: Dataset, cut: Dataset | None, step: str, draft: Choices) -> None:
    from coms_viz.ui.sections import reading as shown  # which needs the gallery, and so the labels

    def change(**changes: Any) -> None:
        kept = Choices(encoding=draft.encoding) if "worksheet" in changes else draft
        kept = Choices(worksheet=draft.worksheet) if "encoding" in changes else kept
        view.Dataset.draft.set(_text(_written(replace(kept, **changes))))

    (first, *others), reading = _files(plain, step), None
    if cut:
        reading = _reading(_before(cut, step)[1], first, draft)
    else:
        words.note("The videos are being cut into shots first.")
    with st.container(horizontal=True, vertical_alignment="center"):
        sound = bool(reading and shown.headline(reading))
        accept = partial(reviews.attempt, partial(_accept, cut or plain, step, draft))
        st.button("Apply", type="primary", disabled=not sound, on_click=accept)
        st.button("Cancel", key="cancel-sheet", on_click=_cancel, args=(step,))
    if reading:
        shown.choices(reading, change)
    if reading and sound:
        shown.outcome(reading)
    if others:
        words.note(f"The same choices apply to {some([file.path for file in others])}.")
