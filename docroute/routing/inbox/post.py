"""One watched inbox: its lock, its events, its files, and what is wrong with it."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path

from docroute.errors import DeliveryError, WorkspaceError
from docroute.routing.delivery.shares import Shares
from docroute.routing.delivery.transfer import get_retained_token
from docroute.routing.inbox.events import Events
from docroute.routing.inbox.health import Health, Pulse, Waiting
from docroute.routing.inbox.intake import Intake
from docroute.routing.inbox.lock import InboxLock
from docroute.routing.ledger.retained import RetainedSources
from docroute.routing.share_access import call_on_shares
from docroute.routing.stamp import Stamp

MOST_NAMED = 20  # files named in a health report


class Post:
    """Raises `WorkspaceError` if another process has the inbox."""

    def __init__(self, intake: Intake, wake: Callable[[], None]) -> None:
        self.intake, self._wake = intake, wake
        inbox, file = intake.inbox, intake.file
        self._pulse = Pulse(inbox.path, file.rules.state)
        self._rival: str | None = None
        self._absence: str | None = None
        self._strays: list[str] = []
        with ExitStack() as stack:
            self._lock = stack.enter_context(InboxLock(inbox.path, file.rules.state))
            self._events = stack.enter_context(Events(inbox.path, self._stir))
            self._held = stack.pop_all()

    def close(self) -> None:
        for arrival in list(self.intake.arrivals.values()):
            self.intake.forget(arrival)
        self._held.close()

    @property
    def is_ours(self) -> bool:
        return self._rival is None

    @property
    def problems(self) -> list[str]:
        faults = (arrival.fault for arrival in self.intake.arrivals.values())
        strays = (
            f"{path} is a document from a delivery that the ledger does not know; "
            "rename it to have it routed"
            for path in self._strays
        )
        listed = [self._absence] if self._absence else self.intake.listing.problems
        return list(dict.fromkeys(filter(None, [self._rival, *listed, *strays, *faults])))

    def look(self) -> None:
        """List the inbox, which may have been deleted and made again."""
        try:
            self._lock.renew()
            self._rival = None
        except WorkspaceError as error:
            self._rival = str(error)
        self._events.renew()
        self.intake.refresh()

    def audit(self, shares: Shares, known_claims: set[Path], retained: RetainedSources) -> None:
        """Is its share mounted, and does the ledger account for every hidden document in it?"""
        try:
            shares.require(self.intake.inbox.path)
            self._absence = None
        except DeliveryError as error:
            self._absence = str(error)
        listing = self.intake.listing
        strays = [path for path in listing.claims if Path(path) not in known_claims]
        for path in listing.retained:
            if not retained.confirm_directory(get_retained_token(path), Path(path).parent):
                strays.append(path)
        with suppress(DeliveryError):
            self._strays = [p for p in strays if call_on_shares([Path(p)], Stamp.at, p)]

    def report(self, problems: list[str]) -> None:
        intake = self.intake
        oldest = sorted(intake.arrivals.values(), key=lambda arrival: arrival.received)
        waiting = [Waiting(intake.shown(a.path), a.why, a.received) for a in oldest[:MOST_NAMED]]
        ignored = {
            intake.shown(p): w for p, w in islice(intake.listing.ignored.items(), MOST_NAMED)
        }
        self._pulse.beat(Health(len(oldest), waiting, ignored, problems[:MOST_NAMED], time.time()))

    def _stir(self) -> None:
        if not self.intake.is_stirred:
            self.intake.is_stirred = True
            self._wake()
