"""How far the examination of a document has got. Another process can take it up from here."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Progress:
    """`pages_done` and `pages_left` add up to the pages that are to be examined."""

    sha256: str | None
    page_count: int
    found: Any
    """What the pages so far have shown. Only the examiner that made it looks inside."""
    pages_left: int
    pages_done: int = 0
