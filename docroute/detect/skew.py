"""The angle of a page's lines of type."""

import math

import numpy as np

from docroute.arrays import Array
from docroute.shape.compiled import compiled

MOST_SKEW_DEGREES = 14
STEP_DEGREES = 0.5
ROW_PX = 4.0
LETTER_PX = (5, 60)
FEWEST_LETTERS = 30
MOST_LETTERS = 600
CLEAR_PEAK = 1.15  # the sharpest angle must beat the median angle by this factor
CLEARLY_SIDEWAYS = 1.3


def text_angle(parts: Array) -> float:
    """Degrees clockwise from horizontal, near 0 or 90; 0 when the page does not show lines."""
    sizes = np.maximum(parts[:, 2] - parts[:, 0], parts[:, 3] - parts[:, 1])
    letters = parts[(sizes >= LETTER_PX[0]) & (sizes <= LETTER_PX[1])]
    if len(letters) < FEWEST_LETTERS:
        return 0.0
    centres = (letters[:, :2] + letters[:, 2:4]) / 2
    centres = centres[:: math.ceil(len(centres) / MOST_LETTERS)]
    tilts = np.arange(-MOST_SKEW_DEGREES, MOST_SKEW_DEGREES + STEP_DEGREES, STEP_DEGREES)
    level, sideways = (_sharpness(centres.copy(), np.radians(tilts + turn)) for turn in (0, 90))
    level_peak, sideways_peak = (s.max() / np.median(s) for s in (level, sideways))
    if sideways_peak > CLEARLY_SIDEWAYS * level_peak:
        return 90 + float(tilts[sideways.argmax()])
    return float(tilts[level.argmax()]) if level_peak > CLEAR_PEAK else 0.0


@compiled
def _sharpness(centres: Array, angles: Array) -> Array:
    """For each angle, the number of pairs of centres that share a row."""
    reach = 0.0
    for i in range(len(centres)):
        reach = max(reach, centres[i, 0] + centres[i, 1])
    pairs = np.zeros(len(angles))
    for n in range(len(angles)):
        rows = np.zeros(int(2 * reach / ROW_PX) + 3, np.int32)
        sine, cosine = math.sin(angles[n]), math.cos(angles[n])
        for i in range(len(centres)):
            row = int((reach + centres[i, 1] * cosine - centres[i, 0] * sine) / ROW_PX) + 1
            pairs[n] += 1 + 2 * rows[row] + rows[row - 1] + rows[row + 1]
            rows[row] += 1
    return pairs
