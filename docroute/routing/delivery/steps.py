"""What is done to the files of one transfer in each phase. Any step can be cut off and redone."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from docroute.errors import SourceBusyError, SourceChangedError
from docroute.presence import is_taken
from docroute.routing.delivery.access import restore_access
from docroute.routing.delivery.directories import SourceAccess, TargetDirectories
from docroute.routing.delivery.disk import (
    digest,
    flush,
    holds,
    is_open_for_writing,
    rename_exclusive,
)
from docroute.routing.delivery.drafts import write_draft
from docroute.routing.delivery.naming import free_number
from docroute.routing.delivery.shares import Shares
from docroute.routing.delivery.transfer import (
    Put,
    Take,
    Transfer,
    list_retained_paths,
    numbered_name,
)
from docroute.routing.ledger.entry import Action
from docroute.routing.mounts import is_network
from docroute.routing.rules.templates import safe_name
from docroute.routing.stamp import Stamp


def prepare(transfer: Transfer, shares: Shares, directories: TargetDirectories) -> None:
    """All that can be checked or done before there is an intent to record."""
    for take in transfer.takes:
        shares.require(take.path.parent)
        if Stamp.at(take.path) != take.stamp:
            raise SourceChangedError(take.path)
        _require_closed(take.path, shares)
    for put in transfer.puts:
        shares.require(put.folder)
        shares.require_base(put.base)
        source = SourceAccess.read_permissions(
            transfer.entry.source, put.folder, is_from_inbox=transfer.entry.action is Action.WATCH
        )
        put.access_limit = directories.create_directory(put.folder, put.base, source)


def stage(transfer: Transfer, shares: Shares) -> None:
    """Write the drafts, then claim the sources and check that they are what was examined."""
    # Through a link, a scanner's late writes would reach the destination unexamined.
    linkable = set() if transfer.retain_seconds else {take.path for take in transfer.takes}
    for put in transfer.puts:
        # On an SMB share, Windows would go on applying the inbox's access list to a link.
        may_link = put is transfer.puts[0] and not is_network(shares.mounts.kind(put.folder))
        for part, draft in transfer.drafts(put):
            is_linked = may_link and part.source in linkable
            write_draft(part, part.source, draft, put.access_limit, may_link=is_linked)
        _mark(transfer.marker(put))
    for take in transfer.takes:
        take.path.rename(transfer.claim(take))
        # If a sync tool removes the claim, the drafts are all there is, and they must go on.
        with suppress(FileNotFoundError):
            _require_closed(transfer.claim(take), shares)  # No scanner can open it after this.
            if digest(transfer.claim(take)) != take.sha256:
                raise SourceChangedError(take.path)


def has_only_drafts(transfer: Transfer, shares: Shares) -> bool:
    """Whether the document has gone from where it was, as with a deleted inbox, and is drafted."""
    for take in transfer.takes[:1]:
        shares.require(take.path.parent)
        if not (is_taken(take.path) or is_taken(transfer.claim(take))):
            for put in transfer.puts:
                shares.require(put.folder)
            return bool(transfer.puts) and all(is_taken(transfer.marker(p)) for p in transfer.puts)
    return False


def restore_drafts(transfer: Transfer, shares: Shares, directories: TargetDirectories) -> None:
    """After a crash, leave a draft for each file that has not been published, and for no other."""
    claims = {take.path: transfer.claim(take) for take in transfer.takes}
    for put in transfer.puts:
        shares.require(put.folder)
        is_marked = is_taken(transfer.marker(put))
        for part, draft in transfer.drafts(put):
            if holds(put.target(part), part.sha256):
                _remove(draft)
            elif not is_marked and not is_taken(draft):
                source = part.source and claims.get(part.source, part.source)
                if source:
                    shares.require(source.parent)
                    if not is_taken(source):
                        raise SourceChangedError(part.source)
                access = SourceAccess(transfer.entry.source, put.access_limit, put.access_limit)
                directories.create_directory(put.folder, put.base, access)
                _remove(transfer.scratch(put))
                write_draft(part, source, transfer.scratch(put), put.access_limit, may_link=False)
                transfer.scratch(put).rename(draft)
        if not is_marked:
            flush(put.folder)
            _mark(transfer.marker(put))
            flush(put.folder)


def publish(transfer: Transfer, renumber: Callable[[Put], None], *, is_resumed: bool) -> None:
    """Give the drafts their names. `renumber` chooses and records another if one has been taken."""
    for put in transfer.puts:
        while not _published(transfer, put, is_resumed):
            renumber(put)


def can_turn_back(transfer: Transfer) -> bool:
    """Whether nothing has been published, and all that was taken is there to be put back."""
    drafts = [draft for put in transfer.puts for _, draft in transfer.drafts(put)]
    return all(map(os.path.lexists, [*drafts, *map(transfer.claim, transfer.takes)]))


def rests_on_drafts(transfer: Transfer) -> bool:
    """Whether a draft is left though the claim is not, so that abandoning it could lose it."""
    drafts = (draft for put in transfer.puts for _, draft in transfer.drafts(put))
    claims = map(transfer.claim, transfer.takes[:1])
    return any(map(os.path.lexists, drafts)) and not all(map(os.path.lexists, claims))


def release(transfer: Transfer, shares: Shares, state_directory: Path) -> None:
    """Retain or remove the claims. One that has changed and is not retained gets its name back."""
    for take in transfer.takes:
        shares.require(take.path.parent)
        claim = transfer.claim(take)
        if not is_taken(claim):
            continue
        if transfer.retain_seconds and take is transfer.takes[0]:
            private_path, hidden_path = list_retained_paths(
                transfer.token, take.path, state_directory
            )
            try:
                private_path.parent.mkdir(0o700, exist_ok=True)
                _move_claim(claim, private_path)
            except OSError:  # The inbox is on another file system.
                claim.rename(hidden_path)
        else:
            status = claim.lstat()
            is_delivered = status.st_nlink > 1 or take.stamp.has_content_of(status)
            if is_delivered or holds(claim, take.sha256):
                claim.unlink()
            else:
                _put_back(transfer, [take])


def put_back(transfer: Transfer, shares: Shares) -> None:
    for take in transfer.takes:
        shares.require(take.path.parent)
    # A linked draft has given the document the access of its destination.
    for first in (take for take in transfer.takes if take.path == transfer.entry.source):
        is_claimed = is_taken(transfer.claim(first))
        if is_claimed or Stamp.at(first.path) == first.stamp:
            restore_access(
                transfer.claim(first) if is_claimed else first.path, transfer.entry.access
            )
    _put_back(transfer, [take for take in transfer.takes if is_taken(transfer.claim(take))])


def sweep(transfer: Transfer, shares: Shares) -> None:
    for put in transfer.puts:
        shares.require(put.folder)
        drafts = (draft for _, draft in transfer.drafts(put))
        for path in (transfer.marker(put), transfer.scratch(put), *drafts):
            _remove(path)


def _move_claim(claim: Path, target: Path) -> None:
    """Prefer a link: watchdog delays all events for 0.5 s after a rename out of an inbox."""
    try:
        with suppress(FileExistsError):  # An interrupted attempt made it.
            os.link(claim, target)
    except OSError:
        claim.rename(target)
    else:
        claim.unlink()


def _mark(marker: Path) -> None:
    """It is made older than any draft, so that a clean-up by age takes it too."""
    marker.open("xb").close()
    with suppress(OSError):
        os.utime(marker, (0, 0))


def _require_closed(path: Path, shares: Shares) -> None:
    # A share refuses a lease for reasons of its own.
    if not is_network(shares.mounts.kind(path)) and is_open_for_writing(path):
        raise SourceBusyError("another program has it open for writing")


def _published(transfer: Transfer, put: Put, is_resumed: bool) -> bool:
    """The document comes last, so that whoever sees it also finds its companions."""
    drafts = list(transfer.drafts(put))
    try:
        for part, draft in reversed(drafts):
            if not is_resumed or is_taken(draft):
                rename_exclusive(draft, put.target(part))
    except FileNotFoundError:
        _remove(transfer.marker(put))  # Somebody has removed the draft, so it must be made again.
        raise
    except FileExistsError:
        for part, draft in drafts:
            if not is_taken(draft) and holds(put.target(part), part.sha256):
                put.target(part).rename(draft)
        return False
    return True


def _put_back(transfer: Transfer, takes: list[Take]) -> None:
    """If a new file has taken one of the names meanwhile, they all get the same number."""

    def named(take: Take, number: int) -> Path:
        name, stem = take.path.name, transfer.takes[0].path.stem
        stem = stem if name.startswith(stem) else take.path.stem
        numbered = numbered_name(safe_name(stem), number, name.removeprefix(stem))
        return take.path.with_name(numbered) if number > 1 else take.path

    for take in takes:
        if is_taken(take.path) and take.path.samefile(transfer.claim(take)):
            transfer.claim(take).unlink()
    takes = [take for take in takes if is_taken(transfer.claim(take))]
    number = free_number(lambda number: not any(is_taken(named(take, number)) for take in takes))
    for take in reversed(takes):
        rename_exclusive(transfer.claim(take), named(take, number))


def _remove(path: Path) -> None:
    if os.path.lexists(path):
        path.unlink()
