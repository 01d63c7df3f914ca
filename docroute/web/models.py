"""What the API takes and gives."""

import unicodedata
from datetime import datetime
from typing import Annotated, Any

from fastapi import Depends, Path, Request
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from docroute.box import Box
from docroute.names import printable
from docroute.review.desk import Desk, Done
from docroute.review.dossier import Area
from docroute.review.sending import Order
from docroute.routing.ledger.entry import Entry
from docroute.routing.rules.file import RuleFile

MOST_ID = 2**62


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


def _tidy(typed: str) -> str:
    return unicodedata.normalize("NFC", typed.strip())


TheDesk = Annotated[Desk, Depends(_desk)]
Number = Annotated[int, Path(ge=1, le=MOST_ID)]
Name = Annotated[str, Field(max_length=200), AfterValidator(_tidy)]
Text = Annotated[str, BeforeValidator(printable)]
Share = Annotated[float, Field(ge=0, le=1)]
Size = Annotated[float, Field(gt=0, le=1)]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Place(_Request):
    page: int = Field(1, ge=1)
    box: tuple[Share, Share, Size, Size] = Field(
        description="x, y, width and height, as shares of the page's"
    )


class Decision(_Request):
    sender: Name | None = Field(None, description="An enrolled sender, or a new name")
    department: Name | None = Field(
        None, description="One of `/api/departments`, or a new name. Without it, the rules decide"
    )
    always: bool = Field(False, description="Add a rule that sends the sender to the department")
    remember: bool = Field(False, description="Add the logo to the sender's references")
    place: Place | None = Field(
        None,
        description="Where the logo is, if not where it was found. The box is x, y, width and "
        "height in shares of the page, as in `[0.1, 0.05, 0.3, 0.1]`",
    )
    despite_warnings: bool = Field(False, description="Go ahead where the code would be `warning`")

    def order(self) -> Order:
        area = Area(self.place.page, Box(*self.place.box)) if self.place else None
        return Order(**self.model_dump(exclude={"place"}), area=area)


class Matches(_Request):
    ids: list[int] = Field(min_length=1, description="From `GET /api/matches`")


class Undoing(_Request):
    with_later: bool | None = Field(
        None,
        description="Also take back what has since been filed by a logo that the action added. "
        "If there is any, leaving this out gives the code `has-later`",
    )


class Answer(BaseModel):
    message: Text
    action: int | None = Field(description="The number by which it can be undone")
    notes: list[Text]

    @classmethod
    def of(cls, done: Done) -> Answer:
        return cls(**vars(done))


class Refusal(BaseModel):
    code: str
    message: str


class Record(BaseModel):
    id: int
    run: int
    time: datetime
    name: Text = Field(description="The file's name when it first came")
    action: str
    outcome: str
    sender: Text | None
    reason: str | None
    why: Text
    target: Text | None = Field(description="Where it was put")
    sha256: str
    is_current: bool

    @classmethod
    def of(cls, entry: Entry, file: RuleFile) -> Record:
        target = entry.target and file.shown(entry.target)
        fields: dict[str, Any] = {"name": entry.origin.name, "why": entry.why, "target": target}
        return cls(**vars(entry) | fields)
