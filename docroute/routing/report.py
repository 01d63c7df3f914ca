"""What `route` and `undo` say about each document."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from docroute.results import Result
from docroute.routing.ledger.entry import Entry

STAYS, ERROR = "stays", "error"


@dataclass(frozen=True)
class Report:
    """`outcome` is an `Outcome`, or `stays` or `error` if nothing is moved."""

    source: Path
    outcome: str
    message: str | None = None
    sender: str | None = None
    targets: tuple[Path, ...] = ()
    id: int | None = None
    run: int | None = None
    result: Result | None = None
    destinations: tuple[str, ...] = ()

    @classmethod
    def of(cls, entry: Entry) -> Self:
        what = entry.source, entry.outcome, entry.message, entry.sender, tuple(entry.documents)
        destinations = tuple(each.destination for each in entry.dispatches)
        return cls(*what, entry.id, entry.run, destinations=destinations)
