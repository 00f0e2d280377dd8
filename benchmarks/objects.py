"""The second paper's tables, and their times. Usage: objects.py DATASET"""

import sys
import tempfile
from pathlib import Path

import cv2

from benchmarks.timing import coms_viz, heading, row
from tests.pictures import BOX, BOX_SCENE

if __name__ == "__main__":
    dataset = sys.argv[1]
    rows = coms_viz("objects", dataset, "--views", 4, "--tables").answer["tables"]
    heading(*rows[0])
    for entry in rows:
        row(*(entry.get(column) or "" for column in rows[0]))
    heading("Default model, whole process", "Accuracy", "Seconds")
    for title, options in (("All views", ()), ("All views, no colour", ("--no-colour",))):
        run = coms_viz("objects", dataset, *options)
        row(title, f"{run.answer['accuracy']:.1%}", f"{run.seconds:.1f}")
    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder, "scene.png")
        cv2.imwrite(str(scene), cv2.resize(cv2.imread(str(BOX_SCENE)), (640, 480)))
        row(
            "Locating the box in a 640 × 480 scene",
            "",
            f"{coms_viz('locate', BOX, scene).seconds:.1f}",
        )
