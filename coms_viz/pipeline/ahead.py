"""What the launcher does for the app before anyone visits it."""

from pathlib import Path

from coms_viz.data.dataset import Dataset, scan
from coms_viz.pipeline import workers

listings: dict[Path, Dataset] = {}  # each is taken by the first page that needs it


def prepare(location: Path) -> None:
    workers.lower_priority()
    workers.warm_up("coms_viz.pipeline.corpus")
    listings[location.resolve()] = scan(location)
