"""TIFF conventions that Pillow leaves to its caller: subfile types and WhiteIsZero samples."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

from docroute.arrays import Array

Tag = ExifTags.Base
SUBFILE_TAGS = (Tag.NewSubfileType, Tag.SubfileType, Tag.ImageWidth, Tag.ImageLength)
MAX_THUMBNAIL_AREA_RATIO = 0.5  # to the largest frame
_REDUCED_FLAG, _MASK_FLAG = 1, 4  # bits of NewSubfileType
_REDUCED_SUBFILE_TYPE = 2
_WHITE_IS_ZERO = 0  # a value of PhotometricInterpretation


def list_page_frames(image: TiffImageFile) -> list[int]:
    """Return the indexes of the frames of `image` that are pages."""
    if (frame_count := image.n_frames) == 1:
        return [0]
    # Reading only the tags works for a frame that Pillow cannot decode, such as a mask.
    file: Any = image._fp
    file.seek(0)
    header = file.read(16)
    directory = ImageFileDirectory_v2(header if b"+" in header[2:4] else header[:8])
    frames = []
    for _ in range(frame_count):
        file.seek(directory.next)
        directory.load(file)
        frames.append({tag: directory[tag] for tag in SUBFILE_TAGS if tag in directory})
    return select_page_frames(frames)


def select_page_frames(frames: Sequence[Mapping[Tag, int]]) -> list[int]:
    """Return the indexes of the `frames` that are neither thumbnails nor masks.

    Each frame is given as its `SUBFILE_TAGS`. Some writers flag every page as reduced, so a
    thumbnail must also be much smaller than the largest frame without that flag.
    """
    areas = [tags.get(Tag.ImageWidth, 0) * tags.get(Tag.ImageLength, 0) for tags in frames]
    full_areas = (area for tags, area in zip(frames, areas, strict=True) if not _is_reduced(tags))
    max_thumbnail_area = max(full_areas, default=0) * MAX_THUMBNAIL_AREA_RATIO
    indexes = []
    for index, (tags, area) in enumerate(zip(frames, areas, strict=True)):
        is_thumbnail = _is_reduced(tags) and area <= max_thumbnail_area
        if not (is_thumbnail or tags.get(Tag.NewSubfileType, 0) & _MASK_FLAG):
            indexes.append(index)
    return indexes or list(range(len(frames)))


def _is_reduced(tags: Mapping[Tag, int]) -> bool:
    has_flag = bool(tags.get(Tag.NewSubfileType, 0) & _REDUCED_FLAG)
    return has_flag or tags.get(Tag.SubfileType) == _REDUCED_SUBFILE_TYPE


def is_white_zero(image: Image.Image) -> bool:
    """Return whether the current frame of `image` is declared WhiteIsZero."""
    return (
        isinstance(image, TiffImageFile)
        and image.tag_v2.get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO
    )


def invert_samples(samples: Array) -> Array:
    """Return WhiteIsZero `samples` of over 8 bits as BlackIsZero. Pillow inverts only up to 8.

    Black is the top of the bit depth in use, since 16-bit files often hold 12-bit data.
    """
    darkest = max(samples.max(), 1)
    black = darkest if samples.dtype.kind == "f" else 2 ** int(darkest).bit_length() - 1
    return np.subtract(black, samples, dtype=np.float32)
