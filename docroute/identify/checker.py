"""Trying each reference on a blank page, against the whole library."""

import math

from docroute.arrays import Ink
from docroute.errors import DocrouteError
from docroute.identify.artwork import detail_of_artwork
from docroute.identify.comparison import on_blank_page
from docroute.identify.concerns import Concern, Kind
from docroute.identify.decision import ACCEPTED, MARGIN, SECOND_SENDER
from docroute.identify.folder import LogoFile
from docroute.identify.identifier import Identifier
from docroute.identify.reference import read_logo
from docroute.names import folded
from docroute.pages.document import open_document
from docroute.results import Candidate

PLAIN = 0.2  # `detail`
SMALL_PX = 45  # root of a picture's area


def concerns_of(file: LogoFile, identifier: Identifier) -> list[Concern]:
    try:
        readings = read_logo(file.path)
        with open_document(file.path) as document:
            height, width = document.page(0).grey.shape
    except DocrouteError as error:
        return [Concern(file.name, Kind.UNUSABLE, str(error))]
    clashes: dict[str, Concern] = {}
    is_found = False
    for artwork in readings:
        best = _best_by_sender(artwork, identifier)
        own = best.pop(folded(file.sender), None)
        is_found |= bool(own and own.confidence >= ACCEPTED)
        for sender, other in best.items():
            if other.confidence >= SECOND_SENDER:
                message = _confusion(own, other)
                clashes.setdefault(
                    sender, Concern(file.name, Kind.CONFUSABLE, message, other.reference)
                )
    concerns = list(clashes.values())
    if not (concerns or is_found):
        weakness = "even a perfect copy is not recognised; use a fuller or darker picture"
    elif math.sqrt(width * height) < SMALL_PX:
        weakness = f"it is only {width} x {height} pixels; use a larger picture"
    elif max(map(detail_of_artwork, readings)) < PLAIN:
        weakness = "it is so plain that only clean copies match; use a picture with the name in it"
    else:
        return concerns
    return [*concerns, Concern(file.name, Kind.WEAK, weakness)]


def _best_by_sender(artwork: Ink, identifier: Identifier) -> dict[str, Candidate]:
    leaf, _ = on_blank_page(artwork)
    found = (identifier.candidate(s, leaf) for s in identifier.sightings(leaf, identifier.index))
    return {folded(each.sender): each for each in sorted(found, key=lambda each: -each.distance)}


def _confusion(own: Candidate | None, other: Candidate) -> str:
    if own and own.distance + MARGIN <= other.distance:
        return f"a worn copy could pass for {other.reference}; include what tells the two apart"
    return f"it fits {other.reference} too, so it goes to review; merge them, or include the names"
