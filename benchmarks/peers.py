"""What a user would assemble without coms-viz. Usage: peers.py fisher|sift|decode DATASET"""

import json
import sys
from pathlib import Path

import cv2
import numpy as np
from joblib import Parallel, delayed


def dense_sift(path):
    cv2.setNumThreads(1)
    image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    height, width = image.shape
    grid = [
        cv2.KeyPoint(x, y, cell / 1.5, 0)
        for cell in (4, 8)
        for y in range(2 * cell, height - 2 * cell + 1, 4)
        for x in range(2 * cell, width - 2 * cell + 1, 4)
    ]
    return cv2.SIFT.create().compute(image, grid)[1]


def fisher(paths):
    """Dense SIFT, PCA to 64, Fisher vectors of 64 Gaussians and a linear SVM."""
    from skimage.feature import fisher_vector, learn_gmm
    from sklearn.decomposition import PCA
    from sklearn.metrics import balanced_accuracy_score
    from sklearn.svm import LinearSVC

    random, labels = np.random.default_rng(0), np.array([path.parent.name for path in paths])
    classes = [random.permutation(np.flatnonzero(labels == name)) for name in np.unique(labels)]
    train = np.concatenate([rows[: training_count(paths)] for rows in classes])
    test = np.setdiff1d(np.arange(len(paths)), train)
    sets = Parallel(-1)(delayed(dense_sift)(paths[row]) for row in train[::4])
    sample = np.vstack([random.permutation(own)[:250] for own in sets]).astype(float)
    pca = PCA(64).fit(sample)
    mixture = learn_gmm(
        pca.transform(sample), n_modes=64, gm_args={"covariance_type": "diag", "max_iter": 30}
    )

    def encode(path):
        return fisher_vector(pca.transform(dense_sift(path)), mixture, improved=True)

    vectors = np.array(Parallel(-1)(delayed(encode)(path) for path in paths))
    predicted = LinearSVC().fit(vectors[train], labels[train]).predict(vectors[test])
    return {"accuracy": balanced_accuracy_score(labels[test], predicted)}


def sift(paths):
    def count(path):
        return len(cv2.SIFT.create().detectAndCompute(cv2.imread(str(path), 0), None)[0])

    cv2.setNumThreads(1)
    return {"keypoints": sum(Parallel(-1, prefer="threads")(map(delayed(count), paths)))}


def decode(paths):
    """JPEGs at a quarter of their sides, which is the least that covers 720 × 720 pixels' area."""

    def height(path):
        return len(cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_4))

    return {"rows": sum(Parallel(-1, prefer="threads")(map(delayed(height), paths)))}


def training_count(paths):
    """100 images a class, or half of the smallest class."""
    return int(
        min(100, np.unique([path.parent.name for path in paths], return_counts=True)[1].min() // 2)
    )


def images_in(folder):
    return sorted(path for path in Path(folder).glob("*/*") if path.suffix in (".jpg", ".png"))


if __name__ == "__main__":
    work = {"fisher": fisher, "sift": sift, "decode": decode}[sys.argv[1]]
    print(json.dumps(work(images_in(sys.argv[2]))))
