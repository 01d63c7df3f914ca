"""Making up a transfer from a plan and the files at hand."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from docroute.companions import METADATA_SUFFIXES, get_pairing_key, is_metadata_name
from docroute.names import REASON_SUFFIX
from docroute.presence import is_file
from docroute.routing.delivery.disk import digest
from docroute.routing.delivery.drafts import note_bytes
from docroute.routing.delivery.transfer import Part, Put, Take
from docroute.routing.ledger.entry import Role
from docroute.routing.rules.plan import Plan
from docroute.routing.stamp import Stamp

_SCAN_ENDINGS = (".pdf", ".tif", ".tiff", ".jpg", ".jpeg", ".png")


@dataclass(frozen=True)
class Companion:
    """A region or metadata file. `ending` follows the stem of its delivered name."""

    role: Role
    ending: str
    take: Take


def as_found(paths: Iterable[Path | None]) -> list[Take]:
    """Those of the paths at which there is a file, each as it is now."""
    stamps = ((path, Stamp.at(path)) for path in paths if path)
    return [Take(p, digest(p), s) for p, s in stamps if s and is_file(p) and not p.is_symlink()]


def name_companions(
    files: Iterable[tuple[Role, Take]], document: Path, plan: Plan
) -> list[Companion]:
    """Return the `files` beside `document` with their endings, one for each in any letter case."""
    companions: dict[str, Companion] = {}
    for role, take in files:
        follows_full_name = get_pairing_key(take.path.name) == document.name
        ending = (plan.suffix if follows_full_name else "") + take.path.suffix
        companions.setdefault(ending.lower(), Companion(role, ending, take))
    return list(companions.values())


def puts_for(plan: Plan, document: Take, companions: list[Companion]) -> list[Put]:
    """The document in each place of the plan, with its companions, and a note if it is held."""
    first = Part(Role.DOCUMENT, plan.suffix, document.sha256, document.path)
    others = [Part(each.role, each.ending, each.take.sha256, each.take.path) for each in companions]
    if plan.note:
        sha256 = hashlib.sha256(note_bytes(plan.note)).hexdigest()
        others.append(Part(Role.NOTE, plan.suffix + REASON_SUFFIX, sha256, text=plan.note))
    # A document and another's metadata file that share a stem would be taken for a pair.
    avoided = tuple(prefix + suffix for prefix in ("", plan.suffix) for suffix in METADATA_SUFFIXES)
    avoided += _SCAN_ENDINGS if companions or is_metadata_name(plan.suffix) else ()
    firsts = [first, *[replace(first, role=Role.COPY)] * (len(plan.places) - 1)]
    return [
        Put(place.base, place.folder, plan.stem, [part, *others], avoided)
        for place, part in zip(plan.places, firsts, strict=True)
    ]
