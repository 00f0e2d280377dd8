"""Each class's marginals and copula, and how classes differ."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coms_viz.analysis.teaching.photo import Pair
from coms_viz.arrays import Array, Indices, Matrix, Vector
from coms_viz.copula import grids
from coms_viz.copula.gaussian import GaussianCopula
from coms_viz.data.dataset import Dataset, Item
from coms_viz.data.exports import Row
from coms_viz.errors import InputError
from coms_viz.pipeline.corpus import Corpus, coms_recipe, corpora_of, descriptor_samples
from coms_viz.pipeline.matrix import Recipe
from coms_viz.pipeline.presets import Preset
from coms_viz.pipeline.products import Encoding
from coms_viz.progress import Progress, silent
from coms_viz.signatures import matrices
from coms_viz.signatures.coms import ComsEncoder
from coms_viz.signatures.kernels import squared_distances, widen

_SAMPLED_IMAGES, _PER_IMAGE = 1200, 128


@dataclass(frozen=True, eq=False)
class Profile:
    """MEDA as (k, bins) and R as (k, k)."""

    meda: Matrix
    correlation: Matrix

    def __sub__(self, other: "Profile") -> "Profile":
        return Profile(self.meda - other.meda, self.correlation - other.correlation)


@dataclass(frozen=True, eq=False)
class Panel:
    """One class in the paper's Figure 1."""

    name: str
    count: int
    rho: float
    pdf: grids.Grid
    cdf: grids.Grid
    joint: grids.Grid
    marginals: tuple[grids.Curve, grids.Curve]


@dataclass(frozen=True, eq=False)
class Classes:
    corpus: Corpus
    plain: Matrix  # each image's whole-picture MEDA and R, neither pooled nor warped
    dimensions: tuple[str, ...]
    bins: int
    rows: list[Indices]  # by class, the most typical first
    centres: Matrix  # each class's mean signature
    samples: list[Array]  # by class: (n, 2, k) values and uniforms from a few of its images

    @property
    def names(self) -> tuple[str, ...]:
        return self.corpus.classes

    def mean(self, label: int) -> Profile:
        return self._profile(self._moments[0][label], diagonal=1)

    def spread(self, label: int) -> Profile:
        return self._profile(np.sqrt(self._moments[1][label]), diagonal=0)

    def image(self, row: int) -> Profile:
        return self._profile(widen(self.plain[row : row + 1])[0], diagonal=1)

    def examples(self, label: int, count: int) -> list[Item]:
        return [self.corpus.items[row] for row in self.rows[label][:count]]

    @cached_property
    def distances(self) -> Matrix:
        return np.sqrt(squared_distances(self.centres, self.centres)) * (
            1 - np.eye(len(self.centres))
        )

    @property
    def nearest_pair(self) -> Pair:
        apart = self.distances + np.diag(np.full(len(self.names), np.inf))
        first, second = np.unravel_index(apart.argmin(), apart.shape)
        return int(first), int(second)

    def runner_up(self, label: int) -> int:
        """The class nearest to this one."""
        return int(
            np.where(np.arange(len(self.names)) == label, np.inf, self.distances[label]).argmin()
        )

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The largest mean share and correlation, for scales that all classes share."""
        shares, correlations = np.hsplit(np.abs(self._moments[0]), [self._meda_size])
        return float(shares.max()), float(correlations.max())

    @cached_property
    def telling_pairs(self) -> list[Pair]:
        """The pairs whose correlation best separates the classes, by the F statistic."""
        means, variances = (moment[:, self._meda_size :] for moment in self._moments)
        counts = np.array([len(rows) for rows in self.rows])
        between = counts @ (means - counts @ means / counts.sum()) ** 2
        best = np.argsort(
            -between / ((counts - 1) @ variances + 1e-4 * counts.sum()), kind="stable"
        )[:5]
        first, second = np.triu_indices(len(self.dimensions), 1)
        return list(zip(first[best].tolist(), second[best].tolist(), strict=True))

    def panels(self, labels: list[int], pair: Pair) -> list[Panel]:
        """On axes that are the same for every class of the dataset."""
        axes = [
            grids.span(np.concatenate([s[:, 0, d] for s in self.samples]), 33, trim=0.01)
            for d in pair
        ]
        panels = []
        for label in labels:
            rho = float(self.mean(label).correlation[pair])
            copula = GaussianCopula.bivariate(rho)
            first, second = (
                grids.Curve.of(self.samples[label][:, 0, d], at)
                for d, at in zip(pair, axes, strict=True)
            )
            surfaces = (
                grids.pdf_grid(copula),
                grids.cdf_grid(copula),
                grids.joint_grid(copula, first, second),
            )
            panels.append(
                Panel(self.names[label], len(self.rows[label]), rho, *surfaces, (first, second))
            )
        return panels

    def uniforms(self, label: int, pair: Pair) -> Matrix:
        """The pair pooled over a class, each image's points on that image's own marginals."""
        return self.samples[label][:, 1][:, pair]

    def differences(self, first: int, second: int, count: int = 8) -> list[Row]:
        """The entries whose class means differ most, in standard deviations within the classes."""
        means, effects = self._moments[0], self._effects(first, second)
        return [
            {
                "entry": self._entry_name(entry),
                f"in {self.names[first]}": round(float(means[first, entry]), 2),
                f"in {self.names[second]}": round(float(means[second, entry]), 2),
                "gap": round(float(effects[entry]), 1),
            }
            for entry in np.argsort(-effects, kind="stable")[:count]
        ]

    def telling_dimension(self, first: int, second: int) -> int:
        """The one whose marginal differs most between two classes."""
        return int(self._effects(first, second)[: self._meda_size].argmax()) // self.bins

    def _effects(self, first: int, second: int) -> Vector:
        means, variances = self._moments
        spread = np.sqrt((variances[first] + variances[second]) / 2 + 1e-4)
        return np.abs(means[first] - means[second]) / spread

    def distances_of(self, row: int) -> Vector:
        """From one image to each class's mean signature, its own class taken without it."""
        distances = np.sqrt(squared_distances(self.corpus.vectors[row : row + 1], self.centres)[0])
        for label in np.flatnonzero(self.corpus.members[row]):
            distances[label] *= len(self.rows[label]) / max(len(self.rows[label]) - 1, 1)
        return distances

    @property
    def _meda_size(self) -> int:
        return len(self.dimensions) * self.bins

    @cached_property
    def _moments(self) -> tuple[Matrix, Matrix]:
        means, variances = [], []
        for rows in self.rows:
            block = widen(self.plain[rows])
            means.append(block.mean(axis=0))
            variances.append(block.var(axis=0, ddof=min(1, len(rows) - 1)))
        return np.array(means), np.array(variances)

    def _profile(self, vector: Vector, diagonal: float) -> Profile:
        k = len(self.dimensions)
        matrix = matrices.unpack(vector[None, self._meda_size :], k, log=False)[0]
        np.fill_diagonal(matrix, diagonal)
        return Profile(vector[: self._meda_size].reshape(k, self.bins), matrix)

    def _entry_name(self, entry: int) -> str:
        if entry < self._meda_size:
            return f"share in bin {entry % self.bins + 1} of {self.dimensions[entry // self.bins]}"
        first, second = (
            side[entry - self._meda_size] for side in np.triu_indices(len(self.dimensions), 1)
        )
        return f"ρ of {self.dimensions[first]} and {self.dimensions[second]}"


