"""The dispatches that are not done yet, and their files."""

import json
import os
import time
from collections.abc import Mapping
from typing import Any

from docroute.errors import DeliveryError
from docroute.routing.delivery.courier import delivery_lock
from docroute.routing.delivery.disk import holds
from docroute.routing.ledger.dispatch import OPEN, Dispatch, State, dispatches_where
from docroute.routing.ledger.entry import Entry
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.share_access import call_on_shares

_UNSTORED = "SELECT 1 FROM dispatches d WHERE d.entry = {} AND d.stores AND d.state != 'done'"
_READY = f"{OPEN} AND (stores OR NOT EXISTS ({_UNSTORED.format('dispatches.entry')}))"


class Outbox:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._database = ledger, ledger.database

    def waiting(self, most: int = -1) -> list[Dispatch]:
        """Oldest first."""
        inner = f"SELECT rowid FROM dispatches INDEXED BY dispatches_open WHERE {OPEN}"
        return dispatches_where(self._database, f"rowid IN ({inner}) ORDER BY rowid LIMIT ?", most)

    def tally(self) -> list[tuple[Dispatch, int]]:
        """For each destination and state, the dispatch that was tried last, and their number."""
        query = f"SELECT id, max(due), count(*) AS n FROM dispatches WHERE {OPEN}"
        rows = self._database.rows(f"{query} GROUP BY destination, state")
        return [(dispatches_where(self._database, "id = ?", r["id"])[0], r["n"]) for r in rows]

    def due_destinations(self) -> list[str]:
        query = f"SELECT DISTINCT destination FROM dispatches WHERE {_READY} AND due <= ?"
        return [row["destination"] for row in self._database.rows(query, time.time())]

    def next_for(self, destination: str) -> Dispatch | None:
        where = f"{_READY} AND destination = ? AND due <= ? ORDER BY due, rowid LIMIT 1"
        return next(iter(dispatches_where(self._database, where, destination, time.time())), None)

    def hasten(self, *, with_refused: bool) -> None:
        """Make all due now."""
        statement = f"UPDATE dispatches SET due = 0 WHERE {OPEN} AND (? OR state != 'refused')"
        self._database.run(statement, with_refused)

    def entry_of(self, dispatch: Dispatch) -> Entry:
        entry = self._ledger.entry(dispatch.entry)
        assert entry
        return entry

    def remember(self, dispatch: Dispatch, notes: Mapping[str, Any]) -> None:
        statement = "UPDATE dispatches SET notes = ? WHERE id = ?"
        self._database.run(statement, json.dumps(dict(notes)), dispatch.id)

    def postpone(self, dispatch: Dispatch) -> None:
        """Keep its state, message, attempts and time, unless it has been cancelled meanwhile."""
        self._database.run(
            f"UPDATE dispatches SET (state, message, attempts, due) = (?, ?, ?, ?) "
            f"WHERE id = ? AND {OPEN}",
            *(dispatch.state, dispatch.message, dispatch.attempts, dispatch.due, dispatch.id),
        )

    def finish(self, dispatch: Dispatch, receipt: str) -> None:
        """The document counts as filed when the last destination that stores it has it."""
        with self._database.transaction():
            statement = "UPDATE dispatches SET state = ?, message = ? WHERE id = ?"
            self._database.run(statement, State.DONE, receipt, dispatch.id)
            self._database.run(
                "UPDATE entries SET outcome = 'filed' WHERE id = ? AND outcome = 'sending' "
                f"AND NOT EXISTS ({_UNSTORED.format('entries.id')})",
                dispatch.entry,
            )
        self.clear()

    def clear(self) -> None:
        """Remove the files that are now stored wherever they were to be."""
        stored = "state = 'done' AND parcel IS NOT NULL AND NOT EXISTS "
        stored += f"({_UNSTORED.format('dispatches.entry')})"
        if dispatches_where(self._database, stored):
            with delivery_lock(self._ledger):
                for dispatch in dispatches_where(self._database, stored):
                    self._remove(dispatch)

    def _remove(self, dispatch: Dispatch) -> None:
        """A metadata file is not sent, so it stays unless a folder has it too."""
        assert dispatch.parcel
        entry = self.entry_of(dispatch)
        files = [file for file in entry.files if file.path.parent == dispatch.parcel.parent]
        files = [file for file in files if not file.role.is_companion or entry.copies]
        try:
            for file in files:
                if call_on_shares([file.path], holds, file.path, file.sha256):
                    call_on_shares([file.path], os.unlink, file.path)
        except DeliveryError:
            return  # The next call of `clear` tries again.
        with self._database.transaction():
            for file in files:
                self._database.run(
                    "DELETE FROM files WHERE entry = ? AND path = ?", entry.id, file.path
                )
            self._database.run("UPDATE dispatches SET parcel = NULL WHERE entry = ?", entry.id)
