"""What the ledger knows of a document: its own earlier entry, and others with the same bytes."""

from dataclasses import dataclass
from pathlib import Path

from docroute.errors import DeliveryError
from docroute.presence import is_folder
from docroute.routing.delivery.disk import holds
from docroute.routing.delivery.shares import Shares
from docroute.routing.ledger.entry import Action, Entry
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.outcome import ROUTED, Outcome
from docroute.routing.share_access import call_on_shares

# An entry with one of these outcomes counts wherever people have moved its files since.
_FINAL_OUTCOMES = (*ROUTED, Outcome.SPLIT)


@dataclass(frozen=True)
class Kin:
    """A document is known by its bytes."""

    own: Entry | None = None
    """The entry that put this very file where it is."""
    moved: Entry | None = None
    """An entry for the same bytes whose file has left review: somebody has moved it here."""
    first: Entry | None = None
    """The entry of another document with the same bytes, which is filed or in review."""
    done: Entry | None = None
    """The entry of an earlier run that has already dealt with this file of an archive."""


def kin_of(path: Path, sha256: str, action: Action, ledger: Ledger, shares: Shares) -> Kin:
    own, replaced_ids = ledger.at(path), set()
    if action in (Action.COPY, Action.MOVE):
        if own and own.outcome in ROUTED and own.sha256 == sha256:
            return Kin(done=own)
        for entry in ledger.heirs(path, sha256):
            # People move on what is delivered to them. Only a folder that has gone is filled anew.
            if entry.outcome is not Outcome.UNDONE and _has_folder(entry, shares):
                return Kin(done=entry)
            replaced_ids.add(entry.id)
    moved = first = None
    for entry in ledger.originals(sha256):
        if own and entry.id == own.id:
            continue
        is_final = entry.outcome in _FINAL_OUTCOMES and entry.id not in replaced_ids
        if not (is_final or _is_in_place(entry, shares)):
            moved = entry
        elif entry.outcome is not Outcome.UNDONE:
            first = first or entry
    # Other bytes at its place in review are the same document mended, unless they are known.
    if own and own.sha256 != sha256 and (moved or first or not action.is_from_review):
        own = None
    return Kin(own, moved, first)


def _is_in_place(entry: Entry, shares: Shares) -> bool:
    """A document that is out of reach is taken to be there."""
    if not (path := entry.target):
        return False
    try:
        return call_on_shares([path], holds, path, entry.sha256) or bool(
            shares.absence(path.parent)
        )
    except OSError, DeliveryError:
        return True


def _has_folder(entry: Entry, shares: Shares) -> bool:
    if entry.stored_by or not (path := entry.target):
        return bool(entry.stored_by)
    return call_on_shares([path], is_folder, path.parent) or bool(shares.absence(path.parent))
