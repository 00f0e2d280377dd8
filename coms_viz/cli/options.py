"""Arguments that several commands share, and what they open."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from coms_viz.cli.output import remark
from coms_viz.data.dataset import Dataset
from coms_viz.pipeline.corpus import Corpus, corpus_of
from coms_viz.pipeline.loading import open_dataset
from coms_viz.pipeline.presets import PRESETS, Preset, find_presets
from coms_viz.progress import Progress
from coms_viz.signatures.kernels import KERNELS
from coms_viz.signatures.methods import METHODS

DatasetPath = Annotated[Path, Argument(metavar="DATASET", help="A folder or a zip.")]
PresetName = Annotated[
    str, Option("--preset", help=f"{', '.join(PRESETS)}; or several joined by +.")
]
Labels = Annotated[
    str | None,
    Option(
        help=(
            'A CSV of file and label, or "prefixes" for names like coast_12.jpg. By default,'
            " folders."
        )
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Output = Annotated[Path, Option("--output", "-o", help="The file to write.")]
MethodName = Annotated[str, Option("--method", help=", ".join(METHODS))]
MethodNames = Annotated[str, Option("--methods", help=f"Some of {', '.join(METHODS)}; or all.")]
KernelName = Annotated[str, Option("--kernel", help=", ".join(KERNELS))]
TrainCount = Annotated[int | None, Option(help="Train on this many images of each class.")]
TestCount = Annotated[int | None, Option(help="Test on this many images of each class.")]
Folds = Annotated[int | None, Option(help="Cross-validate with this many folds.")]
Splits = Annotated[int | None, Option(help="The number of random splits; 3 if a count is given.")]
Top = Annotated[int, Option(min=1, help="How many to list.")]


def presets_named(name: str) -> tuple[Preset, ...]:
    presets = find_presets(name)
    for preset in presets:
        if notice := preset.extractor.notice():
            remark(notice)
    return presets


def method_names(listed: str) -> list[str]:
    names = (name.strip().lower() for name in listed.split(","))
    return (
        list(METHODS) if listed == "all" else list(dict.fromkeys(filter(None, names))) or [listed]
    )


def opened(location: Path, labels: str | None, progress: Progress) -> Dataset:
    return open_dataset(location, labels, progress=progress)


def load_corpus(
    location: Path, labels: str | None, presets: tuple[Preset, ...], progress: Progress
) -> Corpus:
    return corpus_of(opened(location, labels, progress), presets, progress)
