"""From a guess to an exact placement: a reference's frame aligned on the sheet."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from docroute.arrays import Affine, Ink
from docroute.box import Box
from docroute.detect.sheet import Sheet, mapped
from docroute.identify.reference import Reference
from docroute.shape.alignment import affine, align, band_pass, on_paper

MARGIN_PX = 4  # paper round the frame that is part of the comparison
SLACK_PX = 8  # how far the frame may move in one stage, in that stage's pixels
LEAST_ON_PAGE = 0.45  # share of the logo's ink
MOST_STRETCH = 1.6


@dataclass(frozen=True)
class Stage:
    """One pass of alignment. A guess that correlates less than `least` afterwards is dropped."""

    shrink: int
    band_px: tuple[float, float]
    tries: int
    steps: int
    least: tuple[float, float]
    """For a plain logo, and for an intricate one."""


STAGES = (Stage(2, (1.4, 3.6), 2, 18, (0.78, 0.34)), Stage(1, (1.1, 3.0), 0, 12, (0.8, 0.35)))
PLAIN_TO_INTRICATE = (0.3, 0.72)  # `detail`


@dataclass(frozen=True)
class Placement:
    """A reference, and the map from its frame to where it may lie on the sheet."""

    reference: Reference
    to_sheet: Affine
    fit: float = 0.0
    """How well it agreed when last looked at: by thumbnails at first, and then by alignment."""

    @cached_property
    def box(self) -> Box:
        return mapped(Box(0, 0, *self.reference.prepared.frame.shape[::-1]), self.to_sheet)

    @property
    def turns(self) -> int:
        """Quarter turns anticlockwise from upright on the sheet."""
        (a, b, _), (c, d, _), _ = self.to_sheet.tolist()
        return round(math.atan2(b - c, a + d) / (math.pi / 2)) % 4

    def half_turned(self) -> Placement:
        height, width = self.reference.prepared.frame.shape
        return replace(self, to_sheet=self.to_sheet @ affine(-1, -1, width, height))

    def repeats(self, other: Placement, iou: float) -> bool:
        """Whether both put one reference in one place."""
        return (
            self.reference is other.reference
            and self.turns == other.turns
            and self.box.iou(other.box) > iou
        )

    def expected(self, sheet: Sheet) -> Ink:
        """The float32 frame with its margin, less any part beyond the edge of the page."""
        frame = self.reference.prepared.frame.astype(np.float32)
        if (visible := sheet.visible(self.to_sheet, frame.shape)) is not None:
            frame *= visible
        return on_paper(frame, MARGIN_PX)

    def share_on_page(self, sheet: Sheet) -> float:
        return float(self.expected(sheet).sum() / self.reference.prepared.frame.sum())


def refine(guess: Placement, sheet: Sheet) -> Placement | None:
    """Align a guess, or None if the sheet does not look like the reference there."""
    for stage in STAGES:
        scale = 1 / stage.shrink
        template = band_pass(
            cv2.resize(guess.expected(sheet), None, fx=scale, fy=scale), stage.band_px
        )
        to_frame = affine(stage.shrink, stage.shrink, -MARGIN_PX, -MARGIN_PX)
        from_patch = guess.to_sheet @ to_frame @ affine(1, 1, -SLACK_PX, -SLACK_PX)
        patch = sheet.patch(from_patch, tuple(side + 2 * SLACK_PX for side in template.shape))
        to_patch, correlation = align(
            template, band_pass(patch, stage.band_px), stage.steps, stage.tries
        )
        if correlation < np.interp(
            guess.reference.prepared.detail, PLAIN_TO_INTRICATE, stage.least
        ):
            return None
        guess = Placement(
            guess.reference, from_patch @ to_patch @ np.linalg.inv(to_frame), correlation
        )
    linear = guess.to_sheet[:2, :2]
    is_plausible = np.linalg.det(linear) > 0 and np.linalg.cond(linear) < MOST_STRETCH
    return guess if is_plausible and guess.share_on_page(sheet) >= LEAST_ON_PAGE else None
