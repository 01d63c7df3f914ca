"""Is this that sender's logo? The answer comes with a comparison even when it is no."""

from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

from docroute.box import Box
from docroute.detect.leaf import Leaf
from docroute.detect.whole_page import is_whole_page
from docroute.errors import LogoError
from docroute.identify.artwork import artwork_in
from docroute.identify.comparison import closest, laid_on, on_blank_page, turned_onto
from docroute.identify.decision import SAME_PLACE
from docroute.identify.explainer import Explainer, Notes
from docroute.identify.identifier import Identifier
from docroute.identify.index import Index
from docroute.identify.shortlist import shortlist
from docroute.identify.verification import Sighting
from docroute.names import folded, nearest
from docroute.pages.document import Document
from docroute.results import Candidate, Result

MOST_MARKS = 3  # on a page, that the claimed logo is laid on


class Verifier(Explainer):
    """The whole library takes part, so a look-alike's document is not passed as the sender's."""

    def __init__(self, identifier: Identifier, sender: str, **changes: Any) -> None:
        """`changes` are to fields of the model's `Method`."""
        self._sender, model = _enrolled(identifier, sender), identifier.fitted
        # To ask about an ignored sender is to take notice of it.
        others = (name for name in identifier.senders if name != self._sender)
        ignored = frozenset(filter(identifier.settings.ignores, others))
        identifier = identifier.using(ignored=ignored, split=False)
        identifier.fitted = replace(model, method=replace(model.method, **changes))
        super().__init__(identifier)
        self._references = [r for r in identifier.references if r.sender == self._sender]
        self._index = Index(self._references, model.vocabulary)

    def look_closer(self, notes: Notes, leaf: Leaf, document: Document, marks: list[Box]) -> Notes:
        is_alone = document.page_count == 1
        if is_alone and not is_whole_page(leaf.sheet):
            with suppress(LogoError):
                notes = self._as_logo_picture(notes, leaf)
        sightings = self.identifier.sightings(leaf, self._index)
        if marks or not notes.evidence:
            sightings += self._forced(leaf, marks[:MOST_MARKS])
        return self.note(notes, sightings, leaf, is_alone)

    def is_in_question(self, candidate: Candidate) -> bool:
        return candidate.sender == self._sender

    def sender_in_question(self, result: Result) -> str:
        return self._sender

    def _as_logo_picture(self, notes: Notes, leaf: Leaf) -> Notes:
        """A snug crop has no paper round it to judge ink and size by, so it is given a page."""
        blank, box = on_blank_page(artwork_in(leaf.page.grey))
        blank = replace(blank, page=leaf.page, is_one_logo=True)
        sightings = self.identifier.sightings(blank, self.identifier.index)
        return self.note(notes, sightings + self._forced(blank, [box]), blank, alone=True)

    def _forced(self, leaf: Leaf, marks: list[Box]) -> list[Sighting]:
        """The sender's logo against these marks or, with none, against whatever is most like it."""
        method, guesses = self.identifier.fitted.method, []
        for box, reference in product(marks, self._references):
            guesses += [laid_on(reference, box), *turned_onto(reference, box, leaf.sheet, method)]
        guesses += [
            guess
            for guess in shortlist(
                self._index.leads(leaf.sheet, leaf.boxes), self.identifier.fitted.ranker
            )
            if not marks or any(guess.box.overlap(box) > SAME_PLACE for box in marks)
        ]
        return [closest(guesses, leaf.sheet, method)] if guesses else []


def _enrolled(identifier: Identifier, sender: str) -> str:
    """The sender's name as the library spells it."""
    for name in identifier.senders:
        if folded(name) == folded(sender):
            return name
    if folded(sender) in map(folded, identifier.unusable):
        raise LogoError("\n".join([f"no logo of {sender} can be used", *identifier.problems]))
    meant = nearest(sender, identifier.senders)
    advice = f"did you mean {meant!r}?" if meant else "add one with `docroute logos add`"
    raise LogoError(f"{identifier.logos} has no logo of {sender!r}; {advice}")
