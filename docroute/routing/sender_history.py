"""Records which pictures each sender had, so that a directory changed by hand is recognised.

The records are in `senders.jsonl` beside the ledger, whose transactions serialize the writers.
"""

import json
import math
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from docroute.identify.digests import hash_pictures
from docroute.identify.folder import LogoFile, logo_files
from docroute.identify.rename_plan import RenamePlan, read_pending_rename
from docroute.identify.senders import REMOVED, find_directory
from docroute.names import GlobIndex, folded
from docroute.presence import exists, is_file
from docroute.routing.delivery.disk import digest, flush
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.missing_senders import (
    MissingSenders,
    Pictures,
    Records,
    ReferenceTimes,
    SenderRecord,
    is_catch_all,
)

FILE_NAME = "senders.jsonl"
COPY_SECONDS = 0.5  # Pictures written within this interval were installed by one copy operation.


def find_missing_senders(file: RuleFile, senders: Collection[str], *, save: bool) -> MissingSenders:
    """Compare the logos directory with the records. `save` updates them if the ledger exists."""
    logos = file.rules.logos
    files = logo_files(logos)
    pictures, pending = hash_pictures(logos, files), read_pending_rename(logos)
    with Ledger(file) as ledger:
        stored = _read_records(ledger)
        records = _infer_records(file, files, ledger) if stored is None else stored
        records = _update_records(records, pictures, logos)
        read_times = partial(_read_reference_times, logos, files, ledger)
        missing = MissingSenders(file.rules, senders, records, pictures, pending, read_times)
        records = {key: each for key, each in records.items() if not missing.is_resolved(key)}
        if save and not pending and records != stored and exists(ledger.database.path):
            with ledger.database.transaction():
                if _read_records(ledger) == stored:  # Otherwise the other writer's are newer.
                    _write_records(ledger, records)
    return missing


def has_record(ledger: Ledger, sender: str) -> bool:
    return folded(sender) in (_read_records(ledger) or {})


def record_rename(ledger: Ledger, plan: RenamePlan) -> None:
    """Record the new name, for processes that still have the old rules. Needs a transaction."""
    records, old, new = _read_records(ledger), folded(plan.old), folded(plan.new)
    if records and plan.is_whole_sender and old in records and old != new:
        added = min(records[key].added for key in (old, new) if key in records)
        digests = sorted(
            {each for key in (old, new) if key in records for each in records[key].digests}
        )
        records[new] = SenderRecord(plan.new, digests, added)
        records[old] = replace(records[old], removed=time.time(), renamed_to=plan.new)
        _write_records(ledger, records)


def delete_missing_record(file: RuleFile, sender: str) -> bool:
    """Confirm that `sender`, who has no logo, was removed on purpose. Return whether it had one."""
    logos = file.rules.logos
    with Ledger(file) as ledger, ledger.database.transaction():
        if (records := _read_records(ledger)) is None:
            files = logo_files(logos)
            inferred = _infer_records(file, files, ledger)
            records = _update_records(inferred, hash_pictures(logos, files), logos)
        if is_recorded := records.pop(folded(sender), None) is not None:
            _write_records(ledger, records)
    return is_recorded


def _update_records(records: Records, pictures: Pictures, logos: Path) -> Records:
    now, updated = time.time(), Records()
    for key, own_pictures in pictures.items():
        first_name = next(iter(own_pictures))
        name = first_name.partition("/")[0] if "/" in first_name else Path(first_name).stem
        if not (record := records.get(key)):
            added = min(now, *(_read_change_time(logos, each) for each in own_pictures))
            record = SenderRecord(name, [], added + COPY_SECONDS)
        last_digests = sorted(filter(None, own_pictures.values()))
        digests = sorted({*record.digests, *last_digests})
        updated[key] = SenderRecord(name, digests, record.added, last_digests=last_digests)
    for key in records.keys() - pictures.keys():
        if records[key].removed is not None:
            updated[key] = records[key]
        elif not _is_in_trash(records[key], logos):
            updated[key] = replace(records[key], removed=now)
    return updated


def _is_in_trash(record: SenderRecord, logos: Path) -> bool:
    """Whether `logos remove` or the review desk removed all of the sender's pictures."""
    directory = find_directory(logos / REMOVED, record.name)
    paths = directory.iterdir() if directory else ()
    removed_digests = {digest(path) for path in paths if is_file(path)}
    return bool(record.last_digests) and removed_digests.issuperset(record.last_digests)


