"""Poor pictures: those past a fixed limit that are also much worse than the dataset's usual."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from coms_viz.arrays import Mask, Vector

Facts = Mapping[str, Vector]
Usual = Mapping[str, float]
# A dataset of ordinary photos. Judged against it, a dataset's flaws are absolute ones.
_ORDINARY = {
    "sharpness": 0.45,
    "least_sharpness": 0.4,
    "shadows": 0.05,
    "highlights": 0.9,
    "span": 0.9,
    "white": 0.0,
    "on_white": 1.0,
}
_ALL_ROUND = 0.93  # the share of the rim that is white, for a picture on a white backdrop
_LEAST_DATASET = 8  # fewer pictures do not say what is usual


@dataclass(frozen=True)
class Flaw:
    name: str
    applies: Callable[[Facts, Usual], Mask]
    measure: str
    evidence: str  # a format, of the picture's value and the usual one
    sign: int = 1  # -1 if a higher value is worse


def _dark(facts: Facts, usual: Usual) -> Mask:
    return facts["highlights"] < 0.46 * usual["highlights"]


def _blank(facts: Facts, usual: Usual) -> Mask:
    return facts["span"] < min(0.12, 0.5 * usual["span"])


def _washed_out(facts: Facts, usual: Usual) -> Mask:
    least = np.where(facts["clipped"] > 0.15, 0.42, 0.55)
    return facts["shadows"] > np.maximum(least, usual["shadows"] + 0.25)


def _blown_out(facts: Facts, usual: Usual) -> Mask:
    """Much white, with a sign that it is no backdrop: no black is left, or colours are clipped."""
    shadows, white, clipped = facts["shadows"], facts["white"], facts["clipped"]
    no_black = shadows > max(0.21, usual["shadows"] + 0.15)
    backdrops = usual["on_white"] > 0.05
    inside = facts["white_rim"] < _ALL_ROUND
    # Where backdrops are common, the whiter the rim, the more white it takes.
    glaring = np.interp(facts["white_rim"], [0.2, _ALL_ROUND], [0.15, 0.87]) if backdrops else 0.18
    faded = no_black & ((white > glaring) | (white > 0.2) & (clipped > 0.05))
    burnt = (white > max(0.4, 1.5 * usual["white"])) & inside
    return faded | burnt & ((not backdrops) | (clipped > 0.25) & (shadows > 0.02))


def _blurred(facts: Facts, usual: Usual) -> Mask:
    return facts["sharpness"] < min(0.27, 0.72 * usual["sharpness"])


def _shaken(facts: Facts, usual: Usual) -> Mask:
    least = usual["least_sharpness"]
    return facts["least_sharpness"] < min(max(0.24, 0.57 * least), 0.72 * least)


# A picture is listed under the first flaw that it has.
FLAWS = (
    Flaw("dark", _dark, "highlights", "brightest parts at {:.0%}, usually {:.0%}"),
    Flaw("near-blank", _blank, "span", "tones span {:.0%}, usually {:.0%}"),
    Flaw("blown-out", _washed_out, "shadows", "darkest parts at {:.0%}, usually {:.0%}", -1),
    Flaw("blown-out", _blown_out, "white", "{:.0%} is pure white, usually {:.0%}", -1),
    Flaw("blurred", _blurred, "sharpness", "sharpness {:.2f}, usually {:.2f}"),
    Flaw("blurred", _shaken, "least_sharpness", "smeared one way: {:.2f}, usually {:.2f}"),
)


def find_flaws(facts: Facts) -> list[tuple[int, str, str]]:
    """Each poor picture's row, flaw and evidence. The worst of each flaw come first."""
    usual, found = _usual(facts), []
    free = np.ones(len(facts["span"]), bool)
    for flaw in FLAWS:
        rows, values = np.flatnonzero(flaw.applies(facts, usual) & free), facts[flaw.measure]
        free[rows] = False
        found += [
            (row, flaw.name, flaw.evidence.format(values[row], usual[flaw.measure]))
            for row in rows[np.argsort(flaw.sign * values[rows], kind="stable")].tolist()
        ]
    return found


def common_flaw(facts: Facts) -> str | None:
    """The flaw that most pictures have, if there is one."""
    if len(facts["span"]) < _LEAST_DATASET:
        return None
    return next((f.name for f in FLAWS if f.applies(facts, _ORDINARY).mean() > 0.5), None)


def _usual(facts: Facts) -> Usual:
    read = np.isfinite(facts["span"])
    if read.sum() < _LEAST_DATASET:
        return _ORDINARY
    medians = {name: float(np.median(values[read])) for name, values in facts.items()}
    return medians | {"on_white": float(np.mean(facts["white_rim"][read] >= _ALL_ROUND))}
