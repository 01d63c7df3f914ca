"""Made-up letterheads on real pages, for the detector to learn from."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from docroute.arrays import Grey, Ink
from docroute.box import Box
from docroute.evaluation.lettering import SMALL_WORDS, WORDS, lettering
from docroute.evaluation.wear import worn
from docroute.pages.page import Page
from docroute.shape.alignment import blur

# Lengths are shares of the root of the page's area.
SIZES = (0.03, 0.14)  # root of a square logo's area
WIDEST = 0.4
MARGINS = ((0.03, 0.2), (0.012, 0.2))  # from the side, and from the top or bottom
OFF_CENTRE = 0.02
CLEARANCES = (0.008, 0.08)
NAME_GAPS = (0.004, 0.03)
LETTERS = (0.009, 0.03)
ACROSS = (0.5, 0.38, 0.12)  # how often a logo is on the left, in the middle, on the right
DOWN = (0.78, 0.17, 0.05)  # at the head, at the foot, anywhere
CLEAR_BAND_SHARE = 0.5
NAMED_SHARE = 0.65
SPECKLED_SHARE = 0.06


def with_letterhead(page: Page, artwork: Ink, rng: Generator) -> tuple[Page, Box]:
    """The page with a worn logo at its head, its foot or elsewhere, often beside a firm's name."""
    rows, columns = page.grey.shape
    unit, aspect = math.sqrt(rows * columns), artwork.shape[1] / artwork.shape[0]
    most = WIDEST * min(columns / math.sqrt(aspect), rows * math.sqrt(aspect))
    size = min(_between(SIZES, rng) * unit * aspect**0.15, most)
    logo = worn(artwork, size, rng, bilevel=page.bilevel)
    height, width = logo.shape
    side, end = (_between(margins, rng) * unit for margins in MARGINS)
    middle = (columns - width) / 2 + rng.normal() * OFF_CENTRE * unit
    x = rng.choice([side, middle, columns - width - side], p=ACROSS)
    y = rng.choice([end, rows - height - end, rng.uniform(0, rows - height)], p=DOWN)
    x, y = int(np.clip(x, 0, columns - width)), int(np.clip(y, 0, rows - height))
    left, top, right, bottom = (round(_between(CLEARANCES, rng) * unit) for _ in range(4))
    if rng.random() < CLEAR_BAND_SHARE:
        left, right = x - round(0.04 * unit), columns
    grey = page.grey.copy()
    paper = _cleared(grey, Box(x - left, y - top, left + width + right, top + height + bottom))
    if rng.random() < SPECKLED_SHARE:
        specks = blur(rng.standard_normal(paper.shape, np.float32), 0.7)
        paper[specks > rng.uniform(1.3, 3) * specks.std()] = 60
    _print(grey, logo, x, y)
    if rng.random() < NAMED_SHARE:
        _print_name(grey, Box(x, y, width, height), unit, rng)
    return replace(page, grey=grey), Box(x, y, width, height)


def with_logo_swapped(page: Page, old: Box, artwork: Ink, rng: Generator) -> tuple[Page, Box]:
    """A real letterhead with a worn copy of `artwork` where its own logo was."""
    aspect = artwork.shape[1] / artwork.shape[0]
    size = min(old.width / math.sqrt(aspect), old.height * math.sqrt(aspect))
    logo = worn(artwork, size * rng.uniform(0.85, 1), rng, bilevel=page.bilevel)
    height, width = logo.shape
    x, y = round(old.x + (old.width - width) / 2), round(old.y + (old.height - height) / 2)
    grey = page.grey.copy()
    _cleared(grey, old)
    _print(grey, logo, x, y)
    return replace(page, grey=grey), Box(x, y, width, height)


def with_head_at_foot(page: Page, logos: Sequence[Box], shift: int) -> tuple[Page, list[Box]]:
    """The page with its top rows, which hold the logos, cut off and put below the rest."""
    moved = [box._replace(y=box.y + len(page.grey) - shift) for box in logos]
    return replace(page, grey=np.roll(page.grey, -shift, axis=0)), moved


def _print_name(grey: Grey, logo: Box, unit: float, rng: Generator) -> None:
    gap, lines = _between(NAME_GAPS, rng) * unit, int(rng.integers(1, 4))
    lengths = rng.integers(4, 30 // lines + 3, lines).tolist()
    alphabet = WORDS if rng.random() < 0.7 else SMALL_WORDS
    if rng.random() < 0.5:
        name = lettering(lengths, alphabet, _between(LETTERS, rng) * unit, rng)
        x, y = logo.x + (logo.width - name.shape[1]) / 2, logo.y + logo.height + gap
    else:
        height = np.clip(logo.height * rng.uniform(0.5, 1.1) / lines, *np.multiply(LETTERS, unit))
        name = lettering(lengths, alphabet, height, rng)
        x, y = logo.x + logo.width + gap, logo.y + (logo.height - len(name)) / 2
    _print(grey, name, round(x), round(y))


def _cleared(grey: Grey, box: Box) -> Grey:
    (left, top), _, (right, bottom), _ = np.maximum(np.round(box.corners), 0).astype(int)
    paper = grey[top:bottom, left:right]
    paper[:] = np.median(grey[::16, ::16])
    return paper


def _print(grey: Grey, ink: Ink, x: int, y: int) -> None:
    ink = ink[max(-y, 0) :, max(-x, 0) :]
    place = grey[max(y, 0) :, max(x, 0) :][: len(ink), : ink.shape[1]]
    place[:] = place * (1 - ink[: len(place), : place.shape[1]] / 255)


def _between(limits: tuple[float, float], rng: Generator) -> float:
    return math.exp(rng.uniform(*np.log(limits)))
