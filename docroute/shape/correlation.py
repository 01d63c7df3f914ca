"""The baseline of Zhu & Doermann (2009, eq. 7): correlation after scaling and rotation."""

import cv2
import numpy as np

from docroute.arrays import Array, Ink

SIDE_PX = 64
TILTS_DEGREES = (0, -2, 2, -4, 4, -6, 6)


def standardised(ink: Ink) -> Array:
    """(tilts, pixels): the picture at one size and each tilt, with mean 0 and length 1."""
    centre = (ink.shape[1] - 1) / 2, (ink.shape[0] - 1) / 2
    turns = (cv2.getRotationMatrix2D(centre, tilt, 1) for tilt in TILTS_DEGREES)
    turned = (cv2.warpAffine(ink, turn, ink.shape[::-1]) for turn in turns)
    small = [cv2.resize(each, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA) for each in turned]
    rows = np.array(small, np.float32).reshape(len(TILTS_DEGREES), -1)
    rows -= rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6))


def cross_correlations(first: Array, second: Array) -> Array:
    """D_cc for each pair from two stacks of `standardised` pictures, at the best tilt."""
    return np.asarray((first @ second[:, 0].T).max(axis=1))
