"""Form and signature fields of a PDF, which PDFium keeps apart from the page content."""

import ctypes
from collections.abc import Callable

import pypdfium2
from pypdfium2 import raw as pdfium

from docroute.errors import UnreadableError
from docroute.results import Reason

_INVISIBLE_FLAGS = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_CHOICE_TYPES = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)


class FormDocument(pypdfium2.PdfDocument):  # type: ignore[misc]
    """A PDF whose widgets are all drawn after `init_forms`, whatever its catalog declares."""

    def get_formtype(self) -> int:
        """Merging tools keep widgets but drop /AcroForm, and static XFA has AcroForm fields too."""
        return int(pdfium.FORMTYPE_ACRO_FORM)


def reject_dynamic_xfa(document: pypdfium2.PdfDocument) -> None:
    """Raise `UnreadableError` if the pages of `document` are only a placeholder for an XFA form."""
    if pdfium.FPDF_GetFormType(document) == pdfium.FORMTYPE_XFA_FULL:
        message = (
            "it is an XFA-only form, whose pages are a placeholder; "
            "print it to a PDF from a viewer that supports XFA"
        )
        raise UnreadableError(Reason.UNSUPPORTED, message)


def read_field_values(page: pypdfium2.PdfPage) -> list[str]:
    """Return what the visible text and choice fields of `page` show, in annotation order."""
    values = []
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        try:
            is_widget = pdfium.FPDFAnnot_GetSubtype(annotation) == pdfium.FPDF_ANNOT_WIDGET
            if is_widget and not pdfium.FPDFAnnot_GetFlags(annotation) & _INVISIBLE_FLAGS:
                values += _read_widget_values(page.formenv, annotation)
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)
    return [value for value in values if value]


def _read_widget_values(form: object, widget: object) -> list[str]:
    field_type = pdfium.FPDFAnnot_GetFormFieldType(form, widget)
    if field_type in _CHOICE_TYPES:
        labels = [
            _read_string(pdfium.FPDFAnnot_GetOptionLabel, form, widget, index)
            for index in range(pdfium.FPDFAnnot_GetOptionCount(form, widget))
            if pdfium.FPDFAnnot_IsOptionSelected(form, widget, index)
        ]
        if labels:
            return labels
    elif (
        field_type != pdfium.FPDF_FORMFIELD_TEXTFIELD
        or pdfium.FPDFAnnot_GetFormFieldFlags(form, widget) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD
    ):
        return []
    return [_read_string(pdfium.FPDFAnnot_GetFormFieldValue, form, widget)]


def _read_string(getter: Callable[..., int], *arguments: object) -> str:
    """Call a PDFium `getter` that fills a buffer with NUL-terminated UTF-16."""
    byte_count = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (byte_count // 2))()
    getter(*arguments, buffer, byte_count)
    return bytes(buffer)[:-2].decode("utf-16-le", errors="replace")
