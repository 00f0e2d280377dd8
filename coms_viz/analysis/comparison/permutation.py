"""Do two samples of pictures differ? A permutation test on their signatures and their traits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from coms_viz.arrays import Indices, Mask, Matrix, Vector
from coms_viz.copula.marginals import normal_scores
from coms_viz.features.traits import TRAITS
from coms_viz.signatures.encoder import Part
from coms_viz.signatures.kernels import widen
from coms_viz.signatures.least_squares import solve_kernel
from coms_viz.signatures.methods import select

LEVEL, POWER = 0.05, 0.8
SHUFFLES = 999
_RIDGE = 0.3
_OFFSET = 10  # the prior variance of a stratum's own bias: enough to leave it free
# How the level is shared out. A slight change of tone shows in few traits and nowhere else, so
# those get most. A change of structure is seldom near the limit, and needs little.
_PART_WEIGHT = 3
_WEIGHTS = np.array(
    [24 if t.name == "brightness" else 8 if t.topic in ("red", "yellow") else 1 for t in TRAITS]
)


@dataclass(frozen=True, eq=False)
class Sample:
    """Pictures of two groups. Two rows share a unit if they show one thing, once in each group."""

    vectors: Matrix
    parts: Sequence[Part]
    traits: Matrix
    second: Mask
    units: Indices

    def __getitem__(self, rows: Indices | Mask) -> Sample:
        arrays = ("vectors", "traits", "second", "units")
        return replace(self, **{name: getattr(self, name)[rows] for name in arrays})

    @property
    def counts(self) -> tuple[int, int]:
        return int((~self.second).sum()), int(self.second.sum())


@dataclass(frozen=True)
class Share:
    """What one part of the signature says by itself."""

    p_value: float
    auc: float
    share: float  # of the variance between the groups that the parts explain


@dataclass(frozen=True, eq=False)
class Outcome:
    p_value: float
    auc: float
    parts: dict[str, Share]
    scores: Vector  # how like the second group each picture is, judged without it
    trait_z: Vector  # positive where the second group has more
    trait_p: Vector  # corrected for all that was tried
    visible: float  # the AUC of a single trait that would be found with chance POWER

    def among(self, tries: int) -> Outcome:
        """Corrected for being one of several comparisons (Bonferroni)."""
        parts = {k: replace(v, p_value=min(v.p_value * tries, 1.0)) for k, v in self.parts.items()}
        p_value, trait_p = min(self.p_value * tries, 1.0), np.minimum(self.trait_p * tries, 1)
        return replace(self, p_value=p_value, parts=parts, trait_p=trait_p)


def permutation_test(sample: Sample, strata: Indices | None = None) -> Outcome:
    """Groups are shuffled within `strata`, and within each unit that is in both.

    A part's statistic is how well a ridge classifier tells left-out pictures apart, and a trait's
    is the gap in its normal scores. The largest of all is referred to its own distribution over
    the shuffles (Westfall and Young), which corrects for their number.
    """
    strata = _numbered(np.zeros(len(sample.second)) if strata is None else strata)
    units = _numbered(sample.units)
    targets = _centred(_shuffled(sample.second, strata, units), strata)
    traits = _centred(normal_scores(sample.traits, margins="rank"), strata)
    same = np.float32(_OFFSET) * (strata[:, None] == strata)

    def held_out(gram: Matrix, wanted: Matrix) -> Matrix:
        scores = solve_kernel(gram + same, wanted, _RIDGE, units)[1]
        # Leaving a unit out tilts its stratum's bias against it. This takes the tilt back.
        own = _numbered(units * len(units) + strata)
        others = np.bincount(strata)[strata] - np.bincount(own)[own]
        return scores + (_sums(wanted, own)[own] / np.maximum(others, 1)[:, None]).astype("f4")

    names = list(dict.fromkeys(part.name for part in sample.parts))
    total, statistics, part_scores = _gram(traits.copy()), [], []
    for name in names:
        gram = _gram(_centred(widen(select(sample.vectors, sample.parts, name)[0]), strata))
        total += gram
        scores = held_out(gram, targets)
        statistics.append(np.einsum("ij,ij->j", scores, targets))
        part_scores.append(scores[:, 0].copy())
    part_z, trait_z = _standardised(np.array(statistics)), _standardised(traits.T @ targets)
    weights = np.r_[[_PART_WEIGHT] * len(names), _WEIGHTS / 2]  # a trait's has two tails
    strength = np.log(weights)[:, None] - log_ndtr(-np.vstack([part_z, np.abs(trait_z)]))
    strongest = strength.max(axis=0)
    corrected = np.mean(strongest >= strength[:, :1] - 1e-4, axis=1)
    explained = np.array([_explained(own, targets[:, 0]) for own in part_scores])
    parts = {
        name: Share(float(np.mean(z >= z[0] - 1e-4)), auc(own, sample.second, strata), float(share))
        for name, z, own, share in zip(
            names, part_z, part_scores, explained / (explained.sum() or 1), strict=True
        )
    }
    scores = held_out(total / (len(names) + 1), targets[:, :1])[:, 0]
    needed = -ndtri(weights.min() * np.exp(-np.quantile(strongest, 1 - LEVEL))) + ndtri(POWER)
    precision = np.sum(targets[:, 0] ** 2) * max(1 - needed**2 / len(units), 0)
    visible = ndtr(needed / np.sqrt(2 * precision + 1e-9))
    return Outcome(
        float(corrected.min()),
        auc(scores, sample.second, strata),
        parts,
        scores,
        trait_z[:, 0],
        corrected[len(names) :],
        float(visible),
    )


def mix_p_value(sample: Sample, classes: Indices) -> float:
    """Whether the groups have the classes in other proportions, by Pearson's statistic."""
    classes, whole = _numbered(classes), np.zeros(len(classes), int)
    targets = _centred(_shuffled(sample.second, whole, _numbered(sample.units)), whole)
    statistics = (1 / np.bincount(classes)) @ _sums(targets, classes) ** 2
    return float(np.mean(statistics >= statistics[0] - 1e-4))


