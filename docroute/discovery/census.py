"""The second reading: which exemplars each document shows, by the path that routing takes."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from docroute.arrays import Array
from docroute.box import Box
from docroute.detect.examiner import Examiner
from docroute.detect.leaf import Leaf
from docroute.errors import LogoError
from docroute.identify.decision import SAME_PLACE, Findings, decide
from docroute.identify.identifier import Identifier
from docroute.identify.library import Library
from docroute.identify.reference import Reference, prepare
from docroute.identify.shortlist import likeliest
from docroute.identify.verification import verify
from docroute.pages.document import Document
from docroute.results import Candidate, Result
from docroute.settings import Settings

MOST_SHORTLISTS = 4  # for a page


@dataclass(frozen=True)
class Spot:
    """A place in a document, and each exemplar that would be accepted there."""

    page: int
    boxes: dict[int, Box]
    distances: dict[int, float]


Spots = tuple[Spot, ...]


def library_of(crops: Mapping[int, bytes], codebook: Array) -> Library:
    """Each exemplar is a sender, named by its number."""
    references = []
    for number, crop in crops.items():
        with suppress(LogoError):
            references += [Reference(str(number), "", each) for each in prepare(crop, codebook)]
    return Library(tuple(references), (), ())


class Census(Examiner[Spots, Spots]):
    """Several exemplars may be one design, so they do not compete as senders do."""

    def __init__(self, settings: Settings, library: Library) -> None:
        super().__init__(replace(settings, ignored=frozenset()))
        self._identifier = Identifier(Path(), self.settings, lambda *_: library)
        self.sample = self._identifier.sample

    def start(self) -> Spots:
        return ()

    def add(self, found: Spots, leaf: Leaf, document: Document) -> Spots:
        spots: list[Spot] = []
        for each in sorted(self._accepted(leaf), key=lambda each: each.distance):
            here = (s for s in spots if max(map(each.box.overlap, s.boxes.values())) > SAME_PLACE)
            if not (spot := next(here, None)):
                spots.append(spot := Spot(leaf.number, {}, {}))
            spot.boxes.setdefault(int(each.sender), each.box)
            spot.distances.setdefault(int(each.sender), each.distance)
        seen = [spot.distances.keys() for spot in found]
        return (*found, *(spot for spot in spots if spot.distances.keys() not in seen))

    def finish(self, found: Spots, about: Result) -> Spots:
        return found

    def _accepted(self, leaf: Leaf) -> list[Candidate]:
        """Those that have been seen give up their places on the shortlist to the next."""
        identifier, model = self._identifier, self._identifier.fitted
        assert identifier.index
        leads = identifier.index.leads(leaf.sheet, leaf.boxes)
        odds, accepted = model.ranker(leads.clues), []
        senders = np.array([reference.sender for reference in leads.references])
        for _ in range(MOST_SHORTLISTS):
            guesses = likeliest(leads, odds)
            sightings = (
                each
                for sender in dict.fromkeys(guess.reference.sender for guess in guesses)
                for each in verify(
                    [guess for guess in guesses if guess.reference.sender == sender],
                    leaf.sheet,
                    model.method,
                    model.screen,
                )
            )
            candidates = (identifier.candidate(sighting, leaf) for sighting in sightings)
            new = [c for c in candidates if decide(Findings([c]), self.settings).sender]
            if not new:
                break
            accepted += new
            odds[np.isin(senders, [guess.reference.sender for guess in guesses])] = -np.inf
        return accepted
