"""A stack's parts. They are delivered with the original, and then routed from review.

So a crash or a fault between the two leaves every part whole, in a folder for review.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from docroute.errors import DeliveryError, LedgerError
from docroute.routing.decision import Case, Decision
from docroute.routing.delivery.disk import digest
from docroute.routing.delivery.journal import Journal
from docroute.routing.delivery.transfer import Part, Put
from docroute.routing.ledger.entry import Action, Entry, Role
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.outcome import PARTS
from docroute.routing.share_access import call_on_shares
from docroute.routing.stamp import Stamp
lazy from docroute.pages.cutting import cut


@contextmanager
def cutting_bench(ledger: Ledger) -> Iterator[Path]:
    """A folder for fresh parts, for whoever has the turn to deliver. It is made when needed."""
    bench = ledger.state / "cutting"
    try:
        yield bench
    finally:
        with suppress(OSError, LedgerError):
            if paths := set(bench.iterdir()):
                puts = [put for each in Journal(ledger.database).transfers() for put in each.puts]
                for path in paths - {part.source for put in puts for part in put.parts}:
                    path.unlink()
            bench.rmdir()


def put_of_parts(decision: Decision, bench: Path) -> Put:
    """Raises `UnreadableError` if the file cannot be cut."""
    result, plan, review = decision.case.result, decision.plan, decision.entry.review
    bench.mkdir(exist_ok=True, mode=0o700)
    parts = {bench / uuid.uuid4().hex: part for part in result.parts}
    spans = {path: slice(part.first - 1, part.last) for path, part in parts.items()}
    cut(decision.case.path, result.page_count or 0, spans)
    files = [
        Part(Role.PART, f" {part.pages}{plan.suffix}", digest(path), path)
        for path, part in parts.items()
    ]
    return Put(review, review / PARTS, plan.stem, files)


def cases_of_parts(stack: Case, entry: Entry) -> list[Case]:
    files = [file for file in entry.files if file.role is Role.PART]
    return [
        Case(
            file.path,
            stamp,
            Action.RETRY,
            stack.inbox,
            entry.received,
            replace(part.result, path=str(file.path), sha256=file.sha256),
            stack=entry,
        )
        for file, part in zip(files, stack.result.parts, strict=False)
        if (stamp := _read_stamp(file.path))
    ]


def _read_stamp(path: Path) -> Stamp | None:
    """Return None also if the share hangs: the part then waits in review for `docroute route`."""
    with suppress(DeliveryError):
        return call_on_shares([path], Stamp.at, path)
    return None
