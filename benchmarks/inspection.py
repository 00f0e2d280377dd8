"""What Inspect misses, and what it reports on clean data. `--help` lists the arguments.

Thresholds are chosen with --choosing, which reads only every second file. Without it, whatever is
planted or flipped comes from the other files.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.peers import images_in
from benchmarks.timing import coms_viz, heading, row
from coms_viz.analysis.curation.copies import find_copies, part_whole_classes
from coms_viz.analysis.curation.flaws import find_flaws
from coms_viz.analysis.curation.inspection import inspect
from coms_viz.analysis.curation.label_issues import held_out_classifier
from coms_viz.analysis.curation.links import find_links
from coms_viz.analysis.search.ranking import Index
from coms_viz.data import images
from coms_viz.data.files import natural_key
from coms_viz.pipeline.corpus import picture_facts
from coms_viz.pipeline.loading import open_dataset
from coms_viz.progress import silent
from tests import altered, synthetic
from tests.pictures import encode, load_corpus, write_folder


class Trial:
    """One dataset: the files that are read, and those that may be altered."""

    def __init__(self, folder, options):
        self.options, self.random = options, np.random.default_rng(int(options.choosing))
        paths = {f"{p.parent.name}/{p.name}": p for p in images_in(folder)}
        names = list(paths)
        self.paths = {name: paths[name] for name in names[:: 1 + options.choosing]}
        self.targets = self.random.permutation(names[1 - options.choosing :: 2]).tolist()

    def pixels(self, name):
        return images.decode(self.paths[name].read_bytes()).pixels

    @contextmanager
    def planted(self, pictures):
        with written({name: path.read_bytes() for name, path in self.paths.items()}) as root:
            yield write_folder(root, {name: jpeg(own) for name, own in pictures.items()})

    def inspected(self, root):
        corpus = load_corpus(root, self.options.preset)
        return inspect(corpus.dataset, corpus)

    def dealt(self, kinds, share):
        """Up to 50 targets for each kind of alteration, and `share` of the dataset at most."""
        each = max(1, min(50, int(share * len(self.paths) / len(kinds))))
        return {kind: self.targets[n :: len(kinds)][:each] for n, kind in enumerate(kinds)}


@contextmanager
def written(files):
    with tempfile.TemporaryDirectory() as folder:
        yield write_folder(Path(folder), files)


def jpeg(pixels):
    return images.jpeg(np.ascontiguousarray(pixels), 90)


def unaltered(trial):
    with trial.planted({}) as root:
        found = trial.inspected(root)
    corpus, index = found.corpus, Index(found.corpus)
    yield "Images", len(corpus)
    for kind in ("Doubtful labels", "Outliers", "Poor pictures"):
        yield kind, f"{len(found.by_kind[kind])} ({len(found.by_kind[kind]) / len(corpus):.1%})"
    yield "Groups of copies", len(found.duplicates)
    yield "Groups of look-alikes", len(found.lookalikes)
    distances = index.combine(index.by_part(corpus.vectors))
    np.fill_diagonal(distances, np.inf)
    same = corpus.labels[np.argsort(distances)[:, :10]] == corpus.labels[:, None]
    yield "Search, precision at 10", f"{same.mean():.3f}"


def copies(trial):
    dealt = trial.dealt(altered.COPIES, 0.5)
    pictures = {
        f"{name}.jpg": altered.COPIES[kind](trial.pixels(name), trial.random)
        for kind, names in dealt.items()
        for name in names
    }
    with trial.planted(pictures) as root:
        corpus = load_corpus(root, trial.options.preset)
        found = find_copies(corpus)
    rows = {item.path: number for number, item in enumerate(corpus.items)}
    for kind, names in dealt.items():
        hits = sum(found.kept[rows[name]] == found.kept[rows[f"{name}.jpg"]] for name in names)
        yield f"Copies: {kind}", f"{hits} of {len(names)}"


def flaws(trial):
    for kind, spoil in altered.FLAWS.items():
        names = trial.dealt([kind], 0.1)[kind]
        with trial.planted({n: spoil(trial.pixels(n), trial.random) for n in names}) as root:
            dataset = open_dataset(root)
            poor = {dataset.items[row].path for row, *_ in find_flaws(picture_facts(dataset))}
        yield f"Poor: {kind}", f"{len(poor & set(names))} of {len(names)}"


def labels(trial):
    """Precision, recall and F1 with 5% of the labels flipped, pooled over three draws."""
    from cleanlab.filter import find_label_issues

    with trial.planted({}) as root:
        corpus = load_corpus(root, trial.options.preset)
        count, copies = len(corpus.classes), find_copies(corpus)
        means = [corpus.vectors[own].mean(axis=0, dtype=np.float32) for own in corpus.members.T]
        nearest = np.argsort(cdist(means, means))[:, 1]
        targets = np.flatnonzero(np.isin([item.path for item in corpus.items], trial.targets))
        for way in ("at random", "to the nearest class"):
            truth, ours, peer = [], [], []
            for _ in range(3):
                given = corpus.labels.copy()
                rows = trial.random.choice(targets, round(0.05 * len(corpus)), replace=False)
                shifted = (given[rows] + trial.random.integers(1, count, len(rows))) % count
                given[rows] = shifted if way == "at random" else nearest[given[rows]]
                dataset = corpus.dataset.with_labels([(corpus.classes[k],) for k in given])
                flipped = replace(corpus, dataset=dataset)
                groups = part_whole_classes(flipped, copies)[0]
                chances = held_out_classifier(corpus.parts).fit(corpus.vectors, given, groups)
                truth.append(given != corpus.labels)
                ours.append(inspect(dataset, flipped).has_label_issue)
                peer.append(find_label_issues(given, chances.held_out_probabilities_, n_jobs=1))
            for name, listed in (("", ours), (", cleanlab", peer)):
                hits, said, wrong = np.sum(np.array(listed) & truth), np.sum(listed), np.sum(truth)
                scores = hits / max(said, 1), hits / wrong, 2 * hits / (said + wrong)
                yield f"Flipped {way}{name}", " / ".join(f"{score:.2f}" for score in scores)


def foreign(trial):
    """Two pictures of another dataset in each class, four times over."""
    classes = sorted({name.partition("/")[0] for name in trial.paths})
    for folder in trial.options.foreign:
        other, hits, planted = Trial(folder, trial.options), 0, 0
        for draw in range(4):
            places = [f"{name}/foreign{n}.jpg" for name in classes for n in range(2)]
            pictures = dict(zip(places, map(other.pixels, other.targets[draw::4]), strict=False))
            with trial.planted(pictures) as root:
                found = trial.inspected(root)
            hits += sum(f.item.path in pictures for f in found.outliers + found.label_issues)
            planted += len(pictures)
        yield f"Foreign, from {folder.name}", f"{hits} of {planted}"


def leaks(trial):
    """Accuracy on labels that mean nothing, where chance is 25%, over three sets of 16 photos."""
    for make in (altered.burst, altered.augmented):
        accuracies, whole = [], 0
        for draw in range(3):
            files = {
                f"{number % 4}/{number}-{n}.jpg": jpeg(version)
                for number, name in enumerate(trial.targets[draw::3][:16])
                for n, version in enumerate(make(trial.pixels(name), trial.random))
            }
            with written(files) as root:
                cache = os.environ.get("COMS_VIZ_CACHE")
                methods = coms_viz("evaluate", root, cache=cache).answer["methods"]
                sizes = [len(rows) for rows in find_copies(load_corpus(root)).groups]
            accuracies.append(methods["coms"]["accuracy"])
            whole += sizes.count(len(files) // 16)
        yield f"Random labels, {make.__name__}", f"{np.mean(accuracies):.0%} ({whole} of 48 whole)"


def cost(trial):
    """Processor time of the command with an empty cache, over that of another checkout."""
    if not trial.options.baseline:
        return
    spent = []
    with trial.planted({}) as root:
        for code in (Path(__file__).parents[1], trial.options.baseline):
            with tempfile.TemporaryDirectory() as cache:
                settings = os.environ | {"COMS_VIZ_CACHE": cache, "PYTHONPATH": str(code)}
                command, before = [sys.executable, "-m", "coms_viz", "inspect", root], os.times()
                subprocess.run(command, cwd=code, env=settings, capture_output=True, check=True)
                spent.append(sum(os.times()[2:4]) - sum(before[2:4]))
    yield "Cost", f"{spent[0] / spent[1]:.2f}× ({spent[0]:.1f} s against {spent[1]:.1f} s)"


def views(folder):
    """Objects with two views that are called copies. Files are named by their angle, 5° apart."""
    corpus = load_corpus(folder)
    order = sorted(range(len(corpus)), key=lambda row: natural_key(corpus.items[row].path))
    angle, widest = 5 * np.argsort(order), {}
    for rows in find_copies(corpus).duplicates:
        for a, b in combinations(rows, 2):
            label = corpus.items[a].label
            widest[label] = max(widest.get(label, 0), int(abs(angle[a] - angle[b])))
    print(f"\nThe widest angle between views called copies, in {folder.name}: {widest or 'none'}")


def scale(trial, count):
    """Linking `count` pictures, each a blend of three bent photos, with 200 crops among them."""
    random, names = trial.random, trial.targets[:1000]
    photos = [images.resize(trial.pixels(name), 200, 200) for name in names]
    grid = np.moveaxis(np.indices((160, 160), np.float32), 0, -1) + 20
    with written({}) as root:
        for number in range(count):
            layers = []
            for chosen in random.integers(len(photos), size=3):
                bend = images.resize(random.normal(0, 12, (6, 6, 2)).astype(np.float32), 160, 160)
                layers.append(cv2.remap(photos[chosen], grid + bend, None, cv2.INTER_LINEAR) // 3)
            blend = sum(layers)
            (root / f"{number}.jpg").write_bytes(jpeg(blend))
            if number < 200:
                crop = altered.COPIES["cropped to half the area"](blend, random)
                (root / f"{number}.crop.jpg").write_bytes(jpeg(crop))
        dataset, started = open_dataset(root), time.perf_counter()
        own = time.process_time()
        links = find_links(dataset, silent)
    spent = time.perf_counter() - started, time.process_time() - own
    sources = [item.name.partition(".")[0] for item in dataset.items]
    hits = sum(sources[link.first] == sources[link.second] for link in links)
    row(f"{count:,}", *(f"{1000 * s / count:.1f}" for s in spent), hits, len(links) - hits)


def made_up(root, seed):
    """A folder of 120 pictures in four classes, for each kind of synthetic picture."""
    random = np.random.default_rng(seed)
    for name, make in synthetic.MAKERS.items():
        files = {f"{n % 4}/{n:03}.png": encode(make(random, n % 4), "PNG") for n in range(120)}
        yield write_folder(root / name, files)


MEASURES = {f.__name__: f for f in (unaltered, copies, flaws, labels, foreign, leaks, cost)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", type=Path)
    parser.add_argument("--only", nargs="*", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--synthetic", action="store_true", help="add five made-up datasets")
    parser.add_argument(
        "--foreign", nargs="+", type=Path, default=[], help="datasets to plant from"
    )
    parser.add_argument("--views", type=Path, help="objects on a turntable, such as COIL's")
    parser.add_argument("--baseline", type=Path, help="a checkout to compare the cost with")
    parser.add_argument("--scale", nargs="+", type=int, default=[], help="numbers of pictures")
    parser.add_argument("--preset", default="dense")
    parser.add_argument("--choosing", action="store_true")
    given = parser.parse_args()
    with written({}) as scratch:
        folders = list(given.datasets)
        folders += made_up(scratch, int(given.choosing)) if given.synthetic else ()
        heading("Measure", *(folder.name for folder in folders))
        for measure in given.only if folders else ():
            columns = [dict(MEASURES[measure](Trial(folder, given))) for folder in folders]
            for title in columns[0]:
                row(title, *(column[title] for column in columns))
    if given.views:
        views(given.views)
    if given.scale:
        heading("Pictures", "ms each", "Of it, in the main process", "Crops of 200", "Other links")
    for count in given.scale:
        scale(Trial(given.datasets[0], given), count)
