"""Adding a logo to the logos folder, from a picture of it or from a document."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from docroute.errors import DocrouteError, LogoError
from docroute.identify.decision import SECOND_SENDER
from docroute.identify.extraction import MOST_PAGES, Where, is_document, logos_in
from docroute.identify.identifier import Identifier
from docroute.identify.reference import read_logo
from docroute.identify.senders import check_name, store
from docroute.marks import Mark
from docroute.model.cascade import Cascade
from docroute.names import folded
from docroute.pages.document import Source, open_document, open_file
from docroute.results import Candidate
from docroute.settings import Settings


@dataclass(frozen=True)
class Enrolled:
    """`marks` are the logos in a document. The first was taken."""

    path: Path
    is_new: bool
    marks: Sequence[Mark]


def enrol(logos: Path, sender: str, file: Path, where: Where, settings: Settings) -> Enrolled:
    """Put a usable picture in `logos/<sender>/`: the file itself, or a crop of it."""
    check_name(sender)
    try:
        with open_file(file) as stream:
            content = stream.read()
        others = partial(_others, content, logos, sender, where, settings)
        content, marks = picture_in(content, where, Cascade.load(settings.model), others)
    except DocrouteError as error:
        raise LogoError(f"{file} cannot be used as a logo: {error}") from error
    name = Path(file.name).with_suffix(".png").name if marks else file.name
    return Enrolled(*store(logos, sender, name, content), marks)


def picture_in(
    content: bytes, where: Where, cascade: Cascade, others: Callable[[], Sequence[Candidate]]
) -> tuple[bytes, list[Mark]]:
    """The file itself or, from a document, the first of its logos that is none of the `others`."""
    marks = []
    with open_document(content) as document:
        if is_document(document, where):
            marks = logos_in(document, where, cascade, () if where.box else others())
    picture = marks[0].crop if marks else content
    read_logo(picture)
    return picture, marks


def others_in(content: bytes, identifier: Identifier, sender: str, where: Where) -> list[Candidate]:
    """Other senders' logos in the document, such as our own stamp."""
    found = _candidates(content, identifier, where.page or MOST_PAGES)
    return [each for each in found if folded(each.sender) != folded(sender)]


def finds_it_again(identifier: Identifier, sender: str, file: Path, mark: Mark) -> bool:
    """Whether the document that a logo was cut from is now seen to show it."""
    found = _candidates(file, identifier, mark.page)
    return any(folded(each.sender) == folded(sender) for each in found)


def _candidates(source: Source, identifier: Identifier, pages: int) -> list[Candidate]:
    seeker = identifier.using(ignored=frozenset(), pages=pages, regions=None, split=False)
    return [c for c in seeker.identify(source).candidates if c.confidence >= SECOND_SENDER]


def _others(
    content: bytes, logos: Path, sender: str, where: Where, settings: Settings
) -> list[Candidate]:
    with suppress(LogoError):  # There may be no logos yet.
        return others_in(content, Identifier(logos, settings), sender, where)
    return []
