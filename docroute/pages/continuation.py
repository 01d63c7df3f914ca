"""Recognising a file that is an earlier one with pages added."""

import hashlib
import operator
from contextlib import suppress
from pathlib import Path

lazy import pikepdf

MAX_PATCHED_BYTES = 16  # in the earlier pages when one is appended, such as TIFF's next-page offset
CHUNK_BYTES = 1 << 20


def is_continuation(path: Path, earlier_path: Path) -> bool:
    """Return whether `path` starts with the bytes, or the PDF pages, of `earlier_path`."""
    return _starts_with_bytes(path, earlier_path) or _starts_with_pdf_pages(path, earlier_path)


def _starts_with_bytes(path: Path, earlier_path: Path) -> bool:
    difference_count = 0
    with earlier_path.open("rb") as earlier, path.open("rb") as later:
        while difference_count <= MAX_PATCHED_BYTES and (chunk := earlier.read(CHUNK_BYTES)):
            difference_count += sum(map(operator.ne, chunk, later.read(len(chunk)), strict=False))
    return difference_count <= MAX_PATCHED_BYTES


def _starts_with_pdf_pages(path: Path, earlier_path: Path) -> bool:
    with (
        suppress(pikepdf.PdfError, pikepdf.PasswordError),
        pikepdf.open(earlier_path) as earlier,
        pikepdf.open(path) as later,
    ):
        pairs = zip(earlier.pages, later.pages, strict=False)
        return all((hashes := _hash_images(a)) and hashes == _hash_images(b) for a, b in pairs)
    return False


def _hash_images(page: pikepdf.Page) -> list[bytes]:
    """Return the hashes of the encoded images and of the drawing commands of `page`.

    A page with no image is no scan, and gives an empty list.
    """
    images = sorted(hashlib.sha256(each.read_raw_bytes()).digest() for each in page.images.values())
    if not images:
        return []
    commands = pikepdf.unparse_content_stream(pikepdf.parse_content_stream(page))
    return [*images, hashlib.sha256(commands).digest()]
