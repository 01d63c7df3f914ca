"""Choosing a free name: `scan.pdf`, `scan (2).pdf`, and so on."""

from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from pathlib import Path

from docroute.names import folded
from docroute.presence import is_taken
from docroute.routing.delivery.transfer import Put
from docroute.routing.ledger.entry import Role
from docroute.routing.ledger.ledger import Ledger


class Names:
    """Hands out names that differ in more than case, for a disk may be shared with Windows."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._given: set[str] = set()

    def give(self, *puts: Put) -> None:
        for put in puts:
            put.number = free_number(partial(self._is_free, put))
            self._given.update(folded(str(put.target(part))) for part in put.parts)

    def _is_free(self, put: Put, number: int) -> bool:
        # The desk of another rule file would show whatever lies where its own document was.
        is_for_review = any(part.role is Role.NOTE for part in put.parts)
        if is_for_review and self._ledger.is_foreign(put.named(number, put.parts[0].ending)):
            return False
        endings = {*(part.ending for part in put.parts), *put.avoided}
        return not any(self._is_taken(put.named(number, ending)) for ending in endings)

    def _is_taken(self, path: Path) -> bool:
        return (
            folded(str(path)) in self._given
            or is_taken(path)
            or any(map(is_taken, self._ledger.spellings(path)))
        )


def free_number(is_free: Callable[[int], bool]) -> int:
    """A free number that is 1 or follows a taken one. Ten thousand taken cost thirty looks."""
    high = 1
    while not is_free(high):
        high *= 2
    return bisect_left(range(high), True, lo=high // 2 + 1, key=is_free)
