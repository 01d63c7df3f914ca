"""Repairing, in memory, the JPEG images of a PDF page that give their height at the end."""

import io
from collections.abc import Iterator

import pypdfium2
from pypdfium2 import raw as pdfium

from docroute.pages.jpeg import apply_deferred_height

MAX_FORM_DEPTH = 4
OBJECTS_AT_EACH_END = 32  # A scan is drawn before or after its OCR text, never among it.


def repair_page_jpegs(page: pypdfium2.PdfPage) -> bool:
    """Replace each JPEG with a DNL segment on `page`, and return whether there was one.

    PDFium and Poppler omit such an image without an error, so the scan would look blank.
    """
    is_repaired = False
    for handle in _find_images(page, pdfium.FPDFPage_CountObjects(page), depth=0):
        image = pypdfium2.PdfObject(handle, page=page, pdf=page.pdf)
        if image.get_filters(skip_simple=True) == ["DCTDecode"]:
            content = bytes(image.get_data(decode_simple=True))
            if (repaired := apply_deferred_height(content)) != content:
                image.load_jpeg(io.BytesIO(repaired), inline=True)
                is_repaired = True
    return is_repaired


def _find_images(parent: object, object_count: int, depth: int) -> Iterator[object]:
    """Yield the image handles at both ends of `parent`: a page at `depth` 0, else a form."""
    get_object = pdfium.FPDFFormObj_GetObject if depth else pdfium.FPDFPage_GetObject
    indexes = range(object_count)
    for index in {*indexes[:OBJECTS_AT_EACH_END], *indexes[-OBJECTS_AT_EACH_END:]}:
        handle = get_object(parent, index)
        object_type = pdfium.FPDFPageObj_GetType(handle)
        if object_type == pdfium.FPDF_PAGEOBJ_IMAGE:
            yield handle
        elif object_type == pdfium.FPDF_PAGEOBJ_FORM and depth < MAX_FORM_DEPTH:
            yield from _find_images(handle, pdfium.FPDFFormObj_CountObjects(handle), depth + 1)
