"""COMS (Redi and Merialdo, 2013): the marginals (MEDA) and the copula (CoMEDA) side by side."""

from dataclasses import dataclass

import numpy as np

from coms_viz.arrays import Array, Indices, Mask, Matrix, Vector
from coms_viz.copula.gaussian import correlation, standardise
from coms_viz.copula.marginals import Margins, normal_scores
from coms_viz.errors import InputError
from coms_viz.features.basis import Space
from coms_viz.features.descriptors import Descriptors
from coms_viz.signatures import matrices
from coms_viz.signatures.encoder import COPULA, MARGINALS, SUMMARY, Encoder, Part
from coms_viz.signatures.meda import Binning, bin_edges, bin_numbers, bin_shares

MARGINAL_WEIGHT = 0.3


@dataclass(frozen=True)
class ComsEncoder(Encoder):
    bins: int = 10
    binning: Binning = "percentile"
    margins: Margins = "kde"
    root: bool = False  # the square root of MEDA
    log: bool = False  # the logarithm of R
    balance: float = 1.0  # multiplies MEDA, so that neither half drowns the other
    summary: float = 0.0  # the weight of two more parts: a network's class token and token mean

    def encode(self, descriptors: Descriptors) -> Vector:
        regions = self.regions(descriptors.spots)
        shares = self._shares(descriptors, regions)
        scales = self.region_scales
        marginals = (np.sqrt(shares) if self.root else shares) * np.reshape(scales, (-1, 1, 1))
        groups = self._groups(descriptors.space)
        copula = [
            scale * matrices.pack(matrix[np.ix_(group, group)], log=self.log)
            for scale, matrix in zip(scales, self.dependence(descriptors, regions), strict=True)
            for group in groups
        ]
        blocks = [self.balance * marginals.ravel(), *copula]
        if self.summary:
            blocks += _summary(descriptors)
        return np.concatenate(blocks, dtype=np.float32)

    def dependence(self, descriptors: Descriptors, regions: list[Mask]) -> list[Matrix]:
        """Each region's correlation matrix. Regions share the whole image's normal scores."""
        rows = normal_scores(descriptors.values, margins=self.margins).T
        return [correlation(rows.T if part.all() else rows.compress(part, 1).T) for part in regions]

    def parts(self, space: Space) -> tuple[Part, ...]:
        sides = [len(group) for group in self._groups(space)]
        scales, count = self.region_scales, len(self.region_scales)
        marginals = Part(
            MARGINALS,
            count * len(space) * self.bins,
            "histograms",
            MARGINAL_WEIGHT * (1 - self.summary),
            blocks=(self.bins,) * count * len(space),
            scales=tuple(self.balance * scale for scale in scales for _ in space.names),
            warped=self.root,
        )
        copula = Part(
            COPULA,
            count * sum(matrices.packed_size(side, log=self.log) for side in sides),
            "correlations",
            (1 - MARGINAL_WEIGHT) * (1 - self.summary),
            blocks=tuple(sides) * count,
            scales=tuple(scale for scale in scales for _ in sides),
            warped=self.log,
        )
        summary = Part(SUMMARY, space.unprojected // 2, weight=self.summary / 2)
        return (marginals, copula, summary, summary) if self.summary else (marginals, copula)

    def influence(
        self, descriptors: Descriptors, unprojected: Matrix, gradient: Vector
    ) -> dict[str, Vector]:
        """How much each descriptor raises `gradient @ signature`, through each part.

        MEDA, R and the mean are averages over descriptors, so this is the derivative in a
        descriptor's weight, with the normal scores and the class token held fixed. Each
        part's sums to zero.
        """
        values, space = descriptors.values, descriptors.space
        regions = self.regions(descriptors.spots)
        shares = self._shares(descriptors, regions)
        by_share = self.balance * gradient[: shares.size].reshape(shares.shape)
        if self.root:
            by_share = by_share / (2 * np.sqrt(np.maximum(shares, 0.1 / len(values))))
        by_share = self._symmetric(by_share, space)
        bins = bin_numbers(values, bin_edges(space, self.bins, self.binning))
        scores = normal_scores(values, margins=self.margins).astype(np.float64)
        marginal, copula = np.zeros((2, len(values)))
        start = shares.size
        for region, scale, table in zip(regions, self.region_scales, by_share, strict=True):
            weight = scale / region.sum()
            gains = table[np.arange(len(space)), bins[region]].sum(axis=1)
            marginal[region] += weight * (gains - gains.mean())
            for group in self._groups(space):
                centred = scores[np.ix_(region, group)]
                centred -= centred.mean(axis=0)
                matrix, inverse_deviation = standardise(centred.T @ centred / len(centred))
                stop = start + matrices.packed_size(len(group), log=self.log)
                by_entry = matrices.pull_back(matrix, gradient[start:stop], log=self.log)
                by_entry -= np.diag(np.sum(by_entry * matrix, axis=1))  # R keeps a unit diagonal
                z = centred * inverse_deviation
                copula[region] += weight * np.sum(z @ by_entry * z, axis=1)
                start = stop
        if not self.summary:
            return {MARGINALS: marginal, COPULA: copula, SUMMARY: np.zeros(len(values))}
        earlier = np.hsplit(unprojected, 2)[0]
        gains = earlier @ gradient[-earlier.shape[1] :] / len(values)
        return {MARGINALS: marginal, COPULA: copula, SUMMARY: gains - gains.mean()}

    def _shares(self, descriptors: Descriptors, regions: list[Mask]) -> Array:
        edges = bin_edges(descriptors.space, self.bins, self.binning)
        return self._symmetric(bin_shares(descriptors.values, edges, regions), descriptors.space)

    def _symmetric(self, by_bin: Array, space: Space) -> Array:
        """A mirror reverses the bins of an odd dimension; average the two."""
        if not self.mirror:
            return by_bin
        return np.where(space.odd[:, None], (by_bin + by_bin[..., ::-1]) / 2, by_bin)

    def _groups(self, space: Space) -> list[Indices]:
        """A mirror flips the correlation of an odd with an even dimension, so none is kept."""
        if self.mirror and space.odd.any():
            return [np.flatnonzero(~space.odd), np.flatnonzero(space.odd)]
        return [np.arange(len(space))]


def _summary(descriptors: Descriptors) -> list[Vector]:
    """A token holds an earlier layer, then a later one.

    The later one's class token tells objects apart best, and the earlier one's mean scenes.
    """
    if descriptors.overall is None:
        raise InputError("A summary needs a class token, which these descriptors lack.")
    return [np.split(descriptors.overall, 2)[1], np.split(descriptors.mean, 2)[0]]
