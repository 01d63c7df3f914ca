"""Writing the backup of a workspace that may be in use."""

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from filelock import FileLock

from docroute.batch.private_files import PRIVATE_DIRECTORY_MODE, create_private_file
from docroute.errors import LedgerError, WorkspaceError
from docroute.names import OWN_PREFIX
from docroute.presence import exists, is_file, is_folder
from docroute.routing.backup.listing import Source, WorkspaceLister
from docroute.routing.backup.manifest import LEDGER_MEMBER, Manifest, Member
from docroute.routing.backup.snapshot import Snapshot, describe_source
from docroute.routing.backup.tarball import ArchiveWriter, is_backup_archive
from docroute.routing.delivery.courier import Courier
from docroute.routing.delivery.disk import flush
from docroute.routing.ledger.database import BUSY_SECONDS
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.rules.file import RuleFile
from docroute.routing.stamp import Stamp

INCOMPLETE_SUFFIX = ".incomplete"
UNLOCKED_PASS_COUNT = 2  # The second catches up with what arrived during the long first.


@dataclass(frozen=True)
class BackupResult:
    """`skipped` has a path and a reason for each entry of a kind that is never backed up."""

    path: Path
    manifest: Manifest
    skipped: list[str]


def create_backup(file: RuleFile, path: Path) -> BackupResult:
    """Write the backup to `path`. An incomplete one never replaces an earlier one."""
    path = path.resolve()
    incomplete_path = Path(f"{path}{INCOMPLETE_SUFFIX}")
    _require_usable_target(file, [path, incomplete_path])
    with ExitStack() as stack:
        ledger = stack.enter_context(Ledger(file, "backup"))
        stack.enter_context(FileLock(ledger.state / "backup.lock"))
        name = f"{OWN_PREFIX}backup-{hashlib.sha256(os.fsencode(ledger.state)).hexdigest()[:16]}"
        link_directory = stack.enter_context(make_scratch_directory(ledger.state / f"{name}-links"))
        copy_directory = stack.enter_context(make_scratch_directory(path.parent / name))
        lister = WorkspaceLister(file, ledger, [path, incomplete_path])
        with create_private_file(draft := copy_directory / "archive") as output:
            writer = ArchiveWriter(output)
            snapshot = Snapshot(lister, writer, link_directory, copy_directory)
            ledger_member = _take_snapshot(ledger, snapshot, copy_directory / "ledger")
            if Stamp.at(file.path, follow=True) != file.stamp:
                raise WorkspaceError(f"{file.path} changed during the backup; repeat the command")
            with (copy_directory / "ledger").open("rb") as ledger_copy:
                members = [*snapshot.write_members(), writer.add_file(ledger_member, ledger_copy)]
            manifest = Manifest(
                created=datetime.now().astimezone().isoformat(),
                rule_file=str(file.home / file.path.name),
                ledger_base=str(ledger.database.absolute("")),
                roots={root: str(directory) for root, directory in lister.roots.items()},
                top_directories=list(lister.top_directories),
                omissions=lister.omissions,
                members=members,
            )
            writer.write_manifest(manifest)
        flush(draft)
        target = draft.replace(incomplete_path if manifest.omissions and exists(path) else path)
        flush(target.parent)
    return BackupResult(target, manifest, lister.skipped)


@contextmanager
def make_scratch_directory(path: Path) -> Iterator[Path]:
    """Make a private directory, in place of the one that a killed process left."""
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(PRIVATE_DIRECTORY_MODE)
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


def _require_usable_target(file: RuleFile, paths: list[Path]) -> None:
    if not is_folder(directory := paths[0].parent):
        raise WorkspaceError(f"{directory}: there is no such directory for the backup")
    if location := file.bar_on(directory):
        raise WorkspaceError(f"{paths[0]} is {location}; write the backup elsewhere")
    for path in paths:
        if exists(path) and not (is_file(path) and _is_replaceable(path)):
            raise WorkspaceError(f"{path} exists and is not a docroute backup; choose another name")


def _is_replaceable(path: Path) -> bool:
    return not path.stat().st_size or is_backup_archive(path)


def _take_snapshot(ledger: Ledger, snapshot: Snapshot, ledger_copy: Path) -> Member:
    """Bring `snapshot` and `ledger_copy` to one moment. Return the ledger's member."""
    for _ in range(UNLOCKED_PASS_COUNT):
        snapshot.update_captures(may_write_archive=True)
    path = ledger.database.path
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as reader:
            with Courier(ledger).turn():
                # The read transaction keeps this state of the ledger after the lock is released.
                reader.execute("BEGIN")
                reader.execute("SELECT count(*) FROM journal").fetchall()
                snapshot.update_captures(may_write_archive=False)
            with closing(sqlite3.connect(ledger_copy)) as copy:
                reader.backup(copy)
    except sqlite3.Error as error:
        raise LedgerError(f"{path}: cannot copy the ledger to {ledger_copy}: {error}") from error
    return describe_source(Source(LEDGER_MEMBER, str(path), path.stat()))
