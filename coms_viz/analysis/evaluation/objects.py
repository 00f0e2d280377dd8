"""Recognising objects from one view each, as in the second paper's experiment."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from coms_viz.analysis.evaluation.experiment import Experiment
from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.evaluation.splits import Plan
from coms_viz.appearance.model import ObjectModel, check_points, common_space
from coms_viz.appearance.points import OBJECT_SIDE, Points, find_points, make_tuples, training_views
from coms_viz.appearance.settings import Appearance
from coms_viz.arrays import Indices, Matrix, Pixels
from coms_viz.data.dataset import Dataset, Item, Skipped
from coms_viz.data.exports import Row
from coms_viz.errors import InputError
from coms_viz.pipeline.cache import Cache
from coms_viz.pipeline.corpus import corpus_of, small_pictures
from coms_viz.pipeline.presets import PRESETS
from coms_viz.progress import Progress, silent

_BLOCK, _SCORED_TUPLES = 512, 400
_CLIP = 10  # the most that one point can count against an object, in log-likelihood

_PAPER = Appearance(colour=False, components=3)
_COLOUR = Appearance(density="mixture", gaussians=15)
# Each of the paper's columns: its table, title, settings and published test rates for k = 1, 2, 3.
PAPER_TABLES = (
    (
        1,
        "Histograms, no ICA",
        Appearance(colour=False, ica=False, density="histogram"),
        (5, 20, 20),
    ),
    (1, "Histograms, 3 components", replace(_PAPER, density="histogram"), (30, 26.25, 18.75)),
    (2, "5 Gaussians", replace(_PAPER, density="mixture", gaussians=5), (56.25, 62.5, 66.25)),
    (2, "10 Gaussians", replace(_PAPER, density="mixture", gaussians=10), (50, 60, 66.25)),
    (3, "Mixture sized by MDL", _PAPER, (62.5, 67.5, 75)),
    (4, "Colour, 4 components", replace(_COLOUR, components=4), (96.25, 97.5, 98.75)),
    (4, "Colour, 5 components", replace(_COLOUR, components=5), (75, 86.25, 90)),
    (None, "Gaussian copula, 3 components", replace(_PAPER, density="copula"), None),
    (None, "Default, no colour", Appearance(colour=False), None),
    (None, "Default", Appearance(), None),
)


@dataclass(frozen=True, eq=False)
class Recognition:
    classes: tuple[str, ...]
    examples: tuple[Item, ...]  # by class
    tested: tuple[Item, ...]
    truth: Indices
    predicted: Indices
    skipped: tuple[Skipped, ...]

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.truth == self.predicted))

    @property
    def confusion(self) -> Matrix:
        counts = np.zeros((len(self.classes),) * 2, int)
        np.add.at(counts, (self.truth, self.predicted), 1)
        return counts

    @property
    def mistakes(self) -> list[tuple[Item, Item]]:
        """Each misread view, and the example that it was taken for."""
        wrong = np.flatnonzero(self.truth != self.predicted)
        return [(self.tested[index], self.examples[self.predicted[index]]) for index in wrong]


class ObjectSet:
    """Each class's first usable image is its example, and the next `views` are tested."""

    def __init__(
        self, dataset: Dataset, views: int | None = None, progress: Progress = silent
    ) -> None:
        self.dataset = dataset
        skipped = [
            *dataset.skipped,
            *(Skipped(i.path, "It needs one class.") for i in dataset.items if not i.label),
        ]
        waiting: dict[str, list[Item]] = {}
        for item in dataset.items:
            if item.label:
                waiting.setdefault(item.label, []).append(item)
        chosen: dict[str, list[Item]] = {label: [] for label in waiting}
        most, content = len(dataset.items) if views is None else views + 1, hashlib.sha256()
        while True:  # an image that cannot be used is replaced in the next round
            wanted: list[Item] = []
            for label, own in waiting.items():
                lacking = most - len(chosen[label])
                wanted += own[:lacking]
                del own[:lacking]
            if not wanted:
                break
            for item, pixels in zip(wanted, self._pictures(wanted, progress), strict=True):
                try:
                    if isinstance(pixels, InputError):
                        raise pixels
                    if not (own := chosen[str(item.label)]):
                        check_points(len(find_points(pixels, Appearance())), "example")
                    content.update(b"%d" % len(own) + pixels.tobytes())
                    own.append(item)
                except InputError as error:
                    skipped.append(Skipped(item.path, str(error)))
        chosen = {label: own for label, own in chosen.items() if own}
        self.skipped, self.classes = tuple(skipped), tuple(chosen)
        self.examples = [own[0] for own in chosen.values()]
        self.tests = [view for own in chosen.values() for view in own[1:]]
        if len(chosen) < 2 or not self.tests:
            raise InputError(
                "Recognition needs two or more objects, each a folder of two or more views."
            )
        self.truth = np.repeat(range(len(chosen)), [len(own) - 1 for own in chosen.values()])
        self._content = content.hexdigest()

    def recognise(self, settings: Appearance, progress: Progress = silent) -> Recognition:
        """Give each view to the object under whose model it is likeliest."""
        question = ("objects", self._content, self.truth.tobytes(), settings)
        found = Cache(self.dataset).remember(
            question, lambda: {"predicted": self._predict(settings, progress)}
        )
        examples, tested = tuple(self.examples), tuple(self.tests)
        return Recognition(
            self.classes, examples, tested, self.truth, found["predicted"], self.skipped
        )

    def coms_accuracy(self, preset: str, progress: Progress = silent) -> float:
        """COMS and an SVM, trained and tested on the same images."""
        items = self.examples + self.tests
        corpus = corpus_of(self.dataset.only(items), [PRESETS[preset]], progress)
        is_example = np.isin([i.path for i in corpus.items], [item.path for item in self.examples])
        split = np.flatnonzero(is_example), np.flatnonzero(~is_example)
        plan = Plan(
            (split,),
            np.arange(len(corpus.classes)),
            np.arange(len(corpus)),
            "one view each",
            (),
            (),
            0,
        )
        result = Experiment(corpus, plan).run(Setup((PRESETS[preset],)), progress)
        return float(np.sum(result.predicted == result.truth) / len(self.tests))

    def table_rows(self, progress: Progress = silent) -> Iterator[Row]:
        """The paper's four tables on this dataset, in per cent, and then COMS."""
        for number, (table, title, settings, published) in enumerate(PAPER_TABLES):
            progress("Running the paper's tables", number, len(PAPER_TABLES))
            rates = {
                f"k = {k}": round(100 * self.recognise(replace(settings, k=k)).accuracy, 2)
                for k in (1, 2, 3)
            }
            paper = ", ".join(f"{rate:g}" for rate in published or ())
            yield {"table": table, "model": title, **rates, "the paper, on COIL-100": paper}
        for preset in ("paper", "dense"):
            yield {
                "model": f"COMS, {preset} preset",
                "k = 1": round(100 * self.coms_accuracy(preset), 2),
            }

    def _pictures(
        self, items: Sequence[Item], progress: Progress = silent
    ) -> Iterator[Pixels | InputError]:
        """A block at a time, so that they are never all in memory."""
        for start in range(0, len(items), _BLOCK):
            progress("Reading images", start, len(items))
            block = self.dataset.only(items[start : start + _BLOCK])
            yield from small_pictures(block, OBJECT_SIDE**2)

    def _checked(self, items: Sequence[Item]) -> Iterator[Pixels]:
        for item, pixels in zip(items, self._pictures(items), strict=True):
            if isinstance(pixels, InputError):  # it could be read a moment ago
                raise InputError(f"{item.path}: {pixels}")
            yield pixels

    def _predict(self, settings: Appearance, progress: Progress) -> Indices:
        views = [training_views(pixels, settings) for pixels in self._checked(self.examples)]
        space = common_space([view for own in views for view in own], settings)
        models: list[ObjectModel] = []
        for own in views:
            progress("Learning objects", len(models), len(views))
            models.append(ObjectModel.fit(own, space, settings))
        predicted: list[int] = []
        tested = self._checked(self.tests)
        for start in range(0, len(self.tests), 64):
            progress("Recognising views", start, len(self.tests))
            points = [find_points(pixels, settings) for pixels in islice(tested, 64)]
            predicted += _likeliest(models, points, settings.k).tolist()
        return np.array(predicted)


def _likeliest(models: Sequence[ObjectModel], views: Sequence[Points], k: int) -> Indices:
    tuples = [make_tuples(view.places, k) for view in views]
    tuples = [own[:: max(1, len(own) // _SCORED_TUPLES)] for own in tuples]
    starts = np.cumsum([0, *map(len, views)])
    joined = np.vstack([own + start for own, start in zip(tuples, starts, strict=False)])
    values = np.vstack([view.values for view in views])
    scores = np.array([model.log_likelihoods(values, joined) for model in models])
    scores = np.maximum(scores - scores.max(axis=0), -_CLIP * k)
    owner = np.repeat(np.arange(len(views)), list(map(len, tuples)))
    return np.argmax([np.bincount(owner, own, len(views)) for own in scores], axis=0)
