"""Names for the arrays that pass between modules."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

Picture: TypeAlias = NDArray[Any]
"""(height, width, 3) uint8 in BGR order, as OpenCV gives it."""

Inputs: TypeAlias = dict[str, NDArray[Any]]
"""A graph's inputs by name, each with a leading batch axis."""

Box: TypeAlias = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels of the upright picture."""
