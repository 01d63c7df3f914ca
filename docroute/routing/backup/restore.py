"""Restoring a backup, or a bare copy of a ledger, into a workspace directory."""

import json
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from filelock import FileLock, Timeout

from docroute.batch.private_files import create_private_file, write_private_file
from docroute.errors import RuleFileError, WorkspaceError
from docroute.names import is_litter
from docroute.presence import exists, is_folder, is_taken
from docroute.routing.backup import ledger_import
from docroute.routing.backup.create import make_scratch_directory
from docroute.routing.backup.extraction import Extraction, ExtractionResult
from docroute.routing.backup.file_writer import (
    apply_attributes,
    create_directory,
    has_content,
    set_access,
    write_files,
)
from docroute.routing.backup.manifest import LEDGER_MEMBER, WORKSPACE_ROOT, Manifest
from docroute.routing.backup.roots import (
    map_roots,
    require_matching_roots,
    require_separate_workspace,
)
from docroute.routing.backup.tarball import ArchiveReader, open_archive
from docroute.routing.delivery.disk import flush
from docroute.routing.delivery.shares import Shares
from docroute.routing.inbox.lock import InboxLock
from docroute.routing.ledger.database import FILE_NAME, make_state_folder
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.ledger.ownership import OWNER_FILE_NAME, find_state_directory
from docroute.routing.rules.file import RuleFile, read_rule_file

SQLITE_HEADER = b"SQLite format 3\0"
PROGRESS_FILE_NAME = "restore.json"
DELIVERY_LOCK_TIMEOUT_SECONDS = 10
_CONFLICT_ADVICE = "add --replace to move it aside, or --keep to go on using it"


class ConflictPolicy(Enum):
    """What is done if the workspace has another rule file, or a ledger with another history."""

    REFUSE = auto()
    KEEP = auto()
    REPLACE = auto()


@dataclass
class RestoreResult:
    """`manifest` is None for a bare ledger."""

    manifest: Manifest | None = None
    is_ledger_restored: bool = False
    moved_aside: list[Path] = field(default_factory=list)
    files: ExtractionResult = field(default_factory=ExtractionResult)


def is_bare_ledger(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(SQLITE_HEADER)) == SQLITE_HEADER


def restore_ledger(path: Path, file: RuleFile, policy: ConflictPolicy) -> RestoreResult:
    """Make a copy of the SQLite file `path` the ledger of `file`."""
    result, state_directory = RestoreResult(), find_state_directory(file, create=False)
    make_state_folder(state_directory)  # With no owner, a shared ledger is divided when opened.
    with (
        _lock_workspace(file, state_directory),
        make_scratch_directory(state_directory / "restoring") as staging,
    ):
        for suffix in ("", "-wal"):
            if exists(Path(f"{path}{suffix}")):
                shutil.copyfile(f"{path}{suffix}", staging / f"{FILE_NAME}{suffix}")
        (staging / FILE_NAME).chmod(0o600)
        ledger_import.verify_ledger(staging, path)
        _install_ledger(staging, state_directory, policy, result)
    _adopt_state_files(state_directory, file.rules.state)
    return result


def restore_workspace(
    path: Path,
    directory: Path,
    rule_file_name: str | None,
    policy: ConflictPolicy,
    *,
    restore_removed: bool,
) -> RestoreResult:
    """Restore the archive `path` into `directory`, under its own rule file name by default."""
    with ExitStack() as stack:
        archive = stack.enter_context(open_archive(path))
        manifest, result = archive.manifest, RestoreResult(archive.manifest)
        rule_path = directory.resolve() / (rule_file_name or Path(manifest.rule_file).name)
        if not exists(rule_path.parent):
            create_directory(rule_path.parent, archive.members[WORKSPACE_ROOT])
        names = {entry.name for entry in rule_path.parent.iterdir()}
        is_new = all(map(is_litter, names - {rule_path.name, path.name}))
        with _install_rule_file(archive, rule_path, policy, result):
            file = read_rule_file(rule_path)
            roots = map_roots(file, find_state_directory(file, create=False))
            require_matching_roots(manifest, file, roots)
            require_separate_workspace(manifest, file, roots)
            is_state_new, owner = not exists(roots["state"]), archive.members["state"]
            state_directory = find_state_directory(file, create=True)
            if is_state_new:
                set_access(state_directory, owner.uid, owner.gid, owner.mode)
            stack.callback(_adopt_state_files, state_directory, file.rules.state)
            stack.enter_context(_lock_workspace(file, state_directory))
            with make_scratch_directory(state_directory / "restoring") as staging:
                with create_private_file(staging / FILE_NAME) as copy:
                    archive.copy_content(archive.members[LEDGER_MEMBER], copy)
                ledger_import.verify_ledger(staging, path)
                ledger_import.relocate_ledger(staging, manifest, roots)
                apply_attributes(staging / FILE_NAME, archive.members[LEDGER_MEMBER])
                _install_ledger(staging, state_directory, policy, result)
        ledger = stack.enter_context(Ledger(file, "restore"))
        missing = _find_missing_directories(manifest, roots, Shares(ledger))
        missing |= {WORKSPACE_ROOT} if is_new else set()
        with _record_progress(state_directory / PROGRESS_FILE_NAME, manifest, missing) as missing:
            extraction = Extraction(archive, roots, missing, restore_removed=restore_removed)
            result.files = extraction.extract_members()
            ledger_import.withdraw_parcels(ledger, result.files.held)
    return result


