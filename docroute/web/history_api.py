"""The API for what the ledger records. A document is only ever named by its entry there."""

from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query
from starlette.responses import FileResponse, Response

from docroute.box import Box
from docroute.errors import DeskError
from docroute.names import printable
from docroute.presence import is_file
from docroute.review import errands, reversing
from docroute.review.desk import Desk
from docroute.review.dossier import Area
from docroute.review.health import problems_of
from docroute.routing.delivery.disk import holds
from docroute.routing.ledger.entry import Entry
from docroute.routing.outcome import Outcome
from docroute.routing.share_access import probe_shares
from docroute.web.models import MOST_ID, Answer, Number, Record, Share, TheDesk
from docroute.web.responses import Json

router = APIRouter(tags=["History"])


@router.get("/api/history")
def list_history(
    desk: TheDesk,
    q: Annotated[str, Query(max_length=200, description="Words in a path or a sender")] = "",
    outcome: Outcome | None = None,
    sha256: Annotated[str | None, Query(description="Instead, where these bytes are now")] = None,
    before: Annotated[int, Query(ge=1, le=MOST_ID, description="An id")] = MOST_ID,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
) -> list[Record]:
    """Entries of the ledger, newest first."""
    with desk.reading() as ledger:
        if sha256:
            entries = ledger.originals(sha256.lower())[::-1]
        else:
            entries = [
                desk.entry(n, ledger) for n in desk.activity.search(q, outcome, before, limit)
            ]
    return [Record.of(entry, desk.setup.file) for entry in entries]


@router.post("/api/history/{id}/undo")
def undo_delivery(desk: TheDesk, id: Number) -> Answer:
    """Take one delivery back into the queue."""
    return Answer.of(reversing.undo_delivery(desk, id))


@router.get("/api/history/{id}/file", response_class=FileResponse)
def download(desk: TheDesk, id: Number) -> FileResponse:
    """The document itself."""
    entry, path, sha256 = _located(desk, id)
    if sha256 and not holds(path, sha256):
        raise DeskError("gone", f"{entry.origin.name} has changed since it was delivered")
    return FileResponse(path, media_type="application/octet-stream", filename=printable(path.name))


@router.get("/api/history/{id}/pages/{page}", response_class=Response)
def draw_page(
    desk: TheDesk,
    id: Number,
    page: Number,
    side: Annotated[int, Query(ge=16, le=2_000, description="The most pixels")] = 1_600,
    x: Share = 0,
    y: Share = 0,
    width: Share = 1,
    height: Share = 1,
) -> Response:
    """A page in grey, or a box on it in shares of its width and height, as a JPEG file."""
    _, path, sha256 = _located(desk, id)
    area = Area(page, Box(x, y, width, height))
    picture = desk.crew.require(path, partial(errands.draw, area=area, side=side, sha256=sha256))
    return Response(picture, media_type="image/jpeg")


@router.get("/api/history/{id}/why", response_class=Response)
def draw_why(desk: TheDesk, id: Number) -> Response:
    """The document's logo against the reference that decided it, as a PNG file."""
    entry, path, sha256 = _located(desk, id)
    if sender := sender_in_question(desk, entry):
        errand = partial(errands.verify, sender=sender, reference=entry.reference)
        answer = desk.crew.require(path, errand)
        if answer.evidence and sha256 in (None, answer.result.sha256):
            return Response(answer.evidence.picture, media_type="image/png")
    raise DeskError("not-found", "there is no logo to compare it with")


@router.get("/healthz")
def health(desk: TheDesk) -> Json:
    """200 if `docroute status` would find all well, and otherwise 503 with the `problems`."""
    problems = problems_of(desk)
    fields = {"is_healthy": not problems, "problems": problems, "waiting": len(desk.queue)}
    return Json(fields, 503 if problems else 200)


def sender_in_question(desk: Desk, entry: Entry) -> str | None:
    """The enrolled sender that it was, or was nearly, taken for."""
    setup = desk.setup
    if key := setup.key_of(entry.reference):
        return setup.references[key].sender
    return setup.enrolled(entry.sender) if entry.sender else None


def _located(desk: Desk, number: int) -> tuple[Entry, Path, str | None]:
    """Where an entry's document is now, and its digest unless it waits and may have been mended."""
    with desk.reading() as ledger:
        entry = desk.entry(number, ledger)
        latest = ledger.latest(entry)
    probe_shares(latest.documents[:1])
    if not (path := latest.target) or path.is_symlink() or not is_file(path):
        raise DeskError("gone", f"{entry.origin.name} has been moved on since it was delivered")
    return entry, path, None if latest.id in desk.queue else latest.sha256
