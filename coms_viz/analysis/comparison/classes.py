"""Each class's marginals and copula, and how classes differ."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from coms_viz.analysis.search.geometry import row_blocks
from coms_viz.arrays import Array, Indices, Matrix, Vector
from coms_viz.copula import grids
from coms_viz.copula.gaussian import GaussianCopula
from coms_viz.copula.sample import Pair
from coms_viz.data.dataset import Dataset, Item
from coms_viz.data.exports import Row
from coms_viz.errors import InputError
from coms_viz.pipeline.corpus import Corpus, corpus_of, descriptor_samples, signature_of
from coms_viz.pipeline.dimensions import PLAIN, dimensions_of, names_of
from coms_viz.pipeline.matrix import Recipe, signature_matrices
from coms_viz.pipeline.presets import Preset
from coms_viz.pipeline.products import Encoding, Product, Sample
from coms_viz.progress import Progress, silent
from coms_viz.signatures import matrices
from coms_viz.signatures.coms import ComsEncoder
from coms_viz.signatures.kernels import squared_distances, widen

_SAMPLED_IMAGES, _PER_IMAGE = 1200, 128
_MOST_AVERAGED, _MOST_POOLED = 150, 24  # images of a class
_PLAIN_BONUS, _NAMED_BONUS = 3, 2  # how much wider a spread must be to outrank a name
_FLAT, _WEAK = 0.15, 0.1  # a span of ρ, and a ρ


@dataclass(frozen=True, eq=False)
class Profile:
    """MEDA as (k, bins) and R as (k, k)."""

    meda: Matrix
    correlation: Matrix

    def __sub__(self, other: Profile) -> Profile:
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
    preset: Preset
    plain: list[Matrix]  # by class: the marginals and R of some of its images, as in the paper
    rows: list[Indices]  # by class, the most typical first
    centres: Matrix  # each class's mean signature
    samples: list[Array]  # by class: (n, 2, k) values and uniforms from a few of its images

    @property
    def names(self) -> tuple[str, ...]:
        return self.corpus.classes

    @cached_property
    def dimensions(self) -> tuple[str, ...]:
        return names_of(self.preset.extractor)

    @property
    def bins(self) -> int:
        return self.preset.coms.bins

    @property
    def sampled(self) -> int | None:
        """The number of a class's images that means are taken over, if that leaves any out."""
        return next(
            (
                len(own)
                for own, rows in zip(self.plain, self.rows, strict=True)
                if len(own) < len(rows)
            ),
            None,
        )

    def mean(self, label: int) -> Profile:
        return self._profile(self._moments[0][label], diagonal=1)

    def spread(self, label: int) -> Profile:
        return self._profile(np.sqrt(self._moments[1][label]), diagonal=0)

    def image(self, row: int) -> Profile:
        pixels = self.corpus.items[row].picture().pixels
        return self._profile(widen(signature_of(pixels, plain_recipe(self.preset))), diagonal=1)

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
        """The pairs whose ρ varies most among the classes, beyond chance; plain names first."""
        means = self._moments[0][:, self._meda_size :]
        spread = np.abs(means[0])
        if len(means) > 1:
            noise = np.mean(self._errors[:, self._meda_size :] ** 2, axis=0)
            spread = np.sqrt(np.maximum(means.var(axis=0, ddof=1) - noise, 0))
        words = [own.words for own in dimensions_of(self.preset.extractor)]
        bonus = np.array([_PLAIN_BONUS if w in PLAIN else _NAMED_BONUS if w else 1 for w in words])
        first, second = np.triu_indices(len(self.dimensions), 1)
        best = np.argsort(-spread * np.minimum(bonus[first], bonus[second]), kind="stable")[:5]
        return list(zip(first[best].tolist(), second[best].tolist(), strict=True))

    def rhos(self, pair: Pair) -> Vector:
        """Each class's mean."""
        return self._moments[0][:, self._entry(pair)]

    def in_pages(self, pair: Pair, size: int) -> list[int]:
        """The classes in their usual order; but a first page of many spans the range of ρ."""
        every = list(range(len(self.names)))
        if len(every) <= size:
            return every
        places = np.linspace(0, len(every) - 1, size).round().astype(int)
        first = np.argsort(self.rhos(pair), kind="stable")[places].tolist()
        return first + [label for label in every if label not in first]

    def ends(self, pair: Pair) -> list[int]:
        """The classes with the lowest and the highest ρ, the stronger first."""
        rhos = self.rhos(pair)
        order = np.argsort(rhos, kind="stable").tolist()
        return sorted((order[0], order[-1]), key=lambda label: -abs(rhos[label]))

    def sentence(self, pair: Pair) -> str:
        """What the two classes at the ends of the range say about a pair."""
        rhos, errors = self.rhos(pair), self._errors[:, self._entry(pair)]
        strong, other = self.ends(pair)
        known = dimensions_of(self.preset.extractor)
        effect, cause = sorted((known[d] for d in pair), key=lambda own: own.words in PLAIN[3:])
        a, b = (f"{round(float(rhos[c]), 2) + 0:.2f}".replace("-", "−") for c in (strong, other))
        if len(rhos) > 1 and np.ptp(rhos) < _FLAT:
            return f"The classes hardly differ in this pair: ρ stays between {a} and {b}."
        if abs(rhos[strong]) < _WEAK:
            return f"These two dimensions hardly go together: ρ is at most {a}."
        ends = effect.less, effect.more
        things = {"patch": "patches"}.get(self.preset.extractor.point_name, "keypoints")
        said = (
            f"In {self.names[strong]}, {things} that are {cause.more} are"
            f" {ends[int(rhos[strong] > 0)]} (ρ = {a})"
        )
        if len(rhos) == 1:
            return f"{said}."
        if abs(rhos[other]) < _WEAK:
            contrast = "they are not"
        elif rhos[strong] * rhos[other] > 0:
            contrast = "less so"
        else:
            contrast = f"they are {ends[int(rhos[other] > 0)]}"
        needed = 2 + np.sqrt(np.log(len(rhos)))  # the ends of many classes lie further apart
        unsure = np.ptp(rhos) < needed * np.hypot(errors[strong], errors[other])
        doubt = " With so few images, that may be chance." * bool(unsure)
        return f"{said}; in {self.names[other]}, {contrast} (ρ = {b}).{doubt}"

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
        for block in map(widen, self.plain):
            means.append(block.mean(axis=0))
            variances.append(block.var(axis=0, ddof=min(1, len(block) - 1)))
        return np.array(means), np.array(variances)

    @cached_property
    def _errors(self) -> Matrix:
        """The standard errors of the classes' means, from their pooled variance."""
        counts = np.array([len(own) for own in self.plain])
        pooled = (counts - 1) @ self._moments[1] / max(np.sum(counts - 1), 1)
        return np.sqrt(pooled / counts[:, None])

    def _entry(self, pair: Pair) -> int:
        first, second = np.triu_indices(len(self.dimensions), 1)
        return self._meda_size + int(np.argmax((first == min(pair)) & (second == max(pair))))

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


