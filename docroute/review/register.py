"""The desk's own index of the ledger, which keeps pages quick however long the history is."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from docroute.errors import LedgerError
from docroute.routing.ledger.database import BUSY_SECONDS
from docroute.routing.ledger.renaming import RENAME_COMMAND
from docroute.routing.outcome import ROUTED, WAITING

FILE_NAME = "desk.sqlite3"
LAYOUT = 2  # raise it whenever the tables or a dossier change
STRIDE = 20_000  # entries that are read in one transaction

log = logging.getLogger("docroute")

_NEW = "new.id > :first AND new.id <= :last"
_DOCUMENT = "files ON files.entry = new.id AND role = 'document'"
_ROUTED = f"outcome IN {tuple(map(str, ROUTED))}"
_STEPS = (
    f"DELETE FROM waiting WHERE entry IN (SELECT previous FROM entries new WHERE {_NEW})",
    f"""REPLACE INTO waiting (entry, path) SELECT id, path FROM entries new JOIN {_DOCUMENT}
    WHERE {_NEW} AND is_current AND outcome IN {tuple(map(str, WAITING))} ORDER BY id""",
    f"""INSERT INTO words (rowid, names, outcome)
    SELECT id, printf('%s %s %s', origin, sender, path), iif({_ROUTED}, 'filed', outcome)
    FROM entries new LEFT JOIN {_DOCUMENT} WHERE {_NEW} ORDER BY id""",
    f"""INSERT INTO hours SELECT substr(time, 1, 13), count(*), sum({_ROUTED})
    FROM entries new WHERE {_NEW} AND previous IS NULL AND outcome != 'split' GROUP BY 1
    ON CONFLICT (hour) DO UPDATE
    SET arrived = arrived + excluded.arrived, filed = filed + excluded.filed""",
    f"""INSERT INTO senders SELECT sender, sum(change) FROM (
        SELECT sender, outcome, 1 AS change FROM entries new WHERE {_NEW} UNION ALL
        SELECT old.sender, old.outcome, -1 FROM entries new
        JOIN entries old ON old.id = new.previous WHERE {_NEW}
    ) WHERE {_ROUTED} AND sender IS NOT NULL GROUP BY 1
    ON CONFLICT (sender) DO UPDATE SET filed = filed + excluded.filed""",
    "UPDATE followed SET entry = :last, time = (SELECT time FROM entries WHERE id = :last)",
)
_LAST = "SELECT entry, (SELECT coalesce(max(id), 0) FROM entries) FROM followed"
_NEW_RUNS = "SELECT max(id), max(command = ?) FROM runs WHERE id > (SELECT run FROM followed)"
_RESET_STEPS = (
    "INSERT INTO words (words) VALUES ('delete-all')",
    "DELETE FROM hours",
    "DELETE FROM senders",
    "UPDATE followed SET entry = 0, time = NULL",
)


class Register:
    """For any thread. Queries can name the ledger's tables too."""

    def __init__(self, ledger: Path) -> None:
        self._path, self._ledger, self._lock = (
            ledger.with_name(FILE_NAME),
            ledger,
            threading.RLock(),
        )
        if not self._open():
            self._make()
        first, last = self.rows(_LAST)[0]
        if last - first > STRIDE:
            log.info("indexing %s entries of the history; this is done once", f"{last - first:,}")
        self.follow()

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def rows(self, statement: str, *values: object) -> list[Any]:
        with self._explained():
            return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._explained(), self._connection:
            self._connection.execute("BEGIN")
            yield

    def follow(self) -> None:
        """Read the entries that are new in the ledger."""
        while True:
            with self.transaction():
                self._reset_after_rename()
                first, last = self.rows(_LAST)[0]
                if first >= last:
                    return
                for step in _STEPS:
                    span = {"first": first, "last": min(last, first + STRIDE)}
                    self._connection.execute(step, span)

    def _reset_after_rename(self) -> None:
        """A rename changes entries that are already indexed, so all are read again."""
        ((last_run, has_rename),) = self.rows(_NEW_RUNS, RENAME_COMMAND)
        for step in _RESET_STEPS if has_rename else ():
            self.rows(step)
        if last_run:
            self.rows("UPDATE followed SET run = ?", last_run)

    def _connect(self) -> None:
        self._connection = sqlite3.connect(
            self._path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        for setting in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON"):
            self.rows(f"PRAGMA {setting}")
        self.rows("ATTACH ? AS ledger", str(self._ledger))

    def _open(self) -> bool:
        """Whether it is sound, and was made from this ledger by this docroute."""
        with suppress(LedgerError):
            self._connect()
            query = "SELECT time IS (SELECT time FROM entries WHERE id = entry) FROM followed"
            return self.rows("PRAGMA main.user_version") + self.rows(query) == [(LAYOUT,), (1,)]
        return False

    def _make(self) -> None:
        self.close()
        for ending in ("", "-wal", "-shm"):
            self._path.with_name(FILE_NAME + ending).unlink(missing_ok=True)
        self._connect()
        tables = files(__package__).joinpath("register.sql").read_text("utf-8")
        with self._explained():
            self._connection.executescript(f"{tables} PRAGMA main.user_version = {LAYOUT};")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.DatabaseError as error:
            raise LedgerError(f"{self._path}: cannot use the desk's index: {error}") from error
