"""Verification: every measure of a reference against the place where it was put."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from docroute.arrays import Ink
from docroute.box import Box
from docroute.detect.sheet import Sheet
from docroute.identify.placement import MARGIN_PX, Placement, refine
from docroute.settings import Method
from docroute.shape.alignment import affine, on_paper
from docroute.shape.appearance import Appearance, compare
from docroute.shape.lda import Discriminant
from docroute.shape.matching import NO_MATCH, Match, match_shapes
from docroute.shape.points import outline

POINTS = 100
SURROUNDINGS_PX = 16
SEEN_MARGIN_PX = 2  # ink further than this from the frame belongs to its neighbours
USUAL_SIZES = (0.055, 0.15)  # root of a logo's area, as a share of the sheet's size
SAME_PLACE_IOU, NEARBY_IOU = 0.96, 0.4
SETTLED = 0.7  # a placement's fit, from which no guess nearby does better
TINY = 0.045  # in the same unit as USUAL_SIZES
CLOSE = 1.0  # `correlation`
CROWDED, HEMMED_IN = 0.15, 0.6  # `surroundings`
LEAST_FOUND_IF_TINY = (0.5, 0.85)  # standing clear, and crowded
INTRICATE = 0.75  # `detail`
WHOLE = 0.95  # share of the logo's ink on the page
LEAST_INTERIOR = 0.2
LONGEST_SHAPE = 3.0  # aspect
CERTAIN = 0.75  # the screen's distance
INSIDE = 0.6  # share of a box
WORTH_THE_SPLINE = 0.005  # the screen's confidence


@dataclass(frozen=True)
class Sighting:
    """A placement, the two pictures that were compared there, and the measures."""

    placement: Placement
    expected: Ink
    seen: Ink
    measures: dict[str, float]
    flaw: str | None
    """Why it cannot be a match, whatever distance it comes to."""
    match: Match | None = None


def verify(
    guesses: Iterable[Placement], sheet: Sheet, method: Method, screen: Discriminant
) -> Iterator[Sighting]:
    """Align and measure each guess, cheapest test first."""
    certain: list[Box] = []

    def is_open(guess: Placement) -> bool:
        """A guess that is less likely than not cannot contest the place of a certain logo."""
        return guess.fit > 0 or all(
            guess.box.shared_area(box) < INSIDE * guess.box.area for box in certain
        )

    for placement in aligned(filter(is_open, guesses), sheet):
        sighting = appearance_at(placement, sheet)
        if sighting.flaw or not is_worth_the_spline(sighting, screen):
            continue
        if not (sighting := with_shape(sighting, method)).flaw:
            certain += [placement.box] * (screen.distance(sighting.measures) < CERTAIN)
            yield sighting


def aligned(guesses: Iterable[Placement], sheet: Sheet) -> Iterator[Placement]:
    """The distinct places at which the guesses settle."""
    found: list[Placement] = []
    for guess in guesses:
        if any(other.fit >= SETTLED and guess.repeats(other, NEARBY_IOU) for other in found):
            continue
        placement = refine(guess, sheet)
        if placement and not any(placement.repeats(other, SAME_PLACE_IOU) for other in found):
            found.append(placement)
            yield placement


def appearance_at(placement: Placement, sheet: Sheet) -> Sighting:
    """Every measure but the five of shape."""
    expected = placement.expected(sheet)
    seen, around = _seen_and_around(placement, sheet)
    appearance = compare(expected, seen)
    size = math.sqrt(placement.box.area) / sheet.size
    measures = appearance._asdict() | {
        "surroundings": min(around, HEMMED_IN),
        "turned": float(placement.turns != 0),
        "small": max(math.log(USUAL_SIZES[0] / size), 0),
        "large": max(math.log(size / USUAL_SIZES[1]), 0),
    }
    flaw = _flaw(appearance, size, around, placement.share_on_page(sheet))
    return Sighting(placement, expected, seen, measures, flaw)


def is_worth_the_spline(sighting: Sighting, screen: Discriminant) -> bool:
    return screen.confidence(screen.distance(sighting.measures)) >= WORTH_THE_SPLINE


def with_shape(sighting: Sighting, method: Method) -> Sighting:
    """The same with the five shape measures."""
    # Points along a line would say nothing of its height, and the spline would squeeze it freely.
    height, width = sighting.expected.shape
    stretch = np.maximum(np.array([height / width, width / height]) / LONGEST_SHAPE, 1)
    outlines = (outline(ink, POINTS, method.points) for ink in (sighting.expected, sighting.seen))
    model, target = (replace(each, points=each.points * stretch) for each in outlines)
    match = match_shapes(model, target, sighting.placement.to_sheet[:2, :2], method.matcher)
    return replace(
        sighting,
        measures=(match.measures if match else NO_MATCH)._asdict() | sighting.measures,
        flaw=sighting.flaw or (None if match else "its points cannot be paired"),
        match=match,
    )


def _flaw(appearance: Appearance, size: float, around: float, share_on_page: float) -> str | None:
    is_partial = appearance.found < LEAST_FOUND_IF_TINY[around > CROWDED]
    if size < TINY and is_partial and appearance.correlation < CLOSE:
        # With so few pixels, a round icon looks like a worn seal, and a typed word like a wordmark.
        return "it is tiny, and agrees only in part"
    if appearance.detail < INTRICATE:
        # What is left of a plain logo at the edge of a page is a punch hole or a shadow.
        return None if share_on_page >= WHOLE else "it is plain, and the page's edge cuts it"
    # Any two dense marks with one outline agree in the main: a QR code and a woodcut.
    return None if appearance.interior >= LEAST_INTERIOR else "it differs inside its outline"


def _seen_and_around(placement: Placement, sheet: Sheet) -> tuple[Ink, float]:
    """The sheet's ink in the frame, and how inky its surroundings are by comparison."""
    shape = tuple(side + 2 * SURROUNDINGS_PX for side in placement.reference.prepared.frame.shape)
    wide = sheet.patch(placement.to_sheet @ affine(1, 1, -SURROUNDINGS_PX, -SURROUNDINGS_PX), shape)
    cut = SURROUNDINGS_PX - SEEN_MARGIN_PX
    inner = wide[cut:-cut, cut:-cut]
    around = float(wide.sum() - inner.sum()) / (wide.size - inner.size)
    seen = on_paper(inner, MARGIN_PX - SEEN_MARGIN_PX)
    return seen, math.sqrt(max(around, 0) / (float(seen.mean()) + 0.02 * float(seen.max()) + 1e-6))
