"""Each dimension's face and name, found from what its basis does to the sample photos."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from coms_viz.arrays import Array, Indices, Matrix, Pixels
from coms_viz.data import images
from coms_viz.data.dataset import scan
from coms_viz.features.basis import SHIPPED
from coms_viz.features.descriptors import Extractor, Spots
from coms_viz.features.looks import (
    LOOKS,
    SHAPES,
    SIDE,
    Look,
    cut_patches,
    lab,
    measure_looks,
    shapes,
)
from coms_viz.locations import SAMPLE_SCENES

TRUE_ENOUGH = 0.65  # the correlation with a look from which a dimension is named after it
_PER_PICTURE = 80
_DRAWABLE = 0.6  # the correlation with its mean patch from which that patch stands for a dimension

# What is measured outright has a name of its own; these are its comparatives.
_COMPARATIVES = {
    "lightness": ("darker", "brighter"),
    "green to red": ("greener", "redder"),
    "blue to yellow": ("bluer", "yellower"),
    "redder above": ("redder at the bottom", "redder at the top"),
    "yellower above": ("yellower at the bottom", "yellower at the top"),
    "spread of green to red": ("more even in red and green", "more mixed in red and green"),
    "spread of blue to yellow": ("more even in blue and yellow", "more mixed in blue and yellow"),
    "contrast": ("lower in contrast", "higher in contrast"),
    "height in the photo": ("lower in the photo", "higher in the photo"),
    "distance from the centre line": ("nearer the centre line", "further from the centre line"),
    "patch size": ("smaller", "larger"),
}
PLAIN = ("lightness", "green to red", "blue to yellow", "height in the photo", "patch size")


@dataclass(frozen=True, eq=False)
class Dimension:
    number: int  # from 1
    words: str  # empty where no name is true
    less: str  # these two complete "these patches are…"
    more: str
    picture: Pixels  # its low end beside its high end

    @property
    def name(self) -> str:
        return f"{self.words} ({self.number})" if self.words else f"dimension {self.number}"

    @cached_property
    def face(self) -> bytes:
        return images.jpeg(self.picture)


@lru_cache(maxsize=16)
def dimensions_of(extractor: Extractor) -> tuple[Dimension, ...]:
    """The descriptor's own dimensions, then those of PLAIN that it lacks."""
    if extractor.basis:
        pictures, looks = portray(
            extractor, (i.picture().pixels for i in scan(SAMPLE_SCENES).items)
        )
    else:
        with np.load(SHIPPED / f"{extractor.basis_name}-faces.npz") as stored:
            sheet, looks = (
                images.decode(stored["pictures"].tobytes(), area=10**7).pixels,
                stored["looks"],
            )
        pictures = sheet.reshape(len(looks), 2 * SIDE, -1, 3).copy()
    pictures[:, :, 2 * SIDE - 1 : 2 * SIDE + 1] = 255  # parts the two ends
    measured = [*extractor.added_names, *lacking(extractor)]
    chosen = np.r_[: extractor.dimensions, -len(measured) : 0]
    return tuple(
        _dimension(number, name, int(looks[index]), pictures[index])
        for number, (index, name) in enumerate(
            zip(chosen, [""] * extractor.dimensions + measured, strict=True), 1
        )
    )


def names_of(extractor: Extractor) -> tuple[str, ...]:
    """Of the descriptor's own dimensions."""
    return tuple(own.name for own in dimensions_of(extractor)[: len(extractor.space)])


def lacking(extractor: Extractor) -> list[str]:
    return [name for name in PLAIN if name not in extractor.added_names]


def plain_values(extractor: Extractor, patches: Array, spots: Spots) -> Matrix:
    """The dimensions that it lacks, for patches that it has found. They are in no signature."""
    colours = lab(patches).mean(axis=(1, 2)) / 255 - 0.5
    columns = np.c_[colours, 0.5 - spots.y, spots.radius]
    return columns[:, [PLAIN.index(name) for name in lacking(extractor)]]


def portray(extractor: Extractor, pictures: Iterable[Pixels]) -> tuple[Array, Indices]:
    """Each dimension's picture; and its look, counted from 1, negative if reversed, or else 0."""
    random, found = np.random.default_rng(0), []
    for pixels in pictures:
        every = extractor.describe(pixels)
        some = every[random.permutation(len(every))[:_PER_PICTURE]]
        patches = cut_patches(pixels, some.spots)
        values = np.c_[some.values, plain_values(extractor, patches, some.spots)]
        found.append((patches, values, measure_looks(patches, some.spots)))
    patches, values, looks = map(np.concatenate, zip(*found, strict=True))
    shape = shapes(patches).reshape(len(patches), -1)
    named = name_by_looks(values, looks, extractor.dimensions)
    pairs = zip(_standard(values).T, np.abs(named) <= SHAPES, strict=True)
    return np.array([_face(patches, shape, *pair) for pair in pairs]), named


def name_by_looks(values: Matrix, looks: Matrix, count: int) -> Indices:
    """The strongest matches first, so that no look names two of the first `count` dimensions."""
    links = _standard(values[:, :count]).T @ _standard(looks) / len(values)
    named = np.zeros(values.shape[1], int)
    while np.abs(links).max() >= TRUE_ENOUGH:
        dimension, look = np.unravel_index(np.abs(links).argmax(), links.shape)
        named[dimension] = np.sign(links[dimension, look]) * (look + 1)
        links[dimension], links[:, look] = 0, 0
    return named


def save_faces(extractor: Extractor, pictures: Sequence[Pixels]) -> None:
    faces, looks = portray(extractor, pictures)
    sheet = np.frombuffer(images.jpeg(faces.reshape(-1, *faces.shape[2:])), np.uint8)
    np.savez(SHIPPED / f"{extractor.basis_name}-faces.npz", pictures=sheet, looks=looks)


def _dimension(number: int, measured: str, look: int, picture: Pixels) -> Dimension:
    if measured:
        return Dimension(number, measured, *_COMPARATIVES[measured], picture)
    if look:
        own: Look = LOOKS[look - 1] if look > 0 else -LOOKS[-look - 1]
        return Dimension(number, own.name, own.less, own.more, picture)
    return Dimension(
        number, "", f"lower in dimension {number}", f"higher in dimension {number}", picture
    )


def _face(patches: Array, shape: Matrix, values: Array, drawn: bool) -> Pixels:
    """The mean patch, weighted by the dimension, where that is what it measures; else real ones."""
    mean = values @ shape
    if drawn and mean.any() and np.corrcoef(shape @ mean, values)[0, 1] >= _DRAWABLE:
        mean = images.resize((mean / np.abs(mean).max()).reshape(SIDE, SIDE), 2 * SIDE, 2 * SIDE)
        return np.dstack([np.hstack([-mean, mean]).clip(-1, 1) * 120 + 128] * 3).astype(np.uint8)
    order = np.argsort(values, kind="stable")
    spaced = np.arange(4) * (len(order) // 300)  # the very last ones are often all of one photo
    low, high = (patches[own[spaced]].reshape(2, 2, SIDE, SIDE, 3) for own in (order, order[::-1]))
    return np.vstack([np.hstack([*low[row], *high[row]]) for row in range(2)])


def _standard(values: Matrix) -> Matrix:
    return ((values - values.mean(axis=0)) / (values.std(axis=0) + 1e-9)).astype(np.float32)
