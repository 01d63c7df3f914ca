"""Pages as the detector's training sees them: every box with its traits, and the true logos."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from docroute.arrays import Array, Boxes
from docroute.box import Box
from docroute.detect.choosing import choose
from docroute.detect.leaf import Leaf
from docroute.detect.proposals import ious
from docroute.detect.traits import Survey
from docroute.evaluation.letterheads import with_head_at_foot, with_letterhead, with_logo_swapped
from docroute.evaluation.portfolio import Portfolio, artist
from docroute.evaluation.restyling import restyled
from docroute.model.cascade import Cascade
from docroute.pages.page import Page

LETTERHEADS_A_PAGE = 6  # printed on each page that has no logo
SWAPS_A_PAGE = 3  # of a real logo for a made-up one
FOOT_MARGINS = ((0.01, 0.1), (0.1, 0.25))  # under a logo moved to the foot, in page heights


@dataclass(frozen=True)
class Specimen:
    """`boxes` and `logos` are in pixels of the page. `logos` is None if nobody has marked them."""

    boxes: Boxes
    traits: tuple[Array, ...]
    """One array for each scale."""
    logos: tuple[Box, ...] | None
    design: str = ""
    """Pages that share it show the same logo, and share one page's weight."""
    is_made_up: bool = False

    @cached_property
    def fits(self) -> Array:
        """For each box, its best intersection over union with a logo."""
        return _fits(self.boxes, self.logos or ())

    def found_by(self, cascade: Cascade, least: float) -> list[tuple[Box, float]]:
        return choose(cascade, self.boxes, lambda scale, rows: self.traits[scale][rows], least)


def specimen_of(page: Page, logos: Sequence[Box] | None, design: str = "") -> Specimen:
    return Specimen(*_surveyed(page, None), None if logos is None else tuple(logos), design)


def made_up_from(
    page: Page, logos: Sequence[Box], artwork: Portfolio, rng: Generator
) -> Iterator[Specimen]:
    """Only boxes that touch the logo are kept; the rest of the page is learnt from the original."""
    for copy, logo in _copies(page, logos, artwork, rng):
        boxes, traits = _surveyed(copy, logo)
        if len(boxes):
            yield Specimen(boxes, traits, (logo,), is_made_up=True)


def _copies(
    page: Page, logos: Sequence[Box], artwork: Portfolio, rng: Generator
) -> Iterator[tuple[Page, Box]]:
    """The page with other logos, and with its own in the footer, where few marked ones are."""
    for _ in range((SWAPS_A_PAGE if logos else LETTERHEADS_A_PAGE) if artwork else 0):
        ink = restyled(artist(artwork, rng), rng)
        yield (
            with_logo_swapped(page, logos[0], ink, rng)
            if logos
            else with_letterhead(page, ink, rng)
        )
    for logo in logos[:1]:
        for margins in FOOT_MARGINS:
            shift = round(logo.y + logo.height + rng.uniform(*margins) * len(page.grey))
            if 2 * shift < len(page.grey):
                copy, (moved,) = with_head_at_foot(page, [logo], shift)
                yield copy, moved


def _surveyed(page: Page, touching: Box | None) -> tuple[Boxes, tuple[Array, ...]]:
    leaf = Leaf.of(page)
    boxes = np.reshape([leaf.sheet.on_page(Box._make(box)) for box in leaf.boxes.tolist()], (-1, 4))
    rows = np.flatnonzero(_fits(boxes, [touching])) if touching else np.arange(len(boxes))
    survey = Survey(leaf.sheet, leaf.boxes)
    return boxes[rows], tuple(survey.traits(scale, rows) for scale in range(3 if len(rows) else 1))


def _fits(boxes: Boxes, logos: Sequence[Box]) -> Array:
    return np.asarray(ious(boxes, np.reshape(logos, (-1, 4))).max(axis=1, initial=0))
