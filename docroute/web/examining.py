"""The API for documents that are handed over in the request."""

from base64 import b64encode
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Form, UploadFile

from docroute.box import Box
from docroute.errors import DeskError
from docroute.names import printable
from docroute.results import Result
from docroute.review import errands
from docroute.review.dossier import Area
from docroute.routing.delivery.disk import digest
from docroute.routing.delivery.shares import Shares
from docroute.routing.inbox.submitting import submit
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.outcome import Outcome
from docroute.routing.rules.conditions import Facts
from docroute.web.models import Name, TheDesk
from docroute.web.responses import Json

TRIED_PAGE_PX = 700

router = APIRouter(prefix="/api", tags=["Documents"])


@router.post("/classify")
def classify(desk: TheDesk, file: UploadFile) -> Json:
    """Say who sent a document, as `docroute classify --format jsonl` does. Nothing is kept.

    A file that cannot be read has the status `error`.
    """
    with desk.on_disk(file.file) as path:
        result: Result = desk.crew.ask(path, errands.classify, is_urgent=False)
    return Json(replace(result, path=file.filename).to_dict())


@router.post("/verify")
def verify(
    desk: TheDesk,
    file: UploadFile,
    sender: Annotated[Name, Form()],
    picture: Annotated[bool, Form(description="Add the comparison, as a PNG data URL")] = False,
) -> Json:
    """Is this that sender's logo? The `verdict` is `yes`, `no` or `uncertain`."""
    with desk.on_disk(file.file) as path:
        answer = desk.crew.require(path, partial(errands.verify, sender=sender), is_urgent=False)
    fields = answer.to_dict() | {"path": file.filename}
    if picture:
        fields["picture"] = answer.evidence and _data_url("png", answer.evidence.picture)
    return Json(fields)


@router.post("/try")
def try_out(desk: TheDesk, file: UploadFile) -> Json:
    """Say where the first inbox would send a document, with pictures. Nothing is kept or routed."""
    setup, name = desk.setup, file.filename or "document"
    fields: dict[str, Any] = {"page": None, "why": None}
    with desk.on_disk(file.file) as path:
        dossier = desk.crew.require(path, errands.study)
        result, area = dossier.result, dossier.area(dossier.result.sender)
        whole = Area(area.page if area else 1, Box(0, 0, 1, 1))
        drawn = desk.crew.require(path, partial(errands.draw, area=whole, side=TRIED_PAGE_PX))
        fields |= {"page": _data_url("jpeg", drawn), "box": area and area.box}
        for best in result.candidates[:1]:
            errand = partial(errands.verify, sender=best.sender, reference=best.reference)
            if evidence := desk.crew.require(path, errand).evidence:
                fields["why"] = _data_url("png", evidence.picture)
    inbox = next(iter(setup.file.rules.inbox), None)
    plan = setup.planner.plan(Facts(name, datetime.now().astimezone(), inbox, result))
    where = printable(setup.file.shown(plan.targets[0]))
    fields |= {
        "is_filed": plan.outcome is Outcome.FILED,
        "target": where,
        "held_because": plan.message,
    }
    return Json(replace(result, path=name).to_dict() | fields)


@router.post("/inbox", status_code=202)
def submit_to_inbox(
    desk: TheDesk,
    file: UploadFile,
    inbox: Annotated[Name | None, Form(description="Its name; the first by default")] = None,
) -> Json:
    """Put a document in an inbox, for a watcher to route. It is on disk when the answer comes.

    A request holds one `file`. To follow it, ask `/api/history` for its `sha256`.
    """
    rule_file = desk.setup.file
    inboxes = rule_file.rules.inboxes_called(inbox) if inbox else rule_file.rules.inbox
    if not inboxes:
        raise DeskError(
            "not-found", f"the rule file has no inbox{f' called {inbox}' if inbox else ''}"
        )
    with (
        desk.on_disk(file.file) as upload,
        upload.open("rb") as content,
        Ledger(rule_file) as ledger,
    ):
        path = submit(content, file.filename or "document", inboxes[0].path, Shares(ledger))
        return Json({"path": rule_file.shown(path), "sha256": digest(upload)}, 202)


def _data_url(form: str, picture: bytes) -> str:
    return f"data:image/{form};base64,{b64encode(picture).decode()}"
