"""One file in an inbox, and how long it is given. Time is our own clock's, never the file's."""

import os
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from docroute.results import Reason, Result
from docroute.routing.rules.schema import Inbox
from docroute.routing.stamp import Stamp

GRACE_PERIODS = 12  # quiet periods; a scanner may leave half a file untouched for long
SHORTEST_GRACE_SECONDS = 5
PLACEHOLDER_SECONDS = 60  # some scanners leave an empty file for over half a minute
RETRY_SECONDS = (1, 30)  # the first wait after a fault, and what it doubles up to
LONGEST_WAIT_ONCE_SECONDS = 10  # a single run waits no longer than this for an unfinished file
_MAYBE_UNFINISHED = (Reason.EMPTY, Reason.UNSUPPORTED, Reason.DAMAGED, Reason.BAD_REGIONS)
_MAYBE_CHANCE = (Reason.CRASH, Reason.TIMEOUT)


@dataclass(eq=False, slots=True)
class Arrival:
    """A file that has been unchanged since `since`. A change makes it a new arrival."""

    path: str
    stamp: Stamp
    received: datetime
    since: float
    due: float = 0.0
    why: str = ""
    """What it is waiting for."""
    fault: str | None = None
    """Set if it is waiting for somebody to put something right."""
    faults: int = 0
    has_failed_once: bool = False
    examination: Future[Result] | None = None
    sidecars: tuple[Stamp | None, ...] = ()
    """Its XML files as they were when the examination began."""

    def backdate(self) -> None:
        """A single run has not seen the file age, so it goes by when the file's disk last did."""
        # On Windows, st_ctime is when the file was created, and a copy keeps its old st_mtime.
        with suppress(OSError):
            status = os.lstat(self.path)
            age = time.time() - max(status.st_ctime, status.st_mtime if os.name == "nt" else 0)
            self.since = min(self.since, time.monotonic() - age)

    def grace_left(self, reason: Reason | None, inbox: Inbox) -> float:
        """How much longer a file that cannot be read may still turn out to be unfinished."""
        if reason not in _MAYBE_UNFINISHED:
            return 0
        seconds = inbox.grace_seconds
        if seconds is None:
            least = PLACEHOLDER_SECONDS if reason is Reason.EMPTY else SHORTEST_GRACE_SECONDS
            seconds = max(GRACE_PERIODS * inbox.settle_seconds, least)
        return self.since + seconds - time.monotonic()

    def gets_second_attempt(self, result: Result) -> bool:
        """A worker can die or stall through no fault of the file. Twice, it is the file."""
        if self.has_failed_once or result.reason not in _MAYBE_CHANCE:
            return False
        self.has_failed_once = True
        return True

    def back_off(self) -> float:
        """Count a fault, and return how long to wait."""
        first, longest = RETRY_SECONDS
        self.faults += 1
        return min(first * 2.0 ** min(self.faults - 1, longest), longest)
