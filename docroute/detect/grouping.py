"""Components to groups: the same hierarchy is built on pages and on references."""

import math
from enum import IntEnum

import numpy as np

from docroute.arrays import Array
from docroute.detect.components import unite
from docroute.shape.compiled import compiled

GAPS_PX = np.array([0, 2, 3, 5, 8, 12, 18, 28, 42], np.float64)
LINE_GAPS = np.array([0.25, 0.5, 0.9, 1.5, 2.6])  # in heights of the taller neighbour
LINE_HEIGHT_RATIO = 3.0
BASELINE_GAPS = np.array([0.9, 1.5, 2.6, 6.0])
BASELINE_HEIGHT_RATIO = 1.7
OFF_BASELINE = 0.2  # in the same unit
SAME_GROUP_PX = 2
LASTS = 5  # the column that `groups` adds
LINKS_A_COMPONENT = 60  # bounds the work on a page of halftone dots
STEPS = 20  # gaps are told apart to one part in this many of their unit
_LADDERS = GAPS_PX, LINE_GAPS, BASELINE_GAPS
_RUNGS = [
    np.searchsorted(np.rint(STEPS * ladder), np.arange(round(STEPS * ladder[-1]) + 1))
    for ladder in _LADDERS
]


class Joining(IntEnum):
    """Which neighbours are joined."""

    BLOCKS = 0
    LINES = 1
    """Those in one line of type."""
    BASELINES = 2
    """Letters of one height on one baseline. Handwriting that touches the line is left out."""


def groups(parts: Array, joining: Joining) -> Array:
    """Every set of `parts` that holds together across some gap, including each part alone.

    Rows are left, top, right, bottom, pixel count, and the number of gaps in the ladder that the
    group lasts for.
    """
    parts = np.ascontiguousarray(parts)
    return _climb(parts, _links(parts, _RUNGS[joining], int(joining)), len(_LADDERS[joining]))


@compiled
def _links(parts: Array, rung_of: Array, joining: int) -> Array:
    """Rows of two parts and the first rung that joins them. `parts` is sorted by its top edge.

    Whether two parts join is too hard for the processor to foresee, so no loop branches on it.
    """
    links = np.empty((LINKS_A_COMPONENT * len(parts) + 1, 3), np.int32)
    lefts, tops, rights = parts[:, 0].copy(), parts[:, 1].copy(), parts[:, 2].copy()
    near = np.empty(len(parts) + 1, np.int32)
    count, widest = 0, (len(rung_of) - 1) / STEPS
    lines, level = joining != Joining.BLOCKS, joining == Joining.BASELINES
    ratio = BASELINE_HEIGHT_RATIO if level else LINE_HEIGHT_RATIO
    for i in range(len(parts)):
        left, top, right, bottom = parts[i, 0], parts[i, 1], parts[i, 2], parts[i, 3]
        reach = int(widest * ratio * (bottom - top) if lines else widest)
        lowest, nearby, k = bottom + (0 if lines else int(widest)), 0, i + 1
        while k < len(parts) and tops[k] <= lowest:
            near[nearby] = k
            nearby += (lefts[k] <= right + reach) & (rights[k] >= left - reach)
            k += 1
        for j in near[: min(nearby, len(links) - 1 - count)]:
            below, gap = parts[j, 3], np.float32(max(lefts[j] - right, left - rights[j]))
            # A frame is not joined to what it holds, so that a logo in a table stays its own group.
            apart = (lefts[j] > left) & (rights[j] < right) & (below < bottom)
            if lines:
                shorter = min(bottom - top, below - tops[j])
                taller = max(bottom - top, below - tops[j])
                apart |= (2 * (min(bottom, below) - tops[j]) < shorter) | (taller > ratio * shorter)
                apart |= level & (abs(below - bottom) > OFF_BASELINE * taller + 0.5)
                gap /= np.float32(taller)
            else:
                gap = max(gap, np.float32(tops[j] - bottom))
            rung = rung_of[max(min(math.ceil(gap * STEPS), len(rung_of) - 1), 0)]
            links[count, 0], links[count, 1], links[count, 2] = i, j, rung
            count += int((not apart) & (gap <= widest))
    return links[:count]


@compiled
def _climb(parts: Array, links: Array, rungs: int) -> Array:
    extents = parts.copy()
    parents, latest = np.empty(len(parts), np.int32), np.empty(len(parts), np.int64)
    found = np.empty((2 * len(parts), LASTS + 1), np.int32)
    for i in range(len(parts)):
        parents[i], latest[i] = i, -1
    count, due = 0, np.empty(len(links) + 1, np.int32)
    for rung in range(-1, rungs):
        joins = 0
        for link in range(len(links)):
            due[joins] = link
            joins += links[link, 2] == rung
        for link in due[:joins]:
            first, second = int(links[link, 0]), int(links[link, 1])
            if parents[first] != parents[second]:
                unite(parents, extents, first, second)
        for i in range(len(parts)):
            if parents[i] != i:
                continue
            # A speck that joins a group does not make it a new one.
            last, growth = latest[i], 0
            for side in range(4):
                growth += abs(extents[i, side] - found[max(last, 0), side])
            if last >= 0 and growth <= SAME_GROUP_PX:
                found[last, LASTS] += 1
                continue
            for side in range(LASTS):
                found[count, side] = extents[i, side]
            found[count, LASTS] = 1
            latest[i] = count
            count += 1
    return found[:count]
