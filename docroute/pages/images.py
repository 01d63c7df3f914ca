"""TIFF, JPEG, PNG and the other pictures that scanners write."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from PIL.PngImagePlugin import PngInfo
from PIL.TiffImagePlugin import TiffImageFile

from docroute.arrays import Array, Grey
from docroute.errors import UnreadableError
from docroute.pages.jpeg import JPEG_SIGNATURE, repair_jpeg
from docroute.pages.page import MOST_PIXELS, Page
from docroute.pages.tiff import invert_samples, is_white_zero, list_page_frames
from docroute.results import Reason
from docroute.settings import MAX_IMAGE_PIXELS

FORMATS = ("TIFF", "JPEG", "PNG", "WEBP", "BMP", "GIF", "JPEG2000", "PPM", "AVIF")
MOST_STRETCH = 4.5  # a larger ratio between the two resolutions is a false tag
NEARLY_WHITE = 225
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"mif1", b"msf1")
_SIDEWAYS = (5, 6, 7, 8)  # the EXIF orientations that swap width and height


class ImagePages:
    """The pages of an image file: a TIFF's full-size frames, the first of anything else."""

    def __init__(self, image: Image.Image) -> None:
        self._image = image
        with _decoding():
            self._frames = list_page_frames(image) if isinstance(image, TiffImageFile) else None

    def __len__(self) -> int:
        return len(self._frames) if self._frames else 1

    def page(self, index: int) -> Page:
        with _decoding():
            if self._frames:
                self._image.seek(self._frames[index])
            return _page_of(self._image)

    def close(self) -> None:
        """The file belongs to whoever opened it."""


def image_from(values: Array) -> Image.Image:
    """An array as an image. In any type but uint8, the largest value is taken for white."""
    if values.dtype != np.uint8:
        values = (np.clip(values / max(values.max(), 1e-6), 0, 1) * 255).astype(np.uint8)
    return Image.fromarray(values)


def png_of(image: Image.Image, title: bytes = b"") -> bytes:
    file, notes = io.BytesIO(), PngInfo()
    if title:
        notes.add_text("Title", title)
    image.save(file, "PNG", compress_level=3, pnginfo=notes)
    return file.getvalue()


def open_image(file: BinaryIO, start: bytes) -> Image.Image:
    """Read the header of an image that begins with `start`, leaving its pixels for later."""
    with _decoding():
        if _is_heic(start):
            return _open_heic(file)
        if start.startswith(JPEG_SIGNATURE):
            file = io.BytesIO(repair_jpeg(file.read()))
        return Image.open(file, formats=FORMATS)


def _is_heic(start: bytes) -> bool:
    """AVIF shares HEIC's generic brands, and then lists its own among the compatible ones."""
    brands = start[8 : int.from_bytes(start[:4])]
    return start[4:8] == b"ftyp" and brands[:4] in _HEIC_BRANDS and b"avif" not in brands


def _open_heic(file: BinaryIO) -> Image.Image:
    try:
        from pillow_heif import HeifImageFile
    except ImportError as error:
        message = "it is a HEIC picture; to read those, install docroute[heic]"
        raise UnreadableError(Reason.UNSUPPORTED, message) from error
    return HeifImageFile(file)  # type: ignore[no-untyped-call]


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except UnreadableError:
        raise
    except UnidentifiedImageError as error:
        message = "not a PDF, TIFF, JPEG or PNG that can be read; scan or save it again as one"
        raise UnreadableError(Reason.UNSUPPORTED, message) from error
    except (Image.DecompressionBombError, MemoryError) as error:
        raise _too_large() from error
    except Exception as error:  # Pillow's decoders raise a dozen types on damaged data.
        message = f"the image is damaged or cut short ({error}); scan it again"
        raise UnreadableError(Reason.DAMAGED, message) from error


def _too_large() -> UnreadableError:
    limit = f"{MAX_IMAGE_PIXELS // 1_000_000} megapixels"
    return UnreadableError(Reason.TOO_LARGE, f"a page has over {limit}; scan it at fewer dpi")


def _page_of(image: Image.Image) -> Page:
    width, height = image.size
    if width * height > MAX_IMAGE_PIXELS:
        raise _too_large()
    stretch = _stretch(image)
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    if orientation in _SIDEWAYS:
        stretch = 1 / stretch
        # Pillow reports a TIFF's size as it will be after turning.
        if image.format != "TIFF":
            width, height = height, width
    factor = _reduction(image)
    image.draft("L", (math.ceil(image.width / factor), math.ceil(image.height / factor)))
    upright = ImageOps.exif_transpose(image) if orientation not in (None, 1) else image
    pixels = _convert_to_grey(upright, white_is_zero=is_white_zero(image))
    if (factor := _reduction(upright)) > 1:
        fx, fy = (1 / min(factor, side) for side in upright.size)
        pixels = cv2.resize(pixels, None, fx=fx, fy=fy, interpolation=cv2.INTER_AREA)
    if stretch != 1:
        rows, columns = pixels.shape
        pixels = cv2.resize(
            pixels, (round(columns / min(stretch, 1)), round(rows * max(stretch, 1)))
        )
    return Page(pixels, (width, height), "px", bilevel=image.mode == "1")


def _reduction(image: Image.Image) -> int:
    return math.ceil(math.sqrt(image.width * image.height / MOST_PIXELS))


def _stretch(image: Image.Image) -> float:
    """A pixel's height over its width: about 2 for a standard fax."""
    across, down = (float(dpi) for dpi in _get_resolution(image))
    stretch = across / down if across > 0 and down > 0 else 1.0
    return stretch if 1 / MOST_STRETCH < stretch < MOST_STRETCH else 1.0


def _get_resolution(image: Image.Image) -> Any:
    """Return the horizontal and vertical pixel density, which may have no unit."""
    info = image.info
    if info.get("jfif_unit") == 0 and len(set(info["jfif_density"])) > 1:
        return info["jfif_density"]
    return info.get("dpi") or info.get("resolution") or info.get("aspect") or (1, 1)


def _convert_to_grey(image: Image.Image, *, white_is_zero: bool) -> Grey:
    if image.mode.startswith(("I", "F")):  # convert("L") would clip these
        samples = np.asarray(image)
        image = image_from(invert_samples(samples) if white_is_zero else samples)
    elif image.has_transparency_data:
        return _flattened(image.convert("RGBA"))
    elif image.mode not in ("1", "L"):
        image = image.getchannel("L") if image.mode == "LAB" else image.convert("L")
    return np.asarray(image).view(np.uint8)  # Pillow stores a true pixel as 255.


def _flattened(image: Image.Image) -> Grey:
    """On white paper; but white artwork, which would vanish there, is printed in black."""
    paper = Image.new("RGBA", image.size, "white")
    grey = np.asarray(Image.alpha_composite(paper, image).convert("L"))
    cover = np.asarray(image.getchannel("A"))
    return ~cover if grey.min() >= NEARLY_WHITE and cover.min() < 255 else grey
