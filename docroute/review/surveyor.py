"""Keeping a dossier on every waiting document, by today's logos and rules."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from docroute.marks import Mark
from docroute.results import Reason, Result, Status
from docroute.review import errands
from docroute.review.bunching import Buncher
from docroute.review.cases import plan_entry
from docroute.review.crew import Crew, Setup
from docroute.review.dossier import Dossier
from docroute.review.queue import Queue
from docroute.routing.holds import is_undone_delivery
from docroute.routing.ledger.entry import Entry
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.outcome import RETRIED, Outcome

AT_ONCE = 4  # documents


class Surveyor:
    """Two who ask about one document at once share its examination."""

    def __init__(self, crew: Crew, queue: Queue, buncher: Buncher) -> None:
        self._crew, self._queue, self._buncher = crew, queue, buncher
        self._threads, self._lock = ThreadPoolExecutor(AT_ONCE), threading.Lock()
        self._begun: dict[tuple[int, str], Future[Dossier]] = {}

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def dossier(self, entry: Entry, seconds: float | None = None) -> Dossier | None:
        """None only if it takes longer than that. The examination then goes on."""
        setup, number = self._crew.setup, entry.id or 0
        if kept := self._queue.dossier(number, setup.edition):
            return kept
        with self._lock:
            self._begun = {key: each for key, each in self._begun.items() if not each.done()}
            if not (future := self._begun.get(key := (number, setup.edition))):
                future = self._begun[key] = self._threads.submit(self._study, entry, setup)
        with suppress(TimeoutError):
            return future.result(seconds)
        return None

    def _study(self, entry: Entry, setup: Setup) -> Dossier:
        assert entry.id and entry.target
        if entry.outcome is Outcome.FAILED:  # It may hang or crash a worker again.
            answer = Result.failed(None, Reason(entry.reason or Reason.CRASH), entry.message or "")
        else:
            answer = self._crew.ask(entry.target, errands.study)
        dossier = Dossier(answer) if isinstance(answer, Result) else answer
        result, bunch = dossier.result, self._queue.bunch_of(entry.id)
        earlier = self._queue.dossier(entry.id)
        if result.sender:
            bunch = f"sender {result.sender!a}"
        elif result.status is not Status.ERROR and not (bunch or "").startswith("logo "):
            bunch, dossier = self._bunched(entry, dossier)
        elif earlier and not dossier.logo:
            dossier = replace(dossier, logo=earlier.logo)
        is_match = entry.outcome in RETRIED and _is_match(entry, result, setup)
        self._queue.keep(entry.id, dossier, setup.edition, bunch, is_match=is_match)
        return dossier

    def _bunched(self, entry: Entry, dossier: Dossier) -> tuple[str | None, Dossier]:
        """A logo that the detector has missed can still be found by another copy of it."""
        assert entry.target
        if dossier.result.candidates:
            return None, dossier
        bunch, seen = self._buncher.place(entry.target, dossier)
        if seen and not dossier.has_clear_logo:
            dossier = replace(dossier, logo=Mark(seen.page, seen.box, seen.unit, seen.confidence))
        return bunch, dossier


def _is_match(entry: Entry, result: Result, setup: Setup) -> bool:
    """Return whether retrying `entry` with `result` would file it without a clerk's decision."""
    if not result.sender or (plan := plan_entry(entry, result, setup)).outcome is not Outcome.FILED:
        return False
    with Ledger(setup.file) as ledger:
        return not is_undone_delivery(entry, plan, result, setup.file, ledger)
