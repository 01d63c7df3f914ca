"""Recording entries, and finding them again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Self

from docroute.names import folded
from docroute.presence import exists
from docroute.routing.ledger import dispatch
from docroute.routing.ledger.database import FILE_NAME, Database, Row
from docroute.routing.ledger.entry import Action, Entry, File, Role
from docroute.routing.ledger.ownership import find_state_directory, list_other_owners
from docroute.routing.outcome import Outcome
from docroute.routing.rules.file import RuleFile

PAGE_ROWS = 500
_PATHS = ("source", "origin", "inbox", "review")
_OWN_TABLES = ("files", "dispatches")
_FILTERS = {
    "after": "id > ?",
    "run": "run = ?",
    "outcome": "outcome = ?",
    "sender": "fits(sender, ?)",
    "reference": "(SELECT fits(reference, g) OR fits(reference, g || '/*') FROM (SELECT ? AS g))",
    "picture": "reference = ?",
    "since": "time >= ?",
    "until": "time < ?",
    "can_be_undone": "(is_current AND action != 'undo') = ?",
    "name": "EXISTS (SELECT 1 FROM (SELECT origin AS path UNION ALL "
    "SELECT path FROM files WHERE entry = id) WHERE fits(name(path), ?))",
}


@dataclass(frozen=True, kw_only=True)
class Filter:
    """An entry must meet every field that is set. `sender`, `reference` and `name` are globs."""

    after: int | None = None
    run: int | None = None
    outcome: Outcome | None = None
    sender: str | None = None
    reference: str | None = None
    picture: str | None = None
    """One reference, by its exact name."""
    name: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    can_be_undone: bool | None = None

    def as_sql(self) -> tuple[str, list[object]]:
        given = {name: value for name, value in vars(self).items() if value is not None}
        return " AND ".join([*(_FILTERS[name] for name in given), "1"]), [*given.values()]


@dataclass(frozen=True)
class LedgerLocation:
    """A ledger's directory, the directory of its rule file, and that file's `state` setting."""

    state_directory: Path
    home: Path
    state_root: Path


class Ledger:
    """The ledger of a rule file. With a `command` it is made if need be, and can be written.

    With `run`, entries are added to that run of another process.
    """

    def __init__(
        self,
        source: RuleFile | LedgerLocation,
        command: str | None = None,
        *,
        run: int | None = None,
    ) -> None:
        create = command is not None
        if isinstance(source, RuleFile):
            state_directory = find_state_directory(source, create=create)
            source = LedgerLocation(state_directory, source.home, source.rules.state)
        self.location, self.state, self.home = source, source.state_directory, source.home
        self.database = Database(self.state, self.home, create=create)
        self._command, self._run = command, run
        self._other_ledgers: dict[Path, Ledger] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for ledger in (self, *self._other_ledgers.values()):
            ledger.database.close()

    def open_siblings(self) -> list[Ledger]:
        """Return the ledgers of the other rule files with the same `state`."""
        root = self.location.state_root
        for directory, rule_file in list_other_owners(root, self.state):
            if directory not in self._other_ledgers and exists(directory / FILE_NAME):
                location = LedgerLocation(directory, rule_file.parent, root)
                self._other_ledgers[directory] = Ledger(location)
        return list(self._other_ledgers.values())

    def is_foreign(self, path: Path) -> bool:
        """Return whether another rule file with the same `state` put a file at `path` last."""
        times = [
            time for ledger in self.open_siblings() if (time := ledger._get_last_write_time(path))
        ]
        return bool(times) and max(times) > (self._get_last_write_time(path) or "")

    def is_foreign_content(self, sha256: str) -> bool:
        """Return whether only another rule file's ledger knows the bytes with this `sha256`."""
        query = "SELECT 1 FROM entries WHERE is_current AND sha256 = ? LIMIT 1"
        is_known = any(ledger.database.rows(query, sha256) for ledger in self.open_siblings())
        return is_known and not self.database.rows(query, sha256)

    def run(self) -> int:
        """The number of this run. One that moves nothing never gets one."""
        if self._run is None:
            statement = "INSERT INTO runs (started, command) VALUES (?, ?)"
            self._run = self.database.run(statement, datetime.now(), self._command)
        return self._run

    def go_on_with(self, run: int | None) -> None:
        """Take up the number of a `route` that was cut short, if this ledger has it."""
        if self.database.rows("SELECT 1 FROM runs WHERE id = ? AND command = 'route'", run):
            self._run = run

    def record(self, entry: Entry) -> Entry:
        """For use within a transaction."""
        entry = replace(entry, time=datetime.now().astimezone())
        row = {name: value for name, value in vars(entry).items() if name not in _OWN_TABLES}
        statement = f"INSERT INTO entries ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        number = self.database.run(statement, *row.values())
        for file in entry.files:
            values = (number, file.role, file.path, self._folded(file.path), file.sha256)
            self.database.run("INSERT INTO files VALUES (?, ?, ?, ?, ?)", *values)
        if entry.previous:
            self.database.run("UPDATE entries SET is_current = 0 WHERE id = ?", entry.previous)
            dispatch.cancel(self.database, entry.previous)
        dispatches = tuple(
            replace(d, entry=number, parcel=entry.documents[-1] if d.stores else None)
            for d in entry.dispatches
        )
        dispatch.insert(self.database, dispatches)
        return replace(entry, id=number, dispatches=dispatches)

    def entries(self, wanted: Filter, last: int | None = None) -> Iterator[Entry]:
        """Oldest first: all that there are now, or only the `last` so many."""
        where, values = wanted.as_sql()
        query = f"SELECT id FROM entries WHERE {where} ORDER BY id DESC LIMIT ?"
        query = f"SELECT min(id) AS first, max(id) AS last FROM ({query})"
        (span,) = self.database.rows(query, *values, last or -1)
        first = span["first"]
        query = f"SELECT * FROM entries WHERE {where} AND id BETWEEN ? AND ? ORDER BY id LIMIT ?"
        while rows := self.database.rows(query, *values, first, span["last"], PAGE_ROWS):
            yield from map(self._entry, rows)
            first = rows[-1]["id"] + 1

    def entry(self, number: int | None) -> Entry | None:
        rows = self.database.rows("SELECT * FROM entries WHERE id = ?", number)
        return self._entry(rows[0]) if rows else None

    def latest(self, entry: Entry) -> Entry:
        """The entry that says where the same document is now."""
        rows = self.database.rows("SELECT * FROM entries WHERE previous = ?", entry.id)
        return self.latest(self._entry(rows[-1])) if rows else entry

    def count(self, wanted: Filter) -> int:
        where, values = wanted.as_sql()
        (row,) = self.database.rows(f"SELECT count(*) AS n FROM entries WHERE {where}", *values)
        return int(row["n"])

    def last_run(self) -> int | None:
        """The latest run that routed something."""
        query = "SELECT run FROM entries WHERE action != 'undo' ORDER BY run DESC LIMIT 1"
        return next((row["run"] for row in self.database.rows(query)), None)

    def originals(self, sha256: str) -> list[Entry]:
        """The current entries for these bytes, other than duplicates, oldest first."""
        return self._current("sha256 = ? AND outcome != 'duplicate'", sha256)

    def list_parts(self, stack: Entry) -> list[Entry]:
        """Return the current entries of the parts that were cut from `stack`."""
        return [
            entry
            for part in stack.files
            if part.role is Role.PART
            for entry in self.originals(part.sha256)
            if entry.origin == part.path and (entry.id or 0) > (stack.id or 0)
        ]

    def heirs(self, path: Path, sha256: str) -> list[Entry]:
        """The current entries that descend from a copy of these bytes from this path."""
        return self._current(
            "id IN (WITH RECURSIVE line(n) AS (SELECT id FROM entries WHERE origin = ? AND "
            "sha256 = ? AND action = 'copy' UNION SELECT id FROM entries JOIN line "
            "ON previous = n) SELECT n FROM line)",
            path,
            sha256,
        )

    def at(self, path: Path) -> Entry | None:
        """The latest current entry that put a document or a copy at this path."""
        rows = self.database.rows(
            "SELECT entries.* FROM files JOIN entries ON id = entry WHERE folded_path = ? AND "
            "path = ? AND role IN ('document', 'copy') AND is_current ORDER BY id DESC LIMIT 1",
            self._folded(path),
            path,
        )
        return self._entry(rows[0]) if rows else None

    def spellings(self, path: Path) -> list[Path]:
        """The paths once written that differ from this only in letter case or Unicode form."""
        query = "SELECT DISTINCT path FROM files WHERE folded_path = ? AND path != ?"
        rows = self.database.rows(query, self._folded(path), path)
        return [self.database.absolute(row["path"]) for row in rows]

    def _get_last_write_time(self, path: Path) -> str | None:
        """Return the stored time of the last current entry with any file at `path`."""
        (row,) = self.database.rows(
            "SELECT max(time) AS time FROM files JOIN entries ON id = entry "
            "WHERE folded_path = ? AND is_current",
            self._folded(path),
        )
        return row["time"] and str(row["time"])

    def _current(self, where: str, *values: object) -> list[Entry]:
        query = f"SELECT * FROM entries WHERE is_current AND {where} ORDER BY id"
        return [self._entry(row) for row in self.database.rows(query, *values)]

    def _folded(self, path: Path) -> str:
        return folded(self.database.relative(path))

    def _entry(self, row: Row) -> Entry:
        absolute = self.database.absolute
        files = self.database.rows("SELECT * FROM files WHERE entry = ? ORDER BY rowid", row["id"])
        row |= {key: row[key] and absolute(row[key]) for key in _PATHS}
        row |= {key: datetime.fromisoformat(row[key]).astimezone() for key in ("time", "received")}
        row["files"] = tuple(File(Role(f["role"]), absolute(f["path"]), f["sha256"]) for f in files)
        where = "entry = ? ORDER BY rowid"
        row["dispatches"] = tuple(dispatch.dispatches_where(self.database, where, row["id"]))
        row["action"], row["outcome"] = Action(row["action"]), Outcome(row["outcome"])
        row["is_current"] = bool(row["is_current"])
        return Entry(**row)
