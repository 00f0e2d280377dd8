"""Two groups of a dataset's pictures compared, or each value of a column against the rest."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from coms_viz.analysis.comparison.carriers import carrier, companions
from coms_viz.analysis.comparison.difference import FEW, Difference
from coms_viz.analysis.comparison.grouping import NO_VALUE, Grouping, group_by
from coms_viz.analysis.comparison.permutation import Outcome, Sample
from coms_viz.analysis.comparison.sides import Sides, representatives
from coms_viz.analysis.evaluation.splits import split_groups
from coms_viz.arrays import Indices
from coms_viz.data.dataset import Dataset, Item
from coms_viz.data.exports import Row
from coms_viz.data.text import some
from coms_viz.errors import InputError
from coms_viz.pipeline.columns import column_names, column_of
from coms_viz.pipeline.corpus import Corpus, coms_recipe
from coms_viz.pipeline.loading import open_dataset
from coms_viz.pipeline.matrix import signature_matrices
from coms_viz.pipeline.presets import Preset, find_presets
from coms_viz.pipeline.traits import Traits, traits_of
from coms_viz.progress import Progress, silent
from coms_viz.signatures.encoder import COPULA, MARGINALS

_MOST_VALUES = 12
_NO_CAUSES = ("size", "width", "height")  # the traits have these, and a file's size is an effect


@dataclass(frozen=True, eq=False)
class Comparison:
    """How the second of two groups differs from the first.

    Attributes
    ----------
    names : (str, str)
    p_value : float
        Of the hypothesis that they do not differ.
    auc : float
        How well left-out pictures are told apart: 0.5 is chance, and 1 is perfect.
    verdict : str
    sentences : list of str
        Up to five, each corrected for the number tried.
    notes : tuple of str
    """

    sides: Sides
    rows: Indices  # of the corpus, as the sample has them
    difference: Difference | None  # None if the groups are the very same pictures
    causes: tuple[str, ...] = ()  # on the columns that carry it
    notes: tuple[str, ...] = ()
    others: tuple[Row, ...] = ()  # where it is the largest of several: all of them

    @property
    def names(self) -> tuple[str, str]:
        return self.sides.names

    @property
    def p_value(self) -> float:
        return self.difference.overall.p_value if self.difference else 1.0

    @property
    def auc(self) -> float:
        return self.difference.overall.auc if self.difference else 0.5

    @property
    def verdict(self) -> str:
        same = f"{self.names[1]} and {self.names[0]} hold the very same pictures."
        return self.difference.verdict if self.difference else same

    @property
    def sentences(self) -> list[str]:
        return [sentence.text for sentence in self.difference.sentences] if self.difference else []

    @property
    def items(self) -> list[Item]:
        return [self.sides.corpus.items[row] for row in self.rows]

    def tables(self) -> dict[str, list[Row]]:
        """The numbers behind the verdict, by title."""
        if not (found := self.difference):
            return {}
        parts: list[Row] = [
            {"part": name, "AUC": round(part.auc, 2), "p": round(part.p_value, 3)}
            | ({"share": f"{part.share:.0%}"} if found.pictures_differ else {})
            for name, part in found.pictures.parts.items()
        ]
        classes: list[Row] = [
            {
                "class": row["class"],
                "images": "{1} against {0}".format(*row["images"]),  # type: ignore[misc]
                "AUC": round(cast(float, row["auc"]), 2),
                "p": row["p_value"],
            }
            for row in found.by_class
        ]
        tables = {
            "Each part of the signature by itself": parts,
            "Within each class": classes,
            "Each group against the rest": list(self.others),
        }
        return {title: rows for title, rows in tables.items() if rows}

    def to_dict(self) -> dict[str, Any]:
        """What `coms-viz compare --json` prints."""
        found = self.difference
        nothing = {"p_value": 1.0, "auc": 0.5}
        same = nothing | {part: nothing | {"share": 0.0} for part in (MARGINALS, COPULA)}
        within = found and found.within
        return {
            "groups": list(self.names),
            "images": [int(self.sides.first.sum()), int(self.sides.second.sum())],
            "verdict": self.verdict,
            **(_numbers(found.overall) if found else same | {"detectable_auc": None}),
            "sentences": self.sentences,
            "mix_differs": bool(found and found.mix_differs),
            "within_classes": _numbers(within) if within else None,
            "classes": found.by_class if found else [],
            "causes": list(self.causes),
            "each_against_rest": list(self.others),
        }


def compare_sides(sides: Sides, progress: Progress = silent, tries: int = 1) -> Comparison:
    corpus = sides.corpus
    units = split_groups(corpus, progress)
    rows, notes = representatives(sides, units)
    if not len(rows):
        return Comparison(sides, rows, None)
    drawn = corpus.dataset.only(corpus.items[row] for row in rows)
    traits = traits_of(drawn, progress)
    if np.isnan(traits).any():
        raise InputError("Some files changed while they were being read. Try again.")
    progress("Comparing", 0, 1)
    sample = Sample(corpus.vectors[rows], corpus.parts, traits, sides.second[rows], units[rows])
    classes = np.full(len(rows), -1) if sides.column == "label" else corpus.labels[rows]
    difference = Difference(sample, sides.names, classes, corpus.classes, tries)
    causes = _causes(difference, drawn, sides.column, progress) if difference.differs else ()
    return Comparison(sides, rows, difference, causes, tuple(notes))


def compare_by(
    corpus: Corpus, column: str, values: Sequence[str] = (), progress: Progress = silent
) -> Comparison:
    """Two values of a column, or one against the rest. With none given, the one that stands out."""
    grouping = group_by(column_of(corpus.dataset, column, progress))
    if len(values) > 2:
        raise InputError("Name two groups, or one to set against the rest.")
    if values := values or grouping.natural_pair:
        first = values[0] if len(values) == 2 else None
        return compare_sides(Sides.by(corpus, grouping, first, values[-1]), progress)
    return _most_different(corpus, grouping, progress)


def compare(
    first: Dataset | str | Path,
    second: Dataset | str | Path | None = None,
    *,
    by: str | None = None,
    groups: Sequence[str] = (),
    preset: str | Preset = "dense",
    progress: Progress = silent,
) -> Comparison:
    """Test whether two sets of pictures differ, and say how.

    Parameters
    ----------
    first, second : Dataset, str or Path
        Results of `open_dataset`, or folders or zips. Give `second` or `by`.
    by : str, optional
        A column of `first`, such as "split", "label" or a sheet's "site".
    groups : sequence of str, optional
        Two of its values, or one to set against the rest. By default its only two, or train and
        test, or else the value that differs most from the rest.
    preset : str
        "dense", "paper" or "dino"; or several joined by "+".
    progress : callable, optional
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    Comparison
        With `p_value`, `auc`, `verdict`, `sentences`, `notes` and `to_dict()`.

    Examples
    --------
    >>> compare("sample_data/scenes", by="label", groups=["green_hills", "desert"]).p_value < 0.05
    True
    """
    if (second is None) == (by is None) or (groups and by is None):
        raise InputError("Compare two datasets, or one dataset by a column (--by), but not both.")
    presets = find_presets(preset)
    given = (one for one in (first, second) if one is not None)
    datasets = [d if isinstance(d, Dataset) else open_dataset(d, progress=progress) for d in given]
    if by is not None:
        column_of(datasets[0], by, progress)  # so that a typing error costs no wait
    recipes, along = [coms_recipe(presets)], [Traits()]  # so that no picture is decoded twice
    corpora = [
        Corpus.of(dataset, signature_matrices(dataset, recipes, progress, along=along)[0])
        for dataset in datasets
    ]
    if by is None:
        return compare_sides(Sides.of_two(corpora[0], corpora[1]), progress)
    return compare_by(corpora[0], by, [groups] if isinstance(groups, str) else groups, progress)


def _most_different(corpus: Corpus, grouping: Grouping, progress: Progress) -> Comparison:
    units = split_groups(corpus, progress)
    sizes = np.bincount(np.unique(np.c_[grouping.codes, units], axis=0)[:, 0])
    if len(sizes) < 2:
        raise InputError(f"All pictures have the same {grouping.column}: {grouping.names[0]}.")
    codes = [code for code in np.argsort(-sizes, kind="stable") if sizes[code] >= FEW]
    names = [
        grouping.names[c] for c in sorted(codes[:_MOST_VALUES]) if grouping.names[c] != NO_VALUE
    ]
    if not names:
        raise InputError(f"No value of '{grouping.column}' has {FEW} different pictures or more.")
    each = [
        compare_sides(Sides.by(corpus, grouping, None, name), progress, len(names))
        for name in names
    ]
    rows = tuple(
        {
            "group": name,
            "images": int(one.sides.second.sum()),
            "auc": round(one.auc, 3),
            "p_value": round(one.p_value, 3),
        }
        for name, one in zip(names, each, strict=True)
    )
    best = min(each, key=lambda one: (one.p_value, -one.auc))
    note = (
        f"Of the {len(grouping.names):,} values of '{grouping.column}', {len(names)} were each set"
        " against the rest. This is the one that differs most, corrected for that choice."
    )
    return replace(best, others=rows, notes=(*best.notes, note))


def _causes(
    difference: Difference, drawn: Dataset, compared: str, progress: Progress
) -> tuple[str, ...]:
    names = [name for name in column_names(drawn) if name not in (compared, *_NO_CAUSES)]
    groupings = [group_by(column_of(drawn, name, progress)) for name in names]
    along = companions(difference, [g for g in groupings if g.column not in ("folder", "split")])
    found = (
        carrier(difference, groupings) if difference.pictures_differ else None,
        f"The groups also part by {some(along)}, which may be the cause." if along else None,
    )
    return tuple(filter(None, found))


def _numbers(test: Outcome) -> dict[str, Any]:
    return {
        "p_value": round(test.p_value, 3),
        "auc": round(test.auc, 3),
        "detectable_auc": round(test.visible, 3),
        **{
            name: {key: round(value, 3) for key, value in asdict(part).items()}
            for name, part in test.parts.items()
        },
    }
