"""PDF pages and their text. PDFium reads the file, and draws it unless Poppler is chosen."""

import math
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import BinaryIO

import pypdfium2

from docroute.errors import UnreadableError
from docroute.pages import poppler
from docroute.pages.containers import reject_portfolio
from docroute.pages.page import RENDERED_PIXELS, Page, PageText
from docroute.pages.pdf_forms import FormDocument, read_field_values, reject_dynamic_xfa
from docroute.pages.pdf_images import repair_page_jpegs
from docroute.results import Reason
from docroute.settings import Renderer

LONGEST_SIDE_PX = 20_000

_PDFIUM = threading.Lock()  # PDFium is unsafe across threads, even on different documents.


class PdfPages:
    """The pages of a PDF, drawn one at a time."""

    def __init__(self, file: BinaryIO, renderer: Renderer) -> None:
        self._file, self._renderer = file, renderer
        with _pdfium(), ExitStack() as on_error:
            self._document = on_error.enter_context(closing(FormDocument(file)))
            reject_dynamic_xfa(self._document)
            if self._document.count_attachments():
                reject_portfolio(file)
            self._document.init_forms()
            self._count = len(self._document)
            on_error.pop_all()

    def __len__(self) -> int:
        return self._count

    def page(self, index: int) -> Page:
        with _pdfium(), closing(self._document[index]) as page:
            width, height = page.get_size()
            scale = math.sqrt(RENDERED_PIXELS / (width * height))
            scale = min(scale, LONGEST_SIDE_PX / max(width, height))
            # Poppler reads the file itself, so it would not see the repaired images.
            if not repair_page_jpegs(page) and self._renderer == "poppler":
                grey = poppler.draw(self._file, index, math.ceil(max(width, height) * scale))
            else:
                with closing(page.render(scale=scale, grayscale=True)) as bitmap:
                    grey = bitmap.to_numpy().reshape(bitmap.height, bitmap.width).copy()
        return Page(grey, (width, height), "pt")

    def text(self, index: int) -> PageText:
        with (
            _pdfium(),
            closing(self._document[index]) as page,
            closing(page.get_textpage()) as text,
        ):
            return PageText(text.get_text_range(), " ".join(read_field_values(page)))

    def close(self) -> None:
        with _pdfium():
            self._document.close()


@contextmanager
def _pdfium() -> Iterator[None]:
    try:
        with _PDFIUM:
            yield
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            message = "the PDF needs a password; save a copy without one"
            raise UnreadableError(Reason.PASSWORD, message) from error
        message = "the PDF is damaged or cut short; scan or download it again"
        raise UnreadableError(Reason.DAMAGED, message) from error
