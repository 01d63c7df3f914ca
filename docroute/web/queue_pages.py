"""The pages on which a clerk empties the queue."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query
from starlette.responses import HTMLResponse

from docroute.results import Candidate
from docroute.review.cases import as_from, folder_for
from docroute.review.crew import Setup
from docroute.review.departments import departments
from docroute.review.desk import Desk
from docroute.review.dossier import Area, Dossier
from docroute.routing.ledger.entry import Entry
from docroute.routing.ledger.ledger import Ledger
from docroute.web.frame import Paged, PageNumber, framed
from docroute.web.models import Number, TheDesk

BUNCHES_A_PAGE = 24
SHOWN_OF_A_BUNCH = 6
CARDS_A_PAGE = 48
PATIENCE_SECONDS = 0.1  # for a dossier, before the page is sent without it

router = APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class Card:
    entry: Entry
    area: Area | None


@dataclass(frozen=True)
class Choice:
    """A candidate, with the key of its reference and the folder that it would lead to."""

    candidate: Candidate
    area: Area
    key: str | None
    folder: str | None


@router.get("/")
def queue(
    desk: TheDesk, page: PageNumber = 1, like: Annotated[int | None, Query()] = None
) -> HTMLResponse:
    """`like` names a document, to list all of its bunch."""
    edition = desk.setup.edition
    with desk.reading() as ledger:
        bunches = desk.queue.bunches(edition)
        if own := next((bunch for bunch in bunches if like in bunch), None):
            bunches = [[number] for number in own]
        paged = Paged.of(bunches, page, CARDS_A_PAGE if own else BUNCHES_A_PAGE)
        shown = [
            (len(b), [_card(desk, n, ledger) for n in b[:SHOWN_OF_A_BUNCH]]) for b in paged.items
        ]
    return framed(
        desk,
        "queue",
        groups=[(size, cards) for size, cards in shown if size > 1],
        singles=[cards[0] for size, cards in shown if size == 1],
        paged=paged,
        like=own and like,
        matches=len(desk.queue.matches(edition)),
        untried=desk.queue.count_outdated(edition),
    )


@router.get("/queue/{id}")
def document(desk: TheDesk, id: Number) -> HTMLResponse:
    with desk.reading() as ledger:
        entry, setup = desk.waiting(id, ledger), desk.setup
    dossier = desk.surveyor.dossier(entry, PATIENCE_SECONDS)
    bunches = desk.queue.bunches(setup.edition)
    order = [number for bunch in bunches for number in bunch]
    place = order.index(id) if id in order else -1
    ignores = setup.file.rules.settings.ignores
    return framed(
        desk,
        "document",
        entry=entry,
        dossier=dossier,
        area=dossier and dossier.area(),
        choices=_choices(entry, dossier, setup) if dossier else [],
        alike=next((len(bunch) - 1 for bunch in bunches if id in bunch), 0),
        previous=order[place - 1] if place > 0 else None,
        following=next(iter(order[place + 1 :]), None),
        senders=[name for name in setup.senders if not ignores(name)],
        departments=departments(setup.file),
    )


@router.get("/matches")
def matches(desk: TheDesk) -> HTMLResponse:
    setup, shown = desk.setup, []
    with desk.reading() as ledger:
        untried = desk.queue.count_outdated(setup.edition)
        numbers = desk.queue.matches(setup.edition)
        for number in numbers[:CARDS_A_PAGE]:
            entry, dossier = desk.entry(number, ledger), desk.queue.dossier(number)
            choices = _choices(entry, dossier, setup) if dossier else []
            shown += [
                (entry, c)
                for c in choices
                if dossier and c.candidate.sender == dossier.result.sender
            ]
    return framed(desk, "matches", shown=shown, unshown=numbers[CARDS_A_PAGE:], untried=untried)


def _card(desk: Desk, number: int, ledger: Ledger) -> Card:
    dossier = desk.queue.dossier(number)
    return Card(desk.entry(number, ledger), dossier.area() if dossier else None)


def _choices(entry: Entry, dossier: Dossier, setup: Setup) -> list[Choice]:
    choices = []
    for each in dossier.result.candidates:
        folder = folder_for(entry, as_from(each.sender, dossier.result), setup)
        choices.append(Choice(each, dossier.area_of(each), setup.key_of(each.reference), folder))
    return choices
