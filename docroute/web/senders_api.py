"""The API for the logos folder."""

from dataclasses import asdict
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, UploadFile
from starlette.responses import Response

from docroute.box import Box
from docroute.errors import DeskError
from docroute.names import folded
from docroute.review import errands, teaching
from docroute.review.dossier import Area
from docroute.web.models import Answer, Name, TheDesk
from docroute.web.responses import Json

REFERENCE_PX = 400

router = APIRouter(prefix="/api", tags=["Senders"])


@router.get("/senders")
def list_senders(desk: TheDesk) -> Json:
    """Each sender with its references, by key, and how many of its documents stand filed."""
    with desk.reading():
        filed = desk.activity.filed()
    return Json(
        [
            {
                "sender": name,
                "filed": filed[folded(name)],
                "references": {key: file.name for key, file in own.items()},
            }
            for name, own in desk.setup.senders.items()
        ]
    )


@router.delete("/senders")
def remove_sender(desk: TheDesk, name: Name) -> Answer:
    """Stop recognising a sender. Its pictures are kept in a hidden folder, and its rules stay."""
    setup = desk.setup
    if not (sender := setup.enrolled(name)):
        raise DeskError("not-found", f"there is no sender called {name}")
    return Answer.of(teaching.remove(desk, [*setup.senders[sender]], f"the sender {sender}"))


@router.post("/references")
def add_reference(
    desk: TheDesk,
    file: UploadFile,
    sender: Annotated[Name, Form()],
    despite_warnings: Annotated[bool, Form()] = False,
) -> Answer:
    """Add a picture of a logo, or the logo in a document.

    The code is `warning` if it could be confused with another sender's.
    """
    with desk.on_disk(file.file) as path:
        name = file.filename or "logo"
        return Answer.of(teaching.add(desk, sender, path, name, insist=despite_warnings))


@router.delete("/references/{key}")
def remove_reference(desk: TheDesk, key: str) -> Answer:
    """Stop using one picture. It is kept in a hidden folder."""
    name = teaching.reference(desk, key).name
    return Answer.of(teaching.remove(desk, [key], f"the logo {name}"))


@router.get("/references/{key}/picture", response_class=Response)
def draw_reference(desk: TheDesk, key: str) -> Response:
    """The reference as docroute sees it, as a JPEG file."""
    errand = partial(errands.draw, area=Area(1, Box(0, 0, 1, 1)), side=REFERENCE_PX)
    picture = desk.crew.require(teaching.reference(desk, key).path, errand)
    return Response(
        picture, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=86400"}
    )


@router.get("/references/{key}/concerns")
def check_reference(desk: TheDesk, key: str) -> Json:
    """What `docroute logos check` says of it."""
    return Json([asdict(concern) for concern in teaching.concerns(desk, key)])
