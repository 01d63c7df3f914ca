"""Telling a PDF from a file that contains PDFs: an archive, an e-mail or a portfolio.

A PDF reader shows one document of such a file, whose sender would then receive all of them.
"""

import codecs
import io
import re
from typing import BinaryIO
lazy from email.parser import BytesHeaderParser

lazy import pikepdf

from docroute.errors import UnreadableError
from docroute.results import Reason

HEADER_WITHIN_BYTES = 32_768  # the longest prefix before a PDF header, plus that header
SCAN_CHUNK_BYTES = 1 << 22

_SIGNATURES = {
    "a ZIP archive, or an office document in ZIP format": rb"PK(\x03\x04|\x05\x06|\x07\x08)",
    "a tar archive": rb".{257}ustar",
    "a 7z archive": rb"7z\xbc\xaf\x27\x1c",
    "a RAR archive": rb"Rar!\x1a\x07",
    "a CAB archive": rb"MSCF\0",
    "a cpio archive": rb"07070[127][0-9A-Fa-f]{32}|\xc7\x71",
    "an ar archive": rb"!<arch>\n",
    "a compressed file (gzip, bzip2, xz or zstd)": rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd",
    "an Outlook message, or an office document in OLE format": rb"\xd0\xcf\x11\xe0",
    "an Outlook attachment container (winmail.dat)": rb"\x78\x9f\x3e\x22",
}
_ZIP_MEMBER = b"PK\x03\x04"
_EMAIL_HEADERS = ("From", "Received", "Message-ID", "MIME-Version")
# An attached PDF is inside an object, so " obj" comes between an end marker and its header.
_SECOND_PDF = re.compile(rb"%%EOF(?:(?! obj|%%EOF).)*?%PDF-\d", re.DOTALL)


def find_pdf_header(start: bytes) -> int | None:
    """Return the offset of the PDF header in a file that begins with `start`, if it has one."""
    offset = start.find(b"%PDF-", 0, HEADER_WITHIN_BYTES)
    return offset if offset >= 0 else None


def skip_pdf_prefix(file: BinaryIO) -> BinaryIO:
    """Return the PDF in `file` from its header on. PDF libraries skip only 1,024 bytes."""
    file.seek(0)
    offset = find_pdf_header(file.read(HEADER_WITHIN_BYTES)) or 0
    file.seek(offset)
    return io.BytesIO(file.read()) if offset else file


def reject_container(start: bytes) -> None:
    """Raise `UnreadableError` if a file that begins with `start` is an archive or an e-mail."""
    for description, signature in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            raise _make_container_error(description)
    prefix = start[: find_pdf_header(start)]
    if _is_email(prefix):
        raise _make_container_error("an e-mail message")
    if prefix != start and _ZIP_MEMBER in prefix:
        raise _make_container_error("a ZIP archive")


def reject_concatenated_pdfs(file: BinaryIO) -> None:
    """Raise `UnreadableError` if another PDF begins after the end of a PDF in `file`."""
    file.seek(0)
    overlap = b""
    while chunk := file.read(SCAN_CHUNK_BYTES):
        if _SECOND_PDF.search(overlap + chunk):
            raise _make_container_error("several PDF files joined end to end")
        overlap = chunk[-HEADER_WITHIN_BYTES:]


def reject_portfolio(file: BinaryIO) -> None:
    """Raise `UnreadableError` if the PDF `file`, which has attachments, is a portfolio."""
    try:
        with pikepdf.open(file, inherit_page_attributes=False) as pdf:
            is_portfolio = "/Collection" in pdf.Root
    except (pikepdf.PdfError, pikepdf.PasswordError) as error:
        message = "the PDF has attachments and a damaged catalog; download it again"
        raise UnreadableError(Reason.DAMAGED, message) from error
    if is_portfolio:
        raise _make_container_error("a PDF portfolio, whose pages are only a cover")


def _is_email(start: bytes) -> bool:
    headers = BytesHeaderParser().parsebytes(start.removeprefix(codecs.BOM_UTF8).lstrip())
    return any(name in headers for name in _EMAIL_HEADERS)


def _make_container_error(description: str) -> UnreadableError:
    message = f"it is {description}; save each document in it as a PDF or image file of its own"
    return UnreadableError(Reason.UNSUPPORTED, message)
