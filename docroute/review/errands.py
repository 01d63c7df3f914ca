"""What the desk asks of the warm workers. It names an errand; only they import its code."""

from collections.abc import Mapping
from pathlib import Path

from docroute.errors import LogoError, UnreadableError
from docroute.identify.folder import LogoFile
from docroute.names import folded
from docroute.results import Reason, Result
lazy from docroute.detect.cropper import jpeg_of
lazy from docroute.discovery.census import library_of
lazy from docroute.explanations import Explanation
lazy from docroute.identify.checker import concerns_of
lazy from docroute.identify.concerns import Concern
lazy from docroute.identify.enrolment import others_in, picture_in
lazy from docroute.identify.extraction import Where
lazy from docroute.identify.identifier import Identifier
lazy from docroute.identify.reference import Reference, prepare
lazy from docroute.identify.verifier import Verifier
lazy from docroute.pages.document import open_document
lazy from docroute.progress import Progress
lazy from docroute.review.dossier import Area, Dossier
lazy from docroute.review.study import Student


def classify(identifier: Identifier, path: str, progress: Progress | None) -> Result | Progress:
    """Only routing cuts stacks."""
    return identifier.using(split=False).examine(path, progress)


def study(
    identifier: Identifier, path: str, progress: Progress | None
) -> Dossier | Result | Progress:
    return Student(identifier).examine(path, progress)


def verify(
    identifier: Identifier,
    path: str,
    progress: Progress | None,
    *,
    sender: str,
    reference: str | None = None,
) -> Explanation | Result | Progress:
    """By that `reference` alone, if it is still there."""
    named = [each for each in identifier.references if each.name == reference]
    return Verifier(identifier.using(named or None), sender).examine(path, progress)


def look_for(
    identifier: Identifier,
    path: str,
    progress: Progress | None,
    *,
    pictures: Mapping[int, bytes],
    pages: int,
) -> Result | Progress:
    """As if these pictures were the only logos, each of a sender that is named by its number."""
    references = library_of(pictures, identifier.fitted.vocabulary.codebook).references
    seeker = identifier.using(references, pages=pages, split=False, ignored=frozenset())
    return seeker.examine(path, progress)


def draw(
    identifier: Identifier,
    path: str,
    _: object,
    *,
    area: Area,
    side: int,
    sha256: str | None = None,
) -> bytes:
    """A JPEG file. With `sha256`, another document that has since taken the name is refused."""
    with open_document(path, identifier.settings.pdf_renderer) as document:
        if sha256 not in (None, document.sha256):
            raise UnreadableError(Reason.CANNOT_OPEN, "it has changed since it was delivered")
        if area.page > document.page_count:
            raise UnreadableError(Reason.CANNOT_OPEN, f"it has no page {area.page}")
        page = document.page(area.page - 1)
    return jpeg_of(page, area.box.scaled(*page.size), (side, side))


def cut_out(
    identifier: Identifier, path: str, _: object, *, sender: str, area: Area | None
) -> bytes:
    """A picture that can be the sender's reference: that area, the file, or the logo in it."""
    content, where = Path(path).read_bytes(), Where()
    if area:
        with open_document(content) as document:
            if area.page > document.page_count:
                raise LogoError(f"it has no page {area.page}")
            where = Where(area.page, area.box.scaled(*document.page(area.page - 1).size))
    return picture_in(
        content, where, identifier.cascade, lambda: others_in(content, identifier, sender, where)
    )[0]


def check(identifier: Identifier, path: str, _: object, *, sender: str, name: str) -> list[Concern]:
    return concerns_of(LogoFile(sender, name, path), identifier)


def vet(identifier: Identifier, path: str, _: object, *, sender: str) -> list[Concern]:
    """What `check` would say of this picture, were it added."""
    readings = prepare(path, identifier.fitted.vocabulary.codebook)
    others = [each for each in identifier.references if folded(each.sender) != folded(sender)]
    trial = identifier.using([*others, *(Reference(sender, "", each) for each in readings)])
    return check(trial, path, None, sender=sender, name="")
