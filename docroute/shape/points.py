"""A picture to points on its contours."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from docroute.arrays import Array, Ink, Points
from docroute.settings import PointSource
from docroute.shape.compiled import compiled
from docroute.shape.contours import canny, contours
from docroute.shape.corners import corners

CORNER_SIZE_PX = 260  # root of the area at which corners are looked for; they depend on scale
FEWEST_CORNERS = 40  # a smoother mark is made up to this many with evenly spread points


@dataclass(frozen=True)
class Outline:
    """Points on a picture's contours, and the contour's angle at each."""

    points: Points
    angles: Array


def outline(ink: Ink, count: int, source: PointSource = PointSource.EDGES) -> Outline:
    """Up to `count` points, spread over the edges or the corners; none for a blank picture."""
    zoom = 1.0
    if source is PointSource.CORNERS:
        zoom = CORNER_SIZE_PX / math.sqrt(ink.size)
        ink = cv2.resize(ink, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    edges, across, down = canny(ink)
    points = np.column_stack(np.nonzero(edges)[::-1]).astype(np.float32)
    if source is PointSource.CORNERS:
        found = corners(contours(edges)).astype(np.float32)
        points = np.vstack([found, _thinned(points, FEWEST_CORNERS - len(found))])
    points = _thinned(points, count)
    xs, ys = points.T.astype(int)
    return Outline(
        (points + 0.5) / zoom - 0.5, np.arctan2(down[ys, xs], across[ys, xs]) + np.pi / 2
    )


def _thinned(points: Points, count: int) -> Points:
    xs, ys = np.ascontiguousarray(points.T)
    return np.asarray(points[_spread(xs, ys, min(max(count, 0), len(xs)))])


@compiled
def _spread(xs: Array, ys: Array, count: int) -> Array:
    """Farthest-point sampling: as even as Belongie's thinning, and repeatable."""
    chosen = np.empty(count, np.int64)
    nearest = np.empty(len(xs), np.float32)
    latest = 0
    for step in range(count):
        chosen[step] = latest
        x, y = xs[latest], ys[latest]
        for i in range(len(xs)):
            distance = (xs[i] - x) ** 2 + (ys[i] - y) ** 2
            if step == 0 or distance < nearest[i]:
                nearest[i] = distance
        for i in range(len(xs)):
            if nearest[i] > nearest[latest]:
                latest = i
    return chosen


@compiled
def edge_samples(pictures: Array, count: int) -> Array:
    """(n, count, 2) points from (n, height, width) pictures, denser where edges are stronger.

    Thumbnails are too small to trace contours in, so each cell is drawn in proportion to its
    squared gradient.
    """
    total, height, width = pictures.shape
    points = np.zeros((total, count, 2), np.float32)
    strength = np.empty((height - 1, width - 1), np.float32)
    for n in range(total):
        picture, mass = pictures[n], 0.0
        for y in range(height - 1):
            for x in range(width - 1):
                falling = picture[y + 1, x + 1] - picture[y, x]
                rising = picture[y, x + 1] - picture[y + 1, x]
                strength[y, x] = falling * falling + rising * rising
                mass += strength[y, x]
        stride = mass / count
        owed, taken = stride / 2, 0
        for y in range(height - 1):
            for x in range(width - 1):
                owed -= strength[y, x]
                while owed < 0 and taken < count:
                    points[n, taken, 0], points[n, taken, 1] = x, y
                    owed += stride
                    taken += 1
    return points
