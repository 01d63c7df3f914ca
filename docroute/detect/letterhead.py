"""The logos at the head of a page, whoever's they are."""

import math
from dataclasses import replace

from docroute.arrays import Affine
from docroute.box import Box
from docroute.detect.detector import find_logos
from docroute.detect.leaf import Leaf
from docroute.detect.sheet import Sheet
from docroute.model.cascade import Cascade

HEAD = 0.25  # of the page's height
SURE_ENOUGH, FAINTEST = 0.35, 0.05  # the detector's confidence
LEAST_DARKNESS = 64  # of 255; show-through is fainter
SMALLEST = 0.04  # root of the area, as a share of the sheet's size; punch holes are smaller


def depth(box: Box, sheet: Sheet, upright: Affine | None) -> float:
    """How far down the page a box's centre is, from 0 to 1.

    `upright` maps something that stands upright onto the sheet. Without it, the page is taken to
    be the way up that a viewer shows it.
    """
    x, y = (0, 1) if upright is None else (sheet.to_page @ upright)[:2, 1]
    on_page = sheet.on_page(box)
    if abs(x) > abs(y):
        share, direction = (on_page.x + on_page.width / 2) / sheet.page.width, x
    else:
        share, direction = (on_page.y + on_page.height / 2) / sheet.page.height, y
    return float(share if direction > 0 else 1 - share)


def could_head(box: Box, sheet: Sheet, upright: Affine | None) -> bool:
    if math.sqrt(box.area) < SMALLEST * sheet.size or depth(box, sheet, upright) >= HEAD:
        return False
    x, y, width, height = (max(round(side), 0) for side in box)
    return bool(sheet.ink[y : y + height, x : x + width].max(initial=0) > LEAST_DARKNESS)


def letterheads(
    cascade: Cascade, leaf: Leaf, upright: Affine | None, least: float = SURE_ENOUGH
) -> list[Box]:
    fits = [could_head(Box._make(box), leaf.sheet, upright) for box in leaf.boxes.tolist()]
    return [box for box, _ in find_logos(cascade, replace(leaf, boxes=leaf.boxes[fits]), least)]
