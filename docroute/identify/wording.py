"""The text of a PDF's pages, kept until the sender is known and patterns can be selected."""

import unicodedata
from dataclasses import dataclass, field
from typing import Self

lazy from docroute.pages.page import PageText

BLANK_MARKS = 40  # a page with no more connected components than this has nothing to read
MARKS_A_CHARACTER = 4  # with more, the text is only a fax header or a stamp on a scanned page
AMPLE_CHARACTERS = 200


@dataclass(frozen=True)
class Wording:
    """What the text of the pages so far has shown."""

    page_texts: tuple[str, ...] = field(default=(), repr=False)
    """The normalized text of each page that has any."""
    has_gaps: bool = False
    """Whether some page shows print that its text does not cover."""

    def after(self, page_text: PageText, marks: int) -> Self:
        """Add a page that has this text and this many connected components of ink."""
        content = " ".join(page_text.content.split())
        text = unicodedata.normalize("NFC", " ".join(f"{content} {page_text.field_values}".split()))
        # Fields can lie on a scanned form, so their values do not show that its print is covered.
        is_gap = marks > BLANK_MARKS and len(content) < min(
            AMPLE_CHARACTERS, marks / MARKS_A_CHARACTER
        )
        page_texts = (*self.page_texts, text) if text else self.page_texts
        return type(self)(page_texts, self.has_gaps or is_gap)
