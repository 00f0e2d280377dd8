"""Signatures by content: one row for each picture. They know nothing of labels."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import IO

import numpy as np

from coms_viz.arrays import Indices, Matrix
from coms_viz.data.dataset import Dataset
from coms_viz.locations import cache_folder
from coms_viz.pipeline.cache import make_key
from coms_viz.pipeline.extraction import Extraction, product_key
from coms_viz.pipeline.products import STORED, Encoding, Facts, Product, Thumbnail
from coms_viz.progress import Progress, silent
from coms_viz.signatures.encoder import Part
from coms_viz.signatures.rows import take

type Recipe = tuple[Encoding, ...]  # signatures that stand side by side in one row
_ROWS = 2048


@dataclass(frozen=True, eq=False)
class SignatureMatrix:
    recipe: Recipe
    digests: tuple[str, ...]
    vectors: Matrix  # read-only, and mapped from a file, so the system may page it out
    failures: Mapping[int, str]  # why the items at these places in the listing have no row

    @cached_property
    def by_content(self) -> Indices:
        """The rows in an order that names and file order cannot change."""
        return np.argsort(self.digests, kind="stable")

    @cached_property
    def key(self) -> bytes:
        """Names the matrix in the cache."""
        return make_key([product_key(step) for step in self.recipe], self.digests)


def parts_of(recipe: Recipe) -> tuple[Part, ...]:
    return tuple(part for step in recipe for part in step.encoder.parts(step.extractor.space))


def signature_matrices(
    dataset: Dataset,
    recipes: Sequence[Recipe],
    progress: Progress = silent,
    *,
    along: Sequence[Product] = (),
) -> list[SignatureMatrix]:
    """Matrices with the same rows, from one pass over the pictures, which also caches `along`."""
    steps = [step for recipe in recipes for step in recipe]
    if all(step.cached for step in steps):
        along = (*along, Thumbnail(), Facts())
    extraction = Extraction(dataset, steps, progress, along=along)
    failures: dict[int, str] = {}
    with ExitStack() as stack:
        files = [stack.enter_context(scratch_file()) for _ in recipes]
        places = [
            (file, _size(recipe), _size(recipe[:number]))
            for file, recipe in zip(files, recipes, strict=True)
            for number in range(len(recipe))
        ]
        for index, step, outcome in extraction:
            if isinstance(outcome, bytes):
                file, size, start = places[step]
                file.seek((index * size + start) * STORED().itemsize)
                file.write(outcome)
            else:
                failures[index] = str(outcome)
        kept = np.delete(np.arange(len(dataset.items)), list(failures))
        digests = tuple(str(extraction.digests[index]) for index in kept.tolist())
        return [
            SignatureMatrix(recipe, digests, mapped(file, kept, _size(recipe)), failures)
            for file, recipe in zip(files, recipes, strict=True)
        ]


def _size(recipe: Recipe) -> int:
    return sum(part.size for part in parts_of(recipe))


def scratch_file() -> IO[bytes]:
    """It has no name, and goes with the last array that maps it, however the program ends."""
    with suppress(OSError):  # the temporary folder may be in memory, so the cache's is better
        return tempfile.TemporaryFile(dir=cache_folder())
    return tempfile.TemporaryFile()


def mapped(file: IO[bytes], kept: Indices, size: int) -> Matrix:
    """The rows `kept`, moved up to close the gaps between them."""
    if not len(kept):
        return np.empty((0, size), STORED)
    file.flush()
    rows = np.memmap(file, STORED, "r+", shape=(kept[-1] + 1, size)).view(np.ndarray)
    for start in range(0, len(kept), _ROWS):
        some = kept[start : start + _ROWS]
        if some[-1] != start + len(some) - 1:
            rows[start : start + len(some)] = take(rows, some)
    rows.flags.writeable = False
    return rows[: len(kept)]
