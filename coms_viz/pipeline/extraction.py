"""Products for every item of a dataset: from the cache if it has them, else on all cores."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from coms_viz.data import video
from coms_viz.data.dataset import Dataset, Item
from coms_viz.errors import InputError
from coms_viz.pipeline import workers
from coms_viz.pipeline.cache import Cache, make_key
from coms_viz.pipeline.digests import digests
from coms_viz.pipeline.kept import Kept, with_room
from coms_viz.pipeline.products import Described, Product, Subject
from coms_viz.pipeline.versions import code_version
from coms_viz.progress import Progress, silent

type Outcome = bytes | InputError
_FEW, _LIGHT = 24, 8_000_000  # images and bytes too few to be worth starting workers for
_CHUNK, _CHUNK_BYTES = 32, 16_000_000
_SLAB = 4096  # tasks whose cached descriptors are in memory at once


@dataclass(frozen=True, slots=True)
class _Task:
    digest: str
    item: Item
    wanted: tuple[int, ...]  # the products that it lacks
    kept: tuple[tuple[Kept, bytes], ...] = ()  # descriptors from the cache


type _Done = tuple[_Task, list[Outcome]]


def product_key(product: Product) -> bytes:
    """Covers the product's settings, its basis, and the code that decodes and computes it."""
    makers = (type(maker).__module__ for maker in (product, *vars(product).values()))
    basis = product.extractor.projection.digest if isinstance(product, Described) else None
    return make_key(
        code_version("coms_viz.data.images", "coms_viz.data.video", *makers), basis, product
    )


class Extraction:
    """Iterating yields (item's index, product's index, outcome), in any order.

    Files with equal content are worked on once. Each finished chunk is cached at once, so
    interrupted work resumes.
    """

    def __init__(
        self,
        dataset: Dataset,
        products: Sequence[Product],
        progress: Progress = silent,
        *,
        along: Sequence[Product] = (),
        stage: str = "Describing images",
    ) -> None:
        """The products `along` are cached whenever a picture is decoded anyway, and not yielded."""
        self._items, self._progress, self._stage = dataset.items, progress, stage
        dear = (p.extractor for p in products if isinstance(p, Described) and p.extractor.dear)
        self._kept = [Kept(extractor) for extractor in dict.fromkeys(dear)]
        self._asked, self._products = len(products), (*products, *along, *self._kept)
        self._cache = Cache(dataset)
        self._names = [product_key(product) for product in self._products]
        self.digests = digests(dataset.items, self._cache, progress)

    def __iter__(self) -> Iterator[tuple[int, int, Outcome]]:
        copies: dict[str, list[int]] = defaultdict(list)
        for index, digest in enumerate(self.digests):
            if isinstance(digest, str):
                copies[digest].append(index)
            else:
                yield from ((index, product, digest) for product in range(self._asked))
        lacking: dict[str, list[int]] = defaultdict(list)
        for product in range(self._asked):
            keys = {self._key(product, digest): digest for digest in copies}
            for key, value in self._cache.read(
                list(keys) if self._products[product].cached else []
            ):
                yield from ((index, product, value) for index in copies[keys.pop(key)])
            for digest in keys.values():
                lacking[digest].append(product)
        along = range(self._asked, len(self._products) - len(self._kept))
        tasks = [
            _Task(d, self._items[copies[d][0]], (*some, *along)) for d, some in lacking.items()
        ]
        done = 0
        for chunk in self._run(tasks):
            self._keep(chunk)
            for task, outcomes in chunk:
                for product, outcome in zip(task.wanted, outcomes, strict=True):
                    if product < self._asked:
                        yield from ((index, product, outcome) for index in copies[task.digest])
            done += len(chunk)
            self._progress(self._stage, done, len(tasks))

    @property
    def is_cached(self) -> bool:
        """Whether iterating would decode no picture that can be read."""
        known = {digest for digest in self.digests if isinstance(digest, str)}
        keys = [self._key(product, digest) for product in range(self._asked) for digest in known]
        return sum(1 for _ in self._cache.read(keys)) == len(keys)

    def _key(self, product: int, digest: str) -> bytes:
        return hashlib.sha256(self._names[product] + digest.encode()).digest()

    def _keep(self, chunk: list[_Done]) -> None:
        self._cache.write(
            {
                self._key(product, task.digest): outcome
                for task, outcomes in chunk
                for product, outcome in zip(task.wanted, outcomes, strict=True)
                if isinstance(outcome, bytes) and self._products[product].cached
            }
        )

    def _run(self, tasks: list[_Task]) -> Iterator[list[_Done]]:
        if not tasks:
            return
        needed = [self._products[i] for i in sorted({i for task in tasks for i in task.wanted})]
        extractors = dict.fromkeys(p.extractor for p in needed if isinstance(p, Described))
        for extractor in extractors:
            extractor.prepare(self._progress)
        self._progress(self._stage, 0, len(tasks))
        work = partial(_work, self._products)
        weight = sum(file.size for file in {task.item.file for task in tasks})
        chunk = max(1, min(_CHUNK, len(tasks) // 8, _CHUNK_BYTES * len(tasks) // (weight + 1)))
        for slab in self._with_descriptors(tasks):
            if len(tasks) > _FEW or (weight > _LIGHT and len(tasks) > 2):
                yield from workers.map_chunks(work, slab, chunk, _crashed)
            else:
                yield work(slab)

    def _with_descriptors(self, tasks: list[_Task]) -> Iterator[list[_Task]]:
        """Each task brings its dear descriptors from the cache, or else asks for them."""
        if not self._kept:
            yield tasks
            return
        room = with_room({digest for digest in self.digests if isinstance(digest, str)})
        for start in range(0, len(tasks), _SLAB):
            slab = tasks[start : start + _SLAB]
            for product, kept in enumerate(self._kept, len(self._products) - len(self._kept)):
                keys = [self._key(product, task.digest) for task in slab]
                found = dict(self._cache.read(keys))
                for index, (task, key) in enumerate(zip(slab, keys, strict=True)):
                    if key in found:
                        slab[index] = replace(task, kept=(*task.kept, (kept, found[key])))
                    elif task.digest in room:
                        slab[index] = replace(task, wanted=(*task.wanted, product))
            yield slab


def _work(products: Sequence[Product], tasks: Sequence[_Task]) -> list[_Done]:
    with video.unpacking_once():
        return [_finish(products, task, Subject(task.item)) for task in tasks]


def _finish(products: Sequence[Product], task: _Task, subject: Subject) -> _Done:
    subject.described |= {kept.extractor: kept.restore(stored) for kept, stored in task.kept}
    task = replace(task, kept=())  # or they would travel back
    outcomes: list[Outcome] = []
    for product in task.wanted:
        try:
            outcomes.append(products[product].compute(subject))
        except InputError as error:
            outcomes.append(InputError(str(error)))  # without the traceback, which holds pixels
    if any(isinstance(outcome, bytes) for outcome in outcomes) and not task.item.file.unchanged():
        # The results may be of other content than the digest that they would be known by.
        return task, [InputError("The file changed while it was being read.")] * len(outcomes)
    return task, outcomes


def _crashed(task: _Task) -> _Done:
    error = InputError("Reading it stopped the worker: it is damaged, or too large for the memory.")
    return task, [error] * len(task.wanted)
