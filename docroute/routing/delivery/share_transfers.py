"""Transfers that touch a share. Each batch runs in a child process, outside the delivery lock.

The child holds a lock for its set of shares, so no other process recovers a transfer that it may
still continue.
"""

import hashlib
import os
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from docroute.errors import DeliveryError, LedgerError, ShareBusyError
from docroute.routing.delivery.batch import Round
from docroute.routing.delivery.journal import Journal
from docroute.routing.delivery.transfer import Transfer
from docroute.routing.ledger.entry import Entry
from docroute.routing.ledger.ledger import Ledger, LedgerLocation
from docroute.routing.mounts import Mounts
from docroute.routing.share_access import require_no_timeout, wait_while_responsive
lazy from docroute.routing.io_processes import submit_job


@dataclass(frozen=True)
class BatchReport:
    """`results` are for the new transfers; the other fields are for those of earlier batches."""

    results: list[Entry | DeliveryError]
    recovered: list[Entry]
    problems: list[str]


@dataclass(frozen=True)
class PendingDelivery:
    """Transfer number `index` of a batch that a child process is running."""

    future: Future[BatchReport]
    index: int
    shares: tuple[Path, ...]

    def wait_for_result(self) -> Entry | DeliveryError:
        """Return the entry or the error. If a share hangs, the child continues on its own."""
        try:
            wait_while_responsive(self.future, self.shares)
        except DeliveryError as error:
            return DeliveryError(f"{error}; the delivery is finished or reversed when it responds")
        try:
            return self.future.result().results[self.index]
        except (DeliveryError, LedgerError, OSError) as error:
            return DeliveryError(str(error))


def get_shares(transfer: Transfer, mounts: Mounts) -> tuple[Path, ...]:
    """Return the shares of `transfer`: those in the journal, even if they are now unmounted."""
    return transfer.shares or mounts.find_shares(transfer.list_directories())


def start_batch(
    ledger: Ledger, shares: tuple[Path, ...], transfers: list[Transfer]
) -> Future[BatchReport]:
    """Journal `transfers`, then run them and the unfinished ones on `shares` in a child process.

    Raise `ShareBusyError` if another batch has these shares, or `ShareTimeoutError`.
    """
    require_no_timeout(shares)
    with _lock_shares(ledger.state, shares):  # Fails without the cost of a child process.
        run = ledger.run() if transfers else None
    return submit_job(_prepare_batch, ledger.location, run, shares, transfers)


def _prepare_batch(
    location: LedgerLocation, run: int | None, shares: tuple[Path, ...], transfers: list[Transfer]
) -> Callable[[], BatchReport]:
    with ExitStack() as stack:
        stack.enter_context(_lock_shares(location.state_directory, shares))
        ledger = stack.enter_context(Ledger(location, run=run))
        journal, mounts = Journal(ledger.database), Mounts()
        unfinished = [each for each in journal.transfers() if get_shares(each, mounts) == shares]
        for transfer in transfers:
            transfer.shares = shares
        batch = Round(ledger)
        batch.register_transfers(transfers)
        resources = stack.pop_all()

    def run_batch() -> BatchReport:
        with resources:
            recovery = Round(ledger)
            recovered = recovery.resume_transfers(unfinished)
            return BatchReport(
                batch.deliver_transfers(transfers), recovered, recovery.list_problems()
            )

    return run_batch


def _lock_shares(state_directory: Path, shares: tuple[Path, ...]) -> ExitStack:
    key = hashlib.sha256(b"\0".join(map(os.fsencode, shares))).hexdigest()[:16]
    stack = ExitStack()
    try:
        stack.enter_context(FileLock(state_directory / f"shares-{key}.lock", timeout=0))
    except Timeout:
        raise ShareBusyError(shares) from None
    return stack
