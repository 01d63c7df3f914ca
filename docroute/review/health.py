"""Whether the mail is flowing."""

from docroute.review.desk import Desk
from docroute.routing.inbox.status import InboxStatus
from docroute.routing.outbox.status import statuses


def inboxes_of(desk: Desk) -> list[InboxStatus]:
    """The desk has its own count of what is in review, so those folders are not listed."""
    with desk.reading() as ledger:
        return statuses(desk.setup.file, ledger, with_review=False)


def problems_of(desk: Desk) -> list[str]:
    shown = desk.setup.file.shown
    found = [f"{shown(each.inbox)}: {p}" for each in inboxes_of(desk) for p in each.problems]
    return found or desk.crew.problems
