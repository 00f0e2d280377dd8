"""Commands that look for things: faults, look-alikes and objects."""

import contextlib
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from coms_viz.analysis.comparison.hazards import find_hazards
from coms_viz.analysis.curation import inspection
from coms_viz.analysis.evaluation.objects import ObjectSet
from coms_viz.analysis.search.ranking import Index
from coms_viz.analysis.teaching.photo import crop
from coms_viz.appearance.detection import Sighting
from coms_viz.appearance.settings import Appearance
from coms_viz.cli import options as o
from coms_viz.cli import output
from coms_viz.data.dataset import Dataset
from coms_viz.data.exports import to_csv
from coms_viz.errors import InputError
from coms_viz.pipeline.corpus import coms_recipe, corpus_of, signature_of
from coms_viz.pipeline.loading import open_picture

TupleSize = Annotated[int, typer.Option("--k", min=1, max=3, help="Points in a tuple.")]
Colour = Annotated[bool, typer.Option("--colour/--no-colour", help="Whether colour counts.")]
_LISTED = 20


@o.labelled
def inspect(
    dataset: o.DatasetPath,
    target: Annotated[
        Path | None, typer.Option("--output", "-o", help="A CSV of all findings.")
    ] = None,
    preset: o.PresetName = "dense",
    labels: o.Labels = None,
    min_probability: Annotated[
        float, typer.Option(min=0, max=1, help="List labels at least this likely to be wrong.")
    ] = inspection.LIKELY,
    as_json: o.AsJson = False,
) -> None:
    """Find copies, look-alikes, doubtful labels, outliers and poor pictures."""
    if target:
        output.check_target(target, dataset, labels)
    presets = o.presets_named(preset)
    with output.reporting() as progress:
        listed = o.opened(dataset, labels, progress)
        corpus = corpus_of(listed, presets, progress)
        found = inspection.inspect(listed, corpus, progress, min_probability)
        hazards = find_hazards(corpus, progress)
    if target:
        output.write(target, to_csv(found.rows()))

    def entries(findings: list[inspection.Finding]) -> list[dict[str, object]]:
        return [{"path": f.item.path, "label": f.item.label, **f.details} for f in findings]

    answer = {
        "images": len(found.corpus),
        "classes": found.corpus.dataset.class_counts,
        "duplicates": [[finding.item.path for finding in group] for group in found.duplicates],
        "duplicate_details": [entries(group) for group in found.duplicates],
        "lookalikes": [[finding.item.path for finding in group] for group in found.lookalikes],
        "label_issues": entries(found.label_issues),
        "estimated_wrong_labels": found.estimated_wrong_labels,
        "outliers": entries(found.outliers),
        "poor_pictures": entries(found.poor_pictures),
        "hazards": [asdict(hazard) for hazard in hazards],
    }
    tables = {
        f"{title} ({len(own)})" + (f", the first {_LISTED}" if len(own) > _LISTED else ""): [
            {"file": f.item.path, "evidence": f.evidence} for f in own[:_LISTED]
        ]
        for title, own in found.by_kind.items()
    }
    counts = [
        {"class": name, "images": count}
        for name, count in found.corpus.dataset.class_counts.items()
    ]
    output.finish(
        found.corpus.dataset,
        as_json,
        answer,
        {f"Classes of {len(found.corpus):,} images": counts, **tables},
        also_notes=[*found.notes.values(), *(hazard.text for hazard in hazards)],
    )


@o.labelled
def search(
    image: Path,
    dataset: o.DatasetPath,
    top: o.Top = 10,
    by: Literal["both", "marginals", "copula"] = "both",
    preset: o.PresetName = "dense",
    labels: o.Labels = None,
    as_json: o.AsJson = False,
) -> None:
    """List the images and shots of DATASET that are most like IMAGE."""
    presets = o.presets_named(preset)
    query = signature_of(open_picture(image).pixels, coms_recipe(presets))
    with output.reporting() as progress:
        corpus = corpus_of(o.opened(dataset, labels, progress), presets, progress)
    rows, distances = Index(corpus).rank(query, by)
    matches = [
        {"path": corpus.items[row].path, **corpus.items[row].times, "distance": round(distance, 4)}
        for row, distance in zip(rows[:top], distances.tolist(), strict=False)
    ]
    output.finish(corpus.dataset, as_json, {"matches": matches}, {"Matches": matches})


@o.labelled
def objects(
    dataset: o.DatasetPath,
    k: TupleSize = 3,
    colour: Colour = True,
    views: Annotated[
        int | None, typer.Option(min=1, help="Test only this many views of each.")
    ] = None,
    tables: Annotated[
        bool, typer.Option("--tables", help="Also run the paper's four tables.")
    ] = False,
    labels: o.Labels = None,
    as_json: o.AsJson = False,
) -> None:
    """Learn each class from its first image in natural order, and recognise the rest."""
    with output.reporting() as progress:
        known = ObjectSet(o.opened(dataset, labels, progress), views, progress)
        found = known.recognise(Appearance(k, colour), progress)
        rows = list(known.table_rows(progress)) if tables else []
    mistakes = [
        {"path": view.path, "label": view.label, "taken_for": other.label}
        for view, other in found.mistakes
    ]
    answer = {"accuracy": found.accuracy, "tested": len(found.tested), "mistakes": mistakes} | (
        {"tables": rows} if tables else {}
    )
    shown = {f"{found.accuracy:.2%} of {len(found.tested)} views recognised. Mistakes": mistakes}
    output.finish(
        known.dataset,
        as_json,
        answer,
        shown | ({"The paper's tables": rows} if tables else {}),
        found.skipped,
    )


def locate(
    example: Annotated[
        Path, typer.Argument(help="A picture of the object, or a video that starts with it.")
    ],
    scene: Annotated[Path, typer.Argument(help="A picture or a video.")],
    region: Annotated[
        str | None,
        typer.Option(help="LEFT,TOP,RIGHT,BOTTOM: the object's part of EXAMPLE, in pixels."),
    ] = None,
    frame: Annotated[int, typer.Option(min=0, help="The frame of SCENE, from 0.")] = 0,
    k: TupleSize = 3,
    colour: Colour = True,
    as_json: o.AsJson = False,
) -> None:
    """Find an object in a scene. Places are in the scene's pixels."""
    shown, searched = open_picture(example), open_picture(scene, frame)
    pixels = (
        shown.pixels if region is None else crop(shown.pixels, _shares(region, shown.full_size))
    )
    sighting = Sighting(pixels, searched.pixels, Appearance(k, colour))
    x, y = (
        round(share * side)
        for share, side in zip(sighting.likelihood(k).peak, searched.full_size, strict=True)
    )
    outline = (
        None
        if sighting.outline is None
        else (sighting.outline * searched.full_size).round().astype(int).tolist()
    )
    answer = {
        "found": sighting.found,
        "agreeing_points": sighting.agreeing,
        "peak": [x, y],
        "outline": outline,
    }
    output.finish(
        Dataset("", ()), as_json, answer, {"Found" if sighting.found else "Not found": [answer]}
    )


def _shares(region: str, size: tuple[int, int]) -> tuple[float, ...]:
    with contextlib.suppress(ValueError):
        left, top, right, bottom = (
            float(edge) / side for edge, side in zip(region.split(","), size * 2, strict=True)
        )
        if 0 <= left < right <= 1 and 0 <= top < bottom <= 1:
            return left, top, right, bottom
    raise InputError(
        f"The region must be LEFT,TOP,RIGHT,BOTTOM, within {size[0]} × {size[1]} pixels."
    )
