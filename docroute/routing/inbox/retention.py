"""Watching the sources of delivered scans for late writes.

A scanner can pause for longer than the quiet period, and on a share nothing shows that it still has
the file open. What it writes next reaches the retained source, which then returns to its inbox.
"""

import logging
import os
import shutil
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout

from docroute.companions import get_pairing_key, list_pairing_keys
from docroute.errors import DeliveryError
from docroute.pages.continuation import is_continuation
from docroute.presence import is_taken
from docroute.routing.decision import Case
from docroute.routing.delivery.courier import Courier
from docroute.routing.delivery.disk import digest, flush, is_open_for_writing, rename_exclusive
from docroute.routing.delivery.naming import free_number
from docroute.routing.delivery.shares import Shares
from docroute.routing.delivery.transfer import list_retained_paths, numbered_name
from docroute.routing.holds import INCOMPLETE
from docroute.routing.ledger.entry import Entry
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.ledger.retained import RetainedSource, RetainedSources
from docroute.routing.mounts import get_recent_mounts, is_share
from docroute.routing.report import ERROR
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.templates import split_name
from docroute.routing.share_access import call_on_shares
from docroute.routing.undo import list_irreversible_sends, take_back_incomplete

MAX_EXPIRY_SECONDS = 1.0  # spent on deleting expired sources in one check, but at least one a page

log = logging.getLogger("docroute")


@dataclass
class _Inspection:
    """What has become of the retained sources from one directory."""

    grown: list[tuple[RetainedSource, Path]] = field(default_factory=list)
    deleted_tokens: list[str] = field(default_factory=list)
    has_more_expired: bool = False


class Retention:
    """The retained sources of one ledger. `problems` are those of the last check."""

    def __init__(self, ledger: Ledger, courier: Courier) -> None:
        self._ledger, self._courier = ledger, courier
        self._rows = RetainedSources(ledger.database)
        self.problems: list[str] = []
        self.has_more_expired = False

    def check_sources(self, file: RuleFile) -> list[Entry]:
        """Return grown sources to their inboxes and delete expired ones.

        Return the entries of the incomplete copies that were taken back.
        """
        self.problems, self.has_more_expired = [], False
        entries: list[Entry] = []
        with suppress(Timeout), FileLock(self._ledger.state / "retention.lock", timeout=0):
            deadline = time.time() + MAX_EXPIRY_SECONDS
            for page in self._rows.iterate_released():
                by_directory = defaultdict(list)
                for row in page:
                    by_directory[row.source.parent].append(row)
                shares = Shares(self._ledger)
                for directory, rows in by_directory.items():
                    try:
                        # The inbox reports a missing share. Its sources would look deleted.
                        if not shares.absence(directory):
                            entries += self._check_directory(directory, rows, file, deadline)
                    except (DeliveryError, OSError) as error:
                        self.problems.append(f"cannot check {directory} for late writes: {error}")
        return entries

    def take_back_superseded(self, case: Case, file: RuleFile) -> list[Entry]:
        """Take back the last scan with the name of `case`, if `case` is that scan with more pages.

        This is for a scanner that closes the file, and then writes all of it again.
        """
        row = self._rows.find_latest(case.path)
        if not (row and not row.warning and (early := self._ledger.entry(row.entry))):
            return []
        if case.stamp.size <= row.size or (case.result.page_count or 0) <= (early.page_count or 0):
            return []
        paths = list_retained_paths(row.token, row.source, self._ledger.state)
        if not call_on_shares([case.path], _extends_any, case.path, paths):
            return []
        entries, warning = self._undo_early_copies(row, file)
        self._return_metadata(row, case.path)
        if warning:
            self._rows.save_row(replace(row, token=f"{row.token}-whole", warning=warning))
        return entries

    def _check_directory(
        self, directory: Path, rows: list[RetainedSource], file: RuleFile, deadline: float
    ) -> list[Entry]:
        inspection = call_on_shares(
            [directory], _inspect_sources, rows, self._ledger.state, deadline
        )
        if inspection.deleted_tokens:
            self._rows.delete_rows(inspection.deleted_tokens)
        self.has_more_expired |= inspection.has_more_expired
        entries = []
        for row, path in inspection.grown:
            taken_back, warning = self._undo_early_copies(row, file)
            entries += taken_back
            target = call_on_shares([directory], _find_free_path, row.source)
            if warning:  # Recorded first, so that no crash lets the document pass without it.
                self._rows.save_row(replace(row, source=target, warning=warning))
            self._return_metadata(row, target)
            call_on_shares([directory], _return_to_inbox, path, target)
        return entries

    def _return_metadata(self, row: RetainedSource, document: Path) -> None:
        """Copy the metadata files that went with the early copy of `row` to beside `document`."""
        early = self._ledger.entry(row.entry)
        if not (early and (target := (latest := self._ledger.latest(early)).target)):
            return
        for each in latest.files:
            if each.role.is_companion and each.path.parent == target.parent:
                follows_full_name = get_pairing_key(each.path.name) == target.name
                key = list_pairing_keys(str(document))[-1 if follows_full_name else 0]
                copy = Path(key + each.path.suffix)
                with suppress(OSError, DeliveryError):  # The document matters more.
                    call_on_shares([each.path, copy], _copy_unless_taken, each.path, copy)

    def _undo_early_copies(
        self, row: RetainedSource, file: RuleFile
    ) -> tuple[list[Entry], str | None]:
        """Return the entries of the copies taken back, and a warning if any copy is still out."""
        early = self._ledger.entry(row.entry)
        assert early
        entries: list[Entry] = []
        causes: list[str] = []
        for entry in [*self._ledger.list_parts(early), self._ledger.latest(early)]:
            if entry.reason == INCOMPLETE and (undone := self._ledger.entry(entry.previous)):
                causes += list_irreversible_sends(undone)
                continue
            report = take_back_incomplete(entry, self._ledger, file, self._courier)
            if report.outcome == ERROR:
                causes.append(report.message or "")
            else:
                entries += filter(None, [self._ledger.entry(report.id)])
                causes += list_irreversible_sends(entry)
        outcome = f"cannot be taken back: {'; '.join(causes)}" if causes else "has been taken back"
        log.warning(
            "%s was written to after it was delivered, and is back; the incomplete copy %s",
            *(file.shown(row.source), outcome),
        )
        warning = f"its first pages were delivered alone as entry {row.entry}, which {outcome}"
        return entries, warning if causes else None


