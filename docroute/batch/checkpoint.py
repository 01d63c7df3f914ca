"""The file of `--resume`: each document's result, and what it rested on."""

import json
import os
import sqlite3
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from docroute.batch.basis import Basis, senders_seen
from docroute.batch.private_files import PRIVATE_FILE_MODE, create_private_file
from docroute.changes import PASSING, stamp_of
from docroute.errors import DocrouteError
from docroute.pages.sidecar import regions_file
from docroute.results import Reason, Result
from docroute.settings import Settings

APPLICATION_ID = 0x64725253
COMMIT_SECONDS = 1.0
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
CREATE TABLE IF NOT EXISTS bases (id INTEGER PRIMARY KEY, basis TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS results (path BLOB PRIMARY KEY, stamp TEXT, basis INTEGER, result TEXT);
CREATE TABLE IF NOT EXISTS unfinished (ledger BLOB PRIMARY KEY, run INTEGER);
COMMIT;
"""
# These depend on the limits and on what is installed, and cost little to find out again.
_NOT_KEPT = (*PASSING, Reason.TOO_LARGE, Reason.UNSUPPORTED)

Identify = Callable[[Iterable[str | Result]], Iterable[Result]]
"""Gives a result for each path, in order. One that is a result already passes through."""


class Checkpoint:
    """`reused` counts the documents that did not have to be examined."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self.reused = database, 0

    def identify(
        self, paths: Iterable[str], identify: Identify, basis: Basis, settings: Settings
    ) -> Iterator[Result]:
        number, changes = self._number_of(basis), self._changes(basis)
        stamps: deque[str] = deque()

        def kept_or_path(path: str) -> str | Result:
            stamp = _stamp(path, settings)
            kept = self._kept(path, stamp, changes)
            stamps.append("" if kept else stamp)
            return kept or path

        committed = time.monotonic()
        for result in identify(map(kept_or_path, paths)):
            if not (stamp := stamps.popleft()):
                self.reused += 1
            elif result.reason not in _NOT_KEPT and not result.timed_out_rules:
                row = _key(result.path or ""), stamp, number, json.dumps(result.to_dict())
                self._database.execute("REPLACE INTO results VALUES (?, ?, ?, ?)", row)
            if time.monotonic() > committed + COMMIT_SECONDS:
                self._database.commit()
                committed = time.monotonic()
            yield result

    def unfinished_run(self, state: Path) -> int | None:
        """The number in that ledger of a `route` that was cut short."""
        query = "SELECT run FROM unfinished WHERE ledger = ?"
        return next((run for (run,) in self._database.execute(query, [_key(state)])), None)

    def set_unfinished_run(self, state: Path, run: int | None) -> None:
        with self._database:
            self._database.execute("REPLACE INTO unfinished VALUES (?, ?)", (_key(state), run))

    def _number_of(self, basis: Basis) -> int:
        text = [json.dumps(vars(basis))]
        self._database.execute("INSERT OR IGNORE INTO bases (basis) VALUES (?)", text)
        (number,) = self._database.execute("SELECT id FROM bases WHERE basis = ?", text).fetchone()
        return int(number)

    def _changes(self, basis: Basis) -> dict[int, set[str] | None]:
        rows = self._database.execute("SELECT id, basis FROM bases")
        return {number: basis.changed_since(Basis(**json.loads(text))) for number, text in rows}

    def _kept(self, path: str, stamp: str, changes: dict[int, set[str] | None]) -> Result | None:
        query = "SELECT basis, result FROM results WHERE path = ? AND stamp = ?"
        for number, text in self._database.execute(query, (_key(path), stamp)).fetchall():
            if (changed := changes[number]) is not None:
                result = Result.from_dict(json.loads(text) | {"path": path})
                return result if changed.isdisjoint(senders_seen(result)) else None
        return None


@contextmanager
def open_checkpoint(path: Path) -> Iterator[Checkpoint]:
    """For one process at a time. A file that is anything else is left as it is."""
    database_path = path.resolve()
    try:
        with suppress(FileExistsError):
            create_private_file(database_path).close()
    except OSError as error:
        raise DocrouteError(f"{path}: cannot keep the results there: {error.strerror}") from error
    try:
        with closing(sqlite3.connect(database_path, timeout=1)) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            (owner,) = database.execute("PRAGMA application_id").fetchone()
            if owner != APPLICATION_ID and path.stat().st_size:
                raise DocrouteError(f"{path} is not a file of --resume; name a new one")
            _make_private(database_path)
            database.executescript(_SCHEMA)
            try:
                yield Checkpoint(database)
            finally:
                database.commit()
    except sqlite3.OperationalError as error:
        cause = "another run is using it" if error.sqlite_errorname == "SQLITE_BUSY" else error
        raise DocrouteError(f"{path}: cannot keep the results there: {cause}") from error
    except sqlite3.DatabaseError as error:
        message = f"{path} is damaged, or is not a file of --resume; name a new one"
        raise DocrouteError(message) from error


def _make_private(database_path: Path) -> None:
    """SQLite gives a new journal the mode of its database, but reuses one that a crash left."""
    for path in (database_path, Path(f"{database_path}-journal")):
        try:
            with suppress(FileNotFoundError):
                path.chmod(PRIVATE_FILE_MODE)
        except PermissionError as error:
            message = f"{path}: cannot set mode 0600; give --resume a file that you own"
            raise DocrouteError(message) from error


def _key(path: str | Path) -> bytes:
    return os.fsencode(os.path.abspath(path))  # noqa: PTH100


def _stamp(path: str, settings: Settings) -> str:
    xml = regions_file(Path(path), settings.regions) if settings.regions else None
    return f"{stamp_of(path)} {stamp_of(xml) if xml else ''}"
