"""New logos from old artwork. Flat modern icons alone would not teach what a crest or a seal is."""

import math
from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from docroute.arrays import Ink
from docroute.evaluation.lettering import CAPITALS, lettering
from docroute.shape.alignment import blur, on_paper

WORDMARK_ASPECT = 2.2
MONOGRAM_SHARE = 0.2


def restyled(draw: Callable[[], Ink], rng: Generator) -> Ink:
    """A logo made from one or more pieces of artwork, each of which `draw` supplies."""
    ink = _full(draw())
    if rng.random() < MONOGRAM_SHARE:
        ink = _monogram(ink, rng)
    elif ink.shape[1] > WORDMARK_ASPECT * ink.shape[0]:
        ink = _stretched(ink, rng.uniform(1.6, 4.5))
        if rng.random() < 0.5:
            ink = _slanted(ink, rng.uniform(0.2, 0.7))
        if rng.random() < 0.4:
            ink = _collage(ink, _full(draw()), rng)
    else:
        ink = _stretched(ink, ink.shape[1] / ink.shape[0] * math.exp(rng.uniform(-0.2, 0.5)))
        for _ in range(rng.choice([0, 0, 1, 2, 4])):
            ink = _collage(ink, _full(draw()), rng)
    styles = (_plain, _outlined, _thinned, _knocked_out, _framed, _engraved)
    return styles[rng.choice(len(styles), p=[0.28, 0.34, 0.08, 0.15, 0.05, 0.1])](ink, rng)


def _monogram(emblem: Ink, rng: Generator) -> Ink:
    """A few capitals: alone, over an emblem, or beneath it."""
    letters = lettering([int(rng.integers(2, 5))], CAPITALS, 100, rng)
    letters = _stretched(letters, rng.uniform(1.6, 3.6))
    height, width = letters.shape
    if (kind := rng.integers(3)) == 0:
        return letters
    side = round(width * rng.uniform(0.5, 1))
    ink = np.zeros((side + height if kind == 1 else max(side, height), width), np.uint8)
    ink[:side, (width - side) // 2 :][:, :side] = cv2.resize(emblem, (side, side))
    band = ink[side if kind == 1 else (len(ink) - height) // 2 :][:height]
    band[:] = cv2.absdiff(band, letters)
    return ink


def _full(ink: Ink) -> Ink:
    return cv2.convertScaleAbs(ink, alpha=255 / max(float(np.percentile(ink, 97)), 64))


def _stretched(ink: Ink, aspect: float) -> Ink:
    return cv2.resize(ink, [round(math.sqrt(ink.size * each)) for each in (aspect, 1 / aspect)])


def _slanted(ink: Ink, slant: float) -> Ink:
    height, width = ink.shape
    shear = np.array([[1, -slant, slant * height], [0, 1, 0]])
    return cv2.warpAffine(ink, shear, (width + round(slant * height), height))


def _collage(ink: Ink, other: Ink, rng: Generator) -> Ink:
    """Another piece laid over this one: in the middle, or on both sides as a crest's supporters."""
    ink = on_paper(ink, min(ink.shape) // 4)
    rows, columns = ink.shape
    height, width = (round(min(rows, columns) * rng.uniform(0.35, 0.8)) for _ in range(2))
    layer = np.zeros_like(ink)
    is_middle = rng.random() < 0.5
    x = (columns - width) // 2 if is_middle else rng.integers(columns - width)
    y = rng.integers(rows - height)
    layer[y : y + height, x : x + width] = cv2.resize(other, (width, height))
    ink = cv2.absdiff(ink, layer if is_middle else np.maximum(layer, layer[:, ::-1]))
    x, y, width, height = cv2.boundingRect(ink)
    return ink[y : y + height, x : x + width]


def _pen(ink: Ink, shares: tuple[float, float], rng: Generator) -> Ink:
    width = max(round(math.sqrt(ink.size) * rng.uniform(*shares)), 2)
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))


def _plain(ink: Ink, rng: Generator) -> Ink:
    return ink


def _outlined(ink: Ink, rng: Generator) -> Ink:
    pen = _pen(ink, (0.014, 0.06), rng)
    return cv2.morphologyEx(on_paper(ink, len(pen)), cv2.MORPH_GRADIENT, pen)


def _thinned(ink: Ink, rng: Generator) -> Ink:
    """Drawn with a pen along the middle of each stroke."""
    depth = cv2.distanceTransform((on_paper(ink, 4) > 100).view(np.uint8), cv2.DIST_L2, 5)
    ridges = cv2.Laplacian(blur(depth, 1), -1) < -0.35
    return cv2.dilate(255 * ridges.view(np.uint8), _pen(ink, (0.005, 0.03), rng))


def _ground(ink: Ink, rng: Generator) -> tuple[Ink, Ink]:
    """The mark with a margin, and a solid block or oval of that size."""
    ink = on_paper(ink, round(min(ink.shape) * rng.uniform(0.03, 0.25)))
    ground = np.full_like(ink, 255)
    if rng.random() < 0.4:
        centre = ink.shape[1] // 2, ink.shape[0] // 2
        ground = cv2.ellipse(0 * ground, centre, centre, 0, 0, 360, 255, cv2.FILLED)
    return ink, ground


def _knocked_out(ink: Ink, rng: Generator) -> Ink:
    ink, ground = _ground(ink, rng)
    return cv2.subtract(ground, _engraved(ink, rng) if rng.random() < 0.5 else ink)


def _framed(ink: Ink, rng: Generator) -> Ink:
    ink, ground = _ground(ink, rng)
    frame = _outlined(ground, rng)
    return np.asarray(np.maximum(frame, on_paper(ink, (len(frame) - len(ink)) // 2)))


def _engraved(ink: Ink, rng: Generator) -> Ink:
    """Solid areas broken up by hatching."""
    noise = rng.standard_normal(ink.shape, np.float32)
    grain = cv2.GaussianBlur(noise, (0, 0), rng.uniform(0.8, 3), sigmaY=rng.uniform(0.8, 3))
    return np.asarray(ink * (grain > rng.uniform(-1, 0.3) * grain.std()), np.uint8)
