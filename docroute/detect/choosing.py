"""From a page's boxes to its logos: each scale rejects boxes, and the last picks the tightest."""

from collections.abc import Callable

import numpy as np

from docroute.arrays import Array, Boxes
from docroute.box import Box
from docroute.model.cascade import Cascade
from docroute.shape.lda import logistic

# The first four are in log odds.
MIDDLE_LEAST = -3.0
NOT_THE_FIRST = 1.0  # what each logo but the page's clearest has to make up
NEARLY_AS_GOOD = 4.0  # a box that is this far behind may still frame the same logo better
TIGHTNESS_WORTH = 15.0  # for a whole unit of intersection over union
SAME_LOGO, TOUCHING = 0.5, 0.2  # overlaps

Traits = Callable[[int, Array], Array]
"""A scale and rows of the boxes, to those boxes' traits at that scale."""


def survivors(cascade: Cascade, count: int, traits_at: Traits) -> tuple[Array, Array]:
    """The rows that reach the fine scale, and their traits at all three."""
    rows = np.arange(count)
    traits = traits_at(0, rows)
    for scale in (1, 2):
        passed = cascade.coarse(traits) > 0 if scale == 1 else cascade.middle(traits) > MIDDLE_LEAST
        rows, traits = rows[passed], traits[passed]
        if not len(rows):
            break
        traits = np.hstack([traits, traits_at(scale, rows)])
    return rows, traits


def choose(
    cascade: Cascade, boxes: Boxes, traits_at: Traits, least: float
) -> list[tuple[Box, float]]:
    """Each logo's box and confidence, best first, down to the `least` confidence."""
    rows, traits = survivors(cascade, len(boxes), traits_at)
    if not len(rows):
        return []
    scores = cascade.fine(traits) - cascade.bias
    merits = scores + TIGHTNESS_WORTH * cascade.tightness(traits)
    found = [Box._make(box) for box in boxes[rows].tolist()]
    logos: list[tuple[Box, float]] = []
    taken: list[Box] = []
    for n in np.argsort(-scores, kind="stable"):
        confidence = float(logistic(scores[n] - NOT_THE_FIRST * bool(logos)))
        if confidence < least:
            break
        if all(found[n].overlap(box) <= TOUCHING for box in taken):
            rivals = np.flatnonzero(scores > min(scores[n] - NEARLY_AS_GOOD, -NEARLY_AS_GOOD))
            same = (other for other in rivals if found[other].overlap(found[n]) > SAME_LOGO)
            tightest = found[max(same, key=lambda other: merits[other])]
            if all(tightest.overlap(box) <= SAME_LOGO for box, _ in logos):
                logos.append((tightest, confidence))
            taken.append(tightest)
        taken.append(found[n])
    return logos
