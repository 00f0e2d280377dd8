"""The choices that an appearance model leaves open."""

from dataclasses import dataclass
from typing import Literal, get_args

from coms_viz.errors import InputError

DensityKind = Literal["mdl", "mixture", "histogram", "copula"]
DENSITY_KINDS: tuple[DensityKind, ...] = get_args(DensityKind)


@dataclass(frozen=True)
class Appearance:
    k: int = 3  # points in a tuple
    colour: bool = True
    ica: bool = True  # False is the baseline, which takes the raw features as independent
    components: int | None = None  # None keeps them all; the paper keeps 3, or 4 with colour
    density: DensityKind = "mdl"
    gaussians: int = 5  # in a fixed mixture
    for_scenes: bool = False  # invariants at two scales, free of local brightness and contrast

    def __post_init__(self) -> None:
        if self.k not in (1, 2, 3):
            raise InputError("A tuple has 1, 2 or 3 points.")
        if self.density not in DENSITY_KINDS:
            raise InputError(f"The density is one of: {', '.join(DENSITY_KINDS)}.")
        if self.gaussians < 1 or (self.components is not None and self.components < 1):
            raise InputError("There must be at least one component and one Gaussian.")
