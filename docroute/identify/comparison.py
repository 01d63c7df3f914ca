"""One logo against another, with a distance even where they are nothing alike."""

import math
from dataclasses import replace

import cv2
import numpy as np

from docroute.arrays import Ink
from docroute.box import Box
from docroute.detect.leaf import Leaf
from docroute.detect.sheet import Sheet
from docroute.identify.artwork import PAPER_PX
from docroute.identify.index import Index
from docroute.identify.placement import Placement
from docroute.identify.reference import Reference
from docroute.identify.shortlist import shortlist
from docroute.identify.verification import POINTS, Sighting, aligned, appearance_at, with_shape
from docroute.model import Model
from docroute.pages.page import Page
from docroute.settings import Method
from docroute.shape.alignment import affine, on_paper
from docroute.shape.matching import match_shapes
from docroute.shape.points import outline

MOST_BY_PARTS = 3
OTHER_SHAPE = (1.2, 1.9)  # ratio of two aspects
MARGIN_PX = 520  # round artwork, this makes a page on which it has a logo's usual size


def on_blank_page(artwork: Ink) -> tuple[Leaf, Box]:
    """A page with nothing else on it, and where on its sheet the artwork is."""
    grey = 255 - np.pad(artwork, MARGIN_PX)
    leaf = Leaf.of(Page(grey, grey.shape[::-1], "px"))
    return leaf, leaf.sheet.from_page(Box(MARGIN_PX, MARGIN_PX, *artwork.shape[::-1]))


def compare_logos(reference: Reference, leaf: Leaf, box: Box, model: Model) -> Sighting:
    """A reference against the logo that `on_blank_page` put at `box`, whole or by its parts."""
    leads = Index([reference], model.vocabulary).leads(leaf.sheet, leaf.boxes)
    by_parts = shortlist(leads, model.ranker)
    whole = [laid_on(reference, box), *_unstretched(reference, box)]
    return closest([*whole, *by_parts[:MOST_BY_PARTS]], leaf.sheet, model.method, len(whole))


def _unstretched(reference: Reference, box: Box) -> list[Placement]:
    """As wide as the box and as high as it, for copies that differ by a frame or a ground."""
    height, width = reference.prepared.frame.shape
    scales = box.width / width, box.height / height
    if not OTHER_SHAPE[0] < max(scales) / min(scales) < OTHER_SHAPE[1]:
        return []
    x, y = box.x + box.width / 2, box.y + box.height / 2
    centred = affine(1, 1, -width / 2, -height / 2)
    return [Placement(reference, affine(scale, scale, x, y) @ centred) for scale in scales]


def laid_on(reference: Reference, box: Box) -> Placement:
    height, width = reference.prepared.frame.shape
    return Placement(reference, affine(box.width / width, box.height / height, box.x, box.y))


def turned_onto(reference: Reference, box: Box, sheet: Sheet, method: Method) -> list[Placement]:
    """The reference at the angle, if any, that matching its points with the box's suggests."""
    frame = on_paper(reference.prepared.frame, PAPER_PX)
    step = math.sqrt(box.area / reference.prepared.frame.size)
    to_sheet = affine(step, step, box.x, box.y) @ affine(1, 1, -PAPER_PX, -PAPER_PX)
    shape = tuple(round(side / step) + 2 * PAPER_PX for side in (box.height, box.width))
    mine, theirs = (outline(ink, POINTS) for ink in (frame, sheet.patch(to_sheet, shape)))
    match = match_shapes(mine, theirs, matcher=method.matcher, turned=True)
    if not match:
        return []
    sources, targets = mine.points[match.pairs[0]] - PAPER_PX, theirs.points[match.pairs[1]]
    similarity, _ = cv2.estimateAffinePartial2D(sources + 0.5, targets + 0.5, method=cv2.LMEDS)
    if similarity is None:
        return []
    return [Placement(reference, to_sheet @ np.vstack([similarity, [0, 0, 1]]))]


def closest(guesses: list[Placement], sheet: Sheet, method: Method, lying: int = 1) -> Sighting:
    """The guess that agrees best once aligned. If none aligns, the first `lying` stay put."""
    placements = list(aligned(guesses, sheet))
    sightings = (appearance_at(placement, sheet) for placement in placements or guesses[:lying])
    best = max(sightings, key=lambda sighting: sighting.measures["orientation"])
    if not placements:
        best = replace(best, flaw="the two cannot be aligned")
    return with_shape(best, method)
