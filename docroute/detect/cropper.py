"""Small pictures of given places in documents, for reports."""

import io
from collections.abc import Mapping, Sequence

from PIL import Image

from docroute.box import Box
from docroute.detect.examiner import Reader
from docroute.errors import UnreadableError
from docroute.marks import Place
from docroute.pages.document import Source, open_document
from docroute.pages.page import Page
from docroute.progress import Progress
from docroute.results import Result
from docroute.settings import Settings

LARGEST_PX = (260, 120)
MARGIN = 0.12  # of the box's shorter side


class Cropper(Reader[list[bytes]]):
    """A JPEG file of each of a document's places."""

    def __init__(self, settings: Settings, places: Mapping[str, Sequence[Place]]) -> None:
        super().__init__(settings)
        self._places = places

    def examine(self, source: Source, progress: Progress | None = None) -> list[bytes] | Result:
        try:
            with open_document(source, self.settings.pdf_renderer) as document:
                return [_crop(document.page(n - 1), box) for n, box in self._places[str(source)]]
        except UnreadableError as error:
            return Result.failed(str(source), error.reason, error.message)


def jpeg_of(page: Page, box: Box, largest: tuple[int, int]) -> bytes:
    """What the page has of a box that is in its own units."""
    picture = Image.fromarray(page.crop(box))
    if not (picture.width and picture.height):
        picture = Image.new("L", (1, 1), "white")
    picture.thumbnail(largest)
    picture.save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def _crop(page: Page, box: Box | None) -> bytes:
    x, y, width, height = box or Box(0, 0, *page.size)
    gap = MARGIN * min(width, height)
    return jpeg_of(page, Box(x - gap, y - gap, width + 2 * gap, height + 2 * gap), LARGEST_PX)
