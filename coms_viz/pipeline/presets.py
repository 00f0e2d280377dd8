"""Named ways to get local descriptors and sum them up."""

from dataclasses import dataclass

from coms_viz.errors import lookup
from coms_viz.features.dense import Dense
from coms_viz.features.descriptors import Extractor
from coms_viz.features.dino import Dino
from coms_viz.features.keypoints import Keypoints
from coms_viz.signatures.coms import ComsEncoder


@dataclass(frozen=True)
class Preset:
    name: str
    summary: str
    extractor: Extractor
    coms: ComsEncoder
    hinge: bool = False  # the classical SVM, in place of the least-squares one
    version: int = 1  # rises whenever its signatures change, so that files tell which rows mix


PRESETS = {
    preset.name: preset
    for preset in (
        Preset(
            "paper",
            "Hessian keypoints and PCA-SIFT, as in the paper",
            Keypoints(),
            ComsEncoder(balance=2.5),
            hinge=True,
            version=2,
        ),
        Preset(
            "dense",
            "Patches on a grid, with colour and position",
            Dense(),
            ComsEncoder(
                bands=2,
                mirror=True,
                centre=True,
                by_size=True,
                bins=6,
                margins="rank",
                root=True,
                log=True,
                balance=1.4,
            ),
            version=2,
        ),
        Preset(
            "dino",
            "The patches of a vision transformer",
            Dino(),
            ComsEncoder(margins="rank", root=True, log=True, balance=1.7, summary=0.7),
            version=2,
        ),
    )
}


def find_preset(name: str | Preset) -> Preset:
    return name if isinstance(name, Preset) else lookup(PRESETS, name.strip().lower(), "preset")


def find_presets(names: str | Preset) -> tuple[Preset, ...]:
    """One preset, or several joined by "+", whose signatures then stand side by side."""
    if isinstance(names, Preset):
        return (names,)
    return tuple(dict.fromkeys(map(find_preset, names.split("+"))))