def gathered(dataset: Dataset, preset: Preset) -> list[Product]:
    """What to cache with the signatures, if `classes_of` would decode most images again for it."""
    wanted: list[Product] = [*plain_recipe(preset), Sample(preset.extractor, _PER_IMAGE)]
    return wanted if len(dataset.items) <= _SAMPLED_IMAGES else []


def check_classes(dataset: Dataset) -> None:
    if not dataset.class_counts:
        raise InputError(
            "The images have no classes. Put each class in its own folder, or give labels."
        )


def describe_classes(dataset: Dataset, preset: Preset, progress: Progress = silent) -> Classes:
    check_classes(dataset)
    return classes_of(corpus_of(dataset, [preset], progress), preset, progress)


def classes_of(corpus: Corpus, preset: Preset, progress: Progress = silent) -> Classes:
    """Only a bounded sample of the images is described again."""
    if not corpus.classes:
        raise InputError("None of the labelled images can be used.")
    by_class = [corpus.by_content[own[corpus.by_content]] for own in corpus.members.T]
    each = max(3, _SAMPLED_IMAGES // len(by_class))

    def some(most: int) -> tuple[Dataset, Indices]:
        own = [rows[: min(each, most)] for rows in by_class]
        items = (corpus.items[row] for rows in own for row in rows)
        return corpus.dataset.only(items), np.cumsum([len(rows) for rows in own])

    (pooled, pooled_ends), (averaged, ends) = some(_MOST_POOLED), some(_MOST_AVERAGED)
    recipes, along = [plain_recipe(preset)], [Sample(preset.extractor, _PER_IMAGE)]
    signature_matrices(pooled, recipes, progress, along=along)  # one pass caches both
    found = descriptor_samples(pooled, preset.extractor, _PER_IMAGE, progress)
    (plain,) = signature_matrices(averaged, recipes, progress)
    if plain.failures:
        raise InputError("Some files changed while they were being read. Open the page again.")
    samples = [np.vstack(found[start:stop]) for start, stop in pairwise([0, *pooled_ends])]
    centres, ranked = [], list[Indices]()
    for rows in by_class:
        progress("Averaging classes", len(ranked), len(by_class))
        signatures = corpus.signatures(rows)
        centre = np.sum([widen(own).sum(axis=0) for own in row_blocks(signatures)], 0) / len(rows)
        gaps = [squared_distances(block, centre[None])[:, 0] for block in row_blocks(signatures)]
        centres.append(centre)
        ranked.append(rows[np.argsort(np.concatenate(gaps), kind="stable")])
    plains = np.split(plain.vectors, ends[:-1])
    return Classes(corpus, preset, plains, ranked, np.array(centres), samples)
