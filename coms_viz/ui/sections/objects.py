"""The parts of the Objects page."""

from dataclasses import dataclass, replace

import numpy as np
import streamlit as st

from coms_viz.analysis.evaluation.objects import ObjectSet
from coms_viz.analysis.teaching.photo import crop
from coms_viz.appearance.detection import LikelihoodMap, Sighting
from coms_viz.appearance.mixture import Mixture
from coms_viz.appearance.points import make_tuples
from coms_viz.appearance.settings import Appearance
from coms_viz.plots import matrices
from coms_viz.plots import objects as object_plots
from coms_viz.progress import Progress
from coms_viz.ui import jobs
from coms_viz.ui.inputs import context, photos, sources
from coms_viz.ui.memory import remembered
from coms_viz.ui.view import OBJECT, SCENE, Objects
from coms_viz.ui.widgets import charts, controls, gallery, words

_EXAMPLE, _SCENE = f"{sources.EXAMPLES}/box.png", f"{sources.EXAMPLES}/box_in_scene.png"
_DENSITIES = {
    "mdl": "Mixture, sized by description length",
    "mixture": "Mixture of a fixed size",
    "histogram": "Histogram",
    "copula": "Gaussian copula",
}
_KEPT = {"0": "All", "3": "3 (the paper)", "4": "4 (the paper, with colour)", "5": "5"}
_KS = {"1": "k = 1", "2": "k = 2", "3": "k = 3"}
_THRESHOLDS = np.arange(1, 20) / 20


@dataclass(frozen=True, eq=False)
class Located:
    sighting: Sighting
    maps: list[LikelihoodMap]  # for k = 1, 2, 3


def settings() -> Appearance:
    """A button that opens the model's settings."""
    density, ica = Objects.density.among(_DENSITIES), Objects.ica.get()
    with controls.popover("Model", "model-panel", icon=":material/tune:") as opened:
        if opened:
            controls.toggle("Use colour", Objects.use_colour)
            controls.toggle("Separate components by ICA", Objects.ica)
            controls.select("Components kept", Objects.components, _KEPT, disabled=not ica)
            controls.select(
                "Density of a component's tuples", Objects.density, _DENSITIES, width=290
            )
        if opened and density == "mixture":
            controls.slider("Gaussians", Objects.gaussians, 1)
    kept, gaussians = int(Objects.components.among(_KEPT)) or None, Objects.gaussians.get()
    return Appearance(3, Objects.use_colour.get(), ica, kept, density, gaussians)  # type: ignore[arg-type]


def _located(
    example: photos.Pick, box: tuple[float, ...] | None, scene: photos.Pick, model: Appearance
) -> Located:
    def work(progress: Progress) -> Located:
        progress("Looking for the object", 0, 4)
        sighting = Sighting(
            crop(example.pixels, box) if box else example.pixels, scene.pixels, model
        )
        maps = []
        for k in (1, 2, 3):
            progress("Looking for the object", k, 4)
            maps.append(sighting.likelihood(k))
        return Located(sighting, maps)

    return jobs.result(
        "locate", (example.item, example.frame, box, scene.item, scene.frame, model), work
    )


def find(model: Appearance) -> None:
    left, right = st.columns([3.1, 8.9], gap="medium")
    with left:
        with st.container(horizontal=True):
            photos.picker(OBJECT, "object", examples=True)
        example = photos.current(OBJECT, _EXAMPLE)
        photos.companions(example, OBJECT)
        box = photos.region(
            example, Objects.object_region, 190, "Drag a rectangle to learn only a part."
        )
    with right:
        with (top := st.container(horizontal=True, vertical_alignment="center")):
            photos.picker(SCENE, "scene", examples=True)
        scene = photos.current(SCENE, _SCENE)
        photos.companions(scene, SCENE)
        located = _located(example, box, scene, model)
        sighting = located.sighting
        with top:
            words.lead(
                f"Found: {sighting.agreeing} of its points stand as in the example."
                if sighting.found
                else "Not found: no place has its points arranged as in the example."
            )
        height = int(np.clip(250 * scene.pixels.shape[0] / scene.pixels.shape[1], 90, 230))
        for k, (column, (heat, _)) in enumerate(
            zip(st.columns(3), _figures(located), strict=True), 1
        ):
            with column:
                charts.chart(heat, f"likelihood-{k}", height + 28)
        words.note(
            "Brighter is likelier under the object's model than under the scene's own."
            " The cross is the peak."
        )
        if sighting.found:
            charts.scrubber(
                "Threshold",
                Objects.threshold,
                _THRESHOLDS.tolist(),
                [f"{t:.0%} of the peak" for t in _THRESHOLDS],
            )
            for k, (column, (_, kept)) in enumerate(
                zip(st.columns(3), _figures(located), strict=True), 1
            ):
                with column:
                    charts.chart(kept, f"region-{k}", height, slider=Objects.threshold)
            words.note("The part of the scene where the map is above the threshold.")


