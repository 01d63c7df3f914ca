"""The path of a document: read, propose, shortlist, verify, decide."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

from docroute.arrays import Array
from docroute.detect.examiner import Examiner
from docroute.detect.leaf import Leaf
from docroute.detect.letterhead import FAINTEST, depth, letterheads
from docroute.identify.decision import ACCEPTED, Findings, decide
from docroute.identify.index import Index
from docroute.identify.library import Library, load_library
from docroute.identify.patterns import SlowPatternError, defer_slow_patterns
from docroute.identify.placement import Placement
from docroute.identify.reference import Reference
from docroute.identify.shortlist import shortlist
from docroute.identify.stack import STRANGER, Section, Stack, turned_to, verdict_on
from docroute.identify.verification import Sighting, verify
from docroute.identify.wording import Wording
from docroute.model import Model, fingerprint
from docroute.model.cascade import Cascade
from docroute.pages.document import Document, Source
from docroute.progress import Progress
from docroute.results import Candidate, Result
from docroute.settings import Settings

FOOT = 0.35  # a logo further down the page than this share does not head it

log = logging.getLogger("docroute")


class _DeferredSearchError(Exception):
    """Carries the state of a document from `Identifier.finish` to `Identifier.examine`."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress


class Identifier(Examiner[Stack, Result]):
    """Says who sent a document. One identifier may be shared between threads."""

    def __init__(
        self, logos: Path, settings: Settings, read: Callable[[Path, Array], Library] = load_library
    ) -> None:
        super().__init__(settings)
        self.fitted, self.cascade = Model.load(settings.model), Cascade.load(settings.model)
        self.model = fingerprint(settings.model)
        self.logos, library = logos, read(logos, self.fitted.vocabulary.codebook)
        self.problems, self.unusable = library.problems, library.unusable
        self._hold(library.references)

    @classmethod
    def from_folder(
        cls, folder: str | os.PathLike[str], settings: Settings | None = None
    ) -> Identifier:
        """Use the logos in `folder` as they are now. A file that is no use is logged and left out.

        Raises `LogoError` if the folder has no usable logo.
        """
        identifier = cls(Path(folder), settings or Settings())
        for problem in identifier.problems:
            log.warning("%s", problem)
        return identifier

    def identify(self, source: Source) -> Result:
        """Examine a path, a file's bytes, a PIL image or an array.

        A document that cannot be read gives a result with the status `error`.
        """
        return self.answer(source)

    def using(self, references: Sequence[Reference] | None = None, **changes: Any) -> Identifier:
        """A copy with other references, or with changes to its settings."""
        other = copy(self)
        other.settings = replace(self.settings, **changes)
        if references is not None:
            other._hold(tuple(references))
        return other

    def examine(self, source: Source, progress: Progress | None = None) -> Result | Progress:
        """A slow `text` pattern gets a slice of its own, whose `Progress` has no pages left."""
        if progress and not progress.pages_left:
            return super().examine(source, progress)
        try:
            with defer_slow_patterns():
                return super().examine(source, progress)
        except _DeferredSearchError as deferred:
            return deferred.progress

    def start(self) -> Stack:
        return (Section(),)

    def add(self, found: Stack, leaf: Leaf, document: Document) -> Stack:
        return self.add_seen(found, self.sightings(leaf, self.index), leaf, document)

    def add_seen(
        self, found: Stack, sightings: list[Sighting], leaf: Leaf, document: Document
    ) -> Stack:
        findings = self.findings(sightings, leaf, document.page_count == 1)
        if self.settings.split and document.page_count > 1:
            head = self._head(findings, sightings, leaf)
            found = turned_to(found, leaf.number, head)
            if not head and found[-1].head and self._may_open_a_letter(findings, sightings, leaf):
                findings = replace(findings, strange_pages=[leaf.number])
        last = found[-1]
        wording = self.read_wording(last.wording, leaf, document)
        return (*found[:-1], replace(last, findings=last.findings + findings, wording=wording))

    def finish(self, found: Stack, about: Result) -> Result:
        try:
            return verdict_on(found, about, self.settings)
        except SlowPatternError as error:
            page_count = about.page_count or 1
            pages_done = min(page_count, self.settings.pages or page_count)
            progress = Progress(about.sha256, page_count, found, 0, pages_done)
            raise _DeferredSearchError(progress) from error

    def sightings(self, leaf: Leaf, index: Index | None) -> list[Sighting]:
        if index is None:
            return []
        guesses = shortlist(index.leads(leaf.sheet, leaf.boxes), self.fitted.ranker)
        return list(verify(guesses, leaf.sheet, self.fitted.method, self.fitted.screen))

    def findings(self, sightings: Iterable[Sighting], leaf: Leaf, is_alone: bool) -> Findings:
        found = [(self.candidate(s, leaf), s.placement) for s in sightings]
        best_first = sorted(found, key=lambda pair: pair[0].distance)
        known = [placement for c, placement in best_first if c.confidence >= ACCEPTED]
        # A page alone, with nothing known on it, is unknown whatever heads it.
        is_strange = (known or not is_alone) and self._has_strange_head(leaf, known)
        return Findings([candidate for candidate, _ in found], [leaf.number] if is_strange else [])

    def read_wording(self, wording: Wording, leaf: Leaf, document: Document) -> Wording:
        if not self.settings.patterns:
            return wording
        return wording.after(document.text(leaf.number - 1), len(leaf.sheet.parts[-1]))

    def candidate(self, sighting: Sighting, leaf: Leaf) -> Candidate:
        reference, verifier = sighting.placement.reference, self.fitted.verifier
        distance = verifier.distance(sighting.measures)
        return Candidate(
            sender=reference.sender,
            reference=reference.name,
            page=leaf.number,
            box=leaf.in_units(sighting.placement.box),
            unit=leaf.page.unit,
            confidence=0.0 if sighting.flaw else verifier.confidence(distance),
            distance=max(distance, 0),
            measures=sighting.measures,
        )

    def _hold(self, references: tuple[Reference, ...]) -> None:
        self.references = references
        self.senders = tuple(dict.fromkeys(reference.sender for reference in references))
        self.index = Index(references, self.fitted.vocabulary) if references else None
        if references:
            self.sample = references[0].prepared.frame

    def _has_strange_head(self, leaf: Leaf, known: list[Placement]) -> bool:
        """Whether a logo heads the page that is none of those `known`, which come best first."""
        senders = [p for p in known if not self.settings.ignores(p.reference.sender)]
        # A stamp can be put on any way up, so only a sender's logo says which way the page lies.
        upright = senders[0].to_sheet if senders else None
        if any(depth(placement.box, leaf.sheet, upright) < FOOT for placement in senders):
            return False
        return any(
            not any(box.shared_area(placement.box) for placement in known)
            for box in letterheads(self.cascade, leaf, upright)
        )

    def _head(self, findings: Findings, sightings: list[Sighting], leaf: Leaf) -> str | None:
        """Whose letterhead the page has. A logo lower down may be a bank's or a partner's."""
        if findings.strange_pages:
            return STRANGER
        sender = decide(findings, self.settings).sender
        own = (s.placement for s in sightings if s.placement.reference.sender == sender)
        return sender if any(depth(p.box, leaf.sheet, p.to_sheet) < FOOT for p in own) else None

    def _may_open_a_letter(self, findings: Findings, sightings: list[Sighting], leaf: Leaf) -> bool:
        pairs = zip(findings.candidates, sightings, strict=True)
        known = [s.placement.box for c, s in pairs if c.confidence >= ACCEPTED]
        marks = letterheads(self.cascade, leaf, None, FAINTEST)
        return any(not any(box.shared_area(other) for other in known) for box in marks)
