"""What the detector measures of a box, at three scales. Lengths are shares of the sheet's size."""

import math
from functools import cached_property

import cv2
import numpy as np

from docroute.arrays import Array, Boxes, Ink
from docroute.detect.components import PIXELS
from docroute.detect.sheet import Sheet
from docroute.shape.alignment import affine, blur, on_paper

CLEARANCES = (0.005, 0.018, 0.06)  # widths of the bands beside a box
LETTER_HEIGHTS = (0.004, 0.025)
USUAL_LETTER = 0.008
TALL_LETTER = 1.9  # in heights of the page's usual letter
PATCH_PX = 80  # root of the area at which a box is looked at closely
CELLS = 4
DIRECTIONS = 8


class Survey:
    """The boxes of one sheet, and their traits as (len(rows), n) arrays."""

    def __init__(self, sheet: Sheet, boxes: Boxes) -> None:
        self._sheet, self.boxes = sheet, boxes
        self._sums = cv2.integral((sheet.ink > sheet.levels[0]).view(np.uint8))

    def traits(self, scale: int, rows: Array) -> Array:
        """Scale 0 sees only blocks of ink, 1 sees components, and 2 sees strokes."""
        boxes = self.boxes[rows]
        if scale == 2:
            return np.array([self._strokes(box) for box in boxes], np.float32)
        columns = self._blocks(boxes) if scale == 0 else self._context(boxes) + self._parts(boxes)
        return np.column_stack(np.broadcast_arrays(*columns)).astype(np.float32)

    def _blocks(self, boxes: Boxes) -> list[Array]:
        """The centre's x and y come first, as shares of the sheet's sides."""
        x, y, width, height = boxes.T
        rows, columns = self._sheet.ink.shape
        gap = CLEARANCES[0] * self._sheet.size
        inside = self._ink(x, y, x + width, y + height)
        ring = self._ink(x - gap, y - gap, x + width + gap, y + height + gap) - inside
        return [
            (x + width / 2) / columns,
            (y + height / 2) / rows,
            np.sqrt(inside / (width * height)),
            np.abs(np.log(width / height) - 0.3),
            np.abs(np.log(np.sqrt(width * height) / self._sheet.size / 0.08)),
            np.sqrt(ring / (2 * gap * (width + height + 2 * gap))),
        ]

    def _context(self, boxes: Boxes) -> list[Array]:
        left, top, width, height = boxes.T
        right, bottom, size = left + width, top + height, self._sheet.size
        rows, columns = self._sheet.ink.shape
        zero, total = np.zeros(len(boxes)), self._sums[-1, -1] + 1
        inside = self._ink(left, top, right, bottom)
        above = self._ink(zero, zero, zero + columns, top) / total
        below = self._ink(zero, bottom, zero + columns, zero + rows) / total
        first, last = self._margins
        found = [
            *(side / size for side in (width, height, np.sqrt(width * height))),
            np.log(width / height),
            np.abs((left + right) / columns - 1),
            np.minimum(left, columns - right) / size,
            np.minimum(top, rows - bottom) / size,
            np.minimum(above, below),
            np.abs((left + right) / 2 - (first + last) / 2) / size,
            (left - first) / size,
            (last - right) / size,
            (self._ink(zero, top, zero + columns, bottom) - inside) / (height * size),
            np.minimum(
                self._ink(left, zero, right, top), self._ink(left, bottom, right, zero + rows)
            )
            / (width * size),
        ]
        for gap in np.multiply(CLEARANCES, size):
            before = self._ink(left - gap, top, left, bottom) / (gap * height)
            after = self._ink(right, top, right + gap, bottom) / (gap * height)
            over = self._ink(left, top - gap, right, top) / (gap * width)
            under = self._ink(left, bottom, right, bottom + gap) / (gap * width)
            most = np.max([before, after, over, under], axis=0)
            found += [np.maximum(before, after), np.minimum(before, after), over, under]
            found += [most * width * height / (inside + 1)]
        return found

    def _parts(self, boxes: Boxes) -> list[Array]:
        """What the components within each box are like, beside the page's own letters."""
        parts, size = self._sheet.parts[0], self._sheet.size
        parts = parts if len(parts) else np.zeros((1, PIXELS + 1), np.int32)
        widths, heights = (parts[:, 2:4] - parts[:, :2]).T
        starts, ends = boxes[:, :2] - 2, boxes[:, :2] + boxes[:, 2:] + 2
        holds = (parts[:, 0] >= starts[:, :1]) & (parts[:, 1] >= starts[:, 1:])
        holds &= (parts[:, 2] <= ends[:, :1]) & (parts[:, 3] <= ends[:, 1:])
        ink = holds * parts[:, PIXELS].astype(np.float32)
        held, largest = ink.sum(axis=1) + 1, ink.argmax(axis=1)
        is_speck = np.maximum(widths, heights) < LETTER_HEIGHTS[0] * size
        is_letter = ~is_speck & (heights < TALL_LETTER * self._letter_px)
        is_word = holds & is_letter & (heights > 0.7 * self._letter_px)
        mean_height = ink @ heights.astype(np.float32) / held
        return [
            holds[:, ~is_speck].sum(axis=1),
            holds[:, is_speck].sum(axis=1) / np.sqrt(boxes[:, 2] * boxes[:, 3]),
            ink.max(axis=1) / held,
            widths[largest] / boxes[:, 2],
            heights[largest] / boxes[:, 3],
            ink[:, is_letter].sum(axis=1) / held,
            is_word.sum(axis=1),
            mean_height / self._letter_px,
            mean_height / boxes[:, 3],
            ink @ widths.astype(np.float32) / held / boxes[:, 2],
            held / (self._ink(*starts.T, *ends.T) + 1),
        ]

    def _strokes(self, box: Array) -> list[float]:
        x, y, width, height = box.tolist()
        step = math.sqrt(width * height) / PATCH_PX
        shape = max(round(height / step), CELLS), max(round(width / step), CELLS)
        ink = self._sheet.patch(affine(width / shape[1], height / shape[0], x, y), shape)
        darkest = float(blur(ink, 1).max()) + 1
        ink = np.minimum(ink / darkest, 1)
        inked = on_paper((ink > 0.4).view(np.uint8), 1)
        depth = cv2.distanceTransform(inked, cv2.DIST_L2, 3)
        deep: Array = depth[inked > 0] if inked.any() else np.ones(1)
        unit = 1000 * step / self._sheet.size
        return [
            darkest / 255,
            float(ink.mean()),
            deep.mean(),
            deep.mean() * unit,
            deep.max() * unit,
            deep.std() / deep.mean(),
            *_silhouette(inked),
            *_directions(ink),
            *_balance(ink),
        ]

    @cached_property
    def _letters(self) -> Array:
        parts = self._sheet.parts[-1]
        heights = (parts[:, 3] - parts[:, 1]) / self._sheet.size
        return np.asarray(parts[(heights > LETTER_HEIGHTS[0]) & (heights < LETTER_HEIGHTS[1])])

    @cached_property
    def _letter_px(self) -> float:
        heights = self._letters[:, 3] - self._letters[:, 1]
        return float(np.median(heights)) if len(heights) else USUAL_LETTER * self._sheet.size

    @cached_property
    def _margins(self) -> Array:
        """Where the page's text begins and ends, from left to right."""
        places = self._letters[:, 0] if len(self._letters) else [0, self._sheet.ink.shape[1]]
        return np.percentile(places, [3, 97])

    def _ink(self, left: Array, top: Array, right: Array, bottom: Array) -> Array:
        """Inked pixels in each rectangle."""
        rows, columns = self._sheet.ink.shape
        x0, x1 = np.clip([left, right], 0, columns).astype(int)
        y0, y1 = np.clip([top, bottom], 0, rows).astype(int)
        sums = self._sums
        return np.asarray(sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0], np.float64)


