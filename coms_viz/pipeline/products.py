"""What can be computed from one picture. Each is bytes, so that it is cached as it is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coms_viz.copula.marginals import uniforms
from coms_viz.data import images
from coms_viz.data.dataset import Item
from coms_viz.features.descriptors import Descriptors, Extractor, check_picture
from coms_viz.features.quality import measure_quality
from coms_viz.signatures.encoder import Encoder

THUMBNAIL_SIDE = 160
STORED = np.float16  # three digits, in half the memory


class Subject:
    """An item being worked on. It is decoded and described at most once."""

    def __init__(self, item: Item) -> None:
        self.item = item
        self.described: dict[Extractor, Descriptors] = {}

    @cached_property
    def picture(self) -> images.Picture:
        return self.item.picture()

    def descriptors(self, extractor: Extractor) -> Descriptors:
        if extractor not in self.described:
            self.described[extractor] = extractor.describe(self.picture.pixels)
        return self.described[extractor]


@dataclass(frozen=True)
class Product(ABC):
    @abstractmethod
    def compute(self, subject: Subject) -> bytes: ...

    @property
    def cached(self) -> bool:
        """Whether its repr says all that the result depends on, besides the picture."""
        return True


@dataclass(frozen=True)
class Thumbnail(Product):
    def compute(self, subject: Subject) -> bytes:
        return images.jpeg(images.within(subject.picture.pixels, THUMBNAIL_SIDE))


@dataclass(frozen=True)
class Facts(Product):
    """Width, height and the measures of quality, as float32."""

    def compute(self, subject: Subject) -> bytes:
        picture = subject.picture
        return (
            np.r_[picture.full_size, measure_quality(picture.pixels)].astype(np.float32).tobytes()
        )


@dataclass(frozen=True)
class Small(Product):
    """The picture at a given area, as a PNG."""

    area: int

    def compute(self, subject: Subject) -> bytes:
        check_picture(subject.picture.pixels)
        return images.png(images.to_area(subject.picture.pixels, self.area))


@dataclass(frozen=True)
class Described(Product):
    extractor: Extractor


@dataclass(frozen=True)
class Encoding(Described):
    encoder: Encoder

    def compute(self, subject: Subject) -> bytes:
        return self.encoder.encode(subject.descriptors(self.extractor)).astype(STORED).tobytes()

    @property
    def cached(self) -> bool:
        return not self.encoder.learns


@dataclass(frozen=True)
class Sample(Described):
    """Some of the descriptors, as float32 rows of their values and then their uniforms."""

    count: int

    def compute(self, subject: Subject) -> bytes:
        values = subject.descriptors(self.extractor).values
        some = np.random.default_rng(len(values)).permutation(len(values))[: self.count]
        rows = np.hstack([values[some], uniforms(values, margins="rank")[some]])
        return rows.astype(np.float32).tobytes()
