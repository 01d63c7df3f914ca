"""A file that contains documents is held with its cause, not filed under one of them."""

import gzip
import io
import tarfile
import zipfile

import pikepdf
import pytest

from scenes import ALDER, KESTREL, headed, saved

FIRST, SECOND = (saved(headed(sender), "PDF") for sender in (ALDER, KESTREL))


def make_zip(compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as archive:
        archive.writestr("first.pdf", FIRST)
        archive.writestr("second.pdf", SECOND)
    return file.getvalue()


def make_tar():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for name, content in (("first.pdf", FIRST), ("second.pdf", SECOND)):
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


def make_email(first_lines=b""):
    headers = b"From: a@acme.example\r\nContent-Type: application/pdf\r\n"
    return first_lines + headers + b"Content-Transfer-Encoding: binary\r\n\r\n" + FIRST


def make_pdf(*, attachment=None, **catalog_entries):
    with pikepdf.open(io.BytesIO(FIRST)) as pdf:
        if attachment:
            pdf.attachments["attached.pdf"] = attachment
        for key, value in catalog_entries.items():
            pdf.Root[f"/{key}"] = value
        pdf.save(file := io.BytesIO(), compress_streams=False)
    return file.getvalue()


def make_xfa(*, is_dynamic):
    form = pikepdf.Dictionary(Fields=[], XFA=[])
    return make_pdf(AcroForm=form, NeedsRendering=is_dynamic)


CONTAINERS = {
    "stored ZIP": (make_zip, "ZIP archive"),
    "deflated ZIP": (lambda: make_zip(zipfile.ZIP_DEFLATED), "ZIP archive"),
    "ZIP after a prefix": (lambda: b"#!/bin/sh\n" + make_zip(), "ZIP archive"),
    "tar": (make_tar, "tar archive"),
    "stored gzip": (lambda: gzip.compress(FIRST, compresslevel=0), "compressed file"),
    "e-mail": (make_email, "e-mail"),
    "mbox": (lambda: make_email(b"From a@acme.example Fri Jan  8 10:00:00 2027\n"), "e-mail"),
    "e-mail with long headers": (lambda: make_email(b"X-Trace: relay\r\n" * 500), "e-mail"),
    "joined PDFs": (lambda: FIRST + SECOND, "several PDF files"),
    "multipart body": (lambda: b"--a\r\n\r\n" + FIRST + b"\r\n--a\r\n\r\n" + SECOND, "several PDF"),
    "portfolio": (lambda: make_pdf(attachment=SECOND, Collection={}), "PDF portfolio"),
    "XFA-only form": (lambda: make_xfa(is_dynamic=True), "XFA-only form"),
}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_a_container_is_refused_with_its_cause(identifier, kind):
    make_content, cause = CONTAINERS[kind]
    result = identifier.identify(make_content())
    assert result.reason == "unsupported"
    assert cause in result.message


SINGLE_DOCUMENTS = {
    "uncompressed attachment": lambda: make_pdf(attachment=SECOND),
    "static XFA": lambda: make_xfa(is_dynamic=False),
    "HTTP response": lambda: b"HTTP/1.1 200 OK\r\nContent-Type: application/pdf\r\n\r\n" + FIRST,
    "2,000-byte prefix": lambda: b"x" * 2000 + FIRST,
    "30,000-byte prefix": lambda: b"<p>Warning</p>\n" * 2000 + FIRST,
}


@pytest.mark.parametrize("kind", SINGLE_DOCUMENTS)
def test_a_single_pdf_is_not_taken_for_a_container(identifier, kind):
    assert identifier.identify(SINGLE_DOCUMENTS[kind]()).sender == ALDER


def test_the_watcher_holds_containers_whole_and_notes_the_cause(room):
    kinds = ("stored ZIP", "portfolio")
    contents = {kind: room.drop(f"{kind}.pdf", CONTAINERS[kind][0]()) for kind in kinds}
    room.once()
    assert room.files("out") == {}
    held = room.files("review/failed")
    for kind, content in contents.items():
        assert held[f"{kind}.pdf"] == content
        assert CONTAINERS[kind][1] in held[f"{kind}.pdf.reason.txt"].decode()
