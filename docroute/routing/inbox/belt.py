"""Settled files on their way: examined by the workers, and delivered in batches meanwhile."""

import logging
import math
import time
from collections.abc import Callable, Iterable
from concurrent.futures import wait
from dataclasses import dataclass, replace
from pathlib import Path

from docroute.batch.pool import Pool
from docroute.errors import (
    DeliveryError,
    DocrouteError,
    LedgerError,
    ShareBusyError,
    SourceBusyError,
    SourceChangedError,
)
from docroute.results import Reason, Result
from docroute.routing.decision import Case, Decider
from docroute.routing.delivery.courier import Courier
from docroute.routing.delivery.share_transfers import PendingDelivery
from docroute.routing.inbox.arrival import LONGEST_WAIT_ONCE_SECONDS, RETRY_SECONDS, Arrival
from docroute.routing.inbox.intake import Intake
from docroute.routing.inbox.retention import Retention
from docroute.routing.ledger.entry import Action, Entry
from docroute.routing.router import BATCH, Routed, route, start_routing
from docroute.routing.splitting import cases_of_parts

GATHER_SECONDS = 0.1  # how long a finished document waits for others to share its flushes
QUEUED_A_WORKER = 32

log = logging.getLogger("docroute")


@dataclass(frozen=True)
class _Delivery:
    """A document to route: `arrival` from `intake`, or a part that was cut from it."""

    arrival: Arrival
    intake: Intake
    case: Case


