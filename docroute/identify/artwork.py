"""A picture of a logo, as people make them, to clean ink of a standard size."""

import math

import cv2
import numpy as np

from docroute.arrays import Grey, Ink
from docroute.detect.components import PIXELS, components
from docroute.errors import LogoError
from docroute.pages.document import Source, open_document
from docroute.shape.alignment import on_paper
from docroute.shape.appearance import detail_of

FRAME_SIZE_PX = 80  # root of the area of a square logo in its frame
LONG_LOGO_GROWTH = 0.125  # a long logo is given more pixels: its aspect to this power
SMALLEST_PX = 8
MOST_ASPECT = 40
LINE_ASPECT = 9
MOST_SLOPE, SLOPES = 0.03, 21
CLEARLY_SHARPER = 1.01
PAPER_PX = 4  # round a frame, so that its outer edges are found
OTHER_TONE = 0.15  # share by which a tone must differ to be a feature
LEAST_FEATURE = 0.004  # share of the area
FULL = 0.72  # share of the rectangle round it
TRIM_INK = 24  # of 255; anything paler is trimmed off as paper
SPECK_SHARE = 0.002  # of the ink
PAPER_SPREAD = 0.12  # greys this close to the brightest are paper


def read_artwork(source: Source) -> Ink:
    """The artwork in a logo picture or a PDF's first page."""
    with open_document(source) as document:
        return artwork_in(document.page(0).grey)


def artwork_in(grey: Grey) -> Ink:
    """The ink of a picture of a logo, trimmed, at twice the size of its frame."""
    ink = _levelled(_trimmed(ink_in(grey)))
    height, width = ink.shape
    aspect = max(width / height, height / width)
    if min(width, height) < SMALLEST_PX or aspect > MOST_ASPECT:
        raise LogoError(f"its ink is only {width} x {height} pixels; use a larger picture")
    scale = FRAME_SIZE_PX * aspect**LONG_LOGO_GROWTH / math.sqrt(width * height)
    size = (4 * round(width * scale / 2), 4 * round(height * scale / 2))
    return cv2.resize(ink, size, interpolation=cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR)


def frame_of(artwork: Ink) -> Ink:
    return cv2.resize(artwork, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def detail_of_artwork(artwork: Ink) -> float:
    return detail_of(on_paper(frame_of(artwork).astype(np.float32), PAPER_PX))


def is_solid_shape(artwork: Ink) -> bool:
    """Whether it is one even, convex blot that is at least as full as a hexagon."""
    ink = on_paper(artwork, PAPER_PX)
    hull = cv2.convexHull(cv2.findNonZero((ink > ink.max() // 3).view(np.uint8)))
    inside = cv2.erode(cv2.fillConvexPoly(np.zeros_like(ink), hull, 1), np.ones((7, 7), np.uint8))
    tones = ink[inside > 0] if inside.any() else ink
    is_even = np.mean(np.abs(tones / max(np.median(tones), 1) - 1) > OTHER_TONE) < LEAST_FEATURE
    return bool(is_even and cv2.contourArea(hull) > FULL * math.prod(cv2.minAreaRect(hull)[1]))


def ink_in(grey: Grey) -> Ink:
    counts = np.bincount(grey.ravel(), minlength=256)
    brightest = int(np.searchsorted(counts.cumsum(), 0.997 * grey.size))
    counts[: int((1 - PAPER_SPREAD) * brightest)] = 0
    paper = max(int(np.searchsorted(counts.cumsum(), counts.sum() / 2)), 1)
    return cv2.bitwise_not(cv2.convertScaleAbs(grey, alpha=255 / paper))


def _levelled(ink: Ink) -> Ink:
    """Cut from a scan that is half a degree askew, a long line is a third taller than its type."""
    height, width = ink.shape
    if width < LINE_ASPECT * height:
        return ink
    padded = np.pad(ink, [(round(MOST_SLOPE * width / 2),) * 2, (0, 0)])

    def sheared(slope: float) -> Ink:
        return cv2.warpAffine(
            padded, np.array([[1, 0, 0], [slope, 1, -slope * width / 2]]), padded.shape[::-1]
        )

    def sharpness(slope: float) -> float:
        return float(np.square(sheared(slope).sum(axis=1, dtype=float)).sum())

    best = max(np.linspace(-MOST_SLOPE, MOST_SLOPE, SLOPES), key=sharpness)
    return _trimmed(sheared(best)) if sharpness(best) > CLEARLY_SHARPER * sharpness(0) else ink


def _trimmed(ink: Ink) -> Ink:
    parts = components(ink, TRIM_INK, ink.shape[1])
    parts = parts[
        parts[:, PIXELS]
        >= min(SPECK_SHARE * parts[:, PIXELS].sum(), parts[:, PIXELS].max(initial=0))
    ]
    if not len(parts):
        raise LogoError("it is blank; use a picture that shows the logo dark on a light ground")
    (left, top), (right, bottom) = parts[:, :2].min(axis=0), parts[:, 2:4].max(axis=0)
    return ink[top:bottom, left:right]
