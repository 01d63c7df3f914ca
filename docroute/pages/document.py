"""Opening a document, whatever it is and however it is handed over."""

import hashlib
import io
import os
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

from docroute.arrays import Array
from docroute.errors import UnreadableError
from docroute.pages.containers import (
    HEADER_WITHIN_BYTES,
    find_pdf_header,
    reject_concatenated_pdfs,
    reject_container,
    skip_pdf_prefix,
)
from docroute.pages.images import ImagePages, image_from, open_image
from docroute.pages.page import Page, PageText
from docroute.pages.pdf import PdfPages
from docroute.pages.svg import is_svg, render_svg
from docroute.results import Reason
from docroute.settings import MAX_FILE_BYTES, MAX_PAGES, Renderer

type Source = str | os.PathLike[str] | bytes | Image.Image | Array


@dataclass(frozen=True)
class Document:
    """An open document. `sha256` is None for a picture that was never a file."""

    sha256: str | None
    _pages: ImagePages | PdfPages

    @property
    def page_count(self) -> int:
        return len(self._pages)

    def pages_within(self, limit: int | None) -> int:
        """How many pages to examine: the first `limit`, or all."""
        count = min(self.page_count, limit or self.page_count)
        if count > MAX_PAGES:
            message = f"it has {count} pages, over the limit of {MAX_PAGES}; split it"
            raise UnreadableError(Reason.TOO_LARGE, message)
        return count

    def page(self, index: int) -> Page:
        return self._pages.page(index)

    def text(self, index: int) -> PageText:
        """A page's own text. Only a PDF has any."""
        return self._pages.text(index) if isinstance(self._pages, PdfPages) else PageText("", "")


@contextmanager
def open_document(
    source: Source, renderer: Renderer = "pdfium", sha256: str | None = None
) -> Iterator[Document]:
    """Open a path, a file's bytes, a PIL image or an array. Its content tells its format.

    A `sha256` from an earlier opening saves reading the whole file again.
    """
    if isinstance(source, np.ndarray):
        source = image_from(source)
    if isinstance(source, Image.Image):
        # Reading a JPEG at reduced size would shrink the caller's own image.
        yield Document(None, ImagePages(source.copy() if source.format == "JPEG" else source))
        return
    with io.BytesIO(source) if isinstance(source, bytes) else open_file(Path(source)) as file:
        is_first_opening = sha256 is None
        with _reading():
            start = file.read(HEADER_WITHIN_BYTES)
            file.seek(0)
            sha256 = sha256 or hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
            file.seek(0)
            if not start:
                raise UnreadableError(Reason.EMPTY, "the file is empty; scan it again")
            pages = _open_pages(file, start, renderer, is_first_opening)
        with closing(pages):
            yield Document(sha256, pages)


def _open_pages(
    file: BinaryIO, start: bytes, renderer: Renderer, is_first_opening: bool
) -> ImagePages | PdfPages:
    # An image's metadata can hold a PDF header, but no PDF starts as an image does.
    if (header_offset := find_pdf_header(start)) != 0:
        try:
            return ImagePages(open_image(file, start))
        except UnreadableError:
            reject_container(start)
            if is_svg(start):
                return ImagePages(render_svg(file))
            if header_offset is None:
                raise
    if is_first_opening:
        reject_concatenated_pdfs(file)
    return PdfPages(skip_pdf_prefix(file), renderer)


def open_file(path: str | Path) -> BinaryIO:
    """Open an ordinary file that is within the size limit."""
    with _reading():
        status = os.stat(path)  # noqa: PTH116
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError(Reason.CANNOT_OPEN, "it is not an ordinary file")
        if status.st_size > MAX_FILE_BYTES:
            message = f"the file is over the limit of {MAX_FILE_BYTES // 1_000_000} MB; split it"
            raise UnreadableError(Reason.TOO_LARGE, message)
        return open(path, "rb")  # noqa: PTH123


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnreadableError(Reason.CANNOT_OPEN, f"cannot open it: {error.strerror}") from error
