"""Repairing complete JPEG files that libjpeg rejects: a deferred height, or no end marker."""

import hashlib
import io

from PIL import Image

JPEG_SIGNATURE = b"\xff\xd8\xff"
END_OF_IMAGE = b"\xff\xd9"
DEFINE_NUMBER_OF_LINES = b"\xff\xdc\x00\x04"  # the DNL marker and its length; the height follows
SLACK_BYTES = 16  # more than the last byte's padding, and less than a preallocated block

_START_OF_SCAN = 0xDA
_START_OF_FRAME = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
# Arbitrary entropy-coded data, with each restart marker in case the decoder expects one.
_FILLER = b"".join(bytes(range(0x55, 0xD5, 3)) + bytes([0xFF, 0xD0 + n]) for n in range(8)) * 2


def repair_jpeg(content: bytes) -> bytes:
    """Return `content` with its height in the header and an end marker, if it is complete.

    A truncated file gets no end marker, so decoding it still fails.
    """
    content = apply_deferred_height(content)
    if not (offsets := _find_height_and_scan(content)):
        return content
    height_offset, scan_offset = offsets
    if content.find(END_OF_IMAGE, scan_offset) >= 0:
        return content
    if content[height_offset : height_offset + 2] in (b"\0\0", b"\xff\xff"):
        raise ValueError("the JPEG ends before the DNL segment that gives its height")
    # Trailing zeros are padding, coded data, or the unwritten part of a preallocated file.
    # Only coded data is needed to the last byte.
    if _is_complete(content.rstrip(b"\0")) or (
        _is_complete(content) and not _is_complete(content[:-SLACK_BYTES])
    ):
        return content + END_OF_IMAGE
    raise ValueError("the JPEG ends before its last row")


def apply_deferred_height(content: bytes) -> bytes:
    """Return `content` with the height of its DNL segment, if it has one, in its frame header.

    A sheet feeder knows the height only at the end of the page (ITU-T T.81, B.2.5).
    """
    if not (offsets := _find_height_and_scan(content)):
        return content
    height_offset, scan_offset = offsets
    marker_offset = content.find(DEFINE_NUMBER_OF_LINES, scan_offset)
    if marker_offset < 0 or content.find(END_OF_IMAGE, scan_offset, marker_offset) >= 0:
        return content
    value_offset = marker_offset + len(DEFINE_NUMBER_OF_LINES)
    if len(height := content[value_offset : value_offset + 2]) < 2:
        return content
    before_marker = content[:height_offset] + height + content[height_offset + 2 : marker_offset]
    return before_marker + content[value_offset + 2 :]


def _find_height_and_scan(content: bytes) -> tuple[int, int] | None:
    """Return the offsets of the frame header's height field and of the first scan's data."""
    offset, height_offset = 2, None
    while offset + 4 <= len(content) and content[offset] == 0xFF:
        marker = content[offset + 1]
        if marker == 0xFF:  # a fill byte
            offset += 1
            continue
        if marker in _START_OF_FRAME:
            height_offset = offset + 5
        offset += 2 + int.from_bytes(content[offset + 2 : offset + 4])
        if marker == _START_OF_SCAN:
            return (height_offset, offset) if height_offset else None
    return None


def _is_complete(content: bytes) -> bool:
    """Return whether `content` codes every pixel, so that data after it changes nothing."""
    if content.endswith(b"\xff"):
        content += b"\0"
    return _hash_pixels(content) == _hash_pixels(content + _FILLER)


def _hash_pixels(content: bytes) -> bytes:
    with Image.open(io.BytesIO(content + END_OF_IMAGE), formats=["JPEG"]) as image:
        # The smallest scale shows a missing block, but not a missing progressive refinement.
        if not image.info.get("progressive"):
            image.draft(None, (1, 1))
        return hashlib.sha256(image.tobytes()).digest()
