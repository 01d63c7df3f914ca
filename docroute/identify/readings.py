"""The ways in which a picture of a logo can be meant. Each one becomes a reference."""

from contextlib import suppress

import numpy as np

from docroute.arrays import Array, Grey, Ink
from docroute.detect.components import PIXELS, components
from docroute.detect.grouping import Joining, groups
from docroute.errors import LogoError
from docroute.identify.artwork import artwork_in, detail_of_artwork, ink_in, is_solid_shape

EVEN_GROUND = (3, 97)  # percentiles of the border's grey
GROUND_SPREAD = 32  # grey levels
LEAST_CONTRAST = 40  # by which a logo is lighter than its dark ground
MOST_LIGHT = 0.6  # share of a picture that a light logo covers
# These two are shares of the height of the largest mark.
SMALL_PRINT = 0.35
CLEARANCE = 0.25
LEAST_KEPT = 0.25  # share of the ink
LOW_LINE = 0.25  # the greatest height of a line of type, as a share of the picture's
FEWEST_LETTERS = 4  # in a line that runs off the edge
# A square picture is often a tile, and the one letter on a tile could be anybody's.
SQUARE = 1.05  # aspect
LEAST_DETAIL = 0.3


def readings_of(grey: Grey) -> list[Ink]:
    """The picture as it stands, and then as a light logo on a dark ground, or as a loose crop.

    Nothing in a picture says whether a dark square is part of the logo, or a line of type its
    tagline, so the pages decide.
    """
    readings = [artwork_in(grey)]
    is_square = max(grey.shape) < SQUARE * min(grey.shape)
    for other in (_off_dark_ground(grey), _drawn_in(grey)):
        with suppress(LogoError):
            if other is not None:
                ink = artwork_in(other)
                readings += [ink] * (not is_square or detail_of_artwork(ink) >= LEAST_DETAIL)
    if usable := [ink for ink in readings if not is_solid_shape(ink)]:
        return usable
    raise LogoError(
        "it is only a solid disc, square or bar, as punch holes and blots are; "
        "use a picture that includes the name"
    )


def _off_dark_ground(grey: Grey) -> Grey | None:
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    darkest, ground = np.percentile(border, EVEN_GROUND).astype(int).tolist()
    is_even = ground - darkest <= GROUND_SPREAD
    if is_even and 0 < np.mean(grey > ground + LEAST_CONTRAST) < MOST_LIGHT:
        return np.asarray(~np.maximum(grey, ground))
    return None


def _drawn_in(grey: Grey) -> Grey | None:
    """The large marks alone, if they stand clear of the edges and a line of type runs off them."""
    ink = ink_in(grey)
    parts = components(ink, int(ink.max()) // 3, ink.shape[1])
    heights, is_cut = parts[:, 3] - parts[:, 1], _is_at_edge(parts, ink)
    is_print = _is_in_a_cut_line(parts, heights < LOW_LINE * len(ink), ink)
    if not is_print.any() or not (is_mark := ~is_cut & ~is_print).any():
        return None
    tallest = heights[np.argmax(parts[:, PIXELS] * heights * is_mark)]
    is_large = (heights >= SMALL_PRINT * tallest) & ~is_print
    marks = parts[is_large & is_mark]
    (left, top), (right, bottom) = start, end = marks[:, :2].min(axis=0), marks[:, 2:4].max(axis=0)
    gaps = np.maximum(parts[:, :2] - end, start - parts[:, 2:4]).max(axis=1)
    if (is_large & is_cut & (gaps < CLEARANCE * tallest)).any():
        return None
    kept = ink.copy()
    for x, y, far_x, far_y, _ in parts[is_print]:
        kept[y:far_y, x:far_x] = 0
    kept = kept[top:bottom, left:right]
    return ~kept if kept.sum() > LEAST_KEPT * ink.sum() else None


def _is_in_a_cut_line(parts: Array, is_low: Array, ink: Ink) -> Array:
    lines = groups(parts[is_low], Joining.LINES)
    lines = lines[_is_at_edge(lines, ink) & (lines[:, 3] - lines[:, 1] < LOW_LINE * len(ink))]
    holds = (parts[:, :2] >= lines[:, None, :2]) & (parts[:, 2:4] <= lines[:, None, 2:4])
    letters: Array = np.asarray(holds.all(axis=2))
    return np.asarray(letters[letters.sum(axis=1) >= FEWEST_LETTERS].any(axis=0))


def _is_at_edge(extents: Array, ink: Ink) -> Array:
    return np.asarray(((extents[:, :2] == 0) | (extents[:, 2:4] == ink.shape[::-1])).any(axis=1))
