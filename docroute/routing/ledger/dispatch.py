"""One document on its way to one destination, and its row in the ledger."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from docroute.routing.ledger.database import Database, Row

OPEN = "state NOT IN ('done', 'cancelled')"  # as the index has it


class State(StrEnum):
    WAITING = "waiting"  # for its first attempt
    PENDING = "pending"  # The destination is working on it.
    FAILING = "failing"  # The destination cannot be used for now.
    REFUSED = "refused"  # The destination will not have this document.
    DONE = "done"
    CANCELLED = "cancelled"


@dataclass(frozen=True, kw_only=True)
class Dispatch:
    """See `schema-3.sql`. `entry` and `parcel` are filled in when it is recorded."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    entry: int | None = None
    sha256: str
    destination: str
    options: str
    name: str
    stores: bool
    parcel: Path | None = None
    state: State = State.WAITING
    notes: str = "{}"
    message: str | None = None
    attempts: int = 0
    due: float = 0.0

    @property
    def is_open(self) -> bool:
        return self.state not in (State.DONE, State.CANCELLED)

    def __str__(self) -> str:
        return f"{self.destination} ({self.message if self.state is State.DONE else self.state})"


def dispatches_where(database: Database, where: str, *values: object) -> list[Dispatch]:
    rows = database.rows(f"SELECT * FROM dispatches WHERE {where}", *values)
    return [_dispatch(row, database) for row in rows]


def insert(database: Database, dispatches: Iterable[Dispatch]) -> None:
    """One that follows a cancelled one takes over its notes, in case that got through."""
    for dispatch in dispatches:
        where = "state = 'cancelled' AND sha256 = ? AND destination = ? AND stores ORDER BY rowid"
        earlier = dispatches_where(database, where, dispatch.sha256, dispatch.destination)
        row = vars(replace(dispatch, notes=earlier[-1].notes) if earlier else dispatch)
        statement = f"INSERT INTO dispatches ({', '.join(row)}) VALUES (?{', ?' * (len(row) - 1)})"
        database.run(statement, *row.values())


def cancel(database: Database, entry: int | None, destination: str | None = None) -> None:
    """All of an entry's, or one and those that wait for it. Its file is from now on left alone."""
    where = f"entry = ? AND {OPEN}"
    named = dispatches_where(database, where, entry)
    named = [each for each in named if destination in (None, each.destination)]
    is_stuck = any(each.stores for each in named)
    for each in dispatches_where(database, where, entry):
        if each in named or (is_stuck and not each.stores):
            database.run("UPDATE dispatches SET state = 'cancelled' WHERE id = ?", each.id)
    if is_stuck or not destination:
        database.run(f"UPDATE dispatches SET parcel = NULL WHERE entry = ? AND NOT {OPEN}", entry)


def _dispatch(row: Row, database: Database) -> Dispatch:
    row["parcel"] = row["parcel"] and database.absolute(row["parcel"])
    row["state"], row["stores"] = State(row["state"]), bool(row["stores"])
    return Dispatch(**row)
