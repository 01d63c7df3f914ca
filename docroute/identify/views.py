"""The views of a reference: the whole logo and its large parts, each turned four ways.

A page's proposals rarely frame a logo just as its reference does. One matched part is enough to
say where the whole must lie.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from docroute.arrays import Array, Boxes, Ink
from docroute.box import Box
from docroute.detect.grouping import LASTS, Joining, groups
from docroute.detect.ink import ink_levels
from docroute.detect.proposals import as_boxes, ious
from docroute.detect.sheet import Sheet
from docroute.identify.keys import keys_of, log_aspects, thumbnails_by_grid
from docroute.shape.layout import GRIDS, grid_numbers

MOST_VIEWS, MOST_VIEWS_OF_A_LINE = 7, 14
SMALLEST_PART = 0.1  # share of the logo's area
LONG_LASTING = 4  # gaps; a group that holds over this many is as distinct as any
SAME_VIEW_IOU = 0.85
SAME_END = 0.7  # of a line's height
# These three are in log(width / height).
ASPECT_TOLERANCE, LINE_TOLERANCE = 0.3, 0.45
LONG = 2.2  # from here on, a box is a line of type

VIEW = np.dtype(
    [
        ("box", "f4", 4),
        ("grid", "u1"),
        ("turns", "u1"),
        ("whole", "?"),
        ("detail", "f4"),
        ("density", "f4"),
    ]
)
"""`box` is in shares of the upright logo's sides. `turns` are quarter turns anticlockwise.

`detail` and `density`, the mean ink, are those of the whole logo.
"""


def aspect_tolerance(aspects: Array) -> Array:
    return np.where(np.abs(aspects) > LONG, LINE_TOLERANCE, ASPECT_TOLERANCE)


def views_of(artwork: Ink, codebook: Array) -> tuple[Array, Array]:
    """A reference's VIEW records and the key of each."""
    views, pictures = zip(*thumbnails_of(artwork), strict=True)
    return np.concatenate(views), np.vstack([keys_of(each, codebook) for each in pictures])


def sheet_of(artwork: Ink) -> Sheet:
    # Paper on two sides keeps the last row and column inside the half-size integral image.
    ink = cv2.copyMakeBorder(artwork, 0, 2, 0, 2, cv2.BORDER_CONSTANT)
    # On a page this large, no run of the logo is long enough to be taken for a rule.
    side = 2 * artwork.shape[1]
    return Sheet(ink, ink_levels(artwork), Box(0, 0, side, side), np.eye(3))


def thumbnails_of(artwork: Ink) -> Iterator[tuple[Array, Array]]:
    """Batches of VIEW records with their thumbnails."""
    (height, width), sheet = artwork.shape, sheet_of(artwork)
    boxes = _parts(sheet, Box(0, 0, width, height))
    # A view near the boundary between two grids is stored on both.
    aspects = log_aspects(boxes)
    sides = (grid_numbers(aspects + sign * aspect_tolerance(aspects)) for sign in (-1, 1))
    parts, grids = np.array(sorted({pair for side in sides for pair in enumerate(side)})).T
    for rows, pictures in thumbnails_by_grid(sheet, boxes[parts], grids):
        for turns in range(4):
            views = np.zeros(len(rows), VIEW)
            views["box"] = boxes[parts[rows]] / [width, height, width, height]
            views["grid"] = len(GRIDS) - 1 - grids[rows] if turns % 2 else grids[rows]
            views["turns"], views["whole"] = turns, parts[rows] == 0
            yield views, np.rot90(pictures, turns, axes=(1, 2)).copy()


def _parts(sheet: Sheet, whole: Box) -> Boxes:
    """The whole, and then each time the part that is largest, most distinct and most new."""
    layers = [*sheet.parts, sheet.dense_parts()]
    found = np.vstack([groups(parts, joining) for parts in layers for joining in Joining])
    shares = np.prod(as_boxes(found)[:, 2:], axis=1) / whole.area
    found, shares = found[shares >= SMALLEST_PART], shares[shares >= SMALLEST_PART]
    boxes, worth = as_boxes(found), shares * np.minimum(found[:, LASTS], LONG_LASTING)
    chosen, is_line = [np.array(whole, np.float64)], math.log(whole.width / whole.height) > LONG
    same_end, novelty = SAME_END * whole.height if is_line else math.inf, np.ones(len(boxes))
    while len(chosen) < (MOST_VIEWS_OF_A_LINE if is_line else MOST_VIEWS):
        shared = ious(boxes, chosen[-1][None])[:, 0]
        worth[(shared >= SAME_VIEW_IOU) & (np.abs(boxes[:, 2] - chosen[-1][2]) <= same_end)] = 0
        if not worth.any():
            break
        novelty = np.minimum(novelty, 1.05 - shared)
        chosen.append(boxes[np.argmax(worth * novelty)])
    return np.array(chosen)
