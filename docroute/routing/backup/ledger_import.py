"""Putting a backed-up ledger in place, and making it describe the restored workspace."""

import os
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import cache
from pathlib import Path

from docroute.errors import LedgerError, WorkspaceError
from docroute.names import folded, numbered, shortened
from docroute.presence import exists, is_taken
from docroute.routing.backup.manifest import Manifest
from docroute.routing.delivery.disk import flush, rename_exclusive
from docroute.routing.ledger import dispatch
from docroute.routing.ledger.database import FILE_NAME, Database
from docroute.routing.ledger.ledger import Ledger

_PATH_COLUMNS = {
    "entries": ("source", "origin", "inbox", "review"),
    "files": ("path",),
    "dispatches": ("parcel",),
    "retained": ("source",),
    "directories": ("path",),
}
_LAST_ENTRY = "SELECT id, time, sha256 FROM entries ORDER BY id DESC LIMIT 1"

type _StoredPath = str | bytes | None


def verify_ledger(directory: Path, backup_path: Path) -> None:
    """Check the copy of `backup_path` in `directory`, and upgrade its schema."""
    try:
        with closing(sqlite3.connect(directory / FILE_NAME)) as connection:
            (problem,) = connection.execute("PRAGMA quick_check(1)").fetchone()
            connection.execute(_LAST_ENTRY).fetchall()
            connection.execute("PRAGMA journal_mode = WAL").fetchall()
        if problem != "ok":
            raise LedgerError(problem)
        Database(directory, directory, create=False).close()
    except (sqlite3.Error, LedgerError) as error:
        raise WorkspaceError(f"{backup_path} has no usable docroute ledger: {error}") from error


def read_last_entry(path: Path) -> tuple[object, ...] | None:
    """Return what identifies the history in the ledger `path`: () if empty, None if damaged."""
    if not exists(path):
        return ()
    try:
        with closing(sqlite3.connect(path)) as connection:
            if connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",):
                return connection.execute(_LAST_ENTRY).fetchone() or ()
    except sqlite3.DatabaseError:
        pass
    return None


def relocate_ledger(directory: Path, manifest: Manifest, roots: Mapping[str, Path]) -> None:
    """Make the ledger in `directory` refer to the directories in `roots`, and to no old one."""
    workspace, old_workspace = roots["workspace"], Path(manifest.rule_file).parent
    moves = {Path(old): roots[root] for root, old in manifest.roots.items() if root in roots}
    base = Path(manifest.ledger_base)

    @cache
    def relocate_path(stored: _StoredPath) -> _StoredPath:
        if stored is None:
            return None
        path = base / os.fsdecode(stored)
        if old := next((parent for parent in (path, *path.parents) if parent in moves), None):
            path = moves[old] / path.relative_to(old)
        return _encode_path(shortened(path, workspace))

    with closing(sqlite3.connect(directory / FILE_NAME)) as connection, connection:
        connection.execute("DELETE FROM journal")  # Its files are restored for review.
        values = [_encode_path(str(roots[root])) for root in ("workspace", "state")]
        connection.execute("UPDATE workspace SET home = ?, state = ?", values)
        if base != old_workspace or any(
            shortened(old, base) != shortened(new, workspace)
            for old, new in moves.items()
            if old != base
        ):
            _rewrite_paths(connection, relocate_path)


def install_ledger(directory: Path, state_directory: Path) -> Path | None:
    """Move the ledger in `directory` into `state_directory`. Return where the old one now is."""
    path = state_directory / FILE_NAME
    old_path, had_ledger = find_aside_path(path), is_taken(path)
    for suffix in ("-shm", "-wal", "-journal", ""):  # Last, so that a repeat picks the same name.
        if is_taken(Path(f"{path}{suffix}")):
            Path(f"{path}{suffix}").rename(f"{old_path}{suffix}")
    flush(directory / FILE_NAME)
    rename_exclusive(directory / FILE_NAME, path)
    flush(state_directory)
    return old_path if had_ledger else None


def find_aside_path(path: Path) -> Path:
    """Return an unused name for the file `path`, which a restore replaces."""
    paths = (path.with_name(name) for name in numbered(f"{path.name}.before-restore"))
    return next(candidate for candidate in paths if not is_taken(candidate))


def withdraw_parcels(ledger: Ledger, new_paths: Mapping[Path, Path]) -> None:
    """Cancel the sending of outbox files that are now at `new_paths`, and record those paths."""
    database = ledger.database
    with database.transaction():
        for old_path, new_path in new_paths.items():
            entry = ledger.at(old_path)
            if entry and any(each.is_open and each.parcel == old_path for each in entry.dispatches):
                dispatch.cancel(database, entry.id)
                database.run(
                    "UPDATE files SET path = ?, folded_path = ? WHERE entry = ? AND path = ?",
                    *(new_path, folded(database.relative(new_path)), entry.id, old_path),
                )


def _rewrite_paths(
    connection: sqlite3.Connection, relocate_path: Callable[[_StoredPath], _StoredPath]
) -> None:
    connection.create_function("relocate_path", 1, relocate_path)
    connection.create_function("fold", 1, lambda path: _encode_path(folded(os.fsdecode(path))))
    for table, columns in _PATH_COLUMNS.items():
        assignments = ", ".join(f"{column} = relocate_path({column})" for column in columns)
        connection.execute(f"UPDATE OR REPLACE {table} SET {assignments}")
    connection.execute("UPDATE files SET folded_path = fold(path)")


def _encode_path(path: str) -> str | bytes:
    """Return `path` as the ledger stores it: as bytes if it is not valid Unicode."""
    return path if path == path.encode(errors="replace").decode() else os.fsencode(path)
