"""All that a result rests on besides its document, and which results a change outdates."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from docroute import __version__
from docroute.identify.digests import hash_pictures
from docroute.identify.folder import logo_files
from docroute.names import folded
from docroute.results import Result
from docroute.settings import Settings


@dataclass(frozen=True)
class Basis:
    """`pictures` has each sender's files by name, with their SHA-256."""

    method: str
    pictures: dict[str, dict[str, str]]
    pattern_selection: str = ""
    """What decided which patterns were evaluated. It is empty if all were."""

    @classmethod
    def of(cls, logos: Path, settings: Settings, model: str) -> Basis:
        pictures = hash_pictures(logos, logo_files(logos))
        # An ignored sender is never a candidate, so no result shows whether it took part.
        ignored = {sender: own for sender, own in pictures.items() if settings.ignores(sender)}
        chosen = vars(settings) | {"model": model, "ignored": ignored}
        chosen |= {"patterns": sorted(settings.patterns), "version": __version__}
        del chosen["pattern_selector"], chosen["reports_all_patterns"]
        selector = None if settings.reports_all_patterns else settings.pattern_selector
        selection = json.dumps(selector.serialize_conditions(), default=str) if selector else ""
        return cls(json.dumps(chosen, default=str, sort_keys=True), pictures, selection)

    def changed_since(self, earlier: Basis) -> set[str] | None:
        """The senders whose results no longer hold, or None if no result does.

        A new picture could be on any page. One that was removed or renamed matters only where its
        sender was seen.
        """
        if earlier.pattern_selection not in ("", self.pattern_selection):
            return None
        if self.method != earlier.method or self._digests() - earlier._digests():
            return None
        senders = self.pictures.keys() | earlier.pictures.keys()
        return {s for s in senders if self.pictures.get(s) != earlier.pictures.get(s)}

    def _digests(self) -> Counter[str]:
        return Counter(digest for own in self.pictures.values() for digest in own.values())


def senders_seen(result: Result) -> Iterator[str]:
    yield from (folded(candidate.sender) for candidate in result.candidates)
    for part in result.parts:
        yield from senders_seen(part.result)
