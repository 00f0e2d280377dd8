"""A large dataset made from a small one. Usage: collages.py DATASET TARGET IMAGES CLASSES

Each picture has three bands, cut at a random angle and zoom from photos of three source classes.
Its class is that triple. Class sizes have a long tail, as SUN's do.
"""

import sys
from functools import cache
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from benchmarks.peers import images_in

SIDE = 256


def class_sizes(images, classes):
    weights = 1 + 18 * np.linspace(0, 1, classes) ** 8
    return np.diff(np.rint(np.r_[0, weights.cumsum()] * images / weights.sum()).astype(int))


def collage(photos, random):
    picture = np.empty((SIDE, SIDE, 3), np.uint8)
    inner = random.uniform(-0.1, 0.1, 2) + np.array([1, 2]) / 3
    edges = [0, *np.rint(SIDE * inner).astype(int), SIDE]
    for photo, top, bottom in zip(photos, edges, edges[1:], strict=False):
        turn = cv2.getRotationMatrix2D((0, 0), random.uniform(-12, 12), random.uniform(1, 1.5))
        linear = turn[:, :2] * [random.choice([-1, 1]) * random.uniform(0.8, 1.25), 1]
        centre = random.uniform((0.35, 0.2), (0.65, 0.8)) * photo.shape[1::-1]
        warp = np.c_[linear, (SIDE / 2, (bottom - top) / 2) - linear @ centre]
        picture[top:bottom] = cv2.warpAffine(
            photo, warp, (SIDE, bottom - top), borderMode=cv2.BORDER_REFLECT
        )
    return picture


def build(dataset, target, images, classes, seed=0):
    random, read, sources = np.random.default_rng(seed), cache(cv2.imread), {}
    for path in images_in(dataset):
        sources.setdefault(path.parent.name, []).append(str(path))
    triples = random.permutation(list(product(sources, repeat=3)))[:classes]
    for triple, size in zip(triples, class_sizes(images, len(triples)), strict=True):
        (folder := Path(target, "-".join(triple))).mkdir(parents=True, exist_ok=True)
        for number in range(size):
            photos = [read(sources[name][random.integers(len(sources[name]))]) for name in triple]
            path = folder / f"{seed}-{number}.jpg"
            cv2.imwrite(str(path), collage(photos, random), (cv2.IMWRITE_JPEG_QUALITY, 90))
    return Path(target)


if __name__ == "__main__":
    build(sys.argv[1], sys.argv[2], *map(int, sys.argv[3:]))
