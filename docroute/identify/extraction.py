"""Getting the picture of a logo out of a file that may be a whole document."""

from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

from docroute.box import Box
from docroute.detect.detector import find_logos, mark_of
from docroute.detect.leaf import Leaf
from docroute.detect.sheet import Sheet
from docroute.detect.whole_page import is_whole_page
from docroute.errors import LogoError
from docroute.identify.decision import SAME_PLACE
from docroute.marks import LIKELY, Mark
from docroute.model.cascade import Cascade
from docroute.pages.document import Document
from docroute.pages.images import png_of
from docroute.results import Candidate

MOST_PAGES = 5  # that are searched for a logo


@dataclass(frozen=True)
class Where:
    """Where the user says that the logo is. `box` is in the file's own units."""

    page: int | None = None
    box: Box | None = None


def is_document(document: Document, where: Where) -> bool:
    """As against a picture of a logo and nothing else."""
    return where != Where() or document.page_count > 1 or is_whole_page(Sheet.of(document.page(0)))


def logos_in(
    document: Document, where: Where, cascade: Cascade, others: Sequence[Candidate]
) -> list[Mark]:
    """The logos on the first page that has any, clearest first, less those of `others`."""
    if where.page and where.page > document.page_count:
        raise LogoError(f"it has no page {where.page}, only {document.page_count}")
    if where.box:
        return [_cut_out(document, where.page or 1, where.box)]
    for number in [where.page] if where.page else range(1, document.pages_within(MOST_PAGES) + 1):
        leaf = Leaf.of(document.page(number - 1), number)
        found = (mark_of(leaf, *logo, with_crop=True) for logo in find_logos(cascade, leaf, LIKELY))
        taken = [other.box for other in others if other.page == number]
        if marks := [m for m in found if all(m.box.overlap(box) < SAME_PLACE for box in taken)]:
            return marks
    names = " and ".join(other.sender for other in others if where.page in (None, other.page))
    but = f" but that of {names}" if names else ""
    raise LogoError(f"no logo was found in it{but}; say where it is with --box X,Y,WIDTH,HEIGHT")


def _cut_out(document: Document, number: int, box: Box) -> Mark:
    page = document.page(number - 1)
    box = box.within(Box(0, 0, *page.size))
    if not (crop := page.crop(box)).size:
        size = f"{page.size[0]:.0f} x {page.size[1]:.0f} {page.unit}"
        raise LogoError(f"the box is off the page, which is {size}")
    return Mark(number, box, page.unit, 1.0, png_of(Image.fromarray(crop)))
