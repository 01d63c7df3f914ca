"""PDF pages drawn by Poppler, for those who choose it over PDFium."""

import io
import shutil
from typing import BinaryIO

import numpy as np
lazy import pdf2image
lazy from pdf2image.exceptions import PDFPageCountError

from docroute.arrays import Grey
from docroute.errors import DocrouteError, UnreadableError
from docroute.results import Reason


def require_poppler() -> None:
    if not all(map(shutil.which, ("pdftoppm", "pdfinfo"))):
        raise DocrouteError(
            'pdf_renderer = "poppler" needs the programs pdftoppm and pdfinfo; '
            "install Poppler (poppler-utils on Debian), or remove that setting"
        )


def draw(file: BinaryIO, index: int, longest_px: int) -> Grey:
    """One page in grey, with its longer side as given."""
    is_bytes = isinstance(file, io.BytesIO)
    convert = pdf2image.convert_from_bytes if is_bytes else pdf2image.convert_from_path
    try:
        pictures = convert(
            file.getvalue() if isinstance(file, io.BytesIO) else file.name,  # type: ignore[arg-type]
            first_page=index + 1,
            last_page=index + 1,
            size=longest_px,
            grayscale=True,
            use_cropbox=True,
        )
    except PDFPageCountError:
        pictures = []
    # Poppler reports a page that it cannot draw as no picture, or as a single pixel.
    if not pictures or max(pictures[0].size) < longest_px / 2:
        message = f"Poppler cannot draw page {index + 1}; scan or download it again"
        raise UnreadableError(Reason.DAMAGED, message)
    return np.asarray(pictures[0])
