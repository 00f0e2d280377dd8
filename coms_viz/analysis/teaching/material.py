"""What the lessons run on: the lecturer's photo and table, or else samples with their credits."""

import csv
from dataclasses import dataclass
from functools import cache

from coms_viz.analysis.tables.pairs import TablePair
from coms_viz.analysis.tables.shipped import SHIPPED
from coms_viz.analysis.tables.table import table_of
from coms_viz.analysis.teaching.photo import Photo
from coms_viz.arrays import Pixels
from coms_viz.locations import SAMPLE_SCENES, SAMPLES
from coms_viz.pipeline.api import load_image
from coms_viz.pipeline.presets import PRESETS, Preset

# Of the sample scenes: the one to recolour, the one to lend it marginals, and the one to describe.
STRIKING, LENDER, DESCRIBED = "desert/bwerner6.jpg", "snowy_mountain/sky8.jpg", "city/city6.jpg"


@dataclass(frozen=True, eq=False)
class Pictured:
    pixels: Pixels
    caption: str

    @classmethod
    def sample(cls, path: str) -> Pictured:
        return cls(load_image(SAMPLE_SCENES / path), credited(path))


@dataclass(frozen=True, eq=False)
class Tabled:
    pair: TablePair
    source: str

    @property
    def caption(self) -> str:
        subject = " and ".join(self.pair.names)
        change = f"{self.pair.change.capitalize()} of " if self.pair.change else ""
        return f"{change}{subject}. {self.source}"


@dataclass(frozen=True, eq=False)
class Material:
    photo: Photo
    described: Pictured
    recoloured: Pictured
    lender: Pictured
    table: Tabled
    on_table: bool  # whether the lessons that can do so use the table, and not the photo

    @classmethod
    def of(
        cls,
        picture: Pictured | None = None,
        table: Tabled | None = None,
        preset: Preset = PRESETS["paper"],
        lender: Pictured | None = None,
    ) -> Material:
        described, rates = picture or Pictured.sample(DESCRIBED), SHIPPED["rates"]
        usual = table_of(rates.file, rates.read()).returns().pair(*rates.pair)
        return cls(
            Photo(described.pixels, preset),
            described,
            picture or Pictured.sample(STRIKING),
            lender or Pictured.sample(LENDER),
            table or Tabled(usual, rates.credit),
            table is not None,
        )


@cache
def credited(path: str) -> str:
    """A sample scene's name, author and licence."""
    with (SAMPLES / "manifest.csv").open(encoding="utf-8") as file:
        row = next(row for row in csv.DictReader(file) if row["file"] == f"scenes/{path}")
    author, licence = row["credit"].partition(" (")[0], row["licence"]
    if version := licence.partition("CC-BY-SA-")[2]:
        licence = f"CC BY-SA {version}"
    return f"{path.rpartition('/')[2]}: {author}, {licence.replace('public-', 'public ')}."
