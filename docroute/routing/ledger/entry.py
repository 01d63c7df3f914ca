"""One line of the ledger: what became of a document, and what decided it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from docroute.routing.ledger.dispatch import Dispatch, State
from docroute.routing.outcome import Outcome


class Action(StrEnum):
    """How the document was handled."""

    WATCH = "watch"  # taken from an inbox
    RETRY = "retry"  # taken from a review folder
    MOVE = "move"  # taken from an archive
    COPY = "copy"  # copied from an archive
    HAND = "hand"  # taken from a review folder, by a person's decision
    UNDO = "undo"

    @property
    def is_from_review(self) -> bool:
        return self in (Action.RETRY, Action.HAND)


class Role(StrEnum):
    DOCUMENT = "document"
    COPY = "copy"
    REGIONS = "regions"
    METADATA = "metadata"
    NOTE = "note"
    PART = "part"

    @property
    def is_companion(self) -> bool:
        return self in (Role.REGIONS, Role.METADATA)


@dataclass(frozen=True)
class File:
    """A file that was written for an entry."""

    role: Role
    path: Path
    sha256: str


@dataclass(frozen=True, kw_only=True)
class Entry:
    """`id`, `run`, `time` and `files` are filled in when it is recorded."""

    id: int | None = None
    run: int | None = None
    time: datetime | None = None
    action: Action
    outcome: Outcome
    source: Path
    access: str | None
    """The owner, group and mode that it had there."""
    origin: Path
    """Where the document first came from. It is kept through retries, as `received` is."""
    received: datetime
    inbox: Path | None
    review: Path
    sha256: str
    page_count: int | None
    status: str
    sender: str | None
    confidence: float
    reason: str | None
    message: str | None
    reference: str | None
    rule: int | None
    rule_text: str | None
    model: str
    previous: int | None = None
    """The entry for the same document that this one replaces."""
    is_current: bool = True
    files: tuple[File, ...] = ()
    dispatches: tuple[Dispatch, ...] = ()
    """Those that store the document read the last of `documents`, which is in the outbox."""

    @property
    def stored_by(self) -> list[Dispatch]:
        return [each for each in self.dispatches if each.stores and each.state is State.DONE]

    @property
    def target(self) -> Path | None:
        return next(iter(self.documents), None)

    @property
    def documents(self) -> list[Path]:
        """The target, then the copies."""
        return [file.path for file in self.files if file.role in (Role.DOCUMENT, Role.COPY)]

    @property
    def why(self) -> str:
        by = "by hand" if self.action is Action.HAND else self.reference
        rule = f"rule {self.rule}" if self.rule else None
        return self.message or ", ".join(filter(None, [by, rule]))

    def places(self, shown: Callable[[Path], str]) -> list[str]:
        """Where it went, in words: its files, then its destinations."""
        return [*map(shown, self.documents), *map(str, self.dispatches)]

    @property
    def copies(self) -> list[Path]:
        return self.documents[1:]