def _silhouette(inked: Array) -> list[float]:
    """How well the mark fills its box, its convex hull and its own outline."""
    points = cv2.findNonZero(inked)
    hull = cv2.convexHull(np.zeros((1, 1, 2), np.int32) if points is None else points)
    area = cv2.contourArea(hull) + 1
    closed = cv2.morphologyEx(on_paper(inked, 4), cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    islands = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    areas = [cv2.contourArea(island) for island in islands] or [0]
    rows, columns = inked[1:-1].any(axis=1), inked[:, 1:-1].any(axis=0)
    return [
        area / inked.size,
        4 * math.pi * area / (cv2.arcLength(hull, True) + 1) ** 2,
        float(inked.sum()) / area,
        abs((cv2.minAreaRect(hull)[2] + 45) % 90 - 45),
        area / (math.prod(cv2.minAreaRect(hull)[1]) + 1),
        float(closed.sum()) / area,
        sum(areas) / area,
        max(areas) / area,
        len(islands),
        float(rows.mean()),
        float(columns.mean()),
        float(np.diff(rows).sum()),
        float(np.diff(columns).sum()),
    ]


def _directions(ink: Ink) -> list[float]:
    """How much edge there is, which ways it runs, and how straight it is."""
    smooth = blur(on_paper(ink, 3), 0.8)
    across, down = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    strength, angle = cv2.cartToPolar(across, down)
    total = float(strength.sum()) + 1e-3
    bins = (angle * (DIRECTIONS / math.pi) + 0.5).astype(np.int64) % DIRECTIONS
    shares = np.bincount(bins.ravel(), strength.ravel(), DIRECTIONS) / total
    doubled = cv2.merge([across**2 - down**2, 2 * across * down]) / (strength[..., None] + 1e-3)
    straight = [float(cv2.magnitude(*cv2.split(blur(doubled, w))).sum()) / total for w in (2, 5)]
    # With angles taken four times, all sides of a square agree. A stamp's square is askew.
    square = np.vdot(strength, np.cos(4 * angle)), np.vdot(strength, np.sin(4 * angle))
    rough = total / (_edge(blur(smooth, 1.5)) + 1e-3)
    slant = shares[1:4].sum() - shares[5:].sum()
    squareness = square[0] / total, abs(square[1]) / total, abs(math.atan2(*square[::-1]))
    return [total / ink.size, *shares, slant, *straight, *squareness, rough]


def _edge(ink: Ink) -> float:
    return float(cv2.magnitude(cv2.Sobel(ink, -1, 1, 0), cv2.Sobel(ink, -1, 0, 1)).sum())


def _balance(ink: Ink) -> list[float]:
    """Symmetry, and how evenly the ink is spread."""
    found = []
    for side in (12, 32):
        small: Ink = cv2.resize(ink, (side, side), interpolation=cv2.INTER_AREA)
        small -= small.mean()
        energy = float(np.vdot(small, small)) + 1e-6
        mirrors = (small[:, ::-1], small[::-1], small[::-1, ::-1])
        found += [float(np.vdot(small, mirror)) / energy for mirror in mirrors]
        found += [side * float((small.mean(axis=axis) ** 2).sum()) / energy for axis in (0, 1)]
    cells = cv2.resize(ink, (CELLS, CELLS), interpolation=cv2.INTER_AREA) / (ink.mean() + 1e-3)
    corners = cells[:: CELLS - 1, :: CELLS - 1]
    return [*found, cells.std(), cells.min(), cells[1:-1, 1:-1].mean(), corners.mean()]
