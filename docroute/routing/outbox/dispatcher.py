"""Working through the outbox, with a thread for each destination, so that none holds up another."""

import hashlib
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from filelock import FileLock, Timeout

from docroute.errors import LedgerError
from docroute.routing.ledger.dispatch import Dispatch, State
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.outbox.attempt import attempt, pause
from docroute.routing.outbox.outbox import Outbox
from docroute.routing.rules.file import RuleFile

LOOK_SECONDS = 0.1  # between looks while a command waits for the outbox to empty
PATIENCE_SECONDS = 300  # of such a command, while nothing is completed
CLOSING_SECONDS = 5  # for attempts that are under way

log = logging.getLogger("docroute")


@dataclass
class Lane:
    """One destination. While it is failing, it rests between attempts whatever is due."""

    thread: threading.Thread | None = None
    failures: int = 0
    rests_until: float = 0.0
    complaint: str | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self.thread and self.thread.is_alive())


class Dispatcher:
    """Processes that share a ledger take turns at each destination."""

    def __init__(self, *, with_refused: bool = False) -> None:
        """The first `stir` makes all due that was not refused, or even that."""
        self._with_refused, self._lanes = with_refused, dict[str, Lane]()
        self._file: RuleFile | None = None
        self._is_closed, self._last_done = False, time.monotonic()

    def stir(self, ledger: Ledger, file: RuleFile) -> None:
        """Set going what is due. An edit of the rule file may have mended anything."""
        outbox = Outbox(ledger)
        if file is not self._file:
            outbox.hasten(with_refused=self._with_refused or self._file is not None)
            self._file = file
            for lane in self._lanes.values():
                lane.rests_until = 0
            with suppress(OSError):
                outbox.clear()
        for name in outbox.due_destinations():
            lane = self._lanes.setdefault(name, Lane())
            if not (lane.is_busy or time.time() < lane.rests_until):
                lane.thread = threading.Thread(target=self._work, args=[name, lane], daemon=True)
                lane.thread.start()

    def drain(
        self, ledger: Ledger, file: RuleFile, is_stopped: Callable[[], bool] = bool
    ) -> list[Dispatch]:
        """Wait for all that can be sent now. Returns what is left."""
        outbox, self._last_done = Outbox(ledger), time.monotonic()
        while not is_stopped() and time.monotonic() < self._last_done + PATIENCE_SECONDS:
            self.stir(ledger, file)
            pending = [d.destination for d, _ in outbox.tally() if d.state is State.PENDING]
            lanes = (self._lanes.get(name, Lane()) for name in pending + outbox.due_destinations())
            if all(lane.failures for lane in lanes) and not self._threads():
                break
            time.sleep(LOOK_SECONDS)
        if left := outbox.waiting():
            log.warning("not sent yet: %d; see `docroute outbox`", len(left))
        return left

    def close(self) -> None:
        self._is_closed, deadline = True, time.monotonic() + CLOSING_SECONDS
        for thread in self._threads():
            thread.join(max(deadline - time.monotonic(), 0))

    def _threads(self) -> list[threading.Thread]:
        return [lane.thread for lane in self._lanes.values() if lane.thread and lane.is_busy]

    def _work(self, name: str, lane: Lane) -> None:
        try:
            with suppress(Timeout), self._turn_at(name) as outbox:
                while not self._is_closed and (dispatch := outbox.next_for(name)):
                    assert self._file
                    self._note(attempt(dispatch, outbox, self._file), lane)
                    if lane.failures:
                        return
        except (LedgerError, OSError) as error:
            self._rest(name, lane, str(error), 0)

    @contextmanager
    def _turn_at(self, name: str) -> Iterator[Outbox]:
        assert self._file
        key = hashlib.sha256(name.encode()).hexdigest()[:16]
        with (
            Ledger(self._file) as ledger,
            FileLock(ledger.state / f"destination-{key}.lock", timeout=0),
        ):
            yield Outbox(ledger)

    def _note(self, dispatch: Dispatch, lane: Lane) -> None:
        name, message = dispatch.destination, dispatch.message
        if dispatch.state is State.FAILING:
            self._rest(name, lane, message, dispatch.due)
            return
        lane.failures, lane.complaint = 0, None
        if dispatch.state is State.DONE:
            self._last_done = time.monotonic()
            log.info("sent %s to %s: %s", dispatch.name, name, message)
        elif dispatch.state is State.REFUSED:
            log.warning("%s cannot be sent to %s: %s", dispatch.name, name, message)

    def _rest(self, name: str, lane: Lane, complaint: str | None, until: float) -> None:
        lane.failures += 1
        lane.rests_until = max(time.time() + pause(State.FAILING, lane.failures), until)
        if complaint != lane.complaint:
            log.warning("documents for %s wait: %s", name, complaint)
        lane.complaint = complaint
