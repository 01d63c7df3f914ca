"""Fitting the ranker, which orders a page's leads for the shortlist."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from docroute.arrays import Array
from docroute.detect.proposals import ious
from docroute.evaluation.labelled import Labelled
from docroute.identify.index import Leads
from docroute.identify.placement import Placement
from docroute.names import folded
from docroute.shape.boosting import Forest, boost

ON_THE_LOGO_IOU = 0.65
WRONG_SHARE = 0.1  # of the wrong leads, that are learnt from
RIGHT_WEIGHT = 3.0  # of a page's only right lead
FEWEST_PAGES = 200  # with a right lead


@dataclass(frozen=True)
class Lesson:
    """The clues of one page's right leads, and of some of its wrong ones."""

    right: Array
    wrong: Array


def lesson_of(leads: Leads, truth: Labelled, logo: Placement | None, rng: Generator) -> Lesson:
    """The sender's other leads may be on another copy of its logo, so they teach nothing."""
    is_wrong = np.array([truth.is_wrong(folded(r.sender)) for r in leads.references], bool)
    near = (
        np.flatnonzero(ious(leads.extents, np.array([logo.box])) > ON_THE_LOGO_IOU) if logo else ()
    )
    right = [row for row in near if logo and leads.guess(int(row)).repeats(logo, ON_THE_LOGO_IOU)]
    drawn = is_wrong & (rng.random(len(is_wrong)) < WRONG_SHARE)
    return Lesson(leads.clues[right], leads.clues[drawn])


def fit_ranker(lessons: Sequence[Lesson]) -> Forest | None:
    """None if there is too little to learn from."""
    counts = np.array([len(each.right) for each in lessons])
    if np.count_nonzero(counts) < FEWEST_PAGES:
        return None
    clues = np.vstack([each.right for each in lessons] + [each.wrong for each in lessons])
    is_right, weights = np.arange(len(clues)) < counts.sum(), np.ones(len(clues))
    weights[is_right] = RIGHT_WEIGHT / np.sqrt(counts.repeat(counts))
    return boost(clues, is_right, weights, trees=60, rate=0.3, choice=0.3)
