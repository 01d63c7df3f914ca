"""Names for the kinds of array that pass between modules."""

from typing import Any

from numpy.typing import NDArray

type Array = NDArray[Any]
type Grey = Array
"""(height, width) uint8; 0 is black."""
type Ink = Array
"""(height, width); 0 is bare paper."""
type Points = Array
"""(n, 2) rows of x, y."""
type Boxes = Array
"""(n, 4) rows of x, y, width, height."""
type Affine = Array
"""(3, 3) matrix that acts on columns (x, y, 1). Pixel (0, 0) covers the square from 0 to 1."""
