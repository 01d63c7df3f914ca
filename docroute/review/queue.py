"""The documents that wait for a person, in the order in which they are shown."""

import os
from collections.abc import Callable
from pathlib import Path

from docroute.review.dossier import Dossier
from docroute.review.register import Register

_HERE = "FROM waiting WHERE NOT is_gone"
_MATCH = "(is_match AND edition IS ?)"


class Queue:
    """A document is named by its entry in the ledger. `edition` is that of today's `Setup`."""

    def __init__(self, register: Register) -> None:
        self._register, self._rows = register, register.rows

    def __len__(self) -> int:
        return int(self._rows(f"SELECT count(*) {_HERE}")[0][0])

    def __contains__(self, entry: int | None) -> bool:
        return bool(self._rows("SELECT 1 FROM waiting WHERE entry = ?", entry))

    def bunches(self, edition: str) -> list[list[int]]:
        """All but the matches, by logo: the largest bunch first, and otherwise the oldest."""
        bunches: dict[object, list[int]] = {}
        query = f"SELECT entry, bunch {_HERE} AND NOT {_MATCH} ORDER BY entry"
        for entry, bunch in self._rows(query, edition):
            bunches.setdefault(bunch or entry, []).append(entry)
        return sorted(bunches.values(), key=len, reverse=True)

    def matches(self, edition: str) -> list[int]:
        """Those that today's logos and rules would file."""
        return [row[0] for row in self._rows(f"SELECT entry {_HERE} AND {_MATCH}", edition)]

    def bunch_of(self, entry: int) -> str | None:
        rows = self._rows("SELECT bunch FROM waiting WHERE entry = ?", entry)
        return rows[0][0] if rows else None

    def count_outdated(self, edition: str) -> int:
        return int(self._rows(f"SELECT count(*) {_HERE} AND edition IS NOT ?", edition)[0][0])

    def outdated(self, edition: str, first: str | None, most: int) -> list[int]:
        """The next to examine: the `first` bunch, old matches, new documents, then the rest."""
        order = "bunch = ? IS TRUE DESC, is_match DESC, edition IS NULL DESC, entry"
        query = f"SELECT entry {_HERE} AND edition IS NOT ? ORDER BY {order} LIMIT ?"
        return [row[0] for row in self._rows(query, edition, first, most)]

    def dossier(self, entry: int, edition: str | None = None) -> Dossier | None:
        """Of any edition, unless one is given."""
        query = "SELECT dossier, edition FROM dossiers JOIN waiting USING (entry) WHERE entry = ?"
        rows = [row for row in self._rows(query, entry) if edition in (None, row[1])]
        return Dossier.from_json(rows[0][0]) if rows else None

    def keep(
        self, entry: int, dossier: Dossier, edition: str, bunch: str | None, *, is_match: bool
    ) -> None:
        with self._register.transaction():
            change = "UPDATE waiting SET bunch = ?, edition = ?, is_match = ? WHERE entry = ?"
            self._rows(change, bunch, edition, is_match, entry)
            change = "REPLACE INTO dossiers SELECT entry, ? FROM waiting WHERE entry = ?"
            self._rows(change, dossier.as_json(), entry)

    def set_gone(self, entry: int, *, is_gone: bool) -> None:
        self._rows("UPDATE waiting SET is_gone = ? WHERE entry = ?", is_gone, entry)

    def audit(self, located: Callable[[str], Path]) -> None:
        """People also empty review folders by hand, and a share can go and come back."""
        for entry, path, was_gone in self._rows("SELECT entry, path, is_gone FROM waiting"):
            if os.path.lexists(located(os.fsdecode(path))) == bool(was_gone):
                self.set_gone(entry, is_gone=not was_gone)
