"""One try at one dispatch."""

import json
import os
import time
from dataclasses import replace
from functools import partial

from docroute.errors import DocrouteError, LedgerError, PendingError, RefusedError
from docroute.routing.delivery.disk import holds
from docroute.routing.ledger.dispatch import Dispatch, State
from docroute.routing.outbox.destination import Destination, Parcel
from docroute.routing.outbox.kinds import destination_from
from docroute.routing.outbox.outbox import Outbox
from docroute.routing.rules.file import RuleFile

# The first pause and the longest, in seconds. Each is twice the one before.
PAUSES = {State.PENDING: (0.25, 15), State.FAILING: (1, 30), State.REFUSED: (600, 86_400)}
LONGEST_ASKED_SECONDS = 3_600  # of a pause that a destination asks for
MOST_LETTERS = 400  # of a message


def pause(state: State, attempts: int) -> float:
    first, longest = PAUSES[state]
    return float(min(first * 2 ** min(attempts - 1, 30), longest))


def attempt(dispatch: Dispatch, outbox: Outbox, file: RuleFile) -> Dispatch:
    """Returns it as it now stands in the ledger."""
    destination = None
    try:
        destination = _destination(dispatch, file)
        receipt = destination.deliver(_parcel(dispatch, outbox, file))
        if destination.stores and not (isinstance(receipt, str) and receipt):
            raise RefusedError(f"it gave {receipt!r} and no receipt, so the file is kept")
    except LedgerError:
        raise
    except Exception as error:  # It may be another package's code.
        text = str(error) if isinstance(error, DocrouteError | OSError) else repr(error)
        outbox.postpone(later := _postponed(dispatch, error, _harmless(text, destination)))
        return later
    outbox.finish(dispatch, receipt := _harmless(str(receipt or State.DONE), destination))
    return replace(dispatch, state=State.DONE, message=receipt)


def _destination(dispatch: Dispatch, file: RuleFile) -> Destination:
    if not (table := file.rules.destinations.get(dispatch.destination)):
        raise DocrouteError("the rule file no longer has this destination")
    destination = destination_from(table.model_dump(), json.loads(dispatch.options), file.home)
    if destination.stores != dispatch.stores:  # A webhook's answer must never remove a file.
        raise DocrouteError("its type has changed since this document was filed")
    return destination


def _parcel(dispatch: Dispatch, outbox: Outbox, file: RuleFile) -> Parcel:
    entry, path = outbox.entry_of(dispatch), dispatch.parcel
    if dispatch.stores and not (path and holds(path, entry.sha256)):
        raise RefusedError(f"{file.shown(path or file.rules.outbox)} has been changed or removed")
    return Parcel(
        id=dispatch.id,
        name=dispatch.name,
        path=path,
        sha256=entry.sha256,
        page_count=entry.page_count,
        sender=entry.sender,
        confidence=entry.confidence,
        original_name=entry.origin.name,
        received=entry.received,
        filed=tuple(each for each in entry.documents if each != path),
        receipts={each.destination: each.message or "" for each in entry.stored_by},
        notes=json.loads(dispatch.notes),
        remember=partial(outbox.remember, dispatch),
    )


def _postponed(dispatch: Dispatch, error: Exception, message: str) -> Dispatch:
    states = {PendingError: State.PENDING, RefusedError: State.REFUSED}
    state = next((s for kind, s in states.items() if isinstance(error, kind)), State.FAILING)
    attempts = dispatch.attempts + 1 if state is dispatch.state else 1
    asked = min(getattr(error, "retry_after", 0), LONGEST_ASKED_SECONDS)
    due = time.time() + max(pause(state, attempts), asked)
    return replace(dispatch, state=state, message=message, attempts=attempts, due=due)


def _harmless(text: str, destination: Destination | None) -> str:
    """On one line, and without the value of any variable that a setting names."""
    for variable in destination.variables if destination else ():
        if value := os.environ.get(variable, "").strip():
            for form in (value, repr(value)[1:-1], repr(os.fsencode(value))[2:-1]):
                text = text.replace(form, f"<{variable}>")
    return " ".join(text.split())[:MOST_LETTERS]
