"""Whether documents are getting through to their destinations."""

from datetime import datetime

from docroute.routing.inbox.health import Waiting
from docroute.routing.inbox.status import LONG_WAIT_SECONDS, InboxStatus, status_of
from docroute.routing.ledger.dispatch import State
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.outbox.outbox import Outbox
from docroute.routing.rules.file import RuleFile

MOST_NAMED = 20


def statuses(file: RuleFile, ledger: Ledger, *, with_review: bool = True) -> list[InboxStatus]:
    """Each inbox's, and the outbox's if it is in use."""
    inboxes = [
        status_of(inbox, file, ledger, with_review=with_review) for inbox in file.rules.inbox
    ]
    outbox = Outbox(ledger)
    if not (tally := outbox.tally()) and not file.rules.destinations:
        return inboxes
    problems = []
    for dispatch, count in tally:
        if dispatch.state is State.FAILING:
            problems.append(f"documents for {dispatch.destination} wait: {dispatch.message}")
        elif dispatch.state is State.REFUSED:
            which = dispatch.name + (f" and {count - 1} more" if count > 1 else "")
            problems.append(f"{which} cannot be sent to {dispatch.destination}: {dispatch.message}")
    now = datetime.now().astimezone()
    oldest = [
        Waiting(d.name, f"{d.state} for {d.destination}", outbox.entry_of(d).time or now)
        for d in outbox.waiting(MOST_NAMED)
    ]
    if oldest and not problems and (now - oldest[0].since).total_seconds() > LONG_WAIT_SECONDS:
        problems.append(f"{oldest[0].path} has been {oldest[0].why} for over an hour")
    is_watched, count = any(each.is_watched for each in inboxes), sum(n for _, n in tally)
    return [*inboxes, InboxStatus(file.rules.outbox, is_watched, count, oldest, {}, {}, problems)]