def _inspect_sources(
    rows: list[RetainedSource], state_directory: Path, deadline: float
) -> _Inspection:
    """Find the grown among `rows`, and delete the expired until the wall-clock time `deadline`."""
    inspection = _Inspection()
    for row in rows:
        is_expired = time.time() > row.expires
        paths = list_retained_paths(row.token, row.source, state_directory)
        if not (path := next(filter(is_taken, paths), None)):
            # Until it expires, it may turn up in a directory that has been renamed.
            is_obsolete = not is_taken(row.source) if row.warning else is_expired
            if is_obsolete:
                inspection.deleted_tokens.append(row.token)
            continue
        if is_expired and inspection.deleted_tokens and time.time() > deadline:
            inspection.has_more_expired, is_expired = True, False
        status = path.stat()
        is_touched = (status.st_size, status.st_mtime_ns) != (row.size, row.modified_ns)
        # A share may keep a file's size and time until its writer closes it.
        if (is_touched or is_expired) and digest(path) != row.sha256:
            inspection.grown.append((row, path))
        elif is_expired and not _has_local_writer(path):
            path.unlink()
            inspection.deleted_tokens.append(row.token)
    return inspection


def _has_local_writer(path: Path) -> bool:
    return not is_share(get_recent_mounts().kind(path)) and is_open_for_writing(path)


def _find_free_path(source: Path) -> Path:
    """Return `source`, or a numbered form of it if a later scan has that name."""
    stem, suffix = split_name(source.name)

    def build_path(number: int) -> Path:
        return source.with_name(numbered_name(stem, number, suffix)) if number > 1 else source

    return build_path(free_number(lambda number: not is_taken(build_path(number))))


def _return_to_inbox(path: Path, target: Path) -> None:
    target.parent.mkdir(mode=0o700, exist_ok=True)
    rename_exclusive(path, target)
    flush(target.parent)


def _copy_unless_taken(source: Path, target: Path) -> None:
    if not is_taken(target):
        shutil.copy(source, target)


def _extends_any(path: Path, earlier_paths: tuple[Path, ...]) -> bool:
    """Return whether `path` continues the one of `earlier_paths` that exists, if any does."""
    return any(is_continuation(path, each) for each in earlier_paths if os.path.lexists(each))
