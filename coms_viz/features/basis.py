"""The PCA basis that shortens descriptors, and the spread of each dimension that results."""

import hashlib
from dataclasses import dataclass, fields
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np

from coms_viz.arrays import Indices, Mask, Matrix, Vector
from coms_viz.errors import InputError

SHIPPED = Path(__file__).parent / "bases"
_PERCENTILES = np.arange(101)


@dataclass(frozen=True, eq=False)
class Space:
    """What is common to all images' descriptors."""

    names: tuple[str, ...]
    odd: Mask  # dimensions that change sign when the picture is mirrored
    percentiles: Matrix  # (101, k), of descriptors pooled over many images
    unprojected: int  # a descriptor's length before projection

    def __len__(self) -> int:
        return len(self.names)

    @classmethod
    def of(cls, values: Matrix) -> Space:
        """The space of a pooled (m, k) sample."""
        k = values.shape[1]
        return cls(_numbered(k), np.zeros(k, bool), np.percentile(values, _PERCENTILES, axis=0), k)


@dataclass(frozen=True, eq=False, repr=False)
class Basis:
    components: Matrix  # (k, d)
    offsets: Vector  # the projected mean
    odd: Mask
    percentiles: Matrix  # (101, k + added dimensions)

    @classmethod
    def fit(
        cls, values: Matrix, added: Matrix | None, count: int, mirror_order: Indices | None
    ) -> Basis:
        """Principal components of pooled descriptors.

        With their mirror images pooled in, every component keeps or changes its sign in a mirror.
        """
        from scipy.linalg import eigh

        if mirror_order is not None:
            values = np.vstack([values, values[:, mirror_order]])
            added = None if added is None else np.vstack([added, added])
        d = values.shape[1]
        mean = values.mean(axis=0, dtype=np.float64)
        centred = values - mean
        _, vectors = eigh(centred.T @ centred, subset_by_index=(max(d - count, 0), d - 1))
        components = vectors.T[::-1]
        # Either sign is a component, so fix one; the first large entry is stable under rounding.
        large = np.abs(components) > 0.5 * np.abs(components).max(axis=1, keepdims=True)
        components = (
            components * np.sign(components[np.arange(len(large)), large.argmax(axis=1)])[:, None]
        )
        mirrored = components if mirror_order is None else components[:, mirror_order]
        projected = centred @ components.T
        pooled = projected if added is None else np.hstack([projected, added])
        return cls(
            np.ascontiguousarray(components, np.float32),
            (components @ mean).astype(np.float32),
            np.sum(components * mirrored, axis=1) < 0,
            np.percentile(pooled, _PERCENTILES, axis=0).astype(np.float32),
        )

    def project(self, values: Matrix, added: Matrix | None, count: int) -> Matrix:
        """(m, count + added dimensions), in the Fortran order that marginals like."""
        rows = self.components[:count] @ values.T
        rows -= self.offsets[:count, None]
        return (rows if added is None else np.concatenate([rows, np.ascontiguousarray(added.T)])).T

    def space(self, count: int, added_names: tuple[str, ...]) -> Space:
        return _space(self, count, added_names)

    def save(self, name: str) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        np.savez(SHIPPED / f"{name}.npz", **arrays)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.components.tobytes() + self.percentiles.tobytes()).hexdigest()

    def __repr__(self) -> str:
        return f"Basis({self.digest[:32]})"


@cache
def shipped_basis(name: str) -> Basis:
    with np.load(SHIPPED / f"{name}.npz") as arrays:
        return Basis(**arrays)


@lru_cache(maxsize=64)
def _space(basis: Basis, count: int, added_names: tuple[str, ...]) -> Space:
    most = len(basis.components)
    if not 2 <= count <= most:
        raise InputError(f"This descriptor has from 2 to {most} dimensions, not {count}.")
    columns = np.r_[:count, most : most + len(added_names)]
    odd = np.r_[basis.odd[:count], np.zeros(len(added_names), bool)]
    return Space(
        _numbered(count) + added_names,
        odd,
        basis.percentiles[:, columns],
        basis.components.shape[1],
    )


def _numbered(count: int) -> tuple[str, ...]:
    return tuple(f"dimension {number}" for number in range(1, count + 1))
