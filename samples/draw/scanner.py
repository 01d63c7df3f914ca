"""Wears a clean page as the post and an office scanner would, and writes the scanner's file."""

import io
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

import cv2
import numpy as np
import pypdfium2
from numpy.typing import NDArray
from PIL import Image

from .documents import MM_PER_INCH, PAGE_HEIGHT, PAGE_WIDTH
from .fonts import Font
from .pen import CENTRE, POINTS_PER_INCH, Pen, box, circle, render, undated

# Reflectance from 0 to 1, shaped (rows, columns, RGB).
Pixels = NDArray[np.float32]

TONE_DPI = 150
BILEVEL_DPI = 200
FAX_DPI = (204, 196)
OVERSAMPLING = 2
PAPER_TONES = ((0.975, 0.968, 0.945), (0.965, 0.965, 0.96), (0.975, 0.96, 0.925))
LID_REFLECTANCE = 0.82
BLACK_LEVEL = 0.05
MOTTLE_SIGMA = 0.004
NOISE_SIGMA = 0.011
BILEVEL_NOISE_SIGMA = 0.045
BILEVEL_THRESHOLD = 0.66
BLUR_SIGMA_PX = 0.5
SPECKS_PER_PAGE = 45
JPEG_QUALITY = 60
PNG_GREY_STEP = 17
STAMP_INK = "#b8323c"


class Mode(Enum):
    COLOUR = auto()
    GREY = auto()
    BILEVEL = auto()
    FAX = auto()
    BORN_DIGITAL = auto()


@dataclass(frozen=True)
class Scan:
    file: str
    mode: Mode
    skew_degrees: float = 0
    punched: bool = False
    folded: bool = False
    received: str = ""

    @property
    def bilevel(self) -> bool:
        return self.mode in (Mode.BILEVEL, Mode.FAX)

    @property
    def dpi(self) -> tuple[int, int]:
        if self.mode is Mode.FAX:
            return FAX_DPI
        return (BILEVEL_DPI, BILEVEL_DPI) if self.bilevel else (TONE_DPI, TONE_DPI)


def write_scan(pdf: bytes, scan: Scan, folder: Path, rng: np.random.Generator) -> None:
    path = folder / scan.file
    if scan.mode is Mode.BORN_DIGITAL:
        path.write_bytes(pdf)
        return
    pages = [
        _digitise(_wear(page, scan, rng, front=index == 0), scan, rng)
        for index, page in enumerate(_printed(pdf, scan))
    ]
    match path.suffix:
        case ".pdf":
            path.write_bytes(_bind(pages))
        case ".tif":
            pages[0].save(
                path, compression="group4", dpi=scan.dpi, save_all=True, append_images=pages[1:]
            )
        case ".png":
            # At full depth the noise alone would take a megabyte.
            page = pages[0].point(lambda grey: round(grey / PNG_GREY_STEP) * PNG_GREY_STEP)
            page.save(path, dpi=scan.dpi, optimize=True)
        case _:
            pages[0].save(path, dpi=scan.dpi, quality=JPEG_QUALITY, optimize=True)


def _printed(pdf: bytes, scan: Scan) -> list[Pixels]:
    scale = OVERSAMPLING * scan.dpi[0] / POINTS_PER_INCH
    return [
        np.asarray(page.convert("RGB"), np.float32) / np.float32(255) for page in render(pdf, scale)
    ]


def _wear(page: Pixels, scan: Scan, rng: np.random.Generator, front: bool) -> Pixels:
    rows, columns = page.shape[:2]
    page = page * np.array(PAPER_TONES[rng.integers(len(PAPER_TONES))], np.float32)
    page *= 1 + MOTTLE_SIGMA * _clouds(rng, columns, rows, cells=12)
    if scan.folded:
        y = np.linspace(0, PAGE_HEIGHT, rows, dtype=np.float32)[:, None, None]
        for third in (1, 2):
            mm = y - third * PAGE_HEIGHT / 3 - rng.uniform(-7, -4)
            page *= 1 - 0.13 * np.exp(-((mm / 0.25) ** 2)) - 0.035 * (mm > 0) * np.exp(-abs(mm) / 6)
    marks = _printed(_marks(scan, rng, front), scan)[0]
    # Uneven coverage is what makes a stamp look pressed rather than printed.
    coverage = np.clip(0.8 + 0.17 * _clouds(rng, columns, rows, cells=130), 0, 1)
    page *= 1 - (1 - marks) * coverage
    if scan.punched:
        page = np.minimum(page, _printed(_holes(), scan)[0])
    return page


