"""From many finds to a few exemplars. Each find meets only its nearest neighbours in the index.

In a round, the find that matches most others knocks them out and takes over their weight, so the
copy that is left of a design is a typical one.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from docroute.batch.tracking import tracked
from docroute.box import Box
from docroute.detect.sheet import Sheet
from docroute.discovery.finds import Find
from docroute.identify.comparison import laid_on
from docroute.identify.reference import Reference
from docroute.identify.verification import verify
from docroute.model import Model
from docroute.shape.neighbours import Cells

NEIGHBOURS = 3
MOST_ROUNDS = 8
PAGE_PX = 800  # the side of a page on which a frame has a logo's usual size
KNOCKED_OUT = 0.99  # confidence


def exemplars(finds: Sequence[Find], model: Model) -> dict[int, int]:
    """The places in `finds` of those that are left, with how many finds each stands for."""
    weights = dict.fromkeys(range(len(finds)), 1)
    met: set[tuple[int, int]] = set()
    for _ in range(MOST_ROUNDS):
        pairs = sorted(set(_neighbours(finds, list(weights))) - met)
        met.update(pairs)
        matches: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for first, second in tracked(pairs, len(pairs), "Comparing"):
            if (distance := _distance(finds[first], finds[second], model)) is not None:
                matches[first][second] = matches[second][first] = distance
        if not matches:
            break
        _knock_out(weights, matches)
    return weights


def _neighbours(finds: Sequence[Find], standing: list[int]) -> Iterator[tuple[int, int]]:
    if len(standing) < 2:
        return
    index = Cells.of(np.array([finds[n].histogram for n in standing]))
    for n in standing:
        for row in index.nearest(finds[n].histogram, NEIGHBOURS + 1)[0]:
            if standing[row] != n:
                yield min(n, standing[row]), max(n, standing[row])


def _distance(first: Find, second: Find, model: Model) -> float | None:
    """None unless the two are surely one design."""
    frame = second.whole.frame
    sheet = Sheet(frame, (), Box(-PAGE_PX / 2, -PAGE_PX / 2, PAGE_PX, PAGE_PX), np.eye(3))
    guess = laid_on(Reference("", "", first.whole), Box(0, 0, *frame.shape[::-1]))
    for sighting in verify([guess], sheet, model.method, model.screen):
        distance = model.verifier.distance(sighting.measures)
        if model.verifier.confidence(distance) >= KNOCKED_OUT:
            return distance
    return None


def _knock_out(weights: dict[int, int], matches: dict[int, dict[int, float]]) -> None:
    def support(n: int) -> float:
        return weights[n] + sum(weights[m] * (1 - gap) for m, gap in matches[n].items())

    winners = set()
    for n in sorted(matches, key=support, reverse=True):
        if n in weights:
            winners.add(n)
            weights[n] += sum(weights.pop(m, 0) for m in matches[n] if m not in winners)
