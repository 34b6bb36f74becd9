"""Names for the arrays that pass between modules."""

from typing import Any

from numpy.typing import NDArray

type Array = NDArray[Any]

type Picture = NDArray[Any]
"""(height, width, 3) uint8 in BGR order, as OpenCV gives it."""

type Inputs = dict[str, NDArray[Any]]
"""A graph's inputs by name, each with a leading batch axis."""

type Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels of the upright picture."""
