"""The ledger's SQLite file: opening it, transactions, and how values are stored."""

import errno
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

from filelock import FileLock

from docroute.errors import LedgerError, WorkspaceError
from docroute.names import fits, shortened
from docroute.presence import exists
from docroute.routing.mounts import Mounts, is_network
from docroute.routing.stamp import Stamp

FILE_NAME = "ledger.sqlite3"
SCHEMA_VERSION = 4  # each schema-N.sql brings a ledger from the version before to its own
BUSY_SECONDS = 30
MIN_FREE_BYTES = 1 << 16

Row = dict[str, Any]


def make_state_folder(state: Path) -> None:
    """Private, because the names in it say who writes to whom."""
    if is_network(Mounts().kind(state)):
        raise LedgerError(
            f"{state} is on a network share, where a ledger can be corrupted; "
            "set `state` in the rule file to a folder on a local disk"
        )
    state.mkdir(mode=0o700, parents=True, exist_ok=True)


class Database:
    """A transaction is on disk when it ends. Unless `create` is set, a missing file reads empty."""

    def __init__(self, state: Path, home: Path, *, create: bool) -> None:
        self.path, self._home = state / FILE_NAME, home
        if create:
            make_state_folder(state)
        name = self.path if create or exists(self.path) else ":memory:"
        with self._explained():
            self._connection = sqlite3.connect(name, timeout=BUSY_SECONDS, isolation_level=None)
        self._connection.row_factory = _row
        self._connection.create_function("fits", 2, _fits, deterministic=True)
        self._connection.create_function("name", 1, os.path.basename, deterministic=True)
        if name == ":memory:":
            self._make_tables()
        elif self._version() < SCHEMA_VERSION:
            with FileLock(state / "ledger.lock"):
                self._make_tables()
        self.run("PRAGMA synchronous = FULL")
        self.run("PRAGMA fullfsync = ON")
        self._find_home(state, may_write=create)
        self._opened = Stamp.at(self.path, follow=True)

    def require_in_place(self) -> None:
        """SQLite would go on writing to a file that has been deleted."""
        now = Stamp.at(self.path, follow=True)
        if not (now and self._opened and now.inode == self._opened.inode):
            raise WorkspaceError(f"{self.path} has been removed or replaced; start docroute again")

    def close(self) -> None:
        self._connection.close()

    def run(self, statement: str, *values: object) -> int:
        """Returns the id of the row last inserted."""
        with self._explained():
            return self._connection.execute(statement, [*map(self.stored, values)]).lastrowid or 0

    def rows(self, query: str, *values: object) -> list[Row]:
        with self._explained():
            return self._connection.execute(query, [*map(self.stored, values)]).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.run("BEGIN IMMEDIATE")
        with self._explained(), self._connection:
            yield

    def stored(self, value: object) -> object:
        if isinstance(value, datetime):
            return value.astimezone(UTC).isoformat(timespec="microseconds")
        if isinstance(value, Path):
            value = self.relative(value)
        if isinstance(value, str):
            try:
                value.encode()
            except UnicodeEncodeError:
                return os.fsencode(value)
        return value

    def relative(self, path: Path) -> str:
        return shortened(path, self._home)

    def absolute(self, stored: str) -> Path:
        return self._home / stored

    def _find_home(self, state: Path, *, may_write: bool) -> None:
        """Paths keep their meaning when the rule file moves, or the state folder, or both."""
        rows = self.rows("SELECT home FROM workspace WHERE state = ?", str(state))
        if rows and exists(Path(rows[0]["home"])):
            self._home = Path(rows[0]["home"])
        elif may_write:
            statement = "REPLACE INTO workspace (rowid, home, state) VALUES (1, ?, ?)"
            self.run(statement, str(self._home), str(state))

    def _version(self) -> int:
        version: int = self.rows("PRAGMA user_version")[0]["user_version"]
        if version > SCHEMA_VERSION:
            raise LedgerError(f"{self.path} was written by a newer docroute; upgrade this one")
        return version

    def _make_tables(self) -> None:
        for version in range(self._version(), SCHEMA_VERSION):
            self.rows("PRAGMA journal_mode = WAL")
            tables = files(__package__).joinpath(f"schema-{version + 1}.sql").read_text("utf-8")
            with self._explained():
                self._connection.executescript(
                    f"BEGIN IMMEDIATE; {tables} PRAGMA user_version = {version + 1}; COMMIT;"
                )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            cause = str(error)
            with suppress(OSError):  # SQLite reports a full disk as an I/O error when it opens.
                if shutil.disk_usage(self.path.parent).free < MIN_FREE_BYTES:
                    cause = os.strerror(errno.ENOSPC)
            raise LedgerError(f"{self.path}: cannot use the ledger: {cause}") from error
        except sqlite3.DatabaseError as error:
            raise LedgerError(
                f"{self.path}: the ledger is damaged ({error}); "
                "restore it from a backup, or move it aside to start a new one"
            ) from error


def _row(cursor: sqlite3.Cursor, values: tuple[object, ...]) -> Row:
    return {
        column[0]: os.fsdecode(value) if isinstance(value, bytes) else value
        for column, value in zip(cursor.description, values, strict=True)
    }


def _fits(text: str | bytes | None, glob: str | bytes) -> bool:
    return text is not None and fits(os.fsdecode(text), os.fsdecode(glob))
