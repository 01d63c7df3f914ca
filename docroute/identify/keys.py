"""The key of a box: its spatial layout and its shapeme histogram, in one row of bytes."""

from collections.abc import Iterator

import numpy as np

from docroute.arrays import Array, Boxes
from docroute.detect.sheet import Sheet
from docroute.shape.compiled import compiled
from docroute.shape.contexts import shape_contexts
from docroute.shape.layout import CELLS, grid_numbers, layouts
from docroute.shape.points import edge_samples
from docroute.shape.shapemes import shapeme_histograms

POINTS = 32
SHAPEME_SHARE = 0.2  # of the likeness of two keys; layout is the rest
_ZERO = 128
_UNIT = 400  # a layout cell of 1 in the key's bytes


def log_aspects(boxes: Boxes) -> Array:
    return np.asarray(np.log(boxes[:, 2] / boxes[:, 3]))


def thumbnails_by_grid(sheet: Sheet, boxes: Boxes, grids: Array) -> Iterator[tuple[Array, Array]]:
    """For each grid in use: the rows of `boxes` that use it, and their thumbnails."""
    for grid in set(grids.tolist()):
        rows = np.flatnonzero(grids == grid)
        yield rows, sheet.thumbnails(boxes[rows], grid)


def contexts_of(pictures: Array) -> Array:
    """(n, POINTS, 60) shape contexts of thumbnails."""
    return shape_contexts(edge_samples(pictures, POINTS), False)


def keys_of(pictures: Array, codebook: Array) -> Array:
    """(n, 256 + k) uint8 keys of thumbnails that share a grid."""
    cells = np.clip(layouts(pictures) * _UNIT + _ZERO + 0.5, 0, 255)
    return np.hstack([cells, shapeme_histograms(contexts_of(pictures), codebook)]).astype(np.uint8)


def box_keys(sheet: Sheet, boxes: Boxes, codebook: Array) -> Array:
    """The key of each box, on the grid that suits its shape."""
    keys = np.empty((len(boxes), CELLS + len(codebook)), np.uint8)
    for rows, pictures in thumbnails_by_grid(sheet, boxes, grid_numbers(log_aspects(boxes))):
        keys[rows] = keys_of(pictures, codebook)
    return keys


def layout_in(keys: Array) -> Array:
    """The unit layout vectors that keys were made from."""
    return (keys[..., :CELLS].astype(np.float32) - _ZERO) / _UNIT


@compiled
def likeness(first: Array, first_rows: Array, second: Array, second_rows: Array) -> Array:
    """For pairs of keys: layout correlation and shapeme-histogram overlap, blended. At most 1."""
    scores = np.empty(len(first_rows))
    for pair in range(len(first_rows)):
        mine, theirs = first[first_rows[pair]], second[second_rows[pair]]
        product, shared = np.int64(0), np.int64(0)
        for cell in range(CELLS):
            product += (np.int32(mine[cell]) - _ZERO) * (np.int32(theirs[cell]) - _ZERO)
        for shapeme in range(CELLS, len(mine)):
            shared += min(mine[shapeme], theirs[shapeme])
        scores[pair] = (1 - SHAPEME_SHARE) * product / _UNIT**2 + SHAPEME_SHARE * shared / POINTS
    return scores
