"""Taking deliveries back. Nothing is deleted but a copy whose original is still in its place."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from docroute.companions import list_metadata_paths
from docroute.errors import DeliveryError
from docroute.presence import exists
from docroute.routing.delivery.access import access_of
from docroute.routing.delivery.courier import Courier, wait_for_all
from docroute.routing.delivery.disk import holds
from docroute.routing.delivery.packing import as_found, name_companions, puts_for
from docroute.routing.delivery.share_transfers import PendingDelivery
from docroute.routing.delivery.shares import Shares
from docroute.routing.delivery.transfer import Take, Transfer
from docroute.routing.holds import INCOMPLETE
from docroute.routing.ledger.entry import Action, Entry, Role
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.outcome import ROUTED, WAITING, Outcome
from docroute.routing.report import ERROR, STAYS, Report
from docroute.routing.router import BATCH
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.plan import Place, Plan
from docroute.routing.share_access import call_on_shares

_REPLACED = "it has been undone or routed again since; see its history"


def undo(
    entries: Iterable[Entry], ledger: Ledger, file: RuleFile, *, to_wait_again: bool = False
) -> Iterator[Report]:
    """With `to_wait_again`, a document that came from review returns to the folder that it left."""
    courier, left = Courier(ledger), iter(entries)
    while batch := list(islice(left, BATCH)):
        with courier.turn() as shares:
            batch = [now for entry in batch if (now := ledger.entry(entry.id))]
        reversals = [
            _reversal(entry, file, shares, _earlier_wait(entry, ledger) if to_wait_again else None)
            for entry in batch
        ]
        yield from _execute_reversals(batch, reversals, ledger, courier)


def take_back_incomplete(entry: Entry, ledger: Ledger, file: RuleFile, courier: Courier) -> Report:
    """Move the document of `entry` to undone/ as an incomplete copy, even from review."""
    reversal = _reversal(entry, file, Shares(ledger), is_incomplete=True)
    return next(_execute_reversals([entry], [reversal], ledger, courier))


def _execute_reversals(
    entries: list[Entry], reversals: list[Transfer | Report], ledger: Ledger, courier: Courier
) -> Iterator[Report]:
    def start_reversals(
        indexes: list[int],
    ) -> dict[int, Report | Entry | DeliveryError | PendingDelivery]:
        reports: dict[int, Report] = {}
        transfers: dict[int, Transfer] = {}
        with courier.turn() as shares:
            for index in indexes:
                # Another command may have replaced the entry while its files were read.
                now = ledger.entry(entries[index].id)
                if isinstance(reversal := reversals[index], Report):
                    reports[index] = reversal
                elif now and now.is_current and now.files == entries[index].files:
                    transfers[index] = reversal
                else:
                    reports[index] = _left(entries[index], ERROR, _REPLACED)
            started = courier.start_transfers([*transfers.values()], shares)
        return reports | dict(zip(transfers, started, strict=True))

    for entry, answer in zip(entries, wait_for_all(len(entries), start_reversals), strict=True):
        if isinstance(answer, DeliveryError):
            yield _left(entry, ERROR, str(answer))
        else:
            yield Report.of(answer) if isinstance(answer, Entry) else answer


def preview(entries: Iterable[Entry], ledger: Ledger, file: RuleFile) -> Iterator[Report]:
    """What `undo` would do."""
    shares = Shares(ledger)
    for entry in entries:
        reversal = _reversal(entry, file, shares)
        yield Report.of(reversal.outcome()) if isinstance(reversal, Transfer) else reversal


def _earlier_wait(entry: Entry, ledger: Ledger) -> Entry | None:
    earlier = ledger.entry(entry.previous) if entry.action.is_from_review else None
    return earlier if earlier and earlier.outcome in WAITING else None


def _reversal(
    entry: Entry,
    file: RuleFile,
    shares: Shares,
    wait: Entry | None = None,
    *,
    is_incomplete: bool = False,
) -> Transfer | Report:
    if not entry.is_current or (entry.action is Action.UNDO and not is_incomplete):
        return _left(entry, ERROR, _REPLACED)
    is_in_review = entry.action in (Action.WATCH, Action.RETRY) and entry.outcome not in ROUTED
    if is_in_review and not is_incomplete:
        return _left(entry, STAYS, "it was not filed, and is waiting for review")
    if entry.stored_by and not entry.target:
        return _left(entry, ERROR, f"it is now only in {entry.stored_by[0]}; remove it there")
    try:
        reason = INCOMPLETE if is_incomplete else Outcome.UNDONE
        plan, message = _way_to_wait(wait, file) if wait else _way_back(entry, file, reason)
        takes = _unchanged(entry, file, shares, is_needed=plan is not None)
        access = call_on_shares([takes[0].path], access_of, takes[0].path) if takes else None
    except DeliveryError as error:
        return _left(entry, ERROR, str(error))
    except OSError as error:
        return _left(entry, ERROR, f"cannot read {error.filename}: {error.strerror}")
    undone = replace(
        wait or entry,
        id=None,
        is_current=True,
        sha256=entry.sha256,
        action=Action.UNDO,
        outcome=wait.outcome if wait else Outcome.UNDONE,
        source=entry.target or entry.source,
        reason=wait.reason if wait else reason,
        message="; ".join([message, *list_irreversible_sends(entry)]),
        previous=entry.id,
        access=access,
        files=(),
        dispatches=(),
    )
    roles = {each.path: each.role for each in entry.files if each.role.is_companion}
    files = [(roles[take.path], take) for take in takes if take.path in roles]
    puts = puts_for(plan, takes[0], name_companions(files, takes[0].path, plan)) if plan else []
    if puts and puts[0].folder == entry.source.parent and entry.action is Action.MOVE:
        puts[0].parts[:] = [replace(part, access=entry.access) for part in puts[0].parts]
    return Transfer(undone, takes, puts)


def list_irreversible_sends(entry: Entry) -> Iterator[str]:
    """Yield a remark on each destination that has, or may have, the document of `entry`."""
    for each in entry.dispatches:
        if each in entry.stored_by:
            yield f"it stays in {each}"
        elif each.stores and each.notes != "{}":
            yield f"it may have reached {each.destination}"


def _unchanged(entry: Entry, file: RuleFile, shares: Shares, *, is_needed: bool) -> list[Take]:
    """The entry's files, the document first. Only a document that is needed must be there."""
    takes = []
    for each in entry.files:
        shown = file.shown(each.path)
        if absence := shares.absence(each.path.parent):
            raise DeliveryError(absence)
        found = call_on_shares([each.path], as_found, [each.path])
        if is_needed and not found and each.role is Role.DOCUMENT:
            raise DeliveryError(f"{shown} is no longer there")
        if found and found[0].sha256 != each.sha256 and each.role is not Role.NOTE:
            raise DeliveryError(f"{shown} has changed since it was delivered; move it yourself")
        takes += found
    return takes


