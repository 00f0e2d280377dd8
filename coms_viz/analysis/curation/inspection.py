"""What is in a dataset and what is wrong with it, as ranked findings with their evidence."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coms_viz.analysis.curation.copies import Copies, find_copies
from coms_viz.analysis.curation.suspects import label_doubts, oddness
from coms_viz.arrays import Array, Indices, Mask, Vector
from coms_viz.data.dataset import Dataset, Item
from coms_viz.data.exports import Row, item_rows
from coms_viz.pipeline.cache import Cache, make_key
from coms_viz.pipeline.corpus import Corpus, picture_facts
from coms_viz.progress import Progress, silent

_OUTLYING = 2.5  # robust standard deviations
_Facts = Mapping[str, Vector]


@dataclass(frozen=True)
class Flaw:
    name: str
    applies: Callable[[_Facts], Mask]
    measure: Callable[[_Facts], Vector]  # lower is worse
    evidence: Callable[[float], str]


# An image is listed under the first flaw that it has.
FLAWS = (
    Flaw(
        "dark",
        lambda f: (f["highlights"] < 0.33) & (f["median"] < 0.2),
        lambda f: f["highlights"],
        lambda value: f"brightest parts at {value:.0%}",
    ),
    Flaw(
        "near-blank",
        lambda f: f["highlights"] - f["shadows"] < 0.08,
        lambda f: f["highlights"] - f["shadows"],
        lambda value: f"tones span {value:.0%}",
    ),
    Flaw(
        "blown-out",
        lambda f: (f["shadows"] > 0.55) | (f["clipped"] > 0.4) & (f["shadows"] > 0.15),
        lambda f: -f["shadows"],
        lambda value: f"darkest parts at {-value:.0%}",
    ),
    Flaw(
        "blurred",
        lambda f: f["sharpness"] < 0.32,
        lambda f: f["sharpness"],
        lambda value: f"sharpness {value:.2f}; most photos exceed 0.4",
    ),
)


@dataclass(frozen=True)
class Finding:
    item: Item
    evidence: str
    details: Mapping[str, object]  # further columns of its export


@dataclass(frozen=True, eq=False)
class Inspection:
    listed: Dataset  # with the files that have no signature
    corpus: Corpus
    copies: Copies
    facts: _Facts  # of the listed items
    suggested: Indices
    lead: Vector
    own_score: Vector
    ratio: Vector
    surprise: Vector

    @cached_property
    def duplicates(self) -> list[list[Finding]]:
        """Groups that leak into the test set or cross classes come first."""
        groups = []
        for rows in self.copies.groups:
            items = [self.corpus.items[row] for row in rows]
            exact = len({self.corpus.digests[row] for row in rows}) == 1
            flags = {
                "leaks from train to test": {item.side for item in items} >= {"train", "test"},
                "crosses classes": len({item.labels for item in items if item.labels}) > 1,
            }
            warnings = [text for text, raised in flags.items() if raised]
            groups.append((not warnings, rows, exact, warnings))
        groups.sort(key=lambda group: group[0])
        return [
            [
                Finding(
                    self.corpus.items[row],
                    f"#{number}: "
                    + ", ".join(
                        [
                            "identical files"
                            if exact
                            else f"detail agrees {self.copies.likeness[row]:.0%}",
                            *warnings,
                        ]
                    ),
                    {"group": number, "exact": exact, "warning": ", ".join(warnings)},
                )
                for row in rows
            ]
            for number, (_, rows, exact, warnings) in enumerate(groups, 1)
        ]

    @cached_property
    def label_issues(self) -> list[Finding]:
        """An image that fits both classes is less suspect than one that does not fit its own."""
        own = self.own_score
        return [
            Finding(
                self.corpus.items[row],
                f"looks like {self.corpus.classes[self.suggested[row]]}:"
                f" {own[row] + self.lead[row]:.2f} against {own[row]:.2f}",
                {
                    "suggested": self.corpus.classes[self.suggested[row]],
                    "lead": round(float(self.lead[row]), 3),
                },
            )
            for row in _ranked(self.lead - own, self.lead > 0)
        ]

    @cached_property
    def outliers(self) -> list[Finding]:
        return self._by_distance(_ranked(self.ratio, self.surprise > _OUTLYING))

    def extremes(self, label: str | None, count: int) -> tuple[list[Finding], list[Finding]]:
        """The oddest items and the most typical ones, of a class or of all."""
        rows = _ranked(
            self.ratio, np.array([label in (None, item.label) for item in self.corpus.items])
        )
        count = min(count, -(-len(rows) // 2))
        return self._by_distance(rows[:count]), self._by_distance(rows[::-1][:count])

    @cached_property
    def flawed(self) -> list[Finding]:
        findings, free = [], np.ones(len(self.listed.items), bool)
        for flaw in FLAWS:
            hit, values = flaw.applies(self.facts) & free, flaw.measure(self.facts)
            free &= ~hit
            findings += [
                Finding(
                    self.listed.items[i],
                    f"{flaw.name}: {flaw.evidence(values[i])}",
                    {"flaw": flaw.name},
                )
                for i in _ranked(-values, hit)
            ]
        return findings

    @property
    def by_kind(self) -> dict[str, list[Finding]]:
        return {
            "Copies": [finding for group in self.duplicates for finding in group],
            "Doubtful labels": self.label_issues,
            "Outliers": self.outliers,
            "Poor pictures": self.flawed,
        }

    def rows(self) -> list[Row]:
        """Each file once, with all that was found of it, so that one edit corrects its label."""
        found: dict[Item, list[str]] = {}
        for findings in self.by_kind.values():
            for finding in findings:
                found.setdefault(finding.item, []).append(finding.evidence)
        return [
            row
            for item, evidence in found.items()
            for row in item_rows(item, evidence="; ".join(evidence))
        ]

    @cached_property
    def sizes(self) -> Counter[tuple[int, int]]:
        pairs = np.c_[self.facts["width"], self.facts["height"]]
        return Counter(map(tuple, pairs[np.isfinite(pairs[:, 0])].astype(int).tolist()))

    def _by_distance(self, rows: Indices) -> list[Finding]:
        return [
            Finding(
                self.corpus.items[row],
                f"{self.ratio[row]:.2f}× the usual distance to its neighbours",
                {"distance": round(float(self.ratio[row]), 3)},
            )
            for row in rows
        ]


def inspect(dataset: Dataset, corpus: Corpus, progress: Progress = silent) -> Inspection:
    copies = find_copies(corpus, progress)

    def judge() -> dict[str, Array]:
        progress("Checking labels", 0, 2)
        doubts = label_doubts(corpus)
        progress("Looking for outliers", 1, 2)
        return doubts | oddness(corpus, copies.group)

    question = ("suspects", corpus.key, make_key(corpus.labels.tolist()))
    found = Cache(corpus.dataset).remember(question, judge)
    return Inspection(dataset, corpus, copies, picture_facts(dataset, progress), **found)


def finding_rows(findings: Iterable[Finding]) -> list[Row]:
    return [row for f in findings for row in item_rows(f.item, **f.details, evidence=f.evidence)]


def _ranked(values: Vector, chosen: Mask) -> Indices:
    rows = np.flatnonzero(chosen)
    return rows[np.argsort(-values[rows], kind="stable")]
