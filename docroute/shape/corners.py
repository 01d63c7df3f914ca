"""Corners from the curvature of contours (He & Yung 2008)."""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from docroute.arrays import Array, Points
from docroute.shape.contours import Contour

PROMINENCE = 1.5  # R: a corner's curvature over the mean in its region of support
WIDEST_DEGREES = 162
SIGMA = 3  # in contour samples
HALF_WIDTH = 12  # where that Gaussian falls to 1e-4 of its peak
CURVATURE_STEP = 0.01  # rounding up to this flattens ripples
END_CLEARANCE_PX = 5

_KERNEL = np.exp(-0.5 * (np.arange(-HALF_WIDTH, HALF_WIDTH + 1) / SIGMA) ** 2)


def corners(contours: Sequence[Contour]) -> Points:
    """The true corners, and the ends of open contours that lie clear of them."""
    usable = [contour for contour in contours if len(contour.points) > HALF_WIDTH]
    found = [point for contour in usable for point in contour.points[_corners_of(contour)]]
    for contour in usable:
        for end in () if contour.is_closed else contour.points[[0, -1]]:
            if (
                not found
                or np.linalg.norm(np.subtract(found, end), axis=1).min() > END_CLEARANCE_PX
            ):
                found.append(end)
    return np.reshape(found, (-1, 2))


def _corners_of(contour: Contour) -> list[int]:
    """The contour runs on past both ends, so that a corner near one still has two arms."""
    line = contour.points @ [1, 1j]
    if contour.is_closed:
        longer = np.pad(line, 2 * HALF_WIDTH, "wrap")
    else:
        longer = np.pad(line, 2 * HALF_WIDTH, "reflect", reflect_type="odd")
    smooth = np.convolve(longer, _KERNEL / _KERNEL.sum(), "valid")
    kept = _sharp(smooth, _prominent(_curvature(smooth)))
    return [n - HALF_WIDTH for n in kept if 0 <= n - HALF_WIDTH < len(line)]


def _curvature(curve: Array) -> Array:
    velocity = np.gradient(curve)
    turning = np.abs((velocity.conj() * np.gradient(velocity)).imag)
    return np.asarray(np.ceil(turning / (np.abs(velocity) ** 3 + 1e-9) / CURVATURE_STEP - 1e-6))


def _prominent(curvature: Array) -> list[int]:
    """The peaks that stand out between the minima on either side. A rounded bend does not."""
    starts = np.r_[0, np.flatnonzero(np.diff(curvature)) + 1]
    middles, levels = (starts + np.r_[starts[1:], len(curvature)] - 1) // 2, curvature[starts]
    rises = np.diff(levels) > 0
    peaks = middles[1:-1][rises[:-1] & ~rises[1:]]
    dips = np.r_[0, middles[1:-1][~rises[:-1] & rises[1:]], len(curvature) - 1]
    return [
        peak
        for peak, n in zip(peaks.tolist(), np.searchsorted(dips, peaks), strict=True)
        if curvature[peak] >= PROMINENCE * curvature[dips[n - 1] : dips[n] + 1].mean()
    ]


def _sharp(curve: Array, candidates: list[int]) -> list[int]:
    """Remove flat bends. That lengthens the arms of the others, so repeat until none goes."""
    while True:
        stops = [0, *candidates, len(curve) - 1]
        kept = [
            here
            for before, here, after in zip(stops, candidates, stops[2:], strict=False)
            if abs(cmath.phase(_arm(curve, here, before) * _arm(curve, here, after).conjugate()))
            <= math.radians(WIDEST_DEGREES)
        ]
        if kept == candidates:
            return kept
        candidates = kept


def _arm(curve: Array, corner: int, end: int) -> complex:
    """The tangent at `corner` of the circle through it, the arm's middle and the arm's end."""
    middle, far = curve[(corner + end) // 2] - curve[corner], curve[end] - curve[corner]
    if abs(end - corner) < 3:
        return complex(far)
    # By the tangent-chord theorem; on a straight arm this is the chord.
    return complex(middle * far * (far - middle).conjugate())
