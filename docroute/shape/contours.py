"""Canny edges, and the contours that they form once small gaps are filled."""

from dataclasses import dataclass

import cv2
import numpy as np

from docroute.arrays import Array, Ink, Points
from docroute.shape.compiled import compiled

SMOOTHING_PX = 1.0
CANNY_THRESHOLDS = (0.12, 0.25)  # shares of the strongest gradient
REACH_PX = 2  # of the follower; 1 would fill no gap
SHORTEST = 1 / 25  # of a contour, as a share of the picture's height plus its width
CLOSED_PX2 = 32  # the most squared distance between the ends of a closed contour
_GRADIENT_RANGE = 10_000  # Canny takes 16-bit gradients


@dataclass(frozen=True)
class Contour:
    """Points about a pixel apart, in order."""

    points: Points
    is_closed: bool


def canny(ink: Ink) -> tuple[Array, Array, Array]:
    """The edge map, and the gradient across and down."""
    smooth = cv2.GaussianBlur(ink.astype(np.float32), (0, 0), SMOOTHING_PX)
    across, down = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    gain = _GRADIENT_RANGE / max(float(cv2.magnitude(across, down).max()), 1e-3)
    low, high = (share * _GRADIENT_RANGE for share in CANNY_THRESHOLDS)
    gradients = (across * gain).astype(np.int16), (down * gain).astype(np.int16)
    return cv2.Canny(*gradients, low, high, L2gradient=True), across, down


def contours(edges: Array) -> list[Contour]:
    """Follow an edge map into chains, as He & Yung (2008) do, and drop the short ones."""
    points, ends = _follow(np.pad(edges > 0, REACH_PX))
    chains = (_filled(chain - REACH_PX) for chain in np.split(points, ends)[:-1])
    return [
        Contour(chain, bool(((chain[0] - chain[-1]) ** 2).sum() <= CLOSED_PX2))
        for chain in chains
        if len(chain) > SHORTEST * sum(edges.shape)
    ]


def _filled(chain: Points) -> Points:
    """The chain with a point put into each pixel that the follower jumped."""
    places = np.r_[0, np.abs(np.diff(chain, axis=0)).max(axis=1, initial=0).cumsum()]
    return np.column_stack([np.interp(np.arange(places[-1] + 1), places, c) for c in chain.T])


@compiled
def _follow(unused: Array) -> tuple[Points, Array]:
    """All chains end to end, and where each one stops."""
    ys, xs = np.nonzero(unused)
    points, ends = np.empty((len(xs), 2), np.int64), np.empty(len(xs), np.int64)
    count = chains = 0
    for seed in range(len(xs)):
        if not unused[ys[seed], xs[seed]]:
            continue
        start = count
        points[count, 0], points[count, 1] = xs[seed], ys[seed]
        unused[ys[seed], xs[seed]] = False
        count = _walk(unused, points, count + 1)
        for i in range((count - start) // 2):
            for axis in range(2):
                first, last = points[start + i, axis], points[count - 1 - i, axis]
                points[start + i, axis], points[count - 1 - i, axis] = last, first
        ends[chains] = count = _walk(unused, points, count)
        chains += 1
    return points, ends[:chains]


@compiled
def _walk(unused: Array, points: Points, count: int) -> int:
    """Step from the last of `count` points to the nearest unused pixel, while there is one."""
    while True:
        x, y = points[count - 1, 0], points[count - 1, 1]
        nearest = 3 * REACH_PX**2
        for down in range(-REACH_PX, REACH_PX + 1):
            for across in range(-REACH_PX, REACH_PX + 1):
                if unused[y + down, x + across] and across**2 + down**2 < nearest:
                    nearest = across**2 + down**2
                    points[count, 0], points[count, 1] = x + across, y + down
        if nearest == 3 * REACH_PX**2:
            return count
        unused[points[count, 1], points[count, 0]] = False
        count += 1