class Belt:
    """With `once`, a file that meets a fault is left in its inbox instead of being tried again."""

    def __init__(self, pool: Pool, jobs: int, wake: Callable[[], None], *, once: bool) -> None:
        self._pool, self._jobs, self._wake, self._once = pool, jobs, wake, once
        self._aboard: dict[Arrival, Intake] = {}
        self._first_done = math.inf
        self._pending: list[tuple[_Delivery, PendingDelivery]] = []
        self._blocked: dict[Arrival, Intake] = {}
        self._waiting_parts: list[_Delivery] = []

    def __len__(self) -> int:
        return len(self._aboard)

    @property
    def has_room(self) -> bool:
        """Long documents, which take turns with the others, must not use up the room."""
        is_short = self._pool.unstarted < QUEUED_A_WORKER * self._jobs
        return is_short and len(self._done()) < BATCH

    @property
    def next_delivery(self) -> float:
        return self._first_done + GATHER_SECONDS

    def load(self, intakes: Iterable[Intake]) -> None:
        """Take due files from each inbox in turn, so that a flood in one holds up no other."""
        left = list(intakes)
        while left and self.has_room:
            intake = left.pop(0)
            if arrival := intake.take_due():
                left.append(intake)
                self._aboard[arrival] = intake
                if not arrival.examination:
                    arrival.why, arrival.sidecars = "it is being examined", intake.sidecars(arrival)
                    arrival.examination = self._pool.submit(arrival.path)
                    arrival.examination.add_done_callback(lambda _: self._wake())

    def start_over(self, intakes: Iterable[Intake]) -> None:
        """Drop every result, because the logos or the settings have changed."""
        for intake in intakes:
            for arrival in intake.arrivals.values():
                if arrival.examination:
                    arrival.examination.cancel()
                    arrival.examination = None
            intake.reschedule()
        self._aboard.clear()
        self._first_done = math.inf

    def deliver(self, decider: Decider, courier: Courier) -> list[Entry]:
        """Route what has been examined, and return the entries of deliveries that have ended."""
        entries = self.collect_pending()
        ready, retention = self._take_examined(), Retention(decider.ledger, courier)
        for delivery in ready:
            try:
                entries += retention.take_back_superseded(delivery.case, decider.planner.file)
            except (DeliveryError, LedgerError, OSError) as error:
                log.warning("cannot compare %s with the last scan: %s", delivery.case.path, error)
        entries += self._route_deliveries(ready, decider, courier)
        parts, self._waiting_parts = self._waiting_parts, []
        return entries + self._route_deliveries(parts, decider, courier)

    def collect_pending(self, timeout_seconds: float = 0) -> list[Entry]:
        """Return the entries of deliveries on shares that have ended within `timeout_seconds`."""
        done = wait({pending.future for _, pending in self._pending}, timeout_seconds).done
        if not done:
            return []
        ended = [(d, p.wait_for_result()) for d, p in self._pending if p.future in done]
        self._pending = [(d, p) for d, p in self._pending if p.future not in done]
        for arrival, intake in self._blocked.items():
            if arrival not in self._aboard:
                intake.put_off(arrival, 0)
        self._blocked.clear()
        return [
            entry
            for delivery, answer in ended
            if (entry := self._finish_delivery(delivery, answer))
        ]

    def _take_examined(self) -> list[_Delivery]:
        done = self._done()
        self._first_done = min(self._first_done, time.monotonic()) if done else math.inf
        if len(done) < min(len(self), BATCH) and time.monotonic() < self.next_delivery:
            return []
        self._first_done = math.inf
        ready = []
        for arrival in done[:BATCH]:
            intake = self._aboard.pop(arrival)
            self._blocked.pop(arrival, None)
            if intake.follows(arrival) and (result := self._verdict(arrival, intake)):
                path, inbox = Path(arrival.path), intake.inbox
                case = Case(path, arrival.stamp, Action.WATCH, inbox, arrival.received, result)
                ready.append(_Delivery(arrival, intake, case))
        return ready

    def _route_deliveries(
        self, deliveries: list[_Delivery], decider: Decider, courier: Courier
    ) -> list[Entry]:
        cases, entries = [delivery.case for delivery in deliveries], []
        try:
            answers = [*(route if self._once else start_routing)(cases, decider, courier)]
        except (LedgerError, OSError) as error:
            answers = [DeliveryError(str(error))] * len(cases)
        for delivery, answer in zip(deliveries, answers, strict=True):
            if isinstance(answer, PendingDelivery):
                delivery.arrival.why = "it is being delivered to a share"
                self._pending.append((delivery, answer))
                answer.future.add_done_callback(lambda _: self._wake())
            elif entry := self._finish_delivery(delivery, answer):
                entries.append(entry)
        return entries

    def _finish_delivery(self, delivery: _Delivery, answer: Routed) -> Entry | None:
        """Act on the `answer` for `delivery`, and queue the parts if it was a stack."""
        case = delivery.case
        if not case.stack:
            self._conclude(delivery.arrival, delivery.intake, answer)
        elif isinstance(answer, ShareBusyError) and not self._once:
            self._waiting_parts.append(delivery)
        elif isinstance(answer, DeliveryError):
            log.warning("%s waits in review for `docroute route`: %s", case.path, answer)
        if not isinstance(answer, Entry):
            return None
        self._waiting_parts += [replace(delivery, case=p) for p in cases_of_parts(case, answer)]
        return answer

    def _done(self) -> list[Arrival]:
        return [each for each in self._aboard if each.examination and each.examination.done()]

    def _verdict(self, arrival: Arrival, intake: Intake) -> Result | None:
        """The result, unless the file is to be examined again."""
        examination, arrival.examination, arrival.fault = arrival.examination, None, None
        assert examination is not None
        try:
            result = examination.result()
        except (DocrouteError, OSError) as error:
            self._fault(arrival, intake, str(error))
            return None
        if intake.sidecars(arrival) != arrival.sidecars:
            intake.put_off(arrival, 0, "its XML file has changed")
        elif result.reason is Reason.CANNOT_OPEN:
            if intake.is_unchanged(arrival):
                self._fault(arrival, intake, f"{arrival.path}: {result.message}")
        elif (seconds := intake.grace_left(arrival, result.reason)) > 0:
            why = f"it cannot be read yet ({result.reason}), and may be unfinished"
            self._put_off(arrival, intake, seconds, why)
        elif arrival.gets_second_attempt(result):
            intake.put_off(arrival, 0, f"it gets a second attempt after a {result.reason}")
        else:
            arrival.examination = examination
            return result
        return None

    def _conclude(self, arrival: Arrival, intake: Intake, answer: Routed) -> None:
        if isinstance(answer, SourceChangedError):
            arrival.examination = None
            if intake.is_unchanged(arrival):
                self._fault(arrival, intake, str(answer))
        elif isinstance(answer, ShareBusyError) and not self._once:
            self._blocked[arrival] = intake
            intake.put_off(arrival, RETRY_SECONDS[0], str(answer))
        elif isinstance(answer, SourceBusyError):
            intake.explain(arrival, str(answer))
            if not self._once:
                intake.put_off(arrival, RETRY_SECONDS[0])
        elif isinstance(answer, DeliveryError):
            self._fault(arrival, intake, str(answer))
        else:
            intake.forget(arrival)

    def _fault(self, arrival: Arrival, intake: Intake, cause: str) -> None:
        arrival.fault = f"{cause}; documents stay in the inbox until that is put right"
        intake.explain(arrival, cause)
        if not self._once:
            intake.put_off(arrival, arrival.back_off())

    def _put_off(self, arrival: Arrival, intake: Intake, seconds: float, why: str) -> None:
        intake.explain(arrival, why)
        if not self._once or seconds <= LONGEST_WAIT_ONCE_SECONDS:
            intake.put_off(arrival, seconds)
