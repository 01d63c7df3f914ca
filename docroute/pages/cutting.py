"""Some pages of a PDF or TIFF as a file of their own, with no picture encoded again.

A part goes to another reader than the rest of the stack, so it holds only what its own pages use.
"""

from collections.abc import Mapping
from pathlib import Path

import pikepdf

from docroute.errors import UnreadableError
from docroute.pages.containers import skip_pdf_prefix
from docroute.pages.pdf_parts import PdfPartWriter
from docroute.pages.tiff_parts import read_tiff_pages, write_tiff_part
from docroute.results import Reason

_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def cut(stack: Path, page_count: int, parts: Mapping[Path, slice]) -> None:
    """Write each part. `page_count` is how many pages were examined."""
    with stack.open("rb") as file:
        is_tiff = file.read(4) in _TIFF_STARTS
    try:
        (_cut_tiff if is_tiff else _cut_pdf)(stack, page_count, parts)
    except OSError, UnreadableError:
        raise
    except Exception as error:  # Both libraries raise many types on a malformed file.
        raise UnreadableError(Reason.DAMAGED, f"it cannot be cut: {error}") from error


def _cut_tiff(stack: Path, page_count: int, parts: Mapping[Path, slice]) -> None:
    pages = read_tiff_pages(stack)
    _require_count(len(pages), page_count)
    for path, span in parts.items():
        write_tiff_part(pages[span], path)


def _cut_pdf(stack: Path, page_count: int, parts: Mapping[Path, slice]) -> None:
    with stack.open("rb") as file, pikepdf.open(content := skip_pdf_prefix(file)) as whole:
        _require_count(len(whole.pages), page_count)
        writer = PdfPartWriter(whole, content)
        for path, span in parts.items():
            writer.write_part(span, path)


def _require_count(found: int, examined: int) -> None:
    if found != examined:
        message = f"it cannot be cut: it has {examined} pages by one reading and {found} by another"
        raise UnreadableError(Reason.DAMAGED, message)
