"""A dataset's labels laid over its signatures; and its other products, gathered into arrays."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from coms_viz.arrays import Indices, Mask, Matrix, Pixels, Vector
from coms_viz.data import images
from coms_viz.data.dataset import Dataset, Item, Skipped
from coms_viz.data.files import natural_key
from coms_viz.errors import InputError
from coms_viz.features.descriptors import Extractor
from coms_viz.features.quality import MEASURES
from coms_viz.pipeline.extraction import Extraction
from coms_viz.pipeline.matrix import Recipe, SignatureMatrix, parts_of, signature_matrices
from coms_viz.pipeline.presets import Preset
from coms_viz.pipeline.products import STORED, Encoding, Facts, Sample, Small, Thumbnail
from coms_viz.progress import Progress, silent
from coms_viz.signatures.encoder import Part
from coms_viz.signatures.rows import Rows


@dataclass(frozen=True, eq=False)
class Corpus:
    """A dataset's usable items, each with its signature."""

    dataset: Dataset  # its items are the rows, and it names those skipped
    matrix: SignatureMatrix

    @classmethod
    def of(cls, dataset: Dataset, matrix: SignatureMatrix) -> Corpus:
        """`dataset` has the files that the matrix was made from, under any labels."""
        if failures := matrix.failures:
            failed = (Skipped(dataset.items[index].path, why) for index, why in failures.items())
            skipped = sorted([*dataset.skipped, *failed], key=lambda entry: natural_key(entry.path))
            items = [item for index, item in enumerate(dataset.items) if index not in failures]
            dataset = replace(dataset, items=tuple(items), skipped=tuple(skipped))
        if not dataset.items:
            first = "".join(f" {entry.path}: {entry.reason}" for entry in dataset.skipped[:1])
            raise InputError(f"No image of {dataset.name} can be used.{first}")
        return cls(dataset, matrix)

    def __len__(self) -> int:
        return len(self.vectors)

    @property
    def items(self) -> tuple[Item, ...]:
        return self.dataset.items

    @property
    def parts(self) -> tuple[Part, ...]:
        return parts_of(self.recipe)

    @property
    def recipe(self) -> Recipe:
        return self.matrix.recipe

    @property
    def vectors(self) -> Matrix:
        return self.matrix.vectors

    @property
    def digests(self) -> tuple[str, ...]:
        return self.matrix.digests

    @property
    def by_content(self) -> Indices:
        return self.matrix.by_content

    @property
    def key(self) -> bytes:
        """Names the signatures, whatever their labels."""
        return self.matrix.key

    def signatures(self, rows: Indices | None = None) -> Rows:
        """Those of some rows, or of all, to be read block by block."""
        return Rows(self.vectors, np.arange(len(self)) if rows is None else rows)

    def rows_of(self, other: Corpus) -> Indices:
        """Where each of another corpus's items is in this one; -1 if this one had to skip it."""
        if other is self:
            return np.arange(len(self))
        rows = {item.path: row for row, item in enumerate(self.items)}
        return np.array([rows.get(item.path, -1) for item in other.items])

    def mark(self, row: int) -> str:
        """A short name for a row, fit for a URL."""
        return hashlib.sha256(self.items[row].path.encode()).hexdigest()[:10]

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {self.mark(row): row for row in range(len(self))}

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.dataset.class_counts)

    @cached_property
    def members(self) -> Mask:
        """(items, classes): which labels each item has."""
        number = {name: column for column, name in enumerate(self.classes)}
        members = np.zeros((len(self), len(number)), bool)
        for row, item in enumerate(self.items):
            members[row, [number[label] for label in item.labels]] = True
        return members

    @cached_property
    def labels(self) -> Indices:
        """Each item's class, or -1 if it has none or several."""
        number: dict[tuple[str, ...], int] = {
            (name,): column for column, name in enumerate(self.classes)
        }
        return np.array([number.get(item.labels, -1) for item in self.items])


def coms_recipe(presets: Sequence[Preset]) -> Recipe:
    return tuple(Encoding(preset.extractor, preset.coms) for preset in presets)


def signature_of(pixels: Pixels, recipe: Recipe) -> Vector:
    """One picture's row, rounded as a matrix's rows are."""
    blocks = [step.encoder.encode(step.extractor.describe(pixels)) for step in recipe]
    return np.concatenate(blocks).astype(STORED)


def corpus_of(dataset: Dataset, presets: Sequence[Preset], progress: Progress = silent) -> Corpus:
    return corpora_of(dataset, [coms_recipe(presets)], progress)[0]


def corpora_of(
    dataset: Dataset, recipes: Sequence[Recipe], progress: Progress = silent
) -> list[Corpus]:
    """Several corpora with the same rows, from one pass over the images."""
    return [Corpus.of(dataset, own) for own in signature_matrices(dataset, recipes, progress)]


def thumbnails(dataset: Dataset, items: Sequence[Item]) -> list[bytes | None]:
    """Small JPEGs; None for an item that cannot be read."""
    found: list[bytes | None] = [None] * len(items)
    for index, _, outcome in Extraction(dataset.only(items), [Thumbnail()]):
        found[index] = outcome if isinstance(outcome, bytes) else None
    return found


def with_unreadable_named(dataset: Dataset) -> Dataset:
    failures = (
        Skipped(dataset.items[index].path, str(outcome))
        for index, _, outcome in Extraction(dataset, [Thumbnail()])
        if isinstance(outcome, InputError)
    )
    return replace(dataset, skipped=(*dataset.skipped, *failures))


def small_pictures(
    dataset: Dataset, area: int, progress: Progress = silent
) -> list[Pixels | InputError]:
    outcomes = {
        index: outcome
        for index, _, outcome in Extraction(
            dataset, [Small(area)], progress, stage="Reading images"
        )
    }
    return [
        images.decode(o).pixels if isinstance(o, bytes) else o for _, o in sorted(outcomes.items())
    ]


def picture_facts(dataset: Dataset, progress: Progress = silent) -> dict[str, Vector]:
    """Each item's width, height and measures of quality; NaN for one that cannot be read."""
    names = ("width", "height", *MEASURES)
    rows = np.full((len(dataset.items), len(names)), np.nan, np.float32)
    for index, _, outcome in Extraction(dataset, [Facts()], progress, stage="Measuring images"):
        if isinstance(outcome, bytes):
            rows[index] = np.frombuffer(outcome, np.float32)
    return dict(zip(names, rows.T, strict=True))


def descriptor_samples(
    dataset: Dataset, extractor: Extractor, count: int, progress: Progress = silent
) -> list[Matrix]:
    """For each item, up to `count` descriptors as an (n, 2, k) array: values, then uniforms."""
    shape = (2, len(extractor.space))
    samples = [np.empty((0, *shape), np.float32)] * len(dataset.items)
    product = Sample(extractor, count)
    for index, _, outcome in Extraction(dataset, [product], progress, stage="Sampling descriptors"):
        if isinstance(outcome, bytes):
            samples[index] = np.frombuffer(outcome, np.float32).reshape(-1, *shape)
    return samples
