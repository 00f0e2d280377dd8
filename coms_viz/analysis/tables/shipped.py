"""The sample tables, each with the view that shows it best."""

from dataclasses import dataclass

from coms_viz.locations import SAMPLES


@dataclass(frozen=True)
class Shipped:
    title: str
    file: str
    credit: str
    pair: tuple[str, str]
    change: str = "values"
    by: str = ""

    def read(self) -> bytes:
        return (SAMPLES / "tables" / self.file).read_bytes()


SHIPPED = {
    "rates": Shipped(
        "Euro exchange rates",
        "euro_exchange_rates.csv",
        "Source: European Central Bank, euro reference rates, 2019 to 2023.",
        ("AUD", "NZD"),
        change="returns",
    ),
    "weather": Shipped(
        "Seattle weather",
        "seattle_weather.csv",
        "NOAA, 2012 to 2015, public domain, as prepared for vega-datasets.",
        ("precipitation", "wind"),
    ),
    "penguins": Shipped(
        "Palmer penguins",
        "penguins.csv",
        "Gorman, Palmer Station LTER; Horst, Hill and Gorman's palmerpenguins; CC0.",
        ("bill_length_mm", "bill_depth_mm"),
        by="species",
    ),
}
