"""A dataset's signatures, thumbnails and descriptor samples, gathered into arrays."""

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
from coms_viz.pipeline.cache import make_key
from coms_viz.pipeline.extraction import Extraction
from coms_viz.pipeline.presets import Preset
from coms_viz.pipeline.products import STORED, Encoding, Facts, Sample, Small, Thumbnail
from coms_viz.progress import Progress, silent
from coms_viz.signatures.encoder import Part

Recipe = tuple[Encoding, ...]  # signatures that stand side by side in one table


@dataclass(frozen=True, eq=False)
class Corpus:
    """One signature for each usable item."""

    dataset: Dataset  # its items are the rows, and it names those skipped
    recipe: Recipe
    digests: tuple[str, ...]
    vectors: Matrix

    def __len__(self) -> int:
        return len(self.vectors)

    @property
    def items(self) -> tuple[Item, ...]:
        return self.dataset.items

    @property
    def parts(self) -> tuple[Part, ...]:
        return parts_of(self.recipe)

    @cached_property
    def by_content(self) -> Indices:
        """The rows in an order that names and file order cannot change."""
        return np.argsort(self.digests, kind="stable")

    @cached_property
    def key(self) -> bytes:
        """Names the table in the cache."""
        return make_key(self.recipe, self.digests)

    def rows_of(self, other: "Corpus") -> Indices:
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
        single = self.members.sum(axis=1) == 1
        return np.where(single, self.members @ np.arange(len(self.classes)), -1)


def coms_recipe(presets: Sequence[Preset]) -> Recipe:
    return tuple(Encoding(preset.extractor, preset.coms) for preset in presets)


def parts_of(recipe: Recipe) -> tuple[Part, ...]:
    return tuple(part for step in recipe for part in step.encoder.parts(step.extractor.space))


def signature_of(pixels: Pixels, recipe: Recipe) -> Vector:
    """One picture's row, rounded as a table's rows are."""
    blocks = [step.encoder.encode(step.extractor.describe(pixels)) for step in recipe]
    return np.concatenate(blocks).astype(STORED)


def corpus_of(dataset: Dataset, presets: Sequence[Preset], progress: Progress = silent) -> Corpus:
    return corpora_of(dataset, [coms_recipe(presets)], progress)[0]


def corpora_of(
    dataset: Dataset, recipes: Sequence[Recipe], progress: Progress = silent
) -> list[Corpus]:
    """Several tables with the same rows, from one pass over the images."""
    steps = [step for recipe in recipes for step in recipe]
    arrays, targets = [], []
    for recipe in recipes:
        ends = np.cumsum([sum(part.size for part in parts_of((step,))) for step in recipe])
        arrays.append(np.empty((len(dataset.items), ends[-1]), STORED))
        targets += np.hsplit(arrays[-1], ends[:-1])
    along = (Thumbnail(), Facts()) if all(step.cached for step in steps) else ()
    extraction = Extraction(dataset, steps, progress, along=along)
    reasons: dict[int, str] = {}
    for index, step, outcome in extraction:
        if isinstance(outcome, bytes):
            targets[step][index] = np.frombuffer(outcome, STORED)
        else:
            reasons[index] = str(outcome)
    kept = [index for index in range(len(dataset.items)) if index not in reasons]
    skipped = [*dataset.skipped, *(Skipped(dataset.items[i].path, r) for i, r in reasons.items())]
    skipped.sort(key=lambda entry: natural_key(entry.path))
    if not kept:
        first = f" {skipped[0].path}: {skipped[0].reason}" if skipped else ""
        raise InputError(f"No image of {dataset.name} can be used.{first}")
    usable = replace(dataset, items=tuple(dataset.items[i] for i in kept), skipped=tuple(skipped))
    digests = tuple(str(extraction.digests[index]) for index in kept)
    return [
        Corpus(usable, recipe, digests, array[kept] if reasons else array)
        for recipe, array in zip(recipes, arrays, strict=True)
    ]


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
