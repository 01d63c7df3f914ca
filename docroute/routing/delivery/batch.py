"""Carrying transfers through their phases, many at a time, with the journal one step ahead.

The transfers of a batch share each commit and each flush of a folder, and fail one by one.
"""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from docroute.errors import DeliveryError, LedgerError, SourceChangedError
from docroute.presence import is_folder
from docroute.routing.delivery import steps
from docroute.routing.delivery.directories import TargetDirectories
from docroute.routing.delivery.disk import flush
from docroute.routing.delivery.journal import Journal
from docroute.routing.delivery.naming import Names
from docroute.routing.delivery.shares import Shares
from docroute.routing.delivery.transfer import Phase, Put, Transfer
from docroute.routing.ledger.entry import Entry
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.ledger.retained import RetainedSource, RetainedSources

Step = Callable[[Transfer, Shares], object]


class Round:
    """One batch. A `LedgerError` can end it at any point, which is no worse than a crash."""

    def __init__(self, ledger: Ledger, shares: Shares | None = None) -> None:
        self._ledger, self._journal, self._names = ledger, Journal(ledger.database), Names(ledger)
        self.shares = shares or Shares(ledger)
        self._directories = TargetDirectories(ledger)
        self._registered: list[Transfer] = []
        self._errors: dict[Transfer, DeliveryError] = {}
        self._entries: dict[Transfer, Entry] = {}
        self._unfinished: list[Transfer] = []

    def register_transfers(self, transfers: list[Transfer]) -> None:
        """Journal `transfers` before they are delivered, so that other processes see them."""
        self._begin_transfers(transfers)
        self._registered = transfers

    def deliver_transfers(self, transfers: list[Transfer]) -> list[Entry | DeliveryError]:
        """For each transfer, its entry in the ledger or why it has not been delivered."""
        ready = self._apply_step(transfers, partial(steps.prepare, directories=self._directories))
        self._forget_transfers([transfer for transfer in self._registered if transfer not in ready])
        self._begin_transfers(ready)
        written = self._apply_step(ready, steps.stage)
        staged = self._flush_directories(written, _get_source_directories, _get_target_directories)
        self._commit_transfers(ready, staged)
        self._finish_transfers(ready, is_resumed=False)
        return [self._entries.get(transfer) or self._errors[transfer] for transfer in transfers]

    def resume_transfers(self, transfers: list[Transfer]) -> list[Entry]:
        """Finish or reverse the journalled `transfers`, and return the entries of the finished."""
        self._save_transfers(
            self._apply_step(_filter_by_phase(Phase.STAGING, transfers), _choose_phase)
        )
        restore_drafts = partial(steps.restore_drafts, directories=self._directories)
        self._apply_step(_filter_by_phase(Phase.PUBLISHING, transfers), restore_drafts)
        changed = [t for t, error in self._errors.items() if isinstance(error, SourceChangedError)]
        changed = [transfer for transfer in changed if not steps.rests_on_drafts(transfer)]
        # One that only removes copies rested on their original, which may have gone since.
        self._abandon_transfers(
            changed + [t for t in _filter_by_phase(Phase.PUBLISHING, transfers) if not t.puts]
        )
        self._finish_transfers(
            [t for t in transfers if t not in self._errors] + changed, is_resumed=True
        )
        self._unfinished += [t for t in transfers if t.phase in (Phase.STAGING, Phase.PUBLISHING)]
        return list(self._entries.values())

    def list_problems(self) -> list[str]:
        return [
            f"the delivery of {transfer.entry.source} is unfinished: {self._errors[transfer]}"
            for transfer in dict.fromkeys(self._unfinished)
        ]

    def _commit_transfers(self, transfers: list[Transfer], staged: list[Transfer]) -> None:
        """The point of no return for those that are staged, and the end of the others."""
        try:
            named = self._apply_step(staged, lambda transfer, _: self._names.give(*transfer.puts))
            for transfer in transfers:
                transfer.phase = Phase.PUBLISHING if transfer in named else Phase.ABANDONED
            self._save_transfers(transfers)
        except LedgerError:
            # A full disk must not leave the documents hidden until there is room again.
            with suppress(LedgerError):
                self._apply_step(transfers, steps.put_back)
            raise

    def _finish_transfers(self, transfers: list[Transfer], *, is_resumed: bool) -> None:
        def publish_transfer(transfer: Transfer, _: Shares) -> None:
            steps.publish(transfer, partial(self._renumber_target, transfer), is_resumed=is_resumed)

        publishing = _filter_by_phase(Phase.PUBLISHING, transfers)
        published = self._flush_directories(
            self._apply_step(publishing, publish_transfer), _get_target_directories
        )
        self._abandon_transfers(
            [t for t in publishing if t not in published and steps.can_turn_back(t)]
        )
        self._record_entries(published)
        delivered = _filter_by_phase(Phase.CLEARING, transfers)
        abandoned = _filter_by_phase(Phase.ABANDONED, transfers)
        release = partial(steps.release, state_directory=self._ledger.state)
        settled = self._apply_step(delivered, release) + self._apply_step(abandoned, steps.put_back)
        flushed = self._flush_directories(settled, _get_source_directories)
        swept = self._apply_step(flushed, steps.sweep)
        self._unfinished += [t for t in delivered + abandoned if t not in swept]
        self._forget_transfers(swept)

    def _begin_transfers(self, transfers: list[Transfer]) -> None:
        for transfer in transfers:
            transfer.entry = replace(transfer.entry, run=self._ledger.run())
        self._save_transfers(transfers)

    def _forget_transfers(self, transfers: list[Transfer]) -> None:
        if transfers:
            with self._ledger.database.transaction():
                self._journal.forget(transfers)

    def _renumber_target(self, transfer: Transfer, put: Put) -> None:
        self._names.give(put)
        self._save_transfers([transfer])

    def _abandon_transfers(self, transfers: list[Transfer]) -> None:
        for transfer in transfers:
            transfer.phase = Phase.ABANDONED
        self._save_transfers(transfers)

    def _record_entries(self, transfers: list[Transfer]) -> None:
        if transfers:
            with self._ledger.database.transaction():
                for transfer in transfers:
                    transfer.phase = Phase.CLEARING
                    self._entries[transfer] = self._ledger.record(transfer.outcome())
                    self._record_retention(transfer)
                self._journal.save(transfers)

    def _record_retention(self, transfer: Transfer) -> None:
        entry, retained = self._entries[transfer], RetainedSources(self._ledger.database)
        retained.delete_warning(entry.source)
        if transfer.retain_seconds and entry.id:
            stamp, expires = transfer.takes[0].stamp, time.time() + transfer.retain_seconds
            content = entry.sha256, stamp.size, stamp.modified_ns
            retained.save_row(
                RetainedSource(transfer.token, entry.id, entry.source, *content, expires)
            )

    def _save_transfers(self, transfers: list[Transfer]) -> None:
        if transfers:
            with self._ledger.database.transaction():
                self._journal.save(transfers)

    def _apply_step(self, transfers: Iterable[Transfer], step: Step) -> list[Transfer]:
        """Take one step with each. Returns those with which it succeeded."""
        passed = []
        for transfer in transfers:
            try:
                step(transfer, self.shares)
            except DeliveryError as error:
                self._errors[transfer] = error
            except OSError as error:
                self._errors[transfer] = _explain_error(transfer, error)
            else:
                passed.append(transfer)
        return passed

    def _flush_directories(
        self, transfers: list[Transfer], *folders_of: Callable[[Transfer], set[Path]]
    ) -> list[Transfer]:
        done: set[Path] = set()

        def flush_folders(transfer: Transfer, _: Shares) -> None:
            for folder in {folder for each in folders_of for folder in each(transfer)} - done:
                flush(folder)
                done.add(folder)

        return self._apply_step(transfers, flush_folders)


