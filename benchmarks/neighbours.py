"""Our neighbour searches and map beside libraries', with recall. Usage: neighbours.py DATASET"""

import sys
import time

import faiss
import numpy as np
import openTSNE
from scipy.spatial import KDTree

from benchmarks.timing import heading, row
from coms_viz.analysis.curation.fingerprints import fingerprints_of
from coms_viz.analysis.search import neighbours
from coms_viz.analysis.search.atlas import places_of
from coms_viz.analysis.search.geometry import Geometry
from coms_viz.progress import silent
from coms_viz.signatures.kernels import squared_distances, widen
from tests.pictures import load_corpus

ASKED = 1000


def timed(call):
    started = time.perf_counter()
    return call(), f"{time.perf_counter() - started:.1f}"


def by_faiss(points, kind, count, probes=1):
    index = faiss.index_factory(points.shape[1], kind)
    index.train(points[:: len(points) // 60_000 + 1])
    index.add(points)
    faiss.ParameterSpace().set_index_parameter(
        index, "nprobe" if "IVF" in kind else "efSearch", probes
    )
    return index.search(points, count)[1]


def keypoints(corpus):
    """Recall of each keypoint's nearest in another picture, where that is a close match."""
    prints = fingerprints_of(corpus.dataset, silent)
    points, owners = widen(prints.descriptors), prints.owners
    asked = np.arange(0, len(points), len(points) // (3 * ASKED))
    gaps, truth = faiss.knn(points[asked], points, 8)
    first = (owners[truth] != owners[asked, None]).argmax(axis=1)
    gaps, truth = (own[np.arange(len(asked)), first] for own in (gaps, truth))
    asked, truth = (own[gaps <= np.quantile(gaps, 0.1)] for own in (asked, truth))
    heading(f"The closest tenth of {len(points):,} keypoints' matches", "Seconds", "Recall")
    (low, high, _), taken = timed(
        lambda: neighbours.nearest_in_forest(prints.descriptors, owners, 2)
    )
    pairs = np.minimum(asked, truth) * len(points) + np.maximum(asked, truth)
    row("Ours", taken, f"{np.isin(pairs, low * len(points) + high).mean():.2f}")
    cells = int(len(points) ** 0.5 * 2)
    for kind, probes in ((f"IVF{cells},Flat", 1), (f"IVF{cells},Flat", 3), ("HNSW8", 16)):
        found, taken = timed(lambda k=kind, p=probes: by_faiss(points, k, 4, p))
        hits = (found[asked] == truth[:, None]).any(1) | (found[truth] == asked[:, None]).any(1)
        row(f"Faiss {kind}, {probes}", taken, f"{hits.mean():.2f}")


def signatures(corpus):
    asked = np.arange(0, len(corpus), len(corpus) // ASKED)
    truth = np.argsort(squared_distances(corpus.vectors[asked], corpus.vectors))[:, 1:11]
    heading(f"The ten nearest of {len(corpus):,} signatures", "Seconds", "Recall")
    for name, search in (
        ("Ours", lambda: neighbours.nearest(corpus.vectors, 10, limit=0)[0]),
        (
            "Faiss IVF",
            lambda: by_faiss(widen(corpus.vectors), f"IVF{len(corpus) // 200},Flat", 11, 4),
        ),
    ):
        found, taken = timed(search)
        row(name, taken, f"{recall(found[asked], truth):.2f}")


def atlas(corpus):
    points = Geometry(corpus).compressed()[corpus.by_content]
    truth = faiss.knn(points[-ASKED:], points, 11)[1][:, 1:]
    heading(f"A map of {len(corpus):,}", "Seconds", "Ten nearest among the map's nearest 1%")
    for name, draw in (
        ("Ours", lambda: places_of(points)),
        ("openTSNE", lambda: np.array(openTSNE.TSNE(n_jobs=-1, n_iter=250).fit(points))),
    ):
        places, taken = timed(draw)
        found = KDTree(places).query(places[-ASKED:], len(places) // 100)[1]
        row(name, taken, f"{recall(found, truth):.2f}")


def recall(found, truth):
    return (found[:, :, None] == truth[:, None]).any(axis=1).mean()


if __name__ == "__main__":
    for part in (keypoints, signatures, atlas):
        part(load_corpus(sys.argv[1]))
