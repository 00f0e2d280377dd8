"""Names for the arrays that pass between layers."""

from typing import Any

from numpy.typing import NDArray

type Array = NDArray[Any]
type Vector = NDArray[Any]
type Matrix = NDArray[Any]
type Indices = NDArray[Any]
type Mask = NDArray[Any]
type Pixels = NDArray[Any]  # (height, width, 3), RGB, 8 bits
