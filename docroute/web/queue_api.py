"""The API for what waits in review."""

from typing import Annotated

from fastapi import APIRouter, Query

from docroute.names import printable
from docroute.review import reversing, sending
from docroute.review.cases import folder_for
from docroute.review.departments import departments
from docroute.web.models import Answer, Decision, Matches, Name, Number, Record, TheDesk, Undoing
from docroute.web.responses import Json

router = APIRouter(prefix="/api", tags=["Queue"])


@router.get("/queue")
def list_queue(
    desk: TheDesk,
    skip: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
) -> Json:
    """The waiting documents: first those that now match, then the rest by logo.

    Documents with the same `group` show the same logo.
    """
    setup = desk.setup
    with desk.reading() as ledger:
        bunches = [desk.queue.matches(setup.edition), *desk.queue.bunches(setup.edition)]
        numbers = [number for bunch in bunches for number in bunch]
        documents = [
            Record.of(desk.entry(number, ledger), setup.file).model_dump(mode="json")
            | {"group": desk.queue.bunch_of(number)}
            for number in numbers[skip : skip + limit]
        ]
    return Json({"count": len(numbers), "documents": documents})


@router.get("/queue/{id}")
def show_waiting(desk: TheDesk, id: Number) -> Json:
    """One waiting document, with its `result` by today's logos and the `place` of its logo."""
    with desk.reading() as ledger:
        entry = desk.waiting(id, ledger)
    dossier = desk.surveyor.dossier(entry)
    assert dossier
    area = dossier.area()
    fields = {"result": dossier.result.to_dict() | {"path": None}, "place": area and area._asdict()}
    return Json(Record.of(entry, desk.setup.file).model_dump(mode="json") | fields)


@router.get("/queue/{id}/folder")
def show_folder(desk: TheDesk, id: Number, sender: Name) -> Json:
    """Where the rules would file it, were it from this sender."""
    with desk.reading() as ledger:
        entry, setup = desk.waiting(id, ledger), desk.setup
    enrolled = setup.enrolled(sender)
    folder = folder_for(entry, sending.verdict(desk, entry, enrolled or sender), setup)
    return Json({"is_new": not enrolled, "folder": folder and printable(folder)})


@router.post("/queue/{id}/send")
def send(desk: TheDesk, id: Number, decision: Decision) -> Answer:
    """File it as from a sender, in a department, or both. All is done, or nothing.

    The code is `dealt-with` if somebody else was first, `no-rule` if it needs a department, and
    `warning` if a name looks mistyped or the logo is doubtful.
    """
    return Answer.of(sending.send(desk, id, decision.order()))


@router.post("/queue/{id}/set-aside")
def set_aside(desk: TheDesk, id: Number) -> Answer:
    """Take it out of the queue, into the review folder `set-aside`."""
    return Answer.of(sending.set_aside(desk, id))


@router.get("/matches")
def list_matches(desk: TheDesk) -> Json:
    """The waiting documents that would now be filed, and how many are yet to be tried."""
    with desk.reading():
        edition = desk.setup.edition
        left = desk.queue.count_outdated(edition)
        return Json({"ids": desk.queue.matches(edition), "untried": left})


@router.post("/matches/send")
def send_matches(desk: TheDesk, matches: Matches) -> Answer:
    """File those of these documents that still match."""
    return Answer.of(sending.send_matches(desk, matches.ids))


@router.get("/departments")
def list_departments(desk: TheDesk) -> dict[str, str]:
    """Each department's name, and its folder as the rule file has it."""
    return {name: rule.way for name, rule in departments(desk.setup.file).items()}


@router.post("/actions/{action}/undo")
def undo_action(desk: TheDesk, action: Number, undoing: Undoing | None = None) -> Answer:
    """Take back what one request did: its deliveries, its logo and its rule."""
    return Answer.of(reversing.undo_action(desk, action, undoing.with_later if undoing else None))
