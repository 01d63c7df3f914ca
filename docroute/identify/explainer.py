"""Identifying a document and keeping the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from docroute.box import Box
from docroute.detect.detector import find_logos, mark_of
from docroute.detect.examiner import Examiner
from docroute.detect.leaf import Leaf
from docroute.explanations import Evidence, Explanation, Verdict
from docroute.identify.decision import NEAR_MISS, SAME_PLACE, SECOND_SENDER, Findings
from docroute.identify.identifier import Identifier
from docroute.identify.picture import picture_of
from docroute.identify.stack import Section
from docroute.identify.verification import Sighting
from docroute.identify.wording import Wording
from docroute.marks import LIKELY, Mark
from docroute.pages.document import Document
from docroute.results import Candidate, Result, Status


@dataclass(frozen=True)
class Notes:
    """What the identifier has found so far, and the best of what can be shown."""

    findings: Findings = field(default_factory=Findings)
    wording: Wording = field(default_factory=Wording)
    evidence: Evidence | None = None
    unknown_logo: Mark | None = None


class Explainer(Examiner[Notes, Explanation]):
    """Its result is the identifier's own."""

    def __init__(self, identifier: Identifier) -> None:
        super().__init__(identifier.settings)
        self.identifier = identifier
        self.sample, self.problems = identifier.sample, identifier.problems

    def start(self) -> Notes:
        return Notes()

    def add(self, found: Notes, leaf: Leaf, document: Document) -> Notes:
        marks = find_logos(self.identifier.cascade, leaf, LIKELY)
        sightings = self.identifier.sightings(leaf, self.identifier.index)
        found = self.note(found, sightings, leaf, document.page_count == 1)
        known = [
            sighting.placement.box
            for sighting in sightings
            if self.identifier.candidate(sighting, leaf).confidence >= SECOND_SENDER
        ]
        for box, confidence in marks:
            if not found.unknown_logo and all(box.overlap(other) < SAME_PLACE for other in known):
                found = replace(found, unknown_logo=mark_of(leaf, box, confidence, with_crop=True))
        found = self.look_closer(found, leaf, document, [box for box, _ in marks])
        return replace(found, wording=self.identifier.read_wording(found.wording, leaf, document))

    def look_closer(self, notes: Notes, leaf: Leaf, document: Document, marks: list[Box]) -> Notes:
        """Room for a search that goes beyond the identifier's."""
        return notes

    def note(self, notes: Notes, sightings: Sequence[Sighting], leaf: Leaf, alone: bool) -> Notes:
        """Count the sound sightings, and keep the best that is in question as evidence."""
        findings = self.identifier.findings((s for s in sightings if not s.flaw), leaf, alone)
        evidence, verifier = notes.evidence, self.identifier.fitted.verifier
        for sighting in sightings:
            candidate = self.identifier.candidate(sighting, leaf)
            if self.is_in_question(candidate) and (
                not evidence or _rank(candidate) < _rank(evidence.candidate)
            ):
                picture = picture_of(sighting, candidate)
                evidence = Evidence(
                    candidate, verifier.weights, verifier.offset, sighting.flaw, picture
                )
        return replace(notes, findings=notes.findings + findings, evidence=evidence)

    def is_in_question(self, candidate: Candidate) -> bool:
        return candidate.confidence >= NEAR_MISS and not self.settings.ignores(candidate.sender)

    def finish(self, found: Notes, about: Result) -> Explanation:
        result = self.identifier.finish((Section(1, None, found.findings, found.wording),), about)
        sender = self.sender_in_question(result)
        verdict, message = _verdict(result, sender)
        return Explanation(
            result,
            sender,
            verdict,
            message,
            found.evidence if sender else None,
            None if result.status is Status.IDENTIFIED else found.unknown_logo,
        )

    def sender_in_question(self, result: Result) -> str | None:
        return result.sender or next((c.sender for c in result.candidates), None)


def _rank(candidate: Candidate) -> tuple[bool, float]:
    return candidate.confidence < NEAR_MISS, candidate.distance


def _verdict(result: Result, sender: str | None) -> tuple[Verdict, str]:
    if result.status is Status.IDENTIFIED:
        if result.sender == sender:
            return Verdict.YES, f"it shows the logo of {sender}"
        return Verdict.NO, f"it shows the logo of {result.sender}, not of {sender}"
    if any(candidate.sender == sender for candidate in result.candidates):
        return Verdict.UNCERTAIN, result.message or ""
    if not sender:
        return Verdict.NO, result.message or ""
    others = f"; {result.message}" if result.candidates else ""
    return Verdict.NO, f"it does not show the logo of {sender}{others}"
