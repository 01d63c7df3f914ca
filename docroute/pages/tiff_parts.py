"""Writing some pages of a TIFF with only the tags that concern those pages."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tifftools

from docroute.pages.tiff import SUBFILE_TAGS, select_page_frames

type Directory = dict[str, Any]
"""An image file directory (IFD), as tifftools represents it."""

_PAGE_NUMBER = 297
_STRIP_BYTE_COUNTS, _TILE_BYTE_COUNTS = 279, 325
# Any other tag may describe the whole stack: a title, XMP, OCR text, a preview or a vendor's data.
_KEPT_TAGS = frozenset(
    [
        *range(254, 267),  # subfile type, size, sample depth, compression, photometric, fill order
        *(271, 272, 305, 306),  # scanner make and model, software, date
        *(273, 274, *range(277, 285), 286, 287),  # strips, orientation, resolution, position
        *(*range(290, 294), 296, 301),  # grey response, fax options, resolution unit, transfer
        *range(317, 329),  # predictor, white point, colour map, tiles, fax line counts
        *(332, 334, 336, *range(338, 343), 346, 347),  # inks, sample format, JPEG tables
        *range(512, 522),  # old-style JPEG
        *range(529, 533),  # YCbCr
        32932,  # the page's Wang annotations, which may cover part of it
        34675,  # ICC profile
    ]
)


def read_tiff_pages(path: Path) -> list[Directory]:
    """Return the directories of the TIFF at `path` that are pages."""
    directories = tifftools.read_tiff(path)["ifds"]
    frames = [
        {tag: each["tags"][tag]["data"][0] for tag in SUBFILE_TAGS if tag in each["tags"]}
        for each in directories
    ]
    return [directories[index] for index in select_page_frames(frames)]


def write_tiff_part(pages: Sequence[Directory], path: Path) -> None:
    """Write `pages` to `path`, numbered from the first of them."""
    directories = []
    for index, page in enumerate(pages):
        tags = {tag: value for tag, value in page["tags"].items() if tag in _KEPT_TAGS}
        byte_counts = tags.get(_STRIP_BYTE_COUNTS) or tags.get(_TILE_BYTE_COUNTS)
        if byte_counts and not any(byte_counts["data"]):
            raise ValueError("a page's byte counts are 0, so its image data cannot be copied")
        if _PAGE_NUMBER in page["tags"]:
            tags[_PAGE_NUMBER] = {"datatype": tifftools.Datatype.SHORT, "data": [index, len(pages)]}
        directories.append(page | {"tags": tags})
    tifftools.write_tiff(directories, path)
