"""How two samples of pictures differ, in words, with their classes taken into account."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coms_viz.analysis.comparison.permutation import (
    LEVEL,
    SHUFFLES,
    Outcome,
    Sample,
    auc,
    mix_p_value,
    permutation_test,
)
from coms_viz.arrays import Indices, Matrix
from coms_viz.data.exports import Row
from coms_viz.features.traits import TRAITS
from coms_viz.signatures.encoder import COPULA, MARGINALS

FEW = 5  # pictures on a side, below which no test is worth making
_MOST_SENTENCES, _MOST_CLASSES = 5, 20
_MIX_LEVEL = 0.01
_OVERLAP = 0.8  # the share of the information that shuffling within classes must keep
_PLAINER = 0.7  # of a topic's largest gap, from which its plainest trait is named instead
_NEGLIGIBLE, _SLIGHT = 0.03, 0.1  # gaps between an AUC and a half
_MEANINGS = {
    MARGINALS: "which values their patches take (the marginals)",
    COPULA: "how their patches' values go together (the copula)",
}


@dataclass(frozen=True)
class Sentence:
    text: str
    trait: int | None = None  # its place in TRAITS
    auc: float = 0.5  # the chance that a picture of the second group has more of it
    p_value: float = 1.0
    of_mix: bool = False


@dataclass(frozen=True, eq=False)
class Difference:
    """Sentences say what the second group is like, beside the first."""

    sample: Sample
    names: tuple[str, str]
    classes: Indices  # each row's place in `class_names`, or -1
    class_names: Sequence[str]
    tries: int = 1  # the comparisons that it is one of

    @cached_property
    def overall(self) -> Outcome:
        """Where the mix of classes is alike, the test within them is the keener one."""
        if self.within and not self.mix_differs and self._overlap >= _OVERLAP * self._information():
            return self.within
        return permutation_test(self.sample).among(self.tries)

    @cached_property
    def within(self) -> Outcome | None:
        """Each picture set against those of its own class, if the groups share classes."""
        if self._overlap < FEW / 2 or len(np.unique(self.classes)) < 2:
            return None
        return permutation_test(self.sample, self.classes).among(self.tries)

    @cached_property
    def mix_differs(self) -> bool:
        return bool(self.within) and mix_p_value(self.sample, self.classes) <= _MIX_LEVEL

    @property
    def differs(self) -> bool:
        return self.overall.p_value <= LEVEL

    @property
    def pictures(self) -> Outcome:
        """The test of the pictures themselves, whatever the mix of classes."""
        return self.within if self.within and self.mix_differs else self.overall

    @property
    def pictures_differ(self) -> bool:
        return self.pictures.p_value <= LEVEL

    @property
    def strata(self) -> Indices | None:
        return self.classes if self.pictures is self.within else None

    @cached_property
    def verdict(self) -> str:
        (first, second), test = self.names, self.pictures
        p = self.p_text(test.p_value)
        if self.pictures_differ:
            even = ", even within each class" * self.mix_differs
            return f"{second} differs from {first}{even} ({p}): {_how_much(test.auc)}."
        found = (
            f"{second} has another mix of classes than {first}."
            f" Within classes, no difference was found ({p})."
            if self.mix_differs
            else f"No difference was found between {second} and {first} ({p})."
        )
        if test.visible > 0.98:
            return f"{found} With so few pictures, even a large one could be missed."
        return (
            f"{found} One that tells them apart with an AUC of {test.visible:.2f}"
            " would be found four times in five."
        )

    @cached_property
    def sentences(self) -> list[Sentence]:
        mix = [self._mix()] if self.mix_differs else []
        seen = self.of_traits(self.pictures, self.strata) if self.pictures_differ else []
        return seen[: _MOST_SENTENCES - len(mix)] + mix

    def of_traits(self, test: Outcome, strata: Indices | None) -> list[Sentence]:
        """A sentence for each topic in which `test` found a gap, the widest first."""
        topics: dict[str, dict[int, float]] = {}
        for number in np.flatnonzero(test.trait_p <= LEVEL).tolist():
            gap = auc(self.sample.traits[:, number], self.sample.second, strata) - 0.5
            if gap * np.sign(test.trait_z[number]) >= _NEGLIGIBLE:
                topics.setdefault(TRAITS[number].topic, {})[number] = gap
        found = []
        for gaps in topics.values():
            widest = max(map(abs, gaps.values()))
            number, gap = max(gaps.items(), key=lambda entry: abs(entry[1]))
            plainest = [trait.topic for trait in TRAITS].index(TRAITS[number].topic)
            if gaps.get(plainest, 0) / gap >= _PLAINER:
                number, gap = plainest, gaps[plainest]
            words = TRAITS[number].high if gap > 0 else TRAITS[number].low
            # Or it would be read as true of the group by itself.
            than = f", than {self.names[0]}" * ("relative to" in words)
            text = (
                words.format(self.names[1])
                + than
                + ", but only slightly" * (abs(gap) < _SLIGHT)
                + "."
            )
            found.append((widest, Sentence(text, number, 0.5 + gap, float(test.trait_p[number]))))
        found.sort(key=lambda entry: -entry[0])
        return [sentence for _, sentence in found[:_MOST_SENTENCES]] or [_unnamed(test)]

    @cached_property
    def by_class(self) -> list[Row]:
        """A test of its own for each of the largest classes that both groups have."""
        smaller = self._table[1:].min(axis=1)
        largest = np.argsort(-smaller, kind="stable")[:_MOST_CLASSES]
        tested = sorted(largest[smaller[largest] >= FEW].tolist()) if self.within else []
        rows: list[Row] = []
        for label in tested:
            own = self.sample[self.classes == label]
            test = permutation_test(own).among(self.tries * len(tested))
            rows.append(
                {
                    "class": self.class_names[label],
                    "images": list(own.counts),
                    "auc": round(test.auc, 3),
                    "p_value": round(test.p_value, 3),
                }
            )
        return rows

    @property
    def mix(self) -> Matrix:
        """(classes, 2): each class's share of either group."""
        return self._table[1:] / self.sample.counts

    def p_text(self, p_value: float) -> str:
        least = p_value <= self.tries / (SHUFFLES + 1) + 1e-9
        return f"p {'≤' if least else '='} {p_value:.{2 if p_value >= 0.1 else 3}f}"

    @cached_property
    def _table(self) -> Matrix:
        """(1 + classes, 2) counts. Pictures with no class come first."""
        cells = 2 * (self.classes + 1) + self.sample.second
        return np.bincount(cells, minlength=2 * len(self.class_names) + 2).reshape(-1, 2)

    @cached_property
    def _overlap(self) -> float:
        return sum(self._information(counts) for counts in self._table if counts.all())

    def _information(self, counts: Indices | None = None) -> float:
        first, second = self.sample.counts if counts is None else counts
        return float(first * second / (first + second))

    def _mix(self) -> Sentence:
        label = int(np.abs(np.diff(self.mix)).argmax())
        before, after = self.mix[label]
        return Sentence(
            f"{self.names[1]} has another mix of classes: {after:.0%} of it is"
            f" {self.class_names[label]}, against {before:.0%}.",
            of_mix=True,
        )


def _how_much(area: float) -> str:
    how = next(
        words
        for least, words in (
            (0.97, "they can almost always be told apart"),
            (0.8, "they can mostly be told apart"),
            (0.62, "they overlap widely"),
            (0, "single pictures can hardly be told apart"),
        )
        if area >= least
    )
    return f"{how} (AUC {area:.2f})"


def _unnamed(test: Outcome) -> Sentence:
    parts = [_MEANINGS[k] for k, v in test.parts.items() if v.p_value <= LEVEL and k in _MEANINGS]
    where = f" They differ in {', and in '.join(parts)}." if parts else ""
    return Sentence(f"No plain trait, such as colour or sharpness, clearly shows it.{where}")
