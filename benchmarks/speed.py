"""The speed table. Usage: speed.py DATASET [whole|photos|copula|interface|scale ...]"""

import os
import sys
import tempfile

import cv2
import numpy as np

from benchmarks import interface, peers, scale
from benchmarks.timing import coms_viz, heading, middle, row, run, seconds

REPEATS = 3


def whole(dataset):
    count = peers.training_count(peers.images_in(dataset))
    evaluate = ("evaluate", dataset, "--train-per-class", count, "--splits", 1)
    runs = {name: [] for name in ("fisher", "sift", "dense", "again", "reseeded", "paper")}
    for _ in range(REPEATS):
        with tempfile.TemporaryDirectory() as cache:
            runs["dense"].append(coms_viz(*evaluate, cache=cache))
            runs["again"].append(coms_viz(*evaluate, cache=cache))
            runs["reseeded"].append(coms_viz(*evaluate, "--seed", 1, cache=cache))
        runs["paper"].append(coms_viz(*evaluate, "--preset", "paper"))
        for peer in ("fisher", "sift"):
            runs[peer].append(run("benchmarks.peers", peer, dataset))
    best = {name: middle(own) for name, own in runs.items()}
    heading("Folder to accuracy", "Peer", "Peer, s", "Ours, s", "Times as fast")
    for title, ours, peer, described in (
        ("`dense`, empty cache", "dense", "fisher", "Dense SIFT and Fisher vectors"),
        ("`paper`, empty cache", "paper", "sift", "`SIFT.detectAndCompute` alone"),
        ("`dense`, the same again", "again", "dense", "Our cold run"),
        ("`dense`, cached, another seed", "reseeded", "dense", "Our cold run"),
    ):
        theirs, own = best[peer].seconds, best[ours].seconds
        row(title, described, f"{theirs:.1f}", f"{own:.1f}", f"{theirs / own:.1f}")
    accuracy = best["dense"].answer["methods"]["coms"]["accuracy"]
    print(f"\nAccuracy: ours {accuracy:.1%}, the peer's {best['fisher'].answer['accuracy']:.1%}")


def copula(_):
    import pyvinecopulib
    from scipy import special, stats

    from coms_viz import GaussianCopula

    random = np.random.default_rng(0)
    skewed = np.exp(random.normal(size=(7000, 70)) @ random.normal(size=(70, 70)) / 8)
    heading(
        "Copula fit, 7,000 × 70", "Faster peer, ms", "Ours, ms", "Times as fast", "Largest gap in R"
    )
    for sample, margins in ((skewed.astype(np.float32), "rank"), (skewed, "rank"), (skewed, "kde")):

        def by_scipy(sample=sample):
            return np.corrcoef(special.ndtri(stats.rankdata(sample, axis=0) / 7001).T)

        def by_vine():
            return np.corrcoef(special.ndtri(pyvinecopulib.to_pseudo_obs(skewed)).T)

        def ours(sample=sample, margins=margins):
            return GaussianCopula.fit(sample, margins=margins).correlation

        own, peer = seconds(ours, 51), min(seconds(by_scipy, 15), seconds(by_vine, 15))
        gap = np.abs(ours() - by_scipy()).max()
        row(
            f"{sample.dtype}, {margins}",
            f"{1000 * peer:.1f}",
            f"{1000 * own:.1f}",
            f"{peer / own:.1f}",
            f"{gap:.0e}",
        )


def photos(dataset, count=200):
    random = np.random.default_rng(0)
    grain = random.integers(0, 12, (3000, 4000, 1), np.uint8).repeat(3, axis=2)
    with tempfile.TemporaryDirectory() as folder:
        os.mkdir(album := f"{folder}/album")
        for number, path in enumerate(peers.images_in(dataset)[:count]):
            large = cv2.add(cv2.resize(cv2.imread(str(path)), (4000, 3000)), grain)
            cv2.imwrite(f"{album}/{number}.jpg", large, (cv2.IMWRITE_JPEG_QUALITY, 92))
        peer = run("benchmarks.peers", "decode", folder).seconds
        ours = coms_viz("signatures", album, "-o", f"{folder}/out.npz").seconds
    heading("12-megapixel JPEGs", "Reduced decoding, s", "Signatures, s", "Ratio")
    row(count, f"{peer:.1f}", f"{ours:.1f}", f"{ours / peer:.1f}")


PARTS = {"whole": whole, "photos": photos, "copula": copula}
PARTS |= {"interface": interface.main, "scale": scale.main}

if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        PARTS[part](os.path.abspath(sys.argv[1]))