def _clouds(rng: np.random.Generator, columns: int, rows: int, cells: int) -> Pixels:
    coarse = rng.standard_normal((cells, cells), np.float32)
    smooth = cv2.resize(coarse, (columns, rows), interpolation=cv2.INTER_CUBIC)
    return np.asarray(smooth[..., None], np.float32)


def _marks(scan: Scan, rng: np.random.Generator, front: bool) -> bytes:
    """Dust, and the post room's stamp in the gap between the address and the facts."""
    pen = Pen(PAGE_WIDTH, PAGE_HEIGHT, POINTS_PER_INCH / MM_PER_INCH)
    for _ in range(SPECKS_PER_PAGE):
        x, y = rng.uniform(0, PAGE_WIDTH), rng.uniform(0, PAGE_HEIGHT)
        pen.fill(circle(x, y, rng.uniform(0.04, 0.2)), "#44403a")
    if scan.received and front:
        with pen.at(rng.uniform(89, 95), rng.uniform(73, 78), degrees=rng.uniform(-13, -4)):
            pen.stroke(box(-20, -9, 40, 18), STAMP_INK, 0.7)
            pen.text(0, -0.8, "RECEIVED", Font.SANS_HEAVY, 7, STAMP_INK, CENTRE, 0.4)
            pen.text(0, 5.6, scan.received, Font.TYPEWRITER, 4.2, STAMP_INK, CENTRE)
    return pen.pdf()


def _holes() -> bytes:
    pen = Pen(PAGE_WIDTH, PAGE_HEIGHT, POINTS_PER_INCH / MM_PER_INCH)
    for y in (PAGE_HEIGHT / 2 - 40, PAGE_HEIGHT / 2 + 40):
        pen.fill(circle(11, y, 3), "#4a4a4c")
        pen.fill(circle(11.1, y + 0.3, 2.7), "#bdbdbf")
    return pen.pdf()


def _digitise(page: Pixels, scan: Scan, rng: np.random.Generator) -> Image.Image:
    rows, columns = page.shape[:2]
    turn = cv2.getRotationMatrix2D((columns / 2, rows / 2), scan.skew_degrees, 1)
    turned = cv2.warpAffine(page, turn, (columns, rows), borderValue=(LID_REFLECTANCE,) * 3)
    size = (
        round(PAGE_WIDTH * scan.dpi[0] / MM_PER_INCH),
        round(PAGE_HEIGHT * scan.dpi[1] / MM_PER_INCH),
    )
    seen = cv2.GaussianBlur(
        cv2.resize(turned, size, interpolation=cv2.INTER_AREA), (0, 0), BLUR_SIGMA_PX
    )
    noise = rng.standard_normal((*seen.shape[:2], 1), np.float32)
    noise *= BILEVEL_NOISE_SIGMA if scan.bilevel else NOISE_SIGMA
    sensed = np.clip(BLACK_LEVEL + (1 - BLACK_LEVEL) * seen + noise, 0, 1)
    image = Image.fromarray(np.rint(255 * sensed).astype(np.uint8))
    if scan.bilevel:
        return Image.fromarray(np.asarray(image.convert("L")) > 255 * BILEVEL_THRESHOLD)
    return image.convert("L") if scan.mode is Mode.GREY else image


def _bind(pages: list[Image.Image]) -> bytes:
    """A PDF that holds one JPEG a page and no text."""
    document = pypdfium2.PdfDocument.new()
    for page in pages:
        jpeg = io.BytesIO()
        page.save(jpeg, "JPEG", quality=JPEG_QUALITY, optimize=True)
        jpeg.seek(0)
        width, height = (pixels * POINTS_PER_INCH / TONE_DPI for pixels in page.size)
        image = pypdfium2.PdfImage.new(document)
        image.load_jpeg(jpeg, inline=True)
        image.set_matrix(pypdfium2.PdfMatrix().scale(width, height))
        sheet = document.new_page(width, height)
        sheet.insert_obj(image)
        sheet.gen_content()
    return undated(document)
