"""Examining a waiting document, in a worker: the usual verdict, and the logo that nobody knows."""

from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from docroute.detect.examiner import Examiner
from docroute.detect.leaf import Leaf
from docroute.discovery.finds import LOGO_LIKE, Find, finds_on
from docroute.identify.identifier import Identifier
from docroute.identify.stack import Stack
from docroute.marks import LIKELY
from docroute.pages.document import Document
from docroute.results import Result
from docroute.review.dossier import Dossier


@dataclass(frozen=True)
class Notes:
    stack: Stack
    page_sizes: tuple[tuple[float, float], ...] = ()
    find: Find | None = None
    has_rival: bool = False


class Student(Examiner[Notes, Dossier]):
    """The first clear logo is the document's. Failing that, the clearest is."""

    def __init__(self, identifier: Identifier) -> None:
        super().__init__(identifier.settings)
        self._identifier = identifier

    def start(self) -> Notes:
        return Notes(self._identifier.start())

    def add(self, found: Notes, leaf: Leaf, document: Document) -> Notes:
        identifier, find, has_rival = self._identifier, found.find, found.has_rival
        sightings = identifier.sightings(leaf, identifier.index)
        if (least := find.mark.confidence if find else LOGO_LIKE) < LIKELY:
            known = [identifier.candidate(sighting, leaf) for sighting in sightings]
            finds = finds_on(leaf, known, identifier.cascade, identifier.fitted.vocabulary.codebook)
            find = next((each for each in finds if each.mark.confidence > least), find)
            others = takewhile(lambda each: each.mark.confidence >= LIKELY, finds)
            has_rival = any(find and not each.mark.box.overlap(find.mark.box) for each in others)
        stack = identifier.add_seen(found.stack, sightings, leaf, document)
        return Notes(stack, (*found.page_sizes, leaf.page.size), find, has_rival)

    def finish(self, found: Notes, about: Result) -> Dossier:
        dossier = Dossier(self._identifier.finish(found.stack, about), found.page_sizes)
        if not found.find:
            return dossier
        histogram = found.find.histogram.astype(np.float32).tobytes()
        return replace(
            dossier, logo=found.find.mark, has_rival=found.has_rival, histogram=histogram
        )
