"""How many decisions it takes to label a dataset from nothing. Usage: labelling.py DATASET [PRESET]

The dataset's own labels play the user, and are hidden from all else. A picture counts as right if
its label, or else its suggestion, is its true class.
"""

import sys

import numpy as np

from benchmarks.timing import heading, row
from coms_viz.analysis.curation import naming
from coms_viz.analysis.search.atlas import make_atlas
from tests.pictures import load_corpus

GOALS = (0.8, 0.9)
LAG = 6  # answers between two fits, as the browser holds that many cards
SEEDS = 5


def named_clusters(points, clusters, truth):
    """Each cluster is one decision. It is named if all but one of its examples agree."""
    labels, offered = np.full(len(truth), -1), naming.cluster_examples(points, clusters)
    for rows in offered.values():
        votes = np.bincount(truth[rows])
        if votes.max() >= len(rows) - 1:
            labels[rows] = votes.argmax()
    return labels, len(offered)


def decisions_to_goals(points, truth, labels, decisions, random=None):
    """The next pictures are the least sure, or else those that `random` draws."""
    labels, reached = labels.copy(), {}
    while len(reached) < len(GOALS) and len(free := np.flatnonzero(labels < 0)):
        classes, numbers = np.unique(np.r_[-1, labels], return_inverse=True)
        if len(classes) > 2:
            scores = naming.class_scores(points, numbers[1:] - 1)
            right = np.where(labels < 0, classes[1:][scores.argmax(axis=1)], labels) == truth
            reached = {goal: decisions for goal in GOALS if right.mean() >= goal} | reached
            free = naming.least_sure_first(scores, free)
        if random or len(classes) <= 2:
            free = (random or np.random.default_rng(0)).permutation(free)
        labels[free[:LAG]] = truth[free[:LAG]]
        decisions += len(free[:LAG])
    return [reached.get(goal, decisions) for goal in GOALS]


if __name__ == "__main__":
    corpus = load_corpus(*sys.argv[1:3])
    points, truth = naming.points_of(corpus), corpus.labels
    named = named_clusters(points, make_atlas(corpus).clusters, truth)
    heading(f"Decisions to label {len(truth):,} pictures", *(f"{g:.0%} right" for g in GOALS))
    row(
        f"Go through {named[1]} clusters, then least sure first",
        *decisions_to_goals(points, truth, *named),
    )
    for title, start in (("The clusters", named), ("No clusters", (np.full(len(truth), -1), 0))):
        runs = np.array(
            [
                decisions_to_goals(points, truth, *start, np.random.default_rng(seed))
                for seed in range(SEEDS)
            ]
        )
        spans = (f"{np.median(own):.0f} ({own.min()} to {own.max()})" for own in runs.T)
        row(f"{title}, then at random, with the rest suggested", *spans)
    row("At random, with nothing suggested", *(int(np.ceil(goal * len(truth))) for goal in GOALS))
