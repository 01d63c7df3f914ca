"""What all pages of the desk share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Query
from starlette.responses import HTMLResponse

from docroute.review.desk import Desk
from docroute.web.rendering import page

PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]


@dataclass(frozen=True)
class Paged:
    """One page of a list. A number past the end gives the last."""

    items: Sequence[Any]
    number: int
    pages: int

    @classmethod
    def of(cls, items: Sequence[Any], number: int, size: int) -> Paged:
        pages = max(math.ceil(len(items) / size), 1)
        number = min(number, pages)
        return cls(items[(number - 1) * size : number * size], number, pages)


def framed(desk: Desk, template: str, **values: Any) -> HTMLResponse:
    common = {"waiting": len(desk.queue), "problems": desk.crew.problems}
    return page(template, 200, **values, **common, shown_path=desk.setup.file.shown)
