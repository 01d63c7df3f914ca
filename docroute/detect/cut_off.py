"""Logos that the edge of the page has cut off."""

import numpy as np

from docroute.arrays import Boxes
from docroute.detect.sheet import Sheet

SIDES = (0.022, 0.3)  # of a box that is worth continuing, as shares of the sheet's size
EDGE_PX = 5
MOST_AT_AN_EDGE = 3
GROWTHS = (1.2, 1.4, 1.6, 1.85)


def continued_off_page(boxes: Boxes, sheet: Sheet) -> Boxes:
    """For boxes that touch an edge of the page: where the whole might lie."""
    shortest, longest = (share * sheet.size for share in SIDES)
    boxes = boxes[((boxes[:, 2:] > shortest) & (boxes[:, 2:] < longest)).all(axis=1)]
    found = [boxes[:0]]
    for axis, sign in ((0, -1), (0, 1), (1, -1), (1, 1)):
        beyond = boxes[:, :2] + boxes[:, 2:] / 2
        beyond[:, axis] += sign * (boxes[:, 2 + axis] / 2 + EDGE_PX)
        on_page = beyond @ sheet.to_page[:2, :2].T + sheet.to_page[:2, 2]
        cut = boxes[((on_page < 0) | (on_page > sheet.page[2:])).any(axis=1)][:MOST_AT_AN_EDGE]
        for growth in GROWTHS if len(cut) else ():
            whole = cut.copy()
            whole[:, 2 + axis] *= growth
            whole[:, axis] -= (sign < 0) * (growth - 1) * cut[:, 2 + axis]
            found.append(whole)
    return np.vstack(found)
