"""The shortlist: the few leads that are worth aligning."""

from collections.abc import Sequence

import numpy as np

from docroute.arrays import Array
from docroute.identify.index import Leads
from docroute.identify.placement import Placement
from docroute.shape.boosting import Forest

# In log odds that a lead is right. The first few get the benefit of the doubt.
LEAST_ODDS = (-5.0,) * 3 + (-3.3,) + (-2.5,) * 6
GUESSES_A_PLACE = 4  # for one sender
SAME_PLACE_IOU = 0.85


def shortlist(leads: Leads, ranker: Forest) -> list[Placement]:
    """The likeliest placements, best first.

    Likeness alone would fill it with plain shapes, which any blot is more like than a worn crest
    is like its own reference. The ranker has learnt how much likeness each kind of logo needs.
    """
    return likeliest(leads, ranker(leads.clues))


def likeliest(leads: Leads, odds: Array) -> list[Placement]:
    guesses: list[Placement] = []
    for row in np.argsort(-odds, kind="stable").tolist():
        if len(guesses) == len(LEAST_ODDS) or odds[row] < LEAST_ODDS[len(guesses)]:
            break
        if _adds_to(guess := leads.guess(row, float(odds[row])), guesses):
            guesses.append(guess)
    # A thumbnail of a nearly symmetric logo is a poor judge of which way up it is.
    righted = (guess.half_turned() for guess in guesses if guess.turns == 2)
    return guesses + [guess for guess in righted if _adds_to(guess, guesses)]


def _adds_to(guess: Placement, guesses: Sequence[Placement]) -> bool:
    """One logo must not fill the shortlist and hide a second one on the same page."""
    sender = guess.reference.sender
    here = [g for g in guesses if g.reference.sender == sender and g.box.shared_area(guess.box)]
    return len(here) < GUESSES_A_PLACE and not any(guess.repeats(g, SAME_PLACE_IOU) for g in here)
