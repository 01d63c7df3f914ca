"""The ledger's rows for sources that are kept after their delivery."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from docroute.routing.ledger.database import Database

PAGE_ROWS = 500


@dataclass(frozen=True, slots=True)
class RetainedSource:
    """See the table `retained` in `schema-4.sql`."""

    token: str
    entry: int
    source: Path
    sha256: str
    size: int
    modified_ns: int
    expires: float
    warning: str | None = None


class RetainedSources:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save_row(self, row: RetainedSource) -> None:
        self._database.run(
            "REPLACE INTO retained VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(row.token, row.entry, row.source, row.sha256),
            *(row.size, row.modified_ns, row.expires, row.warning),
        )

    def delete_rows(self, tokens: Iterable[str]) -> None:
        with self._database.transaction():
            for token in tokens:
                self._database.run("DELETE FROM retained WHERE token = ?", token)

    def delete_warning(self, source: Path) -> None:
        """Delete the warning about the file at `source`, which has now been delivered."""
        self._database.run("DELETE FROM retained WHERE source = ? AND warning NOTNULL", source)

    def confirm_directory(self, token: str, directory: Path) -> bool:
        """Record that the source of `token` is in `directory`. Return False if it is unknown."""
        for row in (rows := self._select_rows("token = ?", token)):
            if row.source.parent != directory:
                self.save_row(replace(row, source=directory / row.source.name))
        return bool(rows)

    def iterate_released(self) -> Iterator[list[RetainedSource]]:
        """Yield the rows whose transfers have ended, at most `PAGE_ROWS` at a time."""
        where = "token > ? AND token NOT IN (SELECT token FROM journal) ORDER BY token LIMIT ?"
        last_token = ""
        while rows := self._select_rows(where, last_token, PAGE_ROWS):
            yield rows
            last_token = rows[-1].token

    def find_latest(self, source: Path) -> RetainedSource | None:
        """Return the row of the last file that was taken from, or returned to, `source`."""
        order = "ORDER BY warning ISNULL, entry DESC LIMIT 1"
        return next(iter(self._select_rows(f"source = ? {order}", source)), None)

    def _select_rows(self, where: str, *values: object) -> list[RetainedSource]:
        rows = self._database.rows(f"SELECT * FROM retained WHERE {where}", *values)
        for row in rows:
            row["source"] = self._database.absolute(row["source"])
        return [RetainedSource(**row) for row in rows]
