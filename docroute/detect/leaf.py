"""One page of a document, with the boxes on it that are worth a look."""

from dataclasses import dataclass

from docroute.arrays import Boxes
from docroute.box import Box
from docroute.detect.proposals import propose, propose_within
from docroute.detect.sheet import Sheet
from docroute.pages.gedi import PageRegions
from docroute.pages.page import Page


@dataclass(frozen=True)
class Leaf:
    """`boxes` lie on `sheet`. `number` counts from 1."""

    page: Page
    sheet: Sheet
    boxes: Boxes
    number: int
    is_one_logo: bool = False
    """Whether `page` is a picture of a logo, and `sheet` a blank page that it was put on."""

    @classmethod
    def of(cls, page: Page, number: int = 1, regions: PageRegions | None = None) -> Leaf:
        sheet = Sheet.of(page)
        if regions is None:
            return cls(page, sheet, propose(sheet), number)
        given = [page.in_pixels(box, regions.size) for box in regions.boxes]
        return cls(page, sheet, propose_within(sheet, given), number)

    def in_units(self, box: Box) -> Box:
        """A box on the sheet, as the file's own pixels or points."""
        if self.is_one_logo:
            return Box(0, 0, *self.page.size)
        return self.page.in_units(self.sheet.on_page(box))
