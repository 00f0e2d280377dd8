"""Baselines that keep only moments: the mean, or the mean and covariance (MVN)."""

from dataclasses import dataclass

import numpy as np

from coms_viz.arrays import Vector
from coms_viz.features.basis import Space
from coms_viz.features.descriptors import Descriptors
from coms_viz.signatures.encoder import Encoder, Part


@dataclass(frozen=True)
class Mean(Encoder):
    """The plain mean of the whole image's descriptors, before their projection."""

    def encode(self, descriptors: Descriptors) -> Vector:
        return descriptors.mean / max(float(np.linalg.norm(descriptors.mean)), 1e-12)

    def parts(self, space: Space) -> tuple[Part, ...]:
        return (Part("mean", space.unprojected),)


@dataclass(frozen=True)
class Mvn(Encoder):
    """Mean and covariance, in units of each dimension's spread over all images."""

    def encode(self, descriptors: Descriptors) -> Vector:
        values, regions = self.pooled(descriptors)
        low, high = descriptors.space.percentiles[[16, 84]]
        values = values / np.where(high > low, (high - low) / 2, 1).astype(np.float32)
        means, covariances = [], []
        for region, scale in zip(regions, self.region_scales, strict=True):
            inside = values[region]
            means.append(scale * inside.mean(axis=0))
            inside -= inside.mean(axis=0)
            covariance = inside.T @ inside / len(inside)
            covariances.append(scale * covariance[np.triu_indices(len(covariance))])
        return np.concatenate(means + covariances)

    def parts(self, space: Space) -> tuple[Part, ...]:
        k, count = len(space), len(self.region_scales)
        return Part("mean", count * k, weight=0.3), Part(
            "covariance", count * k * (k + 1) // 2, weight=0.7
        )
