"""The first reading of an archive: whatever on its pages might be a logo."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from docroute.arrays import Array
from docroute.detect.detector import find_logos, mark_of
from docroute.detect.examiner import Examiner
from docroute.detect.leaf import Leaf
from docroute.detect.letterhead import could_head
from docroute.errors import LogoError
from docroute.identify.artwork import detail_of_artwork, frame_of
from docroute.identify.decision import SAME_PLACE, SECOND_SENDER, Findings, decide
from docroute.identify.describing import logo_histogram
from docroute.identify.identifier import Identifier
from docroute.identify.reference import Prepared, read_logo
from docroute.marks import Mark
from docroute.model import Model
from docroute.model.cascade import Cascade
from docroute.pages.document import Document
from docroute.results import Candidate, Result
from docroute.settings import Settings

LEAST_DETAIL = 0.25  # punch holes and rules are plainer
MOST_FINDS = 4  # in a document
# The detector's confidence in a mark at the head of a page, and in one anywhere else.
LEAST_CONFIDENCE, LOGO_LIKE = 0.01, 0.15


@dataclass(frozen=True)
class Find:
    """A mark with its crop, ready to be compared with other marks."""

    mark: Mark
    whole: Prepared
    histogram: Array


@dataclass(frozen=True)
class Haul:
    """A document's finds, clearest first. One from an enrolled sender has none."""

    finds: tuple[Find, ...] = ()
    findings: Findings = field(default_factory=Findings)
    is_enrolled: bool = False


class Gatherer(Examiner[Haul, Haul]):
    """Keeps the clearest marks that `logos` does not explain."""

    def __init__(self, settings: Settings, logos: Path | None) -> None:
        super().__init__(settings)
        self._cascade = Cascade.load(settings.model)
        self._codebook = Model.load(settings.model).vocabulary.codebook
        self._enrolled = Identifier(logos, settings) if logos else None
        self.problems = self._enrolled.problems if self._enrolled else ()

    def start(self) -> Haul:
        return Haul()

    def add(self, found: Haul, leaf: Leaf, document: Document) -> Haul:
        findings, finds = Findings(), list(found.finds)
        if enrolled := self._enrolled:
            sightings = enrolled.sightings(leaf, enrolled.index)
            findings = enrolled.findings(sightings, leaf, document.page_count == 1)
        finds += finds_on(leaf, findings.candidates, self._cascade, self._codebook)
        finds.sort(key=lambda find: -find.mark.confidence)
        return Haul(tuple(finds[:MOST_FINDS]), found.findings + findings)

    def finish(self, found: Haul, about: Result) -> Haul:
        if decide(found.findings, self.settings).sender:
            return Haul(is_enrolled=True)
        return Haul(found.finds)


def finds_on(
    leaf: Leaf, candidates: Sequence[Candidate], cascade: Cascade, codebook: Array
) -> Iterator[Find]:
    """The marks that could serve as references and that no candidate explains, clearest first."""
    known = [each.box for each in candidates if each.confidence >= SECOND_SENDER]
    for box, confidence in find_logos(cascade, leaf, LEAST_CONFIDENCE)[:MOST_FINDS]:
        if confidence < LOGO_LIKE and not could_head(box, leaf.sheet, None):
            continue
        mark = mark_of(leaf, box, confidence, with_crop=True)
        if all(mark.box.overlap(other) < SAME_PLACE for other in known):
            with suppress(LogoError):
                artwork = read_logo(mark.crop)[0]
                if (detail := detail_of_artwork(artwork)) >= LEAST_DETAIL:
                    whole = Prepared.without_views(frame_of(artwork), detail)
                    yield Find(mark, whole, logo_histogram(artwork, codebook))
