"""The pages about senders, about what has been done, and about the API."""

from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from starlette.responses import HTMLResponse

from docroute.names import folded
from docroute.presence import is_file
from docroute.review.deeds import Deed
from docroute.review.health import inboxes_of
from docroute.routing.ledger.entry import Action
from docroute.routing.outcome import ROUTED, Outcome
from docroute.web.frame import Paged, PageNumber, framed
from docroute.web.history_api import sender_in_question
from docroute.web.models import MOST_ID, Number, TheDesk

SENDERS_A_PAGE = 30
ENTRIES_A_PAGE = 50
DEEDS_A_PAGE = 6
CHART_DAYS = 30

router = APIRouter(include_in_schema=False)

Words = Annotated[str, Query(max_length=200)]


@router.get("/senders")
def senders(desk: TheDesk, q: Words = "", page: PageNumber = 1) -> HTMLResponse:
    setup, wanted = desk.setup, folded(q.strip())
    rules = setup.file.rules
    with desk.reading():
        filed = desk.activity.filed()
    paged = Paged.of(
        [name for name in setup.senders if wanted in folded(name)], page, SENDERS_A_PAGE
    )
    known = [rule for rule in rules.rule if rule.status == "identified"]
    rows = [
        {
            "name": name,
            "references": setup.senders[name],
            "filed": filed[folded(name)],
            "is_ignored": rules.settings.ignores(name),
            "rules": [rule for rule in known if rules.covers(rule, name)],
        }
        for name in paged.items
    ]
    return framed(desk, "senders", rows=rows, paged=paged, q=q, senders=setup.senders)


@router.get("/activity")
def activity(
    desk: TheDesk,
    q: Words = "",
    outcome: Outcome | Literal[""] = "",
    until: date | Literal[""] = "",
    before: Annotated[int, Query(ge=1, le=MOST_ID)] = MOST_ID,
    page: PageNumber = 1,
) -> HTMLResponse:
    """`page` is that of the desk's own deeds."""
    with desk.reading() as ledger:
        before = min(before, desk.activity.first_after(until) if until else before)
        numbers = desk.activity.search(q, outcome or None, before, ENTRIES_A_PAGE + 1)
        entries = [desk.entry(number, ledger) for number in numbers[:ENTRIES_A_PAGE]]
        deeds = Deed.latest(ledger, DEEDS_A_PAGE + 1, (page - 1) * DEEDS_A_PAGE)
    return framed(
        desk,
        "activity",
        entries=entries,
        older=entries[-1].id if len(numbers) > ENTRIES_A_PAGE else None,
        search={"q": q, "outcome": outcome, "until": until},
        deeds=Paged(deeds[:DEEDS_A_PAGE], page, page + (len(deeds) > DEEDS_A_PAGE)),
        days=desk.activity.days(CHART_DAYS),
        inboxes=inboxes_of(desk),
    )


@router.get("/activity/{id}")
def decision(desk: TheDesk, id: Number) -> HTMLResponse:
    with desk.reading() as ledger:
        entry = desk.entry(id, ledger)
        latest = ledger.latest(entry)
    is_sent = entry.outcome in (*ROUTED, Outcome.SET_ASIDE) and entry.action is not Action.UNDO
    return framed(
        desk,
        "decision",
        entry=entry,
        latest=latest,
        is_there=bool(latest.target and is_file(latest.target)),
        is_waiting=latest.id in desk.queue,
        can_be_undone=is_sent and entry.is_current and entry.target,
        sender=sender_in_question(desk, entry),
    )


@router.get("/docs")
def docs(desk: TheDesk, request: Request) -> HTMLResponse:
    return framed(desk, "docs", spec=request.app.openapi(), address=request.base_url)
