"""Affine alignment of two pictures by their correlation (Baker & Matthews 2004)."""

import math
from functools import lru_cache

import cv2
import numpy as np

from docroute.arrays import Affine, Array, Ink
from docroute.shape.compiled import compiled

TRY_SHARE, MOST_TRY_PX = 0.04, 3.5  # the distance between two tries
SETTLED_PX = 0.04
DAMPING = 0.01  # keeps a ring from spinning and a bar from sliding


def affine(across: float, down: float, x: float = 0, y: float = 0) -> Affine:
    """Scale each axis, then move the origin to (x, y)."""
    return np.array([[across, 0, x], [0, down, y], [0, 0, 1]], np.float64)


def on_paper(ink: Ink, margin: int) -> Ink:
    """The picture with bare paper all round it."""
    return cv2.copyMakeBorder(ink, margin, margin, margin, margin, cv2.BORDER_CONSTANT)


def blur(picture: Array, width: float) -> Array:
    """A Gaussian blur, with its kernel cut at 2.5 widths."""
    return cv2.sepFilter2D(picture, -1, _kernel(width), _kernel(width))


@lru_cache(64)
def _kernel(width: float) -> Array:
    return cv2.getGaussianKernel(2 * math.ceil(2.5 * width) + 1, width, cv2.CV_32F)


def band_pass(ink: Ink, widths: tuple[float, float]) -> Array:
    """The difference of two Gaussian blurs of a float32 picture that lies on bare paper."""
    return np.asarray(blur(ink, widths[0]) - blur(ink, widths[1]))


def align(template: Array, patch: Array, steps: int, tries: int) -> tuple[Affine, float]:
    """The map from `template` into a larger `patch` that correlates best, and that correlation.

    The search starts with the template in the middle of the patch. A row of like strokes has a
    false optimum at every stroke, so first each end is tried at `tries` places to either side.
    """
    start = _best_start(template, patch, tries)
    centred, correlation = _align(template, patch, start, steps)
    to_centre = affine(1, 1, -template.shape[1] / 2, -template.shape[0] / 2)
    return affine(1, 1, patch.shape[1] / 2, patch.shape[0] / 2) @ centred @ to_centre, correlation


def _best_start(template: Array, patch: Array, tries: int) -> Affine:
    warp, axis = np.eye(3), int(template.shape[0] > template.shape[1])
    if tries:
        mine, theirs = (
            np.ascontiguousarray(each if axis else each.T) for each in (template, patch)
        )
        warp[axis, axis], warp[axis, 2] = _best_ends(mine, theirs, tries)
    return warp


@compiled
def _best_ends(template: Array, patch: Array, tries: int) -> tuple[float, float]:
    """The stretch and the shift down the rows that correlate best."""
    length, width = template.shape
    stride, left = min(TRY_SHARE * length, MOST_TRY_PX), (patch.shape[1] - width) // 2
    best, best_stretch, best_shift = 0.0, 1.0, 0.0
    for near in range(-tries, tries + 1):
        for far in range(-tries, tries + 1):
            stretch, shift = 1 + (far - near) * stride / length, (far + near) * stride / 2
            shared, energy = np.float32(0), np.float32(1e-9)
            for row in range(length):
                y = stretch * (row - (length - 1) / 2) + shift + (len(patch) - 1) / 2
                y = min(max(y, 0.0), len(patch) - 1.001)
                top, fall = np.uint32(y), np.float32(y - math.floor(y))
                for column in range(width):
                    x = np.uint32(left + column)
                    seen = patch[top, x] + fall * (patch[top + 1, x] - patch[top, x])
                    shared += seen * template[row, column]
                    energy += seen * seen
            score = float(shared) / math.sqrt(energy)
            if score > best:
                best, best_stretch, best_shift = score, stretch, shift
    return best_stretch, best_shift