@contextmanager
def _install_rule_file(
    archive: ArchiveReader, path: Path, policy: ConflictPolicy, result: RestoreResult
) -> Iterator[None]:
    """Put the archive's rule file at `path`, and take that back if the restore is refused."""
    member = archive.members[archive.manifest.rule_file_member]
    if has_content(path, member) or (exists(path) and policy is ConflictPolicy.KEEP):
        yield
        return
    with ExitStack() as rollback:
        if is_taken(path):
            if policy is not ConflictPolicy.REPLACE:
                raise WorkspaceError(f"{path} differs from the backup's; {_CONFLICT_ADVICE}")
            _require_unused(path)
            result.moved_aside.append(aside := path.rename(ledger_import.find_aside_path(path)))
            rollback.callback(aside.rename, path)
        write_files(archive, {path: member})
        rollback.callback(path.unlink)
        yield
        rollback.pop_all()


def _require_unused(rule_path: Path) -> None:
    """A running watcher would take up a new rule file at once."""
    with suppress(RuleFileError):
        file = read_rule_file(rule_path)
        if is_folder(state_directory := find_state_directory(file, create=False)):
            with _lock_workspace(file, state_directory):
                pass


@contextmanager
def _lock_workspace(file: RuleFile, state_directory: Path) -> Iterator[None]:
    """Raise `WorkspaceError` if another command uses the workspace, and keep others out."""
    with ExitStack() as stack:
        for inbox in file.rules.inbox:
            stack.enter_context(InboxLock(inbox.path, file.rules.state))
        for name, user, timeout in (
            ("desk.lock", "`docroute serve`", 0),
            ("backup.lock", "another backup or restore", 0),
            ("delivery.lock", "a delivery", DELIVERY_LOCK_TIMEOUT_SECONDS),
        ):
            try:
                stack.enter_context(FileLock(state_directory / name, timeout=timeout))
            except Timeout as error:
                raise WorkspaceError(f"{user} is using {file.home}; stop that first") from error
        yield


def _install_ledger(
    staging: Path, state_directory: Path, policy: ConflictPolicy, result: RestoreResult
) -> None:
    path = state_directory / FILE_NAME
    current = ledger_import.read_last_entry(path)
    if current != () and policy is not ConflictPolicy.REPLACE:
        if current is None:
            raise WorkspaceError(f"{path} is damaged or unreadable; add --replace to move it aside")
        if policy is ConflictPolicy.KEEP:
            return
        if current != ledger_import.read_last_entry(staging / FILE_NAME):
            raise WorkspaceError(f"{path} has entries, and is not the backup's; {_CONFLICT_ADVICE}")
        return
    if aside := ledger_import.install_ledger(staging, state_directory):
        result.moved_aside.append(aside)
    result.is_ledger_restored = True


def _find_missing_directories(
    manifest: Manifest, roots: dict[str, Path], shares: Shares
) -> set[str]:
    """Return the names of the top directories that do not exist, or are empty libraries."""
    missing = set()
    for name in manifest.top_directories:
        root, _, relative_path = name.partition("/")
        if root not in roots:
            continue
        if absence := shares.absence(path := roots[root] / relative_path):
            raise WorkspaceError(f"{absence}; then repeat the restore")
        if not exists(path) or (name in ("logos", "model") and not any(path.iterdir())):
            missing.add(name)
    return missing


@contextmanager
def _record_progress(path: Path, manifest: Manifest, missing: set[str]) -> Iterator[set[str]]:
    """Yield `missing` and the directories that an interrupted run found missing and then made."""
    with suppress(FileNotFoundError):
        missing = missing | {*json.loads(path.read_bytes()).get(manifest.created, [])}
    draft = path.with_suffix(".tmp")
    write_private_file(draft, json.dumps({manifest.created: sorted(missing)}).encode())
    flush(draft)
    flush(draft.replace(path).parent)
    yield missing
    path.unlink()


def _adopt_state_files(state_directory: Path, state_root: Path) -> None:
    """After a restore by root, the service account must be able to open the ledger and locks."""
    owner = state_directory.stat()
    for path in {*state_directory.iterdir(), *state_root.glob("*.lock")}:
        is_ours = path.name.startswith((FILE_NAME, OWNER_FILE_NAME)) or path.suffix == ".lock"
        if is_ours and not path.is_symlink():
            set_access(path, owner.st_uid, owner.st_gid, stat.S_IMODE(path.stat().st_mode))