def auc(scores: Vector, second: Mask, strata: Indices | None = None) -> float:
    """The chance that a picture of the second group outscores one of the first, in its stratum."""
    wins, weight = 0.0, 0.0
    strata = np.zeros(len(scores)) if strata is None else strata
    for stratum in np.unique(strata[second]):
        own = strata == stratum
        low, high = np.sort(scores[own & ~second]), scores[own & second]
        below = sum(np.searchsorted(low, high, side).sum() for side in ("left", "right")) / 2
        wins, weight = wins + below / own.sum(), weight + len(low) * len(high) / own.sum()
    return float(wins / weight) if weight else 0.5


def _shuffled(second: Mask, strata: Indices, units: Indices) -> Matrix:
    """(rows, 1 + SHUFFLES): the true groups, then shuffles of them."""
    blocks = np.where(np.bincount(units)[units] > 1, strata.max() + 1 + units, strata)
    keys = blocks + np.random.default_rng(0).random((SHUFFLES, len(second)))
    dealt = np.tile(second.astype(np.float32), (1 + SHUFFLES, 1))
    dealt[1:, np.argsort(blocks, kind="stable")] = second[np.argsort(keys, axis=1)]
    return np.ascontiguousarray(dealt.T)


def _numbered(names: Indices) -> Indices:
    return np.unique(names, return_inverse=True)[1]


def _sums(values: Matrix, groups: Indices) -> Matrix:
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(groups), np.float32), (groups, range(len(groups))))) @ values


def _centred(values: Matrix, strata: Indices) -> Matrix:
    """In place where they are float32: large copies cost more than the sums do."""
    values = values.astype(np.float32, copy=False)
    means = _sums(values, strata) / np.bincount(strata).astype(np.float32)[:, None]
    for start in range(0, len(values), 64):
        values[start : start + 64] -= means[strata[start : start + 64]]
    return values


def _gram(centred: Matrix) -> Matrix:
    """The linear kernel of standardised columns, with a mean diagonal of one. Spends them."""
    variances = np.einsum("ij,ij->j", centred, centred) / len(centred)
    centred /= np.sqrt((variances + 0.01 * variances.mean() + 1e-9) * centred.shape[1])
    return centred @ centred.T


def _standardised(statistics: Matrix) -> Matrix:
    """Each row over its shuffles. The true groups count as one, which keeps the test exact."""
    centred = statistics.astype(np.float64) - statistics.mean(axis=1, keepdims=True)
    return centred / (centred.std(axis=1, keepdims=True) + 1e-3)


def _explained(scores: Vector, targets: Vector) -> float:
    return max(float(scores @ targets), 0) ** 2 / (float(scores @ scores) + 1e-9)
