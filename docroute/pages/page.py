"""One page, as recognition sees it."""

from dataclasses import dataclass

from docroute.arrays import Grey
from docroute.box import Box
from docroute.results import Unit

RENDERED_PIXELS = 1_500_000  # a PDF page is drawn at this size: A4 at 125 dpi
MOST_PIXELS = 2_400_000  # an image is reduced by a whole factor until it is no larger


@dataclass(frozen=True)
class Page:
    """A grey picture with square pixels, the way up that a viewer shows it."""

    grey: Grey
    size: tuple[float, float]
    """Width and height in `unit`, as the file has them."""
    unit: Unit
    bilevel: bool = False

    def in_units(self, box: Box) -> Box:
        """A box on `grey`, as the file's own pixels or points."""
        height, width = self.grey.shape
        return box.scaled(self.size[0] / width, self.size[1] / height)

    def in_pixels(self, box: Box, size: tuple[float, float] | None) -> Box:
        """A box measured on a copy of the page at `size` (or at its own), as pixels of `grey`."""
        (height, width), size = self.grey.shape, size or self.size
        return box.scaled(width / size[0], height / size[1])

    def crop(self, box: Box) -> Grey:
        """What the page has of a box that is in the file's own units."""
        x, y, width, height = map(round, self.in_pixels(box.within(Box(0, 0, *self.size)), None))
        return self.grey[y : y + height, x : x + width]


@dataclass(frozen=True)
class PageText:
    """The text that a page draws, and the values of its form fields."""

    content: str
    field_values: str