def _infer_records(file: RuleFile, files: list[LogoFile], ledger: Ledger) -> Records:
    """Return records of the missing senders of a workspace that has no records.

    They are the names in the rule file, and the senders in the ledger, that have no logo.
    """
    rules, enrolled = file.rules, {folded(logo.sender) for logo in files}
    all_names = (*rules.routed_names, *rules.settings.ignored)
    names, records = GlobIndex(n for n in all_names if not is_catch_all(n)), Records()
    query = "SELECT sender, min(time) AS first, max(time) AS last FROM entries"
    for row in ledger.database.rows(f"{query} WHERE reference NOTNULL GROUP BY sender"):
        sender, first, last = row["sender"], _parse_time(row["first"]), _parse_time(row["last"])
        if sender and folded(sender) not in enrolled and names.find_matches(sender):
            records[folded(sender)] = SenderRecord(sender, [], first, removed=last)
    unmatched = names.find_unmatched([*enrolled, *records])
    if unmatched and (since := _find_start_of_changes(file, files, ledger)):
        records |= {folded(name): SenderRecord(name, [], since, since) for name in unmatched}
    return {k: each for k, each in records.items() if not _was_removed(each, rules.logos, files)}


def _find_start_of_changes(file: RuleFile, files: list[LogoFile], ledger: Ledger) -> float | None:
    """Return the time after which a name with no ledger entry may have lost its logo, or None.

    That is the first ledger entry if a picture changed after it, or the last save of the rule
    file if a picture was moved after it.
    """
    logos, times = file.rules.logos, []
    for row in ledger.database.rows("SELECT time FROM entries ORDER BY rowid LIMIT 1"):
        first_entry_time = _parse_time(row["time"])
        if any(_read_change_time(logos, logo.name) > first_entry_time for logo in files):
            times.append(first_entry_time)
    saved = file.stamp.modified_ns / 1e9 if file.stamp else 0
    if any(_was_logo_moved(saved, logos, logo) for logo in files):
        times.append(saved)
    return min(times, default=None)


def _was_removed(record: SenderRecord, logos: Path, files: list[LogoFile]) -> bool:
    """Whether `logos remove` explains the absence of a sender whose digests are unknown.

    It may have removed only one reference, so a later ledger entry or move refutes it.
    """
    directory = find_directory(logos / REMOVED, record.name)
    if not (directory and any(directory.iterdir())):
        return False
    removed = directory.stat().st_mtime_ns / 1e9
    is_moved = any(_was_logo_moved(removed, logos, logo) for logo in files)
    return removed >= (record.removed or 0) and not is_moved


def _was_logo_moved(since: float, logos: Path, logo: LogoFile) -> bool:
    """Whether `logo` or its directory was moved after `since`, as opposed to written or copied.

    A move keeps the file's mtime. So can a copy, but that also keeps the mtime of the directory.
    """
    with suppress(OSError):
        status, top_level = logo.path.lstat(), (logos / logo.name.partition("/")[0]).lstat()
        is_copy = (
            "/" in logo.name and top_level.st_mtime_ns / 1e9 <= since < status.st_ctime_ns / 1e9
        )
        is_old = status.st_mtime_ns / 1e9 <= since
        return is_old and not is_copy and _read_change_time(logos, logo.name) > since
    return False


def _read_change_time(logos: Path, reference: str) -> float:
    """Return the later ctime of `reference` and its sender's directory; infinity on an error."""
    with suppress(OSError):
        paths = (logos / reference, logos / reference.partition("/")[0])
        return max(path.lstat().st_ctime_ns for path in paths) / 1e9
    return math.inf


def _read_reference_times(
    logos: Path, files: list[LogoFile], ledger: Ledger
) -> list[ReferenceTimes]:
    query = "SELECT reference, min(time) AS first FROM entries WHERE sender NOTNULL GROUP BY 1"
    first_used = {
        row["reference"]: _parse_time(row["first"]) for row in ledger.database.rows(query)
    }
    return [
        ReferenceTimes(
            folded(logo.sender),
            logo.name,
            _read_change_time(logos, logo.name),
            first_used.get(logo.name, math.inf),
        )
        for logo in files
    ]


def _parse_time(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def _read_records(ledger: Ledger) -> Records | None:
    """Return None if there is no usable file, so that the records are inferred again."""
    with suppress(FileNotFoundError, ValueError, TypeError):
        rows = map(json.loads, (ledger.state / FILE_NAME).read_bytes().splitlines())
        return {folded(record.name): record for record in (SenderRecord(**row) for row in rows)}
    return None


def _write_records(ledger: Ledger, records: Records) -> None:
    temporary_path = ledger.state / f"{FILE_NAME}.part"
    lines = (f"{json.dumps(vars(record))}\n" for record in records.values())
    temporary_path.write_text("".join(lines), "ascii")
    temporary_path.chmod(0o644)  # The state directory is private, and root may be the writer.
    flush(temporary_path)
    temporary_path.replace(ledger.state / FILE_NAME)
