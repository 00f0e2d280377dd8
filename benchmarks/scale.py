"""Ten times the images, and 397 classes. Usage: scale.py DATASET"""

import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from benchmarks import interface
from benchmarks.peers import images_in
from benchmarks.timing import coms_viz, heading, row
from tests.servers import chromium

COPIES = 10


def altered_copies(dataset, target):
    """Each image, and nine copies that are cropped, turned a little and retoned."""
    random = np.random.default_rng(0)
    for path in images_in(dataset):
        image = cv2.imread(str(path))
        size = image.shape[1::-1]
        (target / path.parent.name).mkdir(parents=True, exist_ok=True)
        for copy in range(COPIES):
            centre = random.uniform(0.3, 0.7, 2) * size
            warp = cv2.getRotationMatrix2D(centre, random.uniform(-3, 3), random.uniform(1.03, 1.2))
            moved = cv2.warpAffine(image, warp, size, borderMode=cv2.BORDER_REFLECT)
            toned = cv2.convertScaleAbs(moved, alpha=random.uniform(0.85, 1.1))
            cv2.imwrite(
                str(target / path.parent.name / f"{path.stem}-{copy}.jpg"), toned if copy else image
            )
    return target


def commands(dataset, work):
    query = images_in(dataset)[0]
    steps = {
        "signatures": ("signatures", dataset, "-o", work / "signatures.npz"),
        "evaluate": ("evaluate", dataset),
        "inspect": ("inspect", dataset),
        "search": ("search", query, dataset),
    }
    return {
        name: coms_viz(*arguments, cache=work / dataset.name) for name, arguments in steps.items()
    }


def many_classes(large, work):
    """The same files, dealt into 397 classes: each a group of one class's source pictures."""
    paths = images_in(large)
    for index, path in enumerate(paths):
        folder = work / "many" / f"class {index // COPIES * 397 // (len(paths) // COPIES)}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{index}.jpg").symlink_to(path)
    return work / "many"


def pages(dataset, cache):
    heading("397 classes, signatures cached", "First visit, s", "A control, ms")
    with chromium() as browser, interface.our_server(dataset, COMS_VIZ_CACHE=str(cache)) as running:
        me = interface.visitor(browser, running.url)
        for path, control in (
            ("inspect", interface.press(me, "Cluster", "Doubtful labels", "Class")),
            ("classify", interface.pick(me, "Taken for")),
            ("classes?preset=dense", interface.pick(me, "Second dimension", 2)),
            ("search", lambda turn: me.cards("matches").nth(turn + 1).click()),
        ):
            started = time.perf_counter()
            me.open(path).page.evaluate("drawn.length = 0")
            row(
                path.partition("?")[0],
                f"{time.perf_counter() - started:.0f}",
                f"{interface.timed(me, control, 5)[1]:.0f}",
            )


def main(dataset):
    with tempfile.TemporaryDirectory() as folder:
        work, count = Path(folder), len(images_in(dataset))
        large = altered_copies(dataset, work / "images" / "large")
        small_runs, large_runs = commands(Path(dataset), work), commands(large, work)
        heading(
            "In turn, on one cache",
            f"{count:,} images, s",
            f"{COPIES * count:,}, s",
            "Ratio",
            "Peak, GB",
        )
        times = {
            name: (small_runs[name].seconds, run.seconds, run.megabytes)
            for name, run in large_runs.items()
        }
        times["all four"] = (
            *np.sum(list(times.values()), axis=0)[:2],
            max(t[2] for t in times.values()),
        )
        for name, (small, big, megabytes) in times.items():
            row(name, f"{small:.1f}", f"{big:.1f}", f"{big / small:.1f}", f"{megabytes / 1000:.1f}")
        small, big = (
            runs["evaluate"].answer["methods"]["coms"]["accuracy"]
            for runs in (small_runs, large_runs)
        )
        groups = [len(runs["inspect"].answer["duplicates"]) for runs in (small_runs, large_runs)]
        print(f"\nAccuracy: {small:.1%}, then {big:.1%}. Groups of copies: {groups}")
        pages(many_classes(large, work), work / large.name)


if __name__ == "__main__":
    main(sys.argv[1])
