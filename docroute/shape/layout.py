"""Spatial layout: a band-passed thumbnail, the part of a shape that a shapeme histogram forgets."""

from functools import cache

import cv2
import numpy as np

from docroute.arrays import Array, Boxes, Ink
from docroute.shape.compiled import compiled

GRIDS = ((128, 8), (64, 16), (32, 32), (16, 64), (8, 128))  # thumbnail rows and columns
CELLS = 256
MARGIN = 0.06  # bare paper round a thumbnail, as a share of each side
# Every box has an outline, and every line of type a baseline, so both count for less.
OUTLINE_DISCOUNT = 0.6
BASELINE_DISCOUNT = 0.6
MIDDLE_RADIUS = 0.62  # as a share of half a side
BAND_CELLS = (0.5, 1.3)  # the two Gaussian widths of the band-pass


def grid_numbers(log_aspects: Array) -> Array:
    """For each log(width / height), the place in GRIDS of the grid whose cells are squarest."""
    middle = len(GRIDS) // 2
    numbers = np.clip(np.rint(log_aspects / np.log(4)) + middle, 0, len(GRIDS) - 1)
    return np.asarray(numbers, np.int64)


def _middle(rows: int, columns: int) -> Array:
    across, down = np.meshgrid(np.linspace(-1, 1, columns // 2), np.linspace(-1, 1, rows // 2))
    return np.asarray(np.hypot(across, down).ravel() < MIDDLE_RADIUS)


MIDDLES = np.array([_middle(*grid) for grid in GRIDS], np.float32)
"""For each grid, 1 in the cells of a layout that a round or square outline does not reach."""


def mean_inks(sums: Array, boxes: Boxes) -> Array:
    return _cell_means(sums, np.ascontiguousarray(boxes, np.float64), 1, 1).ravel()


def summed(ink: Ink) -> Array:
    """The integral image that `thumbnails` reads."""
    return cv2.integral(ink)


def thumbnails(sums: Array, boxes: Boxes, grid: int) -> Array:
    """(n, rows, columns) mean ink in each cell of each box."""
    return _cell_means(sums, np.ascontiguousarray(boxes, np.float64), *GRIDS[grid])


def layouts(pictures: Array) -> Array:
    """(n, rows, columns) thumbnails to (n, 256) unit vectors; their product is a correlation."""
    count, rows, columns = pictures.shape
    across, down, outline = _band_pass(rows, columns)
    lines = pictures.reshape(-1, columns) @ across
    halves = lines.reshape(count, 2 * rows, columns // 2)
    band = (down @ halves).reshape(count, CELLS)
    band -= pictures.reshape(count, rows * columns).mean(axis=1, keepdims=True) * outline
    band -= band.mean(axis=1, keepdims=True)
    return np.asarray(band / (np.sqrt(np.vecdot(band, band))[:, None] + 1e-6))


@cache
def _band_pass(rows: int, columns: int) -> tuple[Array, Array, Array]:
    """Both blurs along the rows, their difference down the columns, and what a plain box gives."""

    def blurs(length: int, is_along_a_line: bool) -> list[Array]:
        discount = np.eye(length) - is_along_a_line * BASELINE_DISCOUNT / length
        return [_smoothing(length, width) @ discount for width in BAND_CELLS]

    across, (fine, coarse) = (
        np.vstack(blurs(columns, columns > rows)).T,
        blurs(rows, rows > columns),
    )
    down = np.stack([fine, -coarse], axis=2).reshape(rows // 2, 2 * rows)
    plain = down @ (np.ones((rows, columns)) @ across).reshape(2 * rows, columns // 2)
    found = across, down, OUTLINE_DISCOUNT * plain.ravel()
    return tuple(np.ascontiguousarray(each, np.float32) for each in found)  # type: ignore[return-value]


def _smoothing(length: int, width: float) -> Array:
    """The matrix that blurs a line of thumbnail pixels and samples it at half as many cells."""
    inside = 1 - 2 * MARGIN
    cells = length // 2
    centres = (MARGIN + inside * (np.arange(length) + 0.5) / length) * cells
    offsets = np.arange(cells)[:, None] + 0.5 - centres
    # Rounding leaves no denormal numbers, which some processors are very slow at.
    return np.asarray(np.round(np.exp(-0.5 * (offsets / width) ** 2) / width, 7), np.float32)


@compiled
def _cell_means(sums: Array, boxes: Boxes, rows: int, columns: int) -> Array:
    means = np.empty((len(boxes), rows, columns), np.float32)
    corners = np.empty((rows + 1, columns + 1), np.float64)
    lefts, alongs = np.empty(columns + 1, np.uint32), np.empty(columns + 1, np.float64)
    for n in range(len(boxes)):
        across, down = boxes[n, 2] / columns, boxes[n, 3] / rows
        for column in range(columns + 1):
            x = min(max(boxes[n, 0] + column * across, 0.0), sums.shape[1] - 1.001)
            lefts[column], alongs[column] = int(x), x - int(x)
        for row in range(rows + 1):
            y = min(max(boxes[n, 1] + row * down, 0.0), sums.shape[0] - 1.001)
            above, below, fall = sums[int(y)], sums[int(y) + 1], y - int(y)
            for column in range(columns + 1):
                left, along = lefts[column], alongs[column]
                upper = above[left] + along * (above[left + 1] - above[left])
                lower = below[left] + along * (below[left + 1] - below[left])
                corners[row, column] = upper + fall * (lower - upper)
        for row in range(rows):
            for column in range(columns):
                right = corners[row + 1, column + 1] - corners[row, column + 1]
                left = corners[row + 1, column] - corners[row, column]
                means[n, row, column] = (right - left) / (across * down)
    return means
