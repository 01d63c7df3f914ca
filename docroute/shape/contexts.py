"""Shape contexts (Belongie, Malik & Puzicha 2002): where the other points lie, seen from each."""

import math

import numpy as np

from docroute.arrays import Array, Points
from docroute.shape.compiled import compiled

RINGS = 5  # outer radii 1/8, 1/4, 1/2, 1 and 2 times the mean distance between points
SECTORS = 12
BINS = RINGS * SECTORS


@compiled
def mean_distance(points: Points) -> float:
    """The mean distance over all pairs of points: the unit of length of a shape."""
    xs, ys = points[:, 0].copy(), points[:, 1].copy()
    count, total = len(xs), np.float32(0)
    for i in range(count):
        for j in range(count):
            across, down = xs[j] - xs[i], ys[j] - ys[i]
            total += np.sqrt(across * across + down * down)
    return float(total) / max(count * (count - 1), 1)


@compiled
def shape_contexts(shapes: Array, turning: bool) -> Array:
    """(shapes, n, 2) float32 points to (shapes, n, 60) log-polar histograms that sum to 1.

    Bin `12 * ring + sector`; sectors run from the x axis towards the y axis. With
    `turning` they start from the line that leads from the shape's centroid to the point, so
    that turning the shape changes nothing.
    """
    total, count, _ = shapes.shape
    histograms = np.zeros((total, count, BINS), np.float32)
    bins = np.empty(count, np.int32)
    root3 = np.float32(math.sqrt(3))
    for n in range(total):
        xs, ys = shapes[n, :, 0].copy(), shapes[n, :, 1].copy()
        unit = np.float32(mean_distance(shapes[n]) ** 2)
        middle_x = middle_y = 0.0
        for i in range(count):
            middle_x, middle_y = middle_x + xs[i] / count, middle_y + ys[i] / count
        for i in range(count):
            x, y, inside = xs[i], ys[i], 0
            cosine, sine = np.float32(1), np.float32(0)
            if turning:
                bearing = math.atan2(y - middle_y, x - middle_x)
                cosine, sine = np.float32(math.cos(bearing)), np.float32(math.sin(bearing))
            # Comparisons in place of atan2 and log let this loop use vector instructions.
            for j in range(count):
                across = (xs[j] - x) * cosine + (ys[j] - y) * sine
                down = (ys[j] - y) * cosine - (xs[j] - x) * sine
                far = across * across + down * down
                ring = (far > unit / 64) + (far > unit / 16) + (far > unit / 4) + (far > unit)
                sector = (abs(down) * root3 > abs(across)) + (abs(down) > root3 * abs(across))
                sector = 5 - sector if across < 0 else sector
                sector = 11 - sector if down < 0 else sector
                counts = (far <= 4 * unit) & (j != i)
                bins[j] = ring * SECTORS + sector if counts else -1
                inside += counts
            share = np.float32(1 / max(inside, 1))
            for j in range(count):
                if bins[j] >= 0:
                    histograms[n, i, bins[j]] += share
    return histograms


@compiled
def chi_squared(first: Array, second: Array) -> Array:
    """The cost, from 0 to 1, of each pair of histograms (Zhu & Doermann 2009, eq. 2)."""
    by_bin = second.T.copy()
    costs = np.zeros((len(first), len(second)), np.float32)
    for i in range(len(first)):
        for k in range(first.shape[1]):
            mine = first[i, k]
            for j in range(len(second)):
                gap, both = mine - by_bin[k, j], mine + by_bin[k, j]
                costs[i, j] += gap * gap / (both + both + np.float32(1e-9))
    return costs
