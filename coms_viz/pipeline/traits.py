"""Each picture's traits, from the cache if it has them."""

from dataclasses import dataclass

import numpy as np

from coms_viz.arrays import Matrix
from coms_viz.data.dataset import Dataset
from coms_viz.features.traits import TRAITS, measure_traits
from coms_viz.pipeline.extraction import Extraction
from coms_viz.pipeline.products import Product, Subject
from coms_viz.progress import Progress, silent


@dataclass(frozen=True)
class Traits(Product):
    def compute(self, subject: Subject) -> bytes:
        return measure_traits(subject.picture).tobytes()


def traits_of(dataset: Dataset, progress: Progress = silent) -> Matrix:
    """(items, traits); NaN for an item that cannot be read."""
    rows = np.full((len(dataset.items), len(TRAITS)), np.nan, np.float32)
    for index, _, outcome in Extraction(dataset, [Traits()], progress, stage="Measuring traits"):
        if isinstance(outcome, bytes):
            rows[index] = np.frombuffer(outcome, np.float32)
    return rows
