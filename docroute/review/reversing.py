"""Undoing at the desk."""

from docroute.errors import DeskError
from docroute.review.deeds import Deed
from docroute.review.desk import Desk, Done
from docroute.routing.ledger.entry import Entry
from docroute.routing.ledger.ledger import Filter, Ledger
from docroute.routing.outcome import ROUTED
from docroute.routing.report import ERROR, STAYS
from docroute.routing.undo import undo

MOST_NOTES = 5


def undo_action(desk: Desk, run: int, with_later: bool | None) -> Done:
    """`with_later` takes back what has since been filed by a logo that the action added.

    If there is any such document, it must be said either way.
    """
    with desk.changing() as ledger:
        if not (deed := Deed.of_run(ledger, run)):
            raise DeskError("not-found", f"there is no action number {run}")
        if deed.is_undone:
            raise DeskError("dealt-with", "that has already been undone")
        own = list(ledger.entries(Filter(run=run, can_be_undone=True)))
        later = [] if with_later is False else _filed_since(deed, ledger)
        if later and with_later is None:
            have = "document has" if len(later) == 1 else "documents have"
            raise DeskError(
                "has-later", f"{len(later):,} more {have} been filed by this logo since"
            )
        # The logo goes first, or a watcher could go on filing by it meanwhile.
        notes = list(deed.revert(ledger, desk.setup.file))
        reports = undo(own + later, ledger, desk.setup.file, to_wait_again=True)
        faults = [report.message or "" for report in reports if report.outcome == ERROR]
        deed.is_undone = not faults
        deed.save(ledger)
    also = f", with {len(later):,} filed since" if later else ""
    message = f"{'Not all could be undone' if faults else 'Undone'}{also}: {deed.summary}"
    return Done(message, notes=(*notes, *faults[:MOST_NOTES]))


def undo_delivery(desk: Desk, number: int) -> Done:
    with desk.changing() as ledger:
        entry = desk.entry(number, ledger)
        (report,) = undo([entry], ledger, desk.setup.file, to_wait_again=True)
    if report.outcome in (ERROR, STAYS):
        raise DeskError("dealt-with", f"{entry.origin.name} cannot be taken back: {report.message}")
    return Done(f"Took {entry.origin.name} back")


def _filed_since(deed: Deed, ledger: Ledger) -> list[Entry]:
    return [
        entry
        for edit in deed.edits
        if edit.kind == "added"
        for entry in ledger.entries(Filter(after=deed.after, picture=edit.what, can_be_undone=True))
        if entry.outcome in ROUTED
    ]
