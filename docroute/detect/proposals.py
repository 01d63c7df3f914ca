"""The boxes on a sheet that are worth looking up."""

from collections.abc import Sequence

import numpy as np

from docroute.arrays import Array, Boxes
from docroute.box import Box
from docroute.detect.components import PIXELS
from docroute.detect.cut_off import continued_off_page
from docroute.detect.grouping import LASTS, Joining, groups
from docroute.detect.sheet import Sheet

# Sizes are shares of the sheet's size, which is 250 mm for A4.
SMALLEST_MARK = 0.022  # root of the area
THINNEST_MARK = 0.006
LARGEST_MARK = 0.62  # root of the area
LARGE_PART = 0.016  # longer side; above body text and specks
SHORTEST_LINE = 0.09  # of type no taller than body text
SHORTEST_FREED = 0.12  # of a line that is found only by its baseline
BODY_LINE = 0.02  # the greatest height of a line of body text
STANDS_CLEAR = 4  # gaps that a group must last for, if it is no taller than body text
SPECK = 0.0035  # longer side
RULE_LENGTH = 0.3
RULE_ASPECT = 12
MOST_ASPECT = 50
LEAST_DENSITY = 0.03
LEADING = 1.5  # the next line of a paragraph is within this many heights
HEMMED_IN = 0.25  # share of a line's own ink
MOST_BOXES = 400
SAME_BOX_PX = 3
SAME_LINE_IOU = 0.6


def propose(sheet: Sheet) -> Boxes:
    """Groups of components that stand apart from their surroundings and could be a logo."""
    return np.vstack([_boxes(sheet, sheet.parts, sheet.dense_parts()), _all_ink(sheet.parts[0])])


def propose_within(sheet: Sheet, regions: Sequence[Box]) -> Boxes:
    """Regions given on the page and, since people draw them loosely, the groups that they hold."""
    given = np.reshape([sheet.from_page(r) for r in regions if r.shared_area(sheet.page)], (-1, 4))

    def held(parts: Array) -> Array:
        offsets = (parts[:, None, :2] + parts[:, None, 2:4]) / 2 - given[:, :2]
        return np.asarray(
            parts[((offsets >= 0) & (offsets <= given[:, 2:])).all(axis=2).any(axis=1)]
        )

    return np.vstack(
        [given, _boxes(sheet, [held(p) for p in sheet.parts], held(sheet.dense_parts()))]
    )


def _boxes(sheet: Sheet, layers: Sequence[Array], dense: Array) -> Boxes:
    dense = groups(dense[_sides(dense, sheet.size)[0] > LARGE_PART], Joining.BLOCKS)
    found = np.vstack([dense, *(_marks(parts, sheet.size) for parts in layers)])
    found = found[_is_plausible(found, sheet.size)]
    found = found[~_is_in_a_paragraph(as_boxes(found), sheet)]
    found = found[np.argsort(-found[:, LASTS], kind="stable")]
    _, first = np.unique(found[:, :4] // SAME_BOX_PX @ (1 << 15) ** np.arange(4), return_index=True)
    boxes = as_boxes(found[np.sort(first)[:MOST_BOXES]])
    return np.vstack([boxes, continued_off_page(boxes, sheet)])


def _all_ink(parts: Array) -> Boxes:
    """The one box that finds the logo in a picture of nothing else."""
    if not len(parts):
        return as_boxes(parts)
    return as_boxes(np.r_[parts[:, :2].min(axis=0), parts[:, 2:4].max(axis=0)][None])


def as_boxes(extents: Array) -> Boxes:
    """Rows that start left, top, right, bottom, as x, y, width, height."""
    return np.hstack([extents[:, :2], extents[:, 2:4] - extents[:, :2]]).astype(np.float64)


def _marks(parts: Array, size: float) -> Array:
    shorter, longer = _sides(parts, size)
    is_rule = (longer > RULE_LENGTH) & (longer > RULE_ASPECT * shorter)
    usable = ~is_rule & (shorter * longer < LARGEST_MARK**2)
    blocks = groups(parts[usable], Joining.BLOCKS)
    large = groups(
        parts[usable & (longer > LARGE_PART) & (shorter > THINNEST_MARK)], Joining.BLOCKS
    )
    letters = parts[usable & (longer > SPECK)]
    lines, freed = groups(letters, Joining.LINES), groups(letters, Joining.BASELINES)
    thickness, length = _sides(lines, size)
    lines = lines[(lines[:, LASTS] > 1) & ((thickness > LARGE_PART) | (length > SHORTEST_LINE))]
    freed = freed[_sides(freed, size)[1] > SHORTEST_FREED]
    is_new = ious(as_boxes(freed), as_boxes(lines)).max(axis=1, initial=0) < SAME_LINE_IOU
    return np.vstack(
        [
            blocks[(_sides(blocks, size)[0] > LARGE_PART) | (blocks[:, LASTS] >= STANDS_CLEAR)],
            large[_sides(large, size)[0] > LARGE_PART],
            lines,
            freed[is_new],
        ]
    )


def ious(first: Boxes, second: Boxes) -> Array:
    """The intersection over union of each pair."""
    starts = np.maximum(first[:, None, :2], second[:, :2])
    ends = np.minimum((first[:, :2] + first[:, 2:])[:, None], second[:, :2] + second[:, 2:])
    sides = np.maximum(ends - starts, 0)
    shared = sides[..., 0] * sides[..., 1]
    areas = (first[:, 2] * first[:, 3])[:, None] + second[:, 2] * second[:, 3]
    return np.asarray(shared / (areas - shared))


def _is_plausible(found: Array, size: float) -> Array:
    shorter, longer = _sides(found, size)
    area = shorter * longer
    return np.asarray(
        (area > SMALLEST_MARK**2)
        & (area < LARGEST_MARK**2)
        & (shorter > THINNEST_MARK)
        & (longer < MOST_ASPECT * shorter)
        & (found[:, PIXELS] > LEAST_DENSITY * area * size**2)
    )


def _is_in_a_paragraph(boxes: Boxes, sheet: Sheet) -> Array:
    """Whether each is a line of small type with print close above it and below it."""
    bands = [0, -LEADING, 0, LEADING - 1], [0, 1, 0, LEADING - 1]
    above, below = (sheet.mean_ink(boxes + boxes[:, 3:] * band) for band in bands)
    is_line = (boxes[:, 3] < BODY_LINE * sheet.size) & (boxes[:, 2] > SHORTEST_LINE * sheet.size)
    return np.asarray(is_line & (np.minimum(above, below) > HEMMED_IN * sheet.mean_ink(boxes)))


def _sides(extents: Array, size: float) -> tuple[Array, Array]:
    widths, heights = extents[:, 2] - extents[:, 0], extents[:, 3] - extents[:, 1]
    return np.minimum(widths, heights) / size, np.maximum(widths, heights) / size