def _way_back(entry: Entry, file: RuleFile, reason: str) -> tuple[Plan | None, str]:
    """A watched document must not return to its inbox, where it would be filed again at once."""
    source = entry.source
    paths = [source, *entry.documents]
    if entry.action is Action.COPY and call_on_shares(paths, _has_originals, entry):
        return None, f"it was a copy of {file.shown(source)}"
    message = f"it had been delivered as {file.shown(entry.target or source)}"
    if reason == INCOMPLETE:
        message = f"its scanner wrote more after this much was read; {message}"
    elif entry.action is Action.MOVE and not file.bar_on(source):
        place = Place(source.parent, source.parent)
        return Plan(Outcome.UNDONE, (place,), source.stem, source.suffix), message
    why = (reason, message)
    return Plan.held(entry.origin.name, _review(entry, file), Outcome.UNDONE, why), message


def _way_to_wait(wait: Entry, file: RuleFile) -> tuple[Plan, str]:
    why = (wait.reason, wait.message)
    return Plan.held(wait.origin.name, _review(wait, file), wait.outcome, why), wait.message or ""


def _has_originals(entry: Entry) -> bool:
    """An original that has become a link to its copy is none."""
    copies = [file for file in entry.files if file.role not in (Role.NOTE, Role.PART)]
    for copy in copies:
        names = list_metadata_paths(str(entry.source)) if copy.role.is_companion else [entry.source]
        originals = [
            path for path in map(Path, names) if exists(path) and holds(path.resolve(), copy.sha256)
        ]
        if not originals or (exists(copy.path) and any(map(copy.path.samefile, originals))):
            return False
    return True


def _review(entry: Entry, file: RuleFile) -> Path:
    inbox = next((each for each in file.rules.inbox if each.path == entry.inbox), None)
    return file.review(inbox) if inbox or file.bar_on(entry.review) else entry.review


def _left(entry: Entry, outcome: str, why: str) -> Report:
    return Report(entry.target or entry.source, outcome, why, entry.sender, id=entry.id)
