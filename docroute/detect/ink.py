"""Grey to ink: how much darker each pixel is than the paper round it."""

import math

import cv2
import numpy as np

from docroute.arrays import Grey, Ink

PAPER_STEP_PX = 12  # the paper's brightness is sampled this far apart
PAPER_WINDOW = 0.28  # a dark area wider than this share of the page is shadow, not ink
DARKEST_PAPER = 60
FAINT_INK = 34  # of 255: above scanner noise and show-through, below yellow print
BILEVEL_INK = 60


def ink_of(grey: Grey) -> Ink:
    """uint8 ink, with paper tone, shadows and uneven light divided out."""
    sample = cv2.medianBlur(np.ascontiguousarray(grey[::PAPER_STEP_PX, ::PAPER_STEP_PX]), 3)
    window = np.ones((int(PAPER_WINDOW * math.sqrt(sample.size)) | 1,) * 2, np.uint8)
    paper = np.maximum(cv2.morphologyEx(sample, cv2.MORPH_CLOSE, window), DARKEST_PAPER)
    if paper.min() < 255:
        grey = cv2.divide(grey, cv2.resize(paper, grey.shape[::-1]), scale=255)
    return cv2.bitwise_not(grey)


def ink_levels(ink: Ink) -> tuple[int, int]:
    """Two thresholds for grey ink: one takes in pale print, one parts dark print from tints."""
    sample = ink[::3, ::3]
    inked = sample[sample > FAINT_INK]
    darkest = np.percentile(inked, 95) if inked.size else 255
    return FAINT_INK, max(int(0.6 * darkest), FAINT_INK + 1)