def _choose_phase(transfer: Transfer, shares: Shares) -> None:
    is_needed = steps.has_only_drafts(transfer, shares)
    transfer.phase = Phase.PUBLISHING if is_needed else Phase.ABANDONED


def _filter_by_phase(phase: Phase, transfers: list[Transfer]) -> list[Transfer]:
    return [transfer for transfer in transfers if transfer.phase is phase]


def _get_source_directories(transfer: Transfer) -> set[Path]:
    return {take.path.parent for take in transfer.takes if is_folder(take.path.parent)}


def _get_target_directories(transfer: Transfer) -> set[Path]:
    return {put.folder for put in transfer.puts}


def _explain_error(transfer: Transfer, error: OSError) -> DeliveryError:
    cause = error.strerror or str(error)
    if isinstance(error, FileExistsError):
        return DeliveryError(f"cannot make the folder {error.filename}: a file is in its way")
    if error.filename in {str(take.path) for take in transfer.takes}:
        if isinstance(error, FileNotFoundError):
            return SourceChangedError(error.filename)
        return DeliveryError(f"cannot take files from {Path(error.filename).parent}: {cause}")
    folders = (
        [Path(error.filename).parent]
        if error.filename
        else sorted(_get_target_directories(transfer))
    )
    return DeliveryError(f"cannot write to {' or '.join(map(str, folders))}: {cause}")
