"""What a clerk is asked about before it is done: the slips that would misroute later documents."""

import io
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from docroute.errors import DeskError
from docroute.identify.concerns import Kind
from docroute.names import folded, nearest
from docroute.presence import is_file
from docroute.results import Result
from docroute.review import errands
from docroute.review.departments import departments
from docroute.review.desk import Desk
from docroute.review.dossier import Dossier
from docroute.routing.ledger.entry import Entry
from docroute.routing.ledger.ledger import Filter
from docroute.routing.outcome import Outcome

RECOGNISED = 0.8  # confidence
MISTYPED = 0.8  # how alike a new name and an old one are, by difflib's ratio
RECENT, WITNESSES = 200, 8  # deliveries: that are looked through, and that a new logo is tried on


def heed(warnings: Sequence[str], *, insist: bool) -> None:
    """All are put at once, so that insisting passes over none unseen."""
    if warnings and not insist:
        raise DeskError("warning", "; ".join(warnings))


def of_names(desk: Desk, sender: str | None, department: str | None) -> Iterator[str]:
    setup = desk.setup
    for typed, known in ((sender, setup.senders), (department, departments(setup.file))):
        meant = typed and nearest(typed, known, MISTYPED)
        if typed and meant and folded(meant) != folded(typed):
            yield f"“{typed}” is a new name, much like “{meant}”"


def of_logo(desk: Desk, picture: bytes, sender: str) -> tuple[list[str], list[str]]:
    """The warnings about a new reference, and then what is only weak about it."""
    with desk.on_disk(io.BytesIO(picture)) as path:
        concerns = desk.crew.require(path, partial(errands.vet, sender=sender))
    if others := [each.other for each in concerns if each.kind is Kind.CONFUSABLE]:
        return [f"this logo could be confused with {' and '.join(map(str, others))}"], []
    notes = [f"the logo is weak: {each.message}" for each in concerns]
    return [*_on_others(desk, picture, sender)], notes


def of_source(
    desk: Desk, picture: bytes, sender: str, source: tuple[Path, int], dossier: Dossier
) -> Iterator[str]:
    """`source` is the document and page that the picture was cut from."""
    if not _is_found_in(desk, picture, *source):
        yield "this logo is not recognised even in this document, so try a closer box"
    if sender in desk.setup.senders and all(c.sender != sender for c in dossier.result.candidates):
        yield f"this logo is like none that {sender} has, so make sure that it is theirs"


def _on_others(desk: Desk, picture: bytes, sender: str) -> Iterator[str]:
    """Our own stamp or address is on everybody's documents."""
    with desk.reading() as ledger:
        recent = list(ledger.entries(Filter(outcome=Outcome.FILED), RECENT))
    latest = {
        folded(entry.sender): entry
        for entry in recent
        if entry.sender and entry.is_current and entry.target and is_file(entry.target)
    }
    witnesses = [entry for name, entry in latest.items() if name != folded(sender)][-WITNESSES:]

    def shows_it(entry: Entry) -> bool:
        return bool(entry.target and _is_found_in(desk, picture, entry.target, 1))

    with ThreadPoolExecutor(WITNESSES) as threads:
        for entry, is_shown in zip(witnesses, threads.map(shows_it, witnesses), strict=True):
            if is_shown:
                yield f"this mark is also on {entry.origin.name} from {entry.sender}"
                return


def _is_found_in(desk: Desk, picture: bytes, path: Path, page: int) -> bool:
    errand = partial(errands.look_for, pictures={0: picture}, pages=page)
    result: Result = desk.crew.ask(path, errand)
    return any(each.confidence >= RECOGNISED for each in result.candidates)
