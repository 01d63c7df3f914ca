"""Adding references at the desk, with a trial first, and removing them."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

from docroute.errors import DeskError, LogoError, UnreadableError
from docroute.identify.concerns import Concern
from docroute.identify.folder import LogoFile
from docroute.identify.senders import check_name
from docroute.review import errands, misgivings
from docroute.review.desk import Desk, Done
from docroute.review.dossier import Area, Dossier
from docroute.routing.rules.doubts import doubts

SAME_AREA = 0.98  # intersection over union
CHECKS_KEPT = 5_000


def sender_named(typed: str, desk: Desk) -> str:
    """An enrolled sender, or else a new name that a folder can have."""
    if enrolled := desk.setup.enrolled(typed):
        return enrolled
    check_name(typed)
    return typed


def logo_of(desk: Desk, path: Path, dossier: Dossier, sender: str, area: Area | None) -> bytes:
    """The detector's own crop is level and clean, so it is used unless the box has been moved."""
    if not (area := area or dossier.area(sender)):
        raise DeskError("invalid", "no logo was found; draw a box round it, or do not remember it")
    if (logo := dossier.logo) and logo.crop:
        found = dossier.area_of(logo)
        if found.page == area.page and found.box.iou(area.box) > SAME_AREA:
            return logo.crop
    return _cut_out(desk, path, sender, area)


def add(desk: Desk, typed: str, upload: Path, name: str, *, insist: bool) -> Done:
    """From a picture of the logo, or a document that shows it."""
    sender = sender_named(typed, desk)
    picture = _cut_out(desk, upload, sender, None)
    warnings, notes = misgivings.of_logo(desk, picture, sender)
    misgivings.heed([*misgivings.of_names(desk, sender, None), *warnings], insist=insist)
    if picture != upload.read_bytes():
        name = "logo.png"
        notes.append("the logo was cut out of the document; check that it is right")
    with desk.changing() as ledger, desk.doing(ledger, f"Added a logo of {sender}") as deed:
        deed.add_reference(ledger, desk.setup.file, sender, name, picture)
        if not deed.edits:
            raise DeskError("invalid", f"{sender} already has this very picture")
    return Done(deed.summary, deed.run, (*warnings, *notes))


def remove(desk: Desk, keys: Sequence[str], what: str) -> Done:
    """The files are kept in a hidden folder. The notes name the rules that are left idle."""
    known = doubts(desk.setup.file, desk.setup.senders)
    with desk.changing() as ledger, desk.doing(ledger, f"Removed {what}") as deed:
        for name in [reference(desk, key).name for key in keys]:
            deed.remove_reference(ledger, desk.setup.file, name)
    file, senders = desk.setup.file, desk.setup.senders
    new = (doubt for doubt in doubts(file, senders) if doubt not in known)
    return Done(deed.summary, deed.run, tuple(d.removeprefix(f"{file.path}: ") for d in new))


def reference(desk: Desk, key: str) -> LogoFile:
    if file := desk.setup.references.get(key):
        return file
    raise DeskError("not-found", "that logo has been changed or removed")


def concerns(desk: Desk, key: str) -> list[Concern]:
    """What `docroute logos check` says of a reference."""
    return _concerns(desk, reference(desk, key), desk.setup.edition)


@lru_cache(CHECKS_KEPT)
def _concerns(desk: Desk, file: LogoFile, _edition: str) -> list[Concern]:
    errand = partial(errands.check, sender=file.sender, name=file.name)
    return desk.crew.require(file.path, errand)


def _cut_out(desk: Desk, path: Path, sender: str, area: Area | None) -> bytes:
    try:
        return desk.crew.require(path, partial(errands.cut_out, sender=sender, area=area))
    except (LogoError, UnreadableError) as error:
        cause = str(error).partition("; ")[0]  # The advice that follows is for the command line.
        advice = "draw the box closely round the logo" if area else "use a clear picture of it"
        raise DeskError("invalid", f"that cannot be used as a logo: {cause}; {advice}") from error
