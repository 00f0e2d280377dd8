"""Commands that write a file."""

from coms_viz.cli import options, output
from coms_viz.cli.options import AsJson, DatasetPath, Labels, Output, PresetName
from coms_viz.errors import InputError


@options.labelled
def signatures(
    dataset: DatasetPath,
    target: Output,
    preset: PresetName = "dense",
    labels: Labels = None,
    as_json: AsJson = False,
) -> None:
    """Write every image's COMS signature to a .npz file."""
    from coms_viz.pipeline.export import write_signatures

    output.check_target(target, dataset, labels)
    presets = options.presets_named(preset)
    with output.reporting() as progress:
        corpus = options.load_corpus(dataset, labels, presets, progress)
    with output.writing(target) as stream:
        write_signatures(corpus, presets, stream)
    output.finish(
        corpus.dataset, as_json, {"images": len(corpus), "size": corpus.vectors.shape[1]}, {}
    )


@options.labelled
def report(
    dataset: DatasetPath,
    target: Output,
    preset: PresetName = "dense",
    labels: Labels = None,
    as_json: AsJson = False,
) -> None:
    """Write an HTML report that opens offline."""
    from coms_viz.analysis.curation.survey import survey
    from coms_viz.plots.report import report as render

    output.check_target(target, dataset, labels)
    chosen, *others = options.presets_named(preset)
    if others:
        raise InputError("A report takes one preset.")
    with output.reporting() as progress:
        found = survey(
            options.reviewed(dataset, labels, progress).since_labelled(), chosen, progress
        )
    output.write(target, render(found).encode())
    answer = {"images": len(found.inspection.corpus), "verdict": found.verdict}
    output.finish(found.inspection.corpus.dataset, as_json, answer, {})


def rebuild_bases() -> None:
    """Refit the shipped bases and bin edges to the sample photos."""
    from coms_viz.pipeline.bases import rebuild_shipped

    for line in rebuild_shipped():
        print(line)
