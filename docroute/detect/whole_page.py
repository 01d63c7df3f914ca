"""Telling a whole page from a picture of a logo."""

from docroute.detect.grouping import Joining, groups
from docroute.detect.sheet import Sheet

MOST_LINES = 10  # of type; a picture with more is a page
MOST_SMALL_LINES = 2  # the same, of type that is as small as it is on a page
LINE_PX = 7  # the least height of a line of type
LINE_ASPECT = 6
SMALL_TYPE = 0.022  # height, as a share of the sheet's size
FEWEST_LETTERS = 6
TINTED = 0.3  # share that is inked; the dots of a halftone line up as small type does


def is_whole_page(sheet: Sheet) -> bool:
    parts = sheet.parts[-1]
    lines = groups(parts, Joining.LINES)
    found = small = bottom_of_last = 0
    for left, top, right, bottom in sorted(lines[:, :4].tolist(), key=lambda line: line[3]):
        if top >= bottom_of_last and LINE_PX <= bottom - top < (right - left) / LINE_ASPECT:
            found, bottom_of_last = found + 1, bottom
            holds = (parts[:, :2] >= (left, top)) & (parts[:, 2:4] <= (right, bottom))
            is_type = int(holds.all(axis=1).sum()) >= FEWEST_LETTERS
            small += is_type and bottom - top < SMALL_TYPE * sheet.size
    is_tinted = (sheet.ink > sheet.levels[0]).mean() > TINTED
    return bool(found > MOST_LINES or (small > MOST_SMALL_LINES and not is_tinted))
