"""How well Inspect and Search do. Usage: inspection.py DATASET ..."""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from benchmarks.peers import images_in
from benchmarks.timing import heading, row
from coms_viz.analysis.curation.inspection import inspect
from coms_viz.analysis.search.ranking import Index
from tests.pictures import load_corpus


def _cropped(image, left, top, right, bottom):
    height, width = image.shape[:2]
    return image[
        round(top * height) : round(bottom * height), round(left * width) : round(right * width)
    ]


COPIES = {
    "half size": lambda image: (
        cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
        90,
    ),
    "JPEG quality 30": lambda image: (image, 30),
    "10% cropped around": lambda image: (_cropped(image, 0.05, 0.05, 0.95, 0.95), 90),
    "10% cropped off two sides": lambda image: (_cropped(image, 0.1, 0, 1, 0.9), 90),
}
FLAWS = {
    "blurred": lambda image: cv2.GaussianBlur(image, (0, 0), max(image.shape) / 128),
    "dark": lambda image: image // 5,
    "blown-out": lambda image: cv2.convertScaleAbs(image, alpha=3, beta=60),
}


def planted(dataset):
    """The share of each kind of planted copy or flaw that is found."""
    paths = np.random.default_rng(0).permutation(images_in(dataset))
    each, kinds = min(50, len(paths) // 10), [*COPIES, *FLAWS]
    with tempfile.TemporaryDirectory() as folder:
        root, names = (
            Path(shutil.copytree(dataset, Path(folder, "set"), copy_function=shutil.copyfile)),
            {},
        )
        for number, path in enumerate(paths[: each * len(kinds)]):
            kind, name, image = (
                kinds[number % len(kinds)],
                f"{path.parent.name}/{path.name}",
                cv2.imread(str(path)),
            )
            (root / name).parent.chmod(0o755)
            image, quality = COPIES[kind](image) if kind in COPIES else (FLAWS[kind](image), 90)
            cv2.imwrite(
                str(root / (name + ".jpg" * (kind in COPIES))),
                image,
                (cv2.IMWRITE_JPEG_QUALITY, quality),
            )
            names.setdefault(kind, []).append(name)
        corpus = load_corpus(root)
        found = inspect(corpus.dataset, corpus)
    groups = [{finding.item.path for finding in group} for group in found.duplicates]
    flawed = {finding.item.path for finding in found.flawed}
    return {
        kind: np.mean(
            [
                any({name, name + ".jpg"} <= g for g in groups)
                if kind in COPIES
                else name in flawed
                for name in own
            ]
        )
        for kind, own in names.items()
    }


def flips_found(corpus):
    shares = []
    for seed in range(5):
        random, labels = np.random.default_rng(seed), corpus.labels.copy()
        flipped = random.choice(len(corpus), round(0.05 * len(corpus)), replace=False)
        labels[flipped] = (
            labels[flipped] + random.integers(1, len(corpus.classes), len(flipped))
        ) % len(corpus.classes)
        dataset = corpus.dataset.with_labels([(corpus.classes[label],) for label in labels])
        suspects = inspect(dataset, replace(corpus, dataset=dataset)).label_issues[: len(flipped)]
        shares.append(
            len({f.item.path for f in suspects} & {corpus.items[i].path for i in flipped})
            / len(flipped)
        )
    return f"{np.mean(shares):.1%} (least {min(shares):.1%})"


def measures(dataset):
    corpus = load_corpus(dataset)
    index, found = Index(corpus), inspect(corpus.dataset, corpus)
    distances = index.combine(index.by_part(corpus.vectors))
    np.fill_diagonal(distances, np.inf)
    precision = np.mean(corpus.labels[np.argsort(distances)[:, :10]] == corpus.labels[:, None])
    return {
        "Groups of copies, as it stands": len(found.duplicates),
        "Poor pictures, as it stands": len(found.flawed),
        **{f"Planted: {kind}": f"{share:.0%}" for kind, share in planted(dataset).items()},
        "5% flipped labels among that many suspects": flips_found(corpus),
        "Search, precision at 10": f"{precision:.3f}",
    }


if __name__ == "__main__":
    columns = [measures(dataset) for dataset in sys.argv[1:]]
    heading("Measure", *(Path(dataset).name for dataset in sys.argv[1:]))
    for name in columns[0]:
        row(name, *(column[name] for column in columns))
