"""A page made ready for searching: its ink, turned so that lines of type are level."""

import math
from functools import cached_property

import cv2
import numpy as np

from docroute.arrays import Affine, Array, Boxes, Ink
from docroute.box import Box
from docroute.detect.components import components
from docroute.detect.ink import BILEVEL_INK, ink_levels, ink_of
from docroute.detect.skew import text_angle
from docroute.pages.page import Page
from docroute.shape.alignment import affine
from docroute.shape.layout import mean_inks, summed, thumbnails

LEVEL_ENOUGH_DEGREES = 1.0
LONGEST_RUN = 0.75  # as a share of the sheet's size
DENSE_INK = 110
WHOLLY_ON_PAGE = 0.98


class Sheet:
    """Ink, its components at each threshold, and the way back to the page."""

    def __init__(self, ink: Ink, levels: tuple[int, ...], page: Box, to_page: Affine) -> None:
        self.ink = ink
        self.levels = levels
        self.page = page
        self.to_page = to_page
        self.size = math.sqrt(page.area)
        """The unit for sizes on the sheet: 250 mm for A4."""
        self.parts = [components(ink, level, int(LONGEST_RUN * self.size)) for level in levels]
        self._pyramid = [ink]

    @classmethod
    def of(cls, page: Page) -> Sheet:
        ink = ink_of(page.grey)
        levels = (BILEVEL_INK,) if page.bilevel else ink_levels(ink)
        sheet = cls(ink, levels, Box(0, 0, *ink.shape[::-1]), np.eye(3))
        angle = text_angle(sheet.parts[-1])
        return sheet if abs(angle) <= LEVEL_ENOUGH_DEGREES else sheet._turned(angle)

    def thumbnails(self, boxes: Boxes, grid: int) -> Array:
        return thumbnails(self._half_sums, boxes / 2, grid)

    def mean_ink(self, boxes: Boxes) -> Array:
        return mean_inks(self._half_sums, boxes / 2)

    def patch(self, to_sheet: Affine, shape: tuple[int, ...]) -> Ink:
        """The float32 ink that `to_sheet` maps a picture of this (height, width) onto."""
        step = math.sqrt(abs(to_sheet[0, 0] * to_sheet[1, 1] - to_sheet[0, 1] * to_sheet[1, 0]))
        halvings = max(math.floor(math.log2(max(step, 1)) + 0.25), 0)
        to_level = affine(0.5**halvings, 0.5**halvings) @ to_sheet
        return _warp(self._halved(halvings), to_level, shape).astype(np.float32)

    def visible(self, to_sheet: Affine, shape: tuple[int, ...]) -> Array | None:
        """Which pixels of that patch fall on the page, or None if they all do."""
        to_page = self.to_page @ to_sheet
        if mapped(Box(0, 0, *shape[::-1]), to_page).overlap(self.page) > WHOLLY_ON_PAGE:
            return None
        return _warp(
            np.ones((1, 1), np.float32),
            affine(1 / self.page.width, 1 / self.page.height) @ to_page,
            shape,
            cv2.INTER_NEAREST,
        )

    def dense_parts(self) -> Array:
        """Components of the places that are mostly ink. Speckle and thin lines drop out."""
        small = cv2.blur(self._halved(2), (3, 3))
        parts = components(small, DENSE_INK, int(LONGEST_RUN * self.size / 4))
        return np.asarray(parts * [4, 4, 4, 4, 16], np.int32)

    def on_page(self, box: Box) -> Box:
        """Where a box on this sheet lies on the page that it was made from."""
        return mapped(box, self.to_page)

    def from_page(self, box: Box) -> Box:
        return mapped(box, np.linalg.inv(self.to_page))

    @cached_property
    def _half_sums(self) -> Array:
        return summed(self._halved(1))

    def _halved(self, times: int) -> Ink:
        while len(self._pyramid) <= times:
            last = self._pyramid[-1]
            rows, columns = (side // 2 for side in last.shape)
            if min(rows, columns) == 0:
                return last
            even = last[: 2 * rows, : 2 * columns]
            self._pyramid.append(cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
        return self._pyramid[times]

    def _turned(self, degrees: float) -> Sheet:
        cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        turn = np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
        extent = mapped(self.page, turn.T)
        to_page = turn @ affine(1, 1, extent.x, extent.y)
        ink = _warp(self.ink, to_page, (round(extent.height), round(extent.width)))
        return Sheet(ink, self.levels, self.page, to_page)


def mapped(box: Box, transform: Affine) -> Box:
    """The upright box round a transformed one."""
    (a, b, shift_x), (c, d, shift_y), _ = transform.tolist()
    return Box.around((a * x + b * y + shift_x, c * x + d * y + shift_y) for x, y in box.corners)


def _warp(ink: Ink, to_ink: Affine, shape: tuple[int, ...], method: int = cv2.INTER_LINEAR) -> Ink:
    # OpenCV puts a pixel's centre, not its corner, at whole coordinates.
    matrix = to_ink[:2].copy()
    matrix[:, 2] += (matrix[:, 0] + matrix[:, 1] - 1) / 2
    return cv2.warpAffine(ink, matrix, shape[::-1], flags=method | cv2.WARP_INVERSE_MAP)
