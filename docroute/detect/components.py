"""Connected components, labelled by runs."""

import numpy as np

from docroute.arrays import Array, Ink
from docroute.shape.compiled import compiled

PIXELS = 4  # the column of the pixel count
FEWEST_PIXELS = 3


def components(ink: Ink, level: int, longest_run: int) -> Array:
    """(n, 5) rows of left, top, right, bottom and pixel count, from the top of the page down.

    Runs over `longest_run` are rules and scanner borders. Leaving them out frees what they touch.
    """
    height, width = ink.shape
    mask = np.zeros((height, width // 8 * 8 + 8), np.bool_)
    np.greater(ink, level, out=mask[:, :width])
    found = _label(mask.view(np.uint8), mask.view(np.uint64), longest_run)
    return np.asarray(found[found[:, PIXELS] >= FEWEST_PIXELS])


@compiled
def root(parents: Array, node: int) -> int:
    """Union-find: the node that stands for `node`'s set."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@compiled
def unite(parents: Array, extents: Array, first: int, second: int) -> int:
    """Join two sets under the earlier root, which takes in the other's extent, and return it."""
    first, second = root(parents, first), root(parents, second)
    kept, gone = min(first, second), max(first, second)
    if kept != gone:
        parents[gone] = kept
        for side in range(2):
            extents[kept, side] = min(extents[kept, side], extents[gone, side])
            extents[kept, side + 2] = max(extents[kept, side + 2], extents[gone, side + 2])
        extents[kept, PIXELS] += extents[gone, PIXELS]
        extents[gone, PIXELS] = 0
    return kept


@compiled
def _label(mask: Array, words: Array, longest_run: int) -> Array:
    """`words` is `mask` eight pixels at a time, to skip bare paper. Each row ends in paper."""
    height, width = mask.shape
    most = (height + 1) * width // 4 + height
    parents, extents = np.empty(most, np.int32), np.empty((most, 5), np.int32)
    above, here = np.empty((width, 3), np.int32), np.empty((width, 3), np.int32)
    edges = np.empty(width + 1, np.int32)
    labels = runs_above = 0
    for y in range(height):
        changes, inked = 0, np.uint8(0)
        for word in range(width // 8):
            if words[y, word] != 0 or inked:
                for x in range(8 * word, 8 * word + 8):
                    edges[changes] = x
                    changes += mask[y, x] != inked
                    inked = mask[y, x]
        runs = first = 0
        for edge in range(0, changes, 2):
            start, end, label = edges[edge], edges[edge + 1], -1
            if end - start > longest_run:
                continue
            while first < runs_above and above[first, 1] < start:
                first += 1
            for touching in range(first, runs_above):
                if above[touching, 0] > end:
                    break
                other = int(above[touching, 2])
                label = root(parents, other) if label < 0 else unite(parents, extents, label, other)
            if label < 0:
                label, labels = labels, labels + 1
                parents[label] = label
                extents[label, 0], extents[label, 1] = start, y
                extents[label, 2], extents[label, PIXELS] = end, 0
            extents[label, 0] = min(extents[label, 0], start)
            extents[label, 2], extents[label, 3] = max(extents[label, 2], end), y + 1
            extents[label, PIXELS] += end - start
            here[runs, 0], here[runs, 1], here[runs, 2] = start, end, label
            runs += 1
        above, here, runs_above = here, above, runs
    return extents[:labels]
