"""The one rectangle type. Arrays of boxes have the same four columns."""

from collections.abc import Iterable
from typing import NamedTuple


class Box(NamedTuple):
    """An upright rectangle, measured from the top left."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, points: Iterable[Iterable[float]]) -> Box:
        """The smallest box that holds these (x, y) points."""
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def corners(self) -> list[tuple[float, float]]:
        """Clockwise from the top left."""
        right, bottom = self.x + self.width, self.y + self.height
        return [(self.x, self.y), (right, self.y), (right, bottom), (self.x, bottom)]

    def scaled(self, across: float, down: float) -> Box:
        return Box(self.x * across, self.y * down, self.width * across, self.height * down)

    def within(self, outer: Box) -> Box:
        """This box with every corner that lies outside `outer` moved onto its edge."""
        (left, top), _, (right, bottom), _ = outer.corners
        return Box.around(
            (min(max(x, left), right), min(max(y, top), bottom)) for x, y in self.corners
        )

    def shared_area(self, other: Box) -> float:
        width = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return max(width, 0) * max(height, 0)

    def iou(self, other: Box) -> float:
        """Intersection over union: 1 for the same box, 0 for boxes apart."""
        shared = self.shared_area(other)
        return shared / (self.area + other.area - shared)

    def overlap(self, other: Box) -> float:
        """The share of the smaller box that lies inside the larger."""
        return self.shared_area(other) / min(self.area, other.area)
