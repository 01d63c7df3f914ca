import io

import pypdfium2
import pytest

from docroute import Identifier, Settings
from scenes import ALDER, ALDER_SCAN, KESTREL, KESTREL_SCAN, LOGOS, headed, raw_pdf, saved, typed

VAT, NAME = r"\bDE ?123 ?456\b", "Müller GmbH"
INVOICE = raw_pdf([typed("Invoice from Müller", "GmbH"), b"", typed("VAT DE   123 456")])
OTHER = raw_pdf([typed("Invoice", "VAT DE 123 4567")])


@pytest.fixture(scope="module")
def reader():
    return Identifier.from_folder(LOGOS, Settings(patterns=frozenset({VAT, NAME})))


def as_bytes(pdf):
    pdf.save(file := io.BytesIO())
    return file.getvalue()


def joined(*contents):
    pdf = pypdfium2.PdfDocument.new()
    for content in contents:
        pdf.import_pages(pypdfium2.PdfDocument(content))
    return as_bytes(pdf)


def stamped(scan, words):
    """A scan with one line of real text on it, as a fax server adds."""
    pdf, stamp = pypdfium2.PdfDocument(scan), pypdfium2.PdfDocument(raw_pdf([typed(words)]))
    page = pdf[0]
    page.insert_obj(stamp.page_as_xobject(0, pdf).as_pageobject())
    page.gen_content()
    return as_bytes(pdf)


@pytest.mark.parametrize(
    ("make", "verdict"),
    [
        (lambda: INVOICE, True),
        (lambda: OTHER, False),
        (lambda: joined(OTHER, raw_pdf([b""])), False),
        (lambda: raw_pdf([b""]), None),
        (ALDER_SCAN.read_bytes, None),
        (lambda: saved(headed(ALDER), "PDF"), None),
        (lambda: joined(OTHER, KESTREL_SCAN), None),
        (lambda: joined(KESTREL_SCAN, INVOICE), True),
        (lambda: stamped(KESTREL_SCAN, "Fax received 09:15, page 1 of 1"), None),
    ],
)
def test_a_pattern_is_found_absent_or_cannot_be_judged(reader, make, verdict):
    assert reader.identify(make()).text_found == {VAT: verdict, NAME: verdict}


def test_text_and_logo_are_read_together(reader):
    result = reader.identify(stamped(KESTREL_SCAN, "DE123456"))
    assert (result.sender, result.text_found) == (KESTREL, {VAT: True, NAME: None})
