"""Smooth bending of one aligned picture onto another (Lucas & Kanade 1981, in wide windows).

A redrawn seal, a curled receipt and a name set with other spacing all differ from their
references by a few pixels that no affine map takes out.
"""

import math

import cv2
import numpy as np

from docroute.arrays import Array, Ink
from docroute.shape.alignment import band_pass

BANDS_PX = ((2.0, 5.0), (1.1, 3.0))
ROUNDS = 2  # for each band
WINDOW_PX = 21  # wide enough that one letter cannot be bent into another
CELL_PX = 4  # the shifts are worked out this far apart
STIFFNESS = 0.05  # of the mean squared gradient; where there is less, the picture stays put


def bent_onto(reference: Ink, seen: Ink) -> Ink:
    """`seen`, bent to agree with `reference`. Both are float32 pictures of one size."""
    height, width = reference.shape
    pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
    shifts = np.zeros_like(pixels)
    for widths in BANDS_PX:
        wanted, band = band_pass(reference, widths), band_pass(seen, widths)
        band *= math.sqrt(np.vdot(wanted, wanted) / (np.vdot(band, band) + 1e-6))
        for _ in range(ROUNDS):
            shifts = _shifts(
                wanted, cv2.remap(band, pixels + shifts, None, cv2.INTER_LINEAR), shifts
            )
    return cv2.remap(seen, pixels + shifts, None, cv2.INTER_LINEAR)


def _shifts(wanted: Array, moved: Array, so_far: Array) -> Array:
    """For each pixel, the one shift that best explains the window round it."""
    both = wanted + moved
    x, y = cv2.Sobel(both, -1, 1, 0, scale=1 / 16), cv2.Sobel(both, -1, 0, 1, scale=1 / 16)
    error = wanted - moved + x * so_far[..., 0] + y * so_far[..., 1]
    xx, xy, yy, ex, ey = map(_windowed, (x * x, x * y, y * y, error * x, error * y))
    stiffness = STIFFNESS * float((xx + yy).mean()) + 1e-6
    xx, yy = xx + stiffness, yy + stiffness
    determinant = xx * yy - xy * xy
    shifts = cv2.merge([(yy * ex - xy * ey) / determinant, (xx * ey - xy * ex) / determinant])
    return np.asarray(cv2.resize(shifts, wanted.shape[::-1]))


def _windowed(values: Array) -> Array:
    cells = cv2.resize(values, None, fx=1 / CELL_PX, fy=1 / CELL_PX, interpolation=cv2.INTER_AREA)
    window = (WINDOW_PX // CELL_PX,) * 2
    return cv2.blur(cv2.blur(cells, window), window)
