"""What comparisons find and falsely report, and how well a saved model knows its limits.

Defaults were chosen on every eighth scene from the first (comparisons), and on every second from
the first (unfamiliar pictures). All figures here but the timing come from other scenes.
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from scipy.stats import ks_2samp

from benchmarks.timing import coms_viz, heading, row
from coms_viz.analysis.comparison.comparison import compare, compare_sides
from coms_viz.analysis.comparison.difference import Difference
from coms_viz.analysis.comparison.hazards import giveaways
from coms_viz.analysis.comparison.permutation import LEVEL, Sample
from coms_viz.analysis.comparison.sides import Sides
from coms_viz.analysis.evaluation.models import Setup
from coms_viz.analysis.evaluation.predictor import Predictor, train
from coms_viz.data import images
from coms_viz.features.traits import measure_traits
from coms_viz.locations import cache_folder
from coms_viz.pipeline.corpus import Corpus, coms_recipe, corpus_of, parts_of, signature_of
from coms_viz.pipeline.loading import open_dataset
from coms_viz.pipeline.presets import PRESETS
from tests import altered
from tests.pictures import encode, load_corpus, write_folder

DENSE = PRESETS["dense"]


def _levels(values):
    return np.clip(np.rint(values), 0, 255).astype(np.uint8)


def _zoomed(pixels, factor):
    height, width = pixels.shape[:2]
    warp = cv2.getRotationMatrix2D((width / 2, height / 2), 0, factor)
    return cv2.warpAffine(pixels, warp, (width, height), flags=cv2.INTER_CUBIC)


CHANGES = {
    "None": lambda p, _: p,
    "Blur of 0.6 px": lambda p, _: cv2.GaussianBlur(p, (0, 0), 0.6),
    "Noise of 4 levels": lambda p, random: _levels(p + random.normal(0, 4, p.shape)),
    "JPEG quality 30": lambda p, _: images.decode(images.jpeg(p, 30)).pixels,
    "Zoom by 1.3": lambda p, _: _zoomed(p, 1.3),
    "Blue +8, red -4": lambda p, _: _levels(p + np.array([-4, 0, 8])),
    "Gamma 0.85": lambda p, _: _levels(255 * (p / 255) ** 0.85),
}


def every(dataset, start, step):
    return dataset.only(dataset.items[start::step])


def unlabelled(dataset):
    return dataset.with_labels([()] * len(dataset.items))


def false_alarms(scenes, objects, trials=200):
    heading(f"{trials} random partings of", "Called different")
    random, files = np.random.default_rng(1), {}
    kinds = list(altered.COPIES.values())
    for number, item in enumerate(scenes.items[3::44]):
        pixels = item.picture().pixels
        files[f"{number}-.jpg"] = item.file.read()
        for copy in range(random.integers(0, 7)):
            again = kinds[random.integers(len(kinds))](pixels, random) if copy else pixels
            files[f"{number}-{copy}.jpg"] = again if isinstance(again, bytes) else encode(again)
    with tempfile.TemporaryDirectory() as folder:
        copied = load_corpus(write_folder(Path(folder), files))
        originals = np.unique([i.name.split("-")[0] for i in copied.items], return_inverse=True)[1]
        some, things = (corpus_of(every(d, 1, 22), [DENSE]) for d in (scenes, objects))
        plain = Corpus(unlabelled(some.dataset), some.matrix)
        many = f"{len(copied)} copies of {originals.max() + 1} scenes"
        for title, corpus, share, units in (
            (f"{len(plain)} scenes, in halves", plain, 0.5, None),
            ("The same with their classes", some, 0.5, None),
            ("The same, a tenth against the rest", some, 0.1, None),
            (f"{len(things)} objects in {len(things.classes)} classes", things, 0.5, None),
            (f"{many}, file by file", copied, 0.5, None),
            ("The same, each scene's copies together", copied, 0.5, originals),
        ):
            units, called = np.arange(len(corpus)) if units is None else units, 0
            for _ in range(trials):
                second = (random.permutation(units.max() + 1) < share * (units.max() + 1))[units]
                called += compare_sides(Sides(corpus, ("A", "B"), ~second, second)).p_value <= LEVEL
            row(title, f"{called / trials:.1%}")


def power(scenes, objects, trials=150):
    heading("50 against 50 altered", "Found", "Marginals", "Copula", "KS", "Usual first sentence")
    recipe, random = coms_recipe([DENSE]), np.random.default_rng(1)
    originals = [item.picture().pixels for item in scenes.items[4::8]]

    def measured(pixels):
        grey, lab = images.grey(pixels), cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab)
        simple = [grey.mean(), grey.std(), *cv2.mean(lab)[1:3]]
        traits = measure_traits(images.Picture(pixels, pixels.shape[1::-1]))
        return signature_of(pixels, recipe), traits, simple

    before = None
    for title, change in CHANGES.items():
        each = [measured(change(pixels, random)) for pixels in originals]
        after = [np.array(column) for column in zip(*each, strict=True)]
        before, found, said = before or after, [], []
        for _ in range(trials):
            a, b = random.permutation(len(originals))[:100].reshape(2, 50)
            vectors, traits, simple = (
                np.vstack([old[a], new[b]]) for old, new in zip(before, after, strict=True)
            )
            units = np.arange(100)
            sample = Sample(vectors, parts_of(recipe), traits, units >= 50, units)
            difference = Difference(sample, ("A", "B"), np.full(100, -1), ())
            baseline = ks_2samp(simple[:50], simple[50:]).pvalue.min() * simple.shape[1]
            test = difference.overall
            found.append([test.p_value, *(part.p_value for part in test.parts.values()), baseline])
            said += [sentence.text for sentence in difference.sentences[:1]]
        shares = np.mean(np.array(found) <= LEVEL, axis=0)
        row(title, *(f"{share:.1%}" for share in shares), max(said or [""], key=said.count))


def speed(scenes, objects):
    heading("1,000 against 1,000", "Processor seconds", "Seconds")

    def spent():
        own = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return np.array([sum(one.ru_utime + one.ru_stime for one in own), time.perf_counter()])

    with tempfile.TemporaryDirectory() as folder:
        chosen = np.random.default_rng(1).permutation(len(scenes.items))[:2000].reshape(2, -1)
        sets = [
            write_folder(
                Path(folder, name),
                {scenes.items[r].path: scenes.items[r].file.read() for r in rows},
            )
            for name, rows in zip("ab", chosen, strict=True)
        ]
        time.sleep(3)  # until a file has settled, it is read again
        compare(*sets)
        for title, call in (
            ("`compare`", lambda: compare(*sets).sentences),
            ("With each class's own test", lambda: compare(*sets).to_dict()),
            ("The command", lambda: coms_viz("compare", *sets, cache=cache_folder())),
        ):
            started = spent()
            call()
            row(title, *(f"{amount:.1f}" for amount in spent() - started))


def unfamiliar(scenes, objects, presets=("dense", "dino"), trials=30):
    heading("Half of the classes unseen", "Familiar, but marked", "Unseen, and marked", "Its range")
    for title, dataset, preset in (
        *((f"Scenes, `{name}`", every(scenes, 1, 2), name) for name in presets),
        ("Objects, `dense`", every(objects, 1, 3), "dense"),
    ):
        corpus, marked = corpus_of(dataset, [PRESETS[preset]]), []
        for seed in range(trials):
            random, count = np.random.default_rng(seed), len(corpus.classes)
            seen = np.isin(corpus.labels, random.permutation(count)[: count // 2])
            learned = seen & (random.random(len(corpus)) < 0.7)
            model = _fitted(corpus, learned, preset)
            scores, logs = model.model.classifier.scores_and_log_proba(corpus.vectors)
            strange = model.familiarity.unfamiliar(corpus.vectors, scores, logs.argmax(axis=1))
            marked.append([strange[seen & ~learned].mean(), strange[~seen].mean()])
        low, high = np.quantile(np.array(marked)[:, 1], [0, 1])
        row(title, *(f"{share:.1%}" for share in np.mean(marked, 0)), f"{low:.0%} to {high:.0%}")


def batches(scenes, objects, trials=40):
    heading("A model of scenes, given", "Marked unfamiliar", "Batches said to differ")
    corpus = corpus_of(every(scenes, 1, 2), [DENSE])
    planes = objects.only([item for item in objects.items if item.label == "airplanes"][:100])
    for count in (8, 2):
        random, rows = np.random.default_rng(1), {"other scenes": [], "aeroplanes": []}
        for trial in range(trials):
            known = np.isin(corpus.labels, random.permutation(8)[:count])
            learned = known & (random.random(len(corpus)) < 0.6)
            model = _fitted(corpus, learned, "dense")
            others = random.permutation(np.flatnonzero(known & ~learned))[:40]
            given = [corpus.dataset.only(corpus.items[r] for r in others), planes]
            for own, batch in zip(rows.values(), given[: 1 + (trial < 10)], strict=False):
                found = model.predict(batch)
                own.append([np.mean([r["unfamiliar"] for r in found.rows]), found.shift["differs"]])
        for title, own in rows.items():
            row(f"{title}; {count} classes", *(f"{share:.0%}" for share in np.mean(own, axis=0)))


def saved(scenes, objects):
    heading("A saved model, in a new process with an empty cache", "Predictions that differ")
    with tempfile.TemporaryDirectory() as folder:
        model = train(every(scenes, 1, 2))
        model.save(path := Path(folder, "model.npz"))
        new = write_folder(Path(folder, "new"), {i.path: i.file.read() for i in scenes.items[::20]})
        here, there = model.predict(new).rows, coms_viz("predict", path, new).answer["predictions"]
        differing = sum(a != b for a, b in zip(here, there, strict=True))
        row(
            f"{model.images} images, {path.stat().st_size / 1e6:.0f} MB",
            f"{differing} of {len(here)}",
        )


def telltales(scenes, objects):
    heading("As published", "Columns said to give the class away")
    for title, dataset in (("Scenes", every(scenes, 1, 2)), ("Objects", every(objects, 1, 3))):
        row(title, " ".join(h.text for h in giveaways(corpus_of(dataset, [DENSE]))) or "none")


def _fitted(corpus, learned, preset):
    labels = [item.labels * bool(own) for item, own in zip(corpus.items, learned, strict=True)]
    return Predictor.fit(
        Corpus(corpus.dataset.with_labels(labels), corpus.matrix), Setup((PRESETS[preset],))
    )


PARTS = {f.__name__: f for f in (false_alarms, power, speed, unfamiliar, batches, saved, telltales)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", help="Oliva and Torralba's eight classes")
    parser.add_argument("objects", help="Classes of Caltech-101, with its airplanes")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    datasets = open_dataset(arguments.scenes), open_dataset(arguments.objects)
    for part in arguments.parts:
        PARTS[part](*datasets)