@remembered
def _figures(located: Located) -> list[tuple[str, str]]:
    titles = ("Single points (k = 1)", "Pairs (k = 2)", "Triples (k = 3)")
    return [
        (
            charts.pack([object_plots.likelihood(located.sighting, found, title)]),
            charts.pack(object_plots.above_thresholds(located.sighting, found, _THRESHOLDS)),
        )
        for found, title in zip(located.maps, titles, strict=True)
    ]


def inside(model: Appearance) -> None:
    example, scene = photos.current(OBJECT, _EXAMPLE), photos.current(SCENE, _SCENE)
    located = _located(example, Objects.object_region.get(), scene, model)
    sighting, fitted = located.sighting, located.maps[2].model
    first, second, third = st.columns([4.6, 3.7, 3.7])
    with first:
        tuples = make_tuples(sighting.views[0].places, 3)
        charts.chart(
            object_plots.points_and_tuples(sighting, tuples[:: max(1, len(tuples) // 14)]),
            "tuples",
            235,
            "A tuple is a point with two of its five nearest neighbours.",
        )
    before, after = fitted.dependence(sighting.views)
    with second:
        charts.chart(
            matrices.correlations(
                before, "Dependence before ICA", limit=1, signed=False, faces=False
            ),
            "before-ica",
            235,
            "Blue cells: features that tell of each other.",
        )
    with third:
        charts.chart(
            matrices.correlations(after, "After", limit=1, signed=False, faces=False),
            "after-ica",
            235,
            "Fainter, so each can be modelled alone.",
        )
    *columns, last = st.columns(4)
    by_size = sorted(
        enumerate(fitted.densities), key=lambda pair: -len(getattr(pair[1], "weights", ()))
    )
    shown = by_size[controls.page_of("component", len(fitted.densities), 3, id(located))]
    for place, (column, (index, density)) in enumerate(zip(columns, shown, strict=False)):
        with column:
            figure = object_plots.component(fitted.samples[:, :2, index], density, index + 1)
            charts.chart(
                figure,
                f"component-{place}",
                215,
                "Its tuples and the mixture's ellipses."
                if isinstance(density, Mixture)
                else "Its tuples.",
            )
    if mixtures := {
        index + 1: density
        for index, density in shown
        if isinstance(density, Mixture) and density.lengths
    }:
        with last:
            charts.chart(
                object_plots.description_lengths(mixtures),
                "lengths",
                215,
                "The lowest point is the size chosen.",
            )


def _object_set() -> ObjectSet:
    dataset = context.dataset()
    views = controls.select(
        "Views tested",
        Objects.views,
        {"0": "Test all other views", "4": "Test the next four, as in the paper"},
        label_visibility="collapsed",
        width=270,
    )
    return jobs.result(
        "object-set",
        (dataset, views),
        lambda progress: ObjectSet(dataset, int(views) or None, progress),
    )


def _explain_data(objects: ObjectSet) -> None:
    hint = (
        (
            " The sample holds scenes, which differ far more than views of one object:"
            " upload a zip with a folder for each object."
        )
        if context.source() == sources.SAMPLE
        else ""
    )
    words.note("Each class is learned from its first image alone." + hint)
    context.report_skipped(replace(objects.dataset, skipped=objects.skipped))


def recognise(model: Appearance) -> None:
    with (top := st.container(horizontal=True, vertical_alignment="center")):
        k = controls.segments(
            "Points in a tuple", Objects.k, _KS, "3", label_visibility="collapsed"
        )
        objects = _object_set()
    chosen = replace(model, k=int(k))
    found, coms = jobs.result(
        "recognition",
        (objects, chosen),
        lambda p: (objects.recognise(chosen, p), objects.coms_accuracy("dense", p)),
    )
    with top:
        words.lead(
            f"{found.accuracy:.1%} of {len(found.tested)} views are recognised."
            f" COMS gets {coms:.1%}."
        )
    _explain_data(objects)
    left, right = st.columns([6, 6], gap="medium")
    with left:
        charts.chart(
            matrices.confusion(found.confusion, found.classes),
            "object-confusion",
            440,
            "The diagonal is right.",
        )
    with right:
        words.note(
            "Each mistaken view, and beside it the example that it was taken for."
            if found.mistakes
            else "There are no mistakes."
        )
        cards = [
            card
            for view, example in found.mistakes
            for card in (
                gallery.Card(view, (str(view.label),)),
                gallery.Card(example, (f"taken for {example.label}",)),
            )
        ]
        gallery.gallery(objects.dataset, cards, "object-mistakes", per_page=12, width=116)


def tables(_: Appearance) -> None:
    objects = _object_set()
    _explain_data(objects)
    with st.columns([9, 3])[0]:
        if rows := jobs.stream("object-tables", objects, objects.table_rows):
            words.table(rows, "object-tables", 480)
            words.note("The share of views recognised, in per cent. COMS has no k.")
