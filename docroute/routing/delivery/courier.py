"""Starting and recovering transfers: local ones in this process, those on shares in a child."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from docroute.errors import DeliveryError, LedgerError, ShareBusyError
from docroute.routing.delivery.batch import Round
from docroute.routing.delivery.journal import Journal
from docroute.routing.delivery.share_transfers import (
    BatchReport,
    PendingDelivery,
    get_shares,
    start_batch,
)
from docroute.routing.delivery.shares import Shares
from docroute.routing.delivery.signals import signals_held
from docroute.routing.delivery.transfer import Phase, Transfer
from docroute.routing.ledger.entry import Entry
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.share_access import probe_shares, wait_while_responsive

LOCK_POLL_SECONDS = 0.01
BUSY_RETRY_SECONDS = 0.05
BUSY_TIMEOUT_SECONDS = 30
SLOW_BATCH_SECONDS = 300

type ShareSet = tuple[Path, ...]


def delivery_lock(ledger: Ledger) -> FileLock:
    """Whoever starts to move or remove a file that the ledger knows holds this."""
    return FileLock(ledger.state / "delivery.lock", poll_interval=LOCK_POLL_SECONDS)


class Courier:
    """Delivers for one ledger. Processes that share the ledger take turns."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._lock = delivery_lock(ledger)
        self._recovered: list[Entry] = []
        self._unfinished: list[Transfer] = []
        self._running: list[tuple[ShareSet, float, Future[BatchReport]]] = []
        self._problems: dict[ShareSet, list[str]] = {}

    @property
    def problems(self) -> list[str]:
        """Why each unfinished transfer could not be completed at the last attempt."""
        return [problem for problems in self._problems.values() for problem in problems]

    @contextmanager
    def turn(self) -> Iterator[Shares]:
        """Take the delivery lock, recover the local transfers, and yield the current mounts."""
        self._ledger.database.require_in_place()
        with self._lock, signals_held():
            recovery, journal = Round(self._ledger), Journal(self._ledger.database)
            transfers = journal.transfers()
            local = [each for each in transfers if not get_shares(each, recovery.shares.mounts)]
            self._recovered += recovery.resume_transfers(local)
            self._problems[()] = recovery.list_problems()
            # Read before any decision, because a child process can record an entry at any time.
            self._unfinished = journal.transfers() if local else transfers
            yield recovery.shares

    def start_transfers(
        self, transfers: list[Transfer], shares: Shares
    ) -> list[Entry | DeliveryError | PendingDelivery]:
        """Return the result or pending result of each of `transfers`. Call it within `turn`."""
        results: dict[Transfer, Entry | DeliveryError | PendingDelivery] = {}
        batches: dict[ShareSet, list[Transfer]] = defaultdict(list)
        for transfer in transfers:
            if conflict := self._find_conflict(transfer, shares):
                results[transfer] = conflict
            else:
                batches[get_shares(transfer, shares.mounts)].append(transfer)
        local = batches.pop((), [])
        for share_set, batch in batches.items():
            try:
                future = self._start_batch(share_set, batch)
            except DeliveryError as error:
                results |= dict.fromkeys(batch, error)
            else:
                results |= {t: PendingDelivery(future, i, share_set) for i, t in enumerate(batch)}
        results |= zip(local, Round(self._ledger, shares).deliver_transfers(local), strict=True)
        return [results[transfer] for transfer in transfers]

    def recover(self) -> list[Entry]:
        """Finish or reverse every unfinished transfer that can be, and return the new entries."""
        self.start_recovery()
        self.wait_for_shares()
        return self.recovered()

    def wait_for_shares(self) -> None:
        """Wait for the batches that this object has started, unless their shares hang."""
        for share_set, _, future in self._running:
            try:
                wait_while_responsive(future, share_set)
            except DeliveryError as error:
                self._record_failure(share_set, error)

    def start_recovery(self) -> None:
        """Recover the local transfers, start to recover those on shares, and update `problems`."""
        self._collect_reports()
        with self.turn() as shares:
            share_sets = {get_shares(each, shares.mounts) for each in self._unfinished} - {()}
        self._problems = {k: v for k, v in self._problems.items() if not k or k in share_sets}
        for share_set in share_sets:
            try:
                probe_shares(share_set)
                with suppress(ShareBusyError):
                    self._start_batch(share_set, [])
            except DeliveryError as error:
                self._record_failure(share_set, error)
        for share_set, started, _ in self._running:
            if time.monotonic() > started + SLOW_BATCH_SECONDS:
                problem = f"a delivery on {share_set[0]} has taken over {SLOW_BATCH_SECONDS} s"
                self._problems.setdefault(share_set, [problem])

    def recovered(self) -> list[Entry]:
        """The deliveries that were finished for an earlier turn, since this was last asked."""
        self._collect_reports()
        entries, self._recovered = self._recovered, []
        return entries

    def list_claims(self) -> set[Path]:
        """Return the hidden names of all files that unfinished transfers may have taken."""
        transfers = Journal(self._ledger.database).transfers()
        return {transfer.claim(take) for transfer in transfers for take in transfer.takes}

    def _start_batch(self, share_set: ShareSet, transfers: list[Transfer]) -> Future[BatchReport]:
        future = start_batch(self._ledger, share_set, transfers)
        self._running.append((share_set, time.monotonic(), future))
        return future

    def _collect_reports(self) -> None:
        for batch in [batch for batch in self._running if batch[2].done()]:
            self._running.remove(batch)
            share_set, _, future = batch
            try:
                report = future.result()
            except (DeliveryError, LedgerError, OSError) as error:
                self._record_failure(share_set, error)
            else:
                self._recovered += report.recovered
                self._problems[share_set] = report.problems

    def _record_failure(self, share_set: ShareSet, error: Exception) -> None:
        self._problems[share_set] = [f"deliveries are unfinished: {error}"]

    def _find_conflict(self, transfer: Transfer, shares: Shares) -> DeliveryError | None:
        """Return why `transfer` must wait: an unrecorded one has the same bytes or source."""
        sources = {take.path for take in transfer.takes}
        for other in self._unfinished:
            if other.phase in (Phase.STAGING, Phase.PUBLISHING) and (
                other.entry.sha256 == transfer.entry.sha256
                or (other.phase is Phase.STAGING and any(t.path in sources for t in other.takes))
            ):
                if share_set := get_shares(other, shares.mounts):
                    return ShareBusyError(share_set)
                return DeliveryError("an earlier delivery of the same document is unfinished")
        return None


def wait_for_all[T](
    count: int, start: Callable[[list[int]], dict[int, T | PendingDelivery]]
) -> list[T | Entry | DeliveryError]:
    """Return the final results of `count` deliveries.

    `start` takes the indexes that have no result yet, and must return one for at least one of them.
    A delivery whose share is busy is started again, for up to `BUSY_TIMEOUT_SECONDS`.
    """
    results: dict[int, T | Entry | DeliveryError] = {}
    deadline = time.monotonic() + BUSY_TIMEOUT_SECONDS
    while indexes := [index for index in range(count) if index not in results]:
        busy_errors: dict[int, ShareBusyError] = {}
        for index, result in start(indexes).items():
            if isinstance(result, PendingDelivery):
                results[index] = result.wait_for_result()
            elif isinstance(result, ShareBusyError) and time.monotonic() < deadline:
                busy_errors[index] = result
            else:
                results[index] = result
        for share_set in {error.shares for error in busy_errors.values()}:
            try:
                probe_shares(share_set)
            except DeliveryError as timeout:
                results |= {i: timeout for i, e in busy_errors.items() if e.shares == share_set}
            time.sleep(BUSY_RETRY_SECONDS)
    return [results[index] for index in range(count)]
