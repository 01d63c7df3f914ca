"""What the desk knows of a waiting document, by today's logos."""

import json
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from typing import NamedTuple

from docroute.box import Box
from docroute.marks import LIKELY, Mark
from docroute.results import Candidate, Result


class Area(NamedTuple):
    """A box in shares of its page's width and height, which suits a picture of any size."""

    page: int
    box: Box


@dataclass(frozen=True)
class Dossier:
    """`logo` is the likeliest one that no reference explains, and `histogram` its shapemes."""

    result: Result
    page_sizes: tuple[tuple[float, float], ...] = ()
    logo: Mark | None = None
    has_rival: bool = False
    """Whether another mark on its page is likely to be the logo too."""
    histogram: bytes = field(default=b"", repr=False)

    @property
    def has_clear_logo(self) -> bool:
        return bool(self.logo and self.logo.confidence >= LIKELY)

    def area_of(self, found: Mark | Candidate) -> Area:
        width, height = self.page_sizes[found.page - 1]
        return Area(found.page, found.box.scaled(1 / width, 1 / height).within(Box(0, 0, 1, 1)))

    def area(self, sender: str | None = None) -> Area | None:
        """Where that sender's logo would be or, with none named, the logo in question."""
        own = (c for c in self.result.candidates if sender in (None, c.sender))
        found = next(own, None) or self.logo or next(iter(self.result.candidates), None)
        return self.area_of(found) if found else None

    def as_json(self) -> str:
        """Without the histogram, which only grouping needs."""
        logo = self.logo and vars(self.logo) | {"crop": b64encode(self.logo.crop).decode()}
        return json.dumps([self.result.to_dict(), self.page_sizes, logo, self.has_rival])

    @classmethod
    def from_json(cls, text: str) -> Dossier:
        result, sizes, logo, has_rival = json.loads(text)
        if logo:
            logo = Mark(**logo | {"box": Box(*logo["box"]), "crop": b64decode(logo["crop"])})
        return cls(Result.from_dict(result), tuple(map(tuple, sizes)), logo, has_rival)
