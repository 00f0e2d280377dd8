"""The preset and its adjustments: the dataset's, or on the pages about one photo, that photo's."""

from collections.abc import Iterable
from dataclasses import replace

import streamlit as st

from coms_viz.errors import InputError
from coms_viz.features.detectors import DETECTORS
from coms_viz.features.keypoints import DESCRIPTORS, Keypoints
from coms_viz.pipeline.presets import PRESETS, Preset
from coms_viz.progress import Progress
from coms_viz.signatures.meda import BINNINGS
from coms_viz.ui import jobs, view
from coms_viz.ui.widgets import controls, words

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


def name() -> str:
    own = view.settings()
    return own.preset.among(PRESETS, own.usual)


def current() -> Preset:
    """With the visitor's adjustments, and ready for use."""
    return ready(adjusted(PRESETS[name()]))


def adjusted(base: Preset) -> Preset:
    own, extractor, coms = view.settings(), base.extractor, base.coms
    if isinstance(extractor, Keypoints):
        extractor = Keypoints.of(
            own.detector.among(DETECTORS, extractor.detector),
            own.descriptor.among(DESCRIPTORS, extractor.descriptor),
            own.keypoints.get(extractor.count),
        )
    coms = replace(
        coms,
        bins=own.bins.get(coms.bins),
        binning=own.binning.among(BINNINGS, coms.binning),  # type: ignore[arg-type]
        margins=own.margins.among(("kde", "rank"), coms.margins),  # type: ignore[arg-type]
    )
    return replace(base, extractor=extractor, coms=coms)


def drop_adjustments() -> None:
    own = view.settings()
    for parameter in (
        own.detector,
        own.descriptor,
        own.keypoints,
        own.bins,
        own.binning,
        own.margins,
    ):
        parameter.set(None)


def ready(chosen: Preset) -> Preset:
    """If the preset has something to announce, such as a download, wait for the visitor's word."""
    notice = chosen.extractor.notice()
    agreed = st.session_state.setdefault("agreed", set())
    if notice and chosen.name not in agreed:
        st.info(words.literal(notice))
        st.button("Go ahead", type="primary", on_click=agreed.add, args=(chosen.name,))
        raise jobs.Waiting
    if notice:

        def prepare(progress: Progress) -> bool:
            chosen.extractor.prepare(progress)
            return True

        try:
            jobs.result(f"prepare-{chosen.name}", chosen.extractor, prepare)
        except InputError:
            agreed.discard(chosen.name)
            raise
    return chosen


def for_dataset() -> None:
    """For the sidebar."""
    _choice()
    with controls.popover("More settings", "settings-panel", width="stretch") as opened:
        if opened:
            _adjustments()
    _way_back()


def for_photo() -> None:
    """A button that opens it all. Call it in a horizontal container."""
    with controls.popover("Descriptors", "settings-panel", icon=":material/tune:") as opened:
        if opened:
            _choice()
            _adjustments()
            _way_back()


def _choice() -> None:
    options = {own: own for own in PRESETS}
    controls.segments("Preset", view.settings().preset, options, name(), width="stretch")
    words.note(PRESETS[name()].summary + ".")


def _adjustments() -> None:
    own, base = view.settings(), PRESETS[name()]
    if isinstance(base.extractor, Keypoints):
        controls.select("Detector", own.detector, _titled(DETECTORS), base.extractor.detector)
        controls.slider("Keypoints, at most", own.keypoints, 50, base.extractor.count)
        controls.select(
            "Descriptor", own.descriptor, _titled(DESCRIPTORS), base.extractor.descriptor
        )
    controls.slider("Bins of each marginal", own.bins, 1, base.coms.bins)
    controls.segments("Bin edges", own.binning, _titled(BINNINGS), base.coms.binning)
    margins = _titled(("kde", "rank"))
    controls.segments("Marginals for the copula", own.margins, margins, base.coms.margins)


def _way_back() -> None:
    if adjusted(PRESETS[name()]) != PRESETS[name()]:
        st.button("Back to the preset's settings", type="tertiary", on_click=drop_adjustments)


def _titled(names: Iterable[str]) -> dict[str, str]:
    return {own: _TITLES.get(own, own.capitalize()) for own in names}
