"""What docroute says about logos that it finds with no reference set."""

from dataclasses import dataclass, field
from typing import Any

from docroute.box import Box
from docroute.results import Unit

LIKELY = 0.5  # the confidence from which a mark is reported, unless the user chooses another

Place = tuple[int, Box | None]
"""A page's number, and a box in the file's own units or else the whole page."""


@dataclass(frozen=True)
class Mark:
    """Somebody's logo, at one place in a document."""

    page: int
    box: Box
    unit: Unit
    confidence: float
    crop: bytes = field(default=b"", repr=False)
    """A PNG file that can serve as a reference, if one was asked for."""

    def to_dict(self) -> dict[str, Any]:
        box = [round(side) for side in self.box]
        return {
            "page": self.page,
            "box": box,
            "unit": self.unit,
            "confidence": round(self.confidence, 4),
        }


@dataclass(frozen=True)
class Detection:
    """The marks in one document, page by page and best first."""

    path: str | None
    sha256: str | None
    page_sizes: tuple[tuple[float, float], ...]
    marks: tuple[Mark, ...]
