"""Artwork as it comes back from print, photocopier and scanner."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from docroute.arrays import Ink
from docroute.shape.alignment import blur, on_paper

MOST_TILT_DEGREES = 1.5
FADED_SHARE = 0.2


def worn(artwork: Ink, size_px: float, rng: Generator, *, bilevel: bool) -> Ink:
    """A tilted, blurred and grainy copy, trimmed, with about this root of its area."""
    scale = size_px / math.sqrt(artwork.size)
    size = [max(round(side * scale * rng.uniform(0.96, 1.04)), 4) for side in artwork.shape[::-1]]
    ink: Ink = cv2.resize(artwork, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    ink = on_paper(ink / max(float(ink.max()), 1), max(size) // 30 + 3)
    centre = ink.shape[1] / 2, ink.shape[0] / 2
    turn = cv2.getRotationMatrix2D(centre, rng.uniform(-1, 1) * MOST_TILT_DEGREES, 1)
    ink = blur(cv2.warpAffine(ink, turn, ink.shape[::-1]), rng.uniform(0.4, 1.0))
    grain = blur(rng.standard_normal(ink.shape, np.float32), rng.uniform(0.5, 1.2))
    grain *= rng.uniform(0, 1) ** 2 * np.sqrt(np.maximum(ink, 0)) / (grain.std() + 1e-6)
    if rng.random() < FADED_SHARE:
        patches = cv2.resize(rng.uniform(0.4, 1.4, (4, 4)).astype(np.float32), ink.shape[::-1])
        ink *= np.minimum(patches, 1)
    if bilevel:
        ink = blur((ink + 0.25 * grain > rng.uniform(0.25, 0.55)).astype(np.float32), 0.5)
    else:
        ink = np.clip(ink + 0.05 * grain, 0, 1) * rng.uniform(0.5, 1)
    x, y, width, height = cv2.boundingRect((ink > 0.25).view(np.uint8))
    ink = ink[y : y + height, x : x + width] if min(width, height) >= 4 else ink
    return np.asarray(255 * ink, np.uint8)