@compiled
def _align(template: Array, patch: Array, warp: Affine, steps: int) -> tuple[Affine, float]:
    """Inverse compositional Gauss-Newton, with both pictures' origins at their centres."""
    height, width = template.shape
    wanted = template.ravel()
    descent = _steepest_descent(template)
    hessian = np.empty((6, 6))
    for i in range(6):
        for j in range(i + 1):
            hessian[i, j] = hessian[j, i] = _dot(descent[i], descent[j])
        hessian[i, i] = hessian[i, i] * (1 + DAMPING) + 1e-6
    energy = _dot(wanted, wanted)
    best_warp, best = warp, 0.0
    seen, slope = np.empty(height * width, np.float32), np.empty(6)
    for _ in range(steps):
        _sample(patch, warp, width, height, seen)
        shared = _dot(seen, wanted)
        correlation = shared / math.sqrt(energy * _dot(seen, seen) + 1e-9)
        if correlation <= best:
            break
        best, best_warp = correlation, warp
        for i in range(6):
            slope[i] = _dot(descent[i], seen) * energy / shared - _dot(descent[i], wanted)
        a, b, x, c, d, y = _solve(hessian, slope)
        if (
            max(abs(a), abs(c)) * width + max(abs(b), abs(d)) * height + abs(x) + abs(y)
            < SETTLED_PX
        ):
            break
        # The step is small, so its inverse is its negative.
        moved = warp.copy()
        for row in range(2):
            moved[row, 0] -= warp[row, 0] * a + warp[row, 1] * c
            moved[row, 1] -= warp[row, 0] * b + warp[row, 1] * d
            moved[row, 2] -= warp[row, 0] * x + warp[row, 1] * y
        warp = moved
    return best_warp, best


@compiled
def _steepest_descent(template: Array) -> Array:
    height, width = template.shape
    descent = np.zeros((6, height * width), np.float32)
    for row in range(1, height - 1):
        for column in range(1, width - 1):
            across = (template[row, column + 1] - template[row, column - 1]) / 2
            down = (template[row + 1, column] - template[row - 1, column]) / 2
            x, y, i = column - (width - 1) / 2, row - (height - 1) / 2, row * width + column
            descent[0, i], descent[1, i], descent[2, i] = across * x, across * y, across
            descent[3, i], descent[4, i], descent[5, i] = down * x, down * y, down
    return descent


@compiled
def _sample(patch: Array, warp: Affine, width: int, height: int, out: Array) -> None:
    """Places are worked out in a loop of their own, which can use vector instructions."""
    (rows, columns), pixels = patch.shape, patch.ravel()
    places = np.empty(width, np.uint32)
    alongs, falls = np.empty(width, np.float32), np.empty(width, np.float32)
    right, down = np.uint32(1), np.uint32(columns)
    for row in range(height):
        x, y = -(width - 1) / 2, row - (height - 1) / 2
        start_u = warp[0, 0] * x + warp[0, 1] * y + warp[0, 2] + (columns - 1) / 2
        start_v = warp[1, 0] * x + warp[1, 1] * y + warp[1, 2] + (rows - 1) / 2
        step_u, step_v = warp[0, 0], warp[1, 0]
        for column in range(width):
            u = min(max(start_u + step_u * np.int32(column), 0.0), columns - 1.001)
            v = min(max(start_v + step_v * np.int32(column), 0.0), rows - 1.001)
            left, top = np.floor(u), np.floor(v)
            places[column] = np.int32(top * columns + left)
            alongs[column], falls[column] = u - left, v - top
        for column in range(width):
            at, along = places[column], alongs[column]
            upper = pixels[at] + along * (pixels[at + right] - pixels[at])
            lower = pixels[at + down] + along * (pixels[at + down + right] - pixels[at + down])
            out[np.uint32(row * width + column)] = upper + falls[column] * (lower - upper)


@compiled
def _dot(first: Array, second: Array) -> float:
    total = np.float32(0)
    for i in range(len(first)):
        total += first[i] * second[i]
    return float(total)


@compiled
def _solve(matrix: Array, values: Array) -> Array:
    """Gauss-Jordan on a positive definite matrix; Numba's own solver takes seconds to compile."""
    matrix, values = matrix.copy(), values.copy()
    for pivot in range(len(values)):
        for row in range(len(values)):
            if row != pivot:
                factor = matrix[row, pivot] / matrix[pivot, pivot]
                values[row] -= factor * values[pivot]
                for column in range(len(values)):
                    matrix[row, column] -= factor * matrix[pivot, column]
    for row in range(len(values)):
        values[row] /= matrix[row, row]
    return values
