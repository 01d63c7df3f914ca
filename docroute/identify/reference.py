"""A reference: one picture of a sender's logo, prepared for matching."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from docroute.arrays import Array, Ink
from docroute.detect.sheet import Sheet
from docroute.detect.whole_page import is_whole_page
from docroute.errors import LogoError
from docroute.identify.artwork import detail_of_artwork, frame_of
from docroute.identify.readings import readings_of
from docroute.identify.views import VIEW, views_of
from docroute.pages.document import Source, open_document


@dataclass(frozen=True)
class Prepared:
    """All that matching needs from one picture. It does not depend on the file's name."""

    frame: Ink
    """The trimmed logo at the size at which it is compared; both sides are even."""
    views: Array
    keys: Array

    @classmethod
    def without_views(cls, frame: Ink, detail: float) -> Self:
        """One that no index can find. It can only be laid on a box."""
        views = np.zeros(1, VIEW)
        views["detail"] = detail
        return cls(frame, views, np.empty(0, np.uint8))

    @property
    def detail(self) -> float:
        return float(self.views["detail"][0])


@dataclass(frozen=True)
class Reference:
    """One reading of a picture, and whose it is. `name` is its path within the logos folder."""

    sender: str
    name: str
    prepared: Prepared


def prepare(source: Source, codebook: Array) -> list[Prepared]:
    """One for each reading of the picture."""
    return [prepared_from(artwork, codebook) for artwork in read_logo(source)]


def read_logo(source: Source) -> list[Ink]:
    """A whole page is refused: it would match other senders' letters by their layout."""
    with open_document(source) as document:
        page = document.page(0)
    readings = readings_of(page.grey)
    if is_whole_page(Sheet.of(page)):
        raise LogoError(
            "it looks like a whole page; "
            "`docroute logos add` and `docroute detect --crops` cut the logo out of one"
        )
    return readings


def prepared_from(artwork: Ink, codebook: Array) -> Prepared:
    frame = frame_of(artwork)
    views, keys = views_of(artwork, codebook)
    views["detail"] = detail_of_artwork(artwork)
    views["density"] = frame.mean()
    return Prepared(frame, views, keys)