def plain_recipe(preset: Preset) -> Recipe:
    """Each picture's MEDA and R as the paper has them, which is what can be drawn."""
    coms = preset.coms
    encoder = ComsEncoder(bins=coms.bins, binning=coms.binning, margins=coms.margins)
    return (Encoding(preset.extractor, encoder),)


def check_classes(dataset: Dataset) -> None:
    if not dataset.class_counts:
        raise InputError(
            "The images have no classes. Put each class in its own folder, or give labels."
        )


def describe_classes(dataset: Dataset, preset: Preset, progress: Progress = silent) -> Classes:
    check_classes(dataset)
    corpus, plain = corpora_of(dataset, [coms_recipe([preset]), plain_recipe(preset)], progress)
    return classes_of(corpus, plain, preset, progress)


def classes_of(
    corpus: Corpus, plain: Corpus, preset: Preset, progress: Progress = silent
) -> Classes:
    if plain.digests != corpus.digests:
        raise InputError("Some files changed while they were being read. Open the page again.")
    if not corpus.classes:
        raise InputError("None of the labelled images can be used.")
    by_class = [corpus.by_content[own[corpus.by_content]] for own in corpus.members.T]
    each = max(3, min(24, _SAMPLED_IMAGES // len(by_class)))
    sampled = corpus.dataset.only(corpus.items[row] for rows in by_class for row in rows[:each])
    found = iter(descriptor_samples(sampled, preset.extractor, _PER_IMAGE, progress))
    samples = [np.vstack([next(found) for _ in rows[:each]]) for rows in by_class]
    centres = np.array([widen(corpus.vectors[rows]).mean(axis=0) for rows in by_class])
    ranked = [
        rows[np.argsort(squared_distances(corpus.vectors[rows], centre[None])[:, 0], kind="stable")]
        for rows, centre in zip(by_class, centres, strict=True)
    ]
    return Classes(
        corpus,
        plain.vectors,
        preset.extractor.space.names,
        preset.coms.bins,
        ranked,
        centres,
        samples,
    )
